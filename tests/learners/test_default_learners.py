import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from faultcast.learners import BlendClassifier, ForestClassifier, LogisticClassifier, SizeClassifier
from faultcast.learners.random_trees import bin_columns


@pytest.fixture(scope="module")
def data():
    return make_classification(
        1200, 10, n_informative=5, weights=[0.75], flip_y=0.1, random_state=0
    )


@parametrize_with_checks(
    [BlendClassifier(20), ForestClassifier(20), LogisticClassifier(), SizeClassifier()]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("cuts", "peer"), [(False, RandomForestClassifier), (True, ExtraTreesClassifier)]
)
def test_forests_rank_as_well_as_scikit_learns(data, cuts, peer):
    X, y = data
    models = ForestClassifier(random_cuts=cuts, random_state=0), peer(random_state=0)

    ours, theirs = (m.fit(X[:600], y[:600]).predict_proba(X[600:])[:, 1] for m in models)

    assert roc_auc_score(y[600:], ours) == pytest.approx(roc_auc_score(y[600:], theirs), abs=0.015)


def test_a_forest_cuts_halfway_between_the_classes():
    X, y = np.repeat([[1.0], [2], [10], [11]], 20, axis=0), np.repeat([0, 1], 40)

    forest = ForestClassifier(5, random_state=0).fit(X, y)

    assert_array_equal(forest.predict_proba([[6], [6.01]])[:, 1], [0, 1])


def test_held_out_scores_know_nothing_of_random_labels(data):
    X, y = data[0], np.random.default_rng(0).random(1200) < 0.3

    blend = BlendClassifier(100, random_state=0).fit(X, y)

    assert roc_auc_score(y, blend.predict_proba(X)[:, 1]) > 0.8
    assert roc_auc_score(y, blend.held_out_) == pytest.approx(0.5, abs=0.06)


def test_the_forest_is_the_same_on_any_number_of_threads(data):
    one, three = (ForestClassifier(60, n_jobs=n, random_state=1).fit(*data) for n in (1, 3))

    assert_array_equal(one.form_.number, three.form_.number)
    assert_array_equal(one.held_out_, three.held_out_)


@given(arrays(float, (600, 1), elements=st.floats(-1e100, 1e100)), st.booleans())
def test_every_value_lies_between_the_edges_of_its_bin(X, spread_out):
    X = X + spread_out * np.arange(600)[:, None]

    [bins], [edges] = bin_columns(X)

    assert (X[:, 0] <= edges[bins]).all() and (X[:, 0] > np.append(-np.inf, edges)[bins]).all()


def test_logistic_regression_equals_scikit_learns_on_the_same_logarithms(data):
    X, y = np.exp(data[0]), data[1]
    logs = scale(np.log1p(X / np.sort(X, axis=0)[300]))

    theirs = LogisticRegression(C=0.25, solver="newton-cholesky", tol=1e-12).fit(logs, y)

    ours = LogisticClassifier(penalty=4).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(logs), atol=1e-7)


def test_logistic_held_out_scores_match_real_refits(data):
    X, y = data[0][:150], data[1][:150]

    refits = [
        LogisticClassifier(1).fit(np.delete(X, i, 0), np.delete(y, i)).predict_proba(X[[i]])[0, 1]
        for i in range(20)
    ]

    assert_allclose(LogisticClassifier(1).fit(X, y).held_out_[:20], refits, atol=0.015)


def test_size_ranks_by_its_column_whatever_the_labels():
    X = np.array([[9.0, 10], [1, 1000], [5, 100], [0, 1]])

    size = SizeClassifier(column=1).fit(X, [1, 0, 0, 1])

    assert size.predict_proba(X)[:, 1].argsort().tolist() == [3, 0, 2, 1]
