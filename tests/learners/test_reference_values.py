"""The learners give the answers of the tools that the papers used. See tests/reference."""

import json
import lzma
from functools import cache
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from faultcast.forms.trees import LEAF, float32_threshold
from faultcast.learners import (
    AdaBoostM1Classifier,
    BayesNetClassifier,
    C45Classifier,
    GainRatioSelector,
    RealAdaBoostClassifier,
)
from faultcast.learners.mdl import discretise
from faultcast.learners.sorting import SortedTable

REFERENCE = Path(__file__).parents[1] / "reference"
NASA = ["CM1", "JM1", "KC1", "KC3", "MC2", "MW1", "PC1", "PC3", "PC4", "PC5"]
DEFAULTS = {
    "j48": C45Classifier(),
    "j48_unpruned": C45Classifier(prune=False),
    "j48_no_raising": C45Classifier(subtree_raising=False),
    "bayesnet": BayesNetClassifier(),
    "adaboost_j48": AdaBoostM1Classifier(),
    "adaboost_bayesnet": AdaBoostM1Classifier(BayesNetClassifier()),
}
ON_NASA = DEFAULTS | {
    "j48_weighted": C45Classifier(),
    "j48_missing": C45Classifier(),
    "bayesnet_weighted": BayesNetClassifier(),
}
ON_SYNTHETIC = DEFAULTS | {
    "j48_cautious": C45Classifier(confidence=0.05, min_samples_leaf=5),
    "bayesnet_2_parents": BayesNetClassifier(max_parents=2),
    "bayesnet_3_parents": BayesNetClassifier(max_parents=3),
}


def assert_same(found, expected):
    assert np.shape(found) == np.shape(expected)
    assert_allclose(found, expected, rtol=0, atol=1e-9)


@cache
def reference(name):
    if name.endswith(".json"):
        return json.loads(lzma.decompress((REFERENCE / f"{name}.xz").read_bytes()))
    return dict(iter(pd.read_csv(REFERENCE / f"{name}.xz").groupby("dataset")))


@cache
def nasa(folder, dataset):
    """The rows, their labels, and which of them train."""
    rows = arff.loads((folder / "nasa-dpp" / f"{dataset}.arff").read_text())["data"]
    X, y = np.array([row[:-1] for row in rows]), np.array([row[-1] == "Y" for row in rows])
    return X, y, np.arange(len(X)) % 5 != 4


def preorder(model):
    tree, waiting = model.form_, [0]
    while waiting:
        node = waiting.pop()
        is_test = tree.feature[node] != LEAF
        yield tree.feature[node], tree.number[node] * is_test, *model.node_weights_[node, ::-1]
        waiting += [tree.child[node] + 1, tree.child[node]] if is_test else []


def assert_same_model(model, expected):
    if "members" in expected:
        assert_same(model.estimator_weights_, expected["vote_weights"])
        for member, described in zip(model.estimators_, expected["members"], strict=True):
            assert_same_model(member, described)
    elif "bins" in expected:
        assert [len(cuts) + 1 for cuts in model.cuts_] == expected["bins"]
    else:
        assert len(model.form_.feature) == expected["size"]
        if "nodes" in expected:
            assert_same(list(preorder(model)), np.nan_to_num(np.array(expected["nodes"], float)))


@pytest.mark.parametrize("dataset", NASA)
@pytest.mark.parametrize("name", ON_NASA)
def test_models_and_predictions_equal_wekas(public_data, name, dataset):
    X, y, train = nasa(public_data, dataset)
    row, column = np.indices(X.shape)
    if "missing" in name:
        X = np.where((7 * row + 3 * column) % 11 == 0, np.nan, X)
    weights = 0.25 * (1 + row[train, 0] % 7) if "weighted" in name else None

    model = clone(ON_NASA[name]).fit(X[train], y[train], weights)

    assert_same(
        model.predict_proba(X[~train])[:, 1], reference("weka_predictions.csv")[dataset][name]
    )
    assert_same_model(model, reference("weka_models.json")[dataset][name])
    model.form_.check(X.shape[1])


@pytest.mark.parametrize("dataset", NASA)
def test_cuts_and_gain_ratios_equal_wekas(public_data, dataset):
    X, y, train = nasa(public_data, dataset)
    expected = reference("weka_gain_ratio.csv")[dataset]
    table = SortedTable.of(X[train], y[train])

    assert_same(GainRatioSelector().fit(X[train], y[train]).scores_, expected.gain_ratio)
    for column, better in [("cuts_default", False), ("cuts_better_encoding", True)]:
        bins = discretise(table, better_encoding=better)
        cuts = [np.array(text.split(), float) for text in expected[column].fillna("")]
        assert_same(bins.n_bins, [len(each) + 1 for each in cuts])
        assert_same(bins.cuts, np.concatenate(cuts))


@pytest.mark.parametrize("dataset", ["CM1", "KC1", "PC4"])
def test_samme_r_equals_the_last_scikit_learn_that_had_it(public_data, dataset):
    X, y, train = nasa(public_data, dataset)
    expected = reference("samme_r_predictions.csv")[dataset]
    stumps = pd.DataFrame(reference("samme_r_stumps.json")[dataset]["stumps"])

    model = RealAdaBoostClassifier().fit(X[train], y[train])

    assert_same(model.decision_function(X[~train]), expected.decision)
    assert_same(model.predict_proba(X[~train])[:, 1], expected.p_defective)
    feature, number = model.form_.feature[::3], model.form_.number.reshape(-1, 3)
    # Where two columns part the rows alike, scikit-learn draws lots.
    for ours, leaves, theirs in zip(feature, number, stumps.itertuples(), strict=True):
        left = X[train, ours] <= leaves[0]
        their_left = X[train, theirs.column] <= float32_threshold(theirs.threshold)
        assert_same(
            1 / (1 + np.exp(-np.where(left, leaves[1], leaves[2]))),
            np.where(their_left, theirs.p_left, theirs.p_right),
        )
        assert ours != theirs.column or leaves[0] == float32_threshold(theirs.threshold)


@pytest.fixture(scope="module")
def synthetic():
    table = pd.read_csv(REFERENCE / "weka_synthetic.csv")
    return table.filter(regex=r"^x\d"), table


@pytest.mark.parametrize("name", ON_SYNTHETIC)
def test_predictions_with_missing_values_equal_wekas(synthetic, name):
    X, table = synthetic

    model = clone(ON_SYNTHETIC[name]).fit(X[:500], table.defective[:500])

    assert_same(model.predict_proba(X[500:])[:, 1], table[name][500:])
    model.form_.check(X.shape[1])


def test_gain_ratios_with_missing_values_equal_wekas(synthetic):
    X, table = synthetic

    selector = GainRatioSelector().fit(X[:500], table.defective[:500])

    assert_same(selector.scores_, table.gain_ratio.dropna())
