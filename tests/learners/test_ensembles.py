import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

from faultcast import load_table
from faultcast.learners import (
    AdaBoostM1Classifier,
    BaggingClassifier,
    BayesNetClassifier,
    C45Classifier,
    RealAdaBoostClassifier,
    RUSBoostClassifier,
    SMOTEBoostClassifier,
    gini,
)
from faultcast.learners.screening import hopeful_columns, pack_blocks
from faultcast.learners.sorting import SortedTable

SEPARABLE = np.arange(10.0)[:, None], np.arange(10) >= 6


def imbalanced(n_rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, 5)).round(2)
    return X, X[:, 0] + X[:, 1] + random.normal(size=n_rows) > 2.2


@pytest.mark.parametrize("member", [C45Classifier(), BayesNetClassifier(max_parents=2)], ids=repr)
def test_bagging_averages_members_fitted_to_real_duplicates(member):
    X, y = imbalanced(300)
    X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan

    bagged = BaggingClassifier(member, random_state=0).fit(X, y)

    seeds = np.random.RandomState(0).randint(2**31 - 1, size=10)
    samples = [np.random.default_rng(seed).integers(300, size=300) for seed in seeds]
    members = [clone(member).fit(X[rows], y[rows]) for rows in samples]
    assert_allclose(bagged.predict_proba(X), np.mean([m.predict_proba(X) for m in members], axis=0))


def test_bagging_gives_the_same_model_on_any_number_of_threads():
    X, y = imbalanced(500)

    one, many = (BaggingClassifier(n_jobs=n, random_state=3).fit(X, y) for n in (1, 4))

    assert_array_equal(one.predict_proba(X), many.predict_proba(X))


def test_m1_votes_by_the_log_odds_of_being_right():
    X, y = [[1]] * 10 + [[2]] * 10, [0] * 8 + [1] * 2 + [0] * 2 + [1] * 8

    boosted = AdaBoostM1Classifier().fit(X, y)

    # The first tree errs on 4 rows in 20. Reweighted, no tree beats a coin, so it stands alone.
    assert_allclose(boosted.estimator_weights_, [np.log(16 / 4)])
    assert_allclose(boosted.predict_proba([[1], [2]])[:, 1], [0.2, 0.8])


def test_m1_does_not_mind_the_scale_of_the_weights():
    X, y = imbalanced(200)

    scaled = AdaBoostM1Classifier().fit(X, y, np.full(200, 1 / 200))

    assert_allclose(scaled.estimator_weights_, AdaBoostM1Classifier().fit(X, y).estimator_weights_)


def test_a_perfect_first_member_ends_the_boosting():
    discrete, real = (
        AdaBoostM1Classifier().fit(*SEPARABLE),
        RealAdaBoostClassifier().fit(*SEPARABLE),
    )

    assert len(discrete.estimators_) == len(real.form_.roots) == 1
    assert discrete.predict_proba([[0], [9]])[:, 1].tolist() == [0, 1]
    assert_allclose(real.decision_function([[0], [9]]), np.log([2.0**-52, 2.0**52]))


def test_samme_r_averages_the_log_odds_of_its_stumps():
    X, y = [[1]] * 4 + [[2]] * 4, [0, 0, 0, 1, 0, 1, 1, 1]

    boosted = RealAdaBoostClassifier(n_estimators=2).fit(X, y)

    # The first stump gives odds of 1:3 and 3:1. Its update leaves the second with even odds.
    assert_allclose(boosted.decision_function([[1], [2]]), [-np.log(3) / 2, np.log(3) / 2])


@pytest.mark.parametrize(("depth", "rate"), [(1, 1), (2, 0.5), (4, 1)])
def test_samme_r_equals_the_same_loop_over_scikit_learns_trees(depth, rate):
    X, y = imbalanced(1500)
    y = y | (np.random.default_rng(2).random(len(y)) < 0.3)
    weights, log_odds = np.random.default_rng(3).uniform(1, 2, len(y)), []
    boosted = RealAdaBoostClassifier(3, depth, rate).fit(X, y, weights)

    for _ in range(3):
        weights = np.maximum(weights / weights.sum(), 2.0**-52)
        tree = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, y, weights)
        log_odds.append(np.log(tree.predict_proba(X).clip(2.0**-52)) @ [-1, 1])
        weights *= np.exp(np.where(y, -0.5, 0.5) * rate * log_odds[-1])

    assert_allclose(boosted.decision_function(X), np.mean(log_odds, axis=0), atol=1e-9)


@given(seed=st.integers(0, 999), n_rows=st.integers(2, 2000), decimals=st.integers(-1, 3))
def test_screening_never_drops_the_best_column(seed, n_rows, decimals):
    random = np.random.default_rng(seed)
    X, y = random.lognormal(2, size=(n_rows, 8)).round(decimals), random.random(n_rows) < 0.3
    table = SortedTable.of(X, y, random.dirichlet(np.full(n_rows, 0.5)))
    columns = table.values, table.rows, table.signed_weights

    hopeful = hopeful_columns(*pack_blocks(*columns), table.weights)

    screened, searched = (gini.grow(*columns, mask, 1, 0.0) for mask in (hopeful, np.ones(8, bool)))
    assert_array_equal(np.array(screened), np.array(searched))


@pytest.mark.parametrize("sampled", [RUSBoostClassifier, SMOTEBoostClassifier])
def test_sampling_in_each_round_still_ranks_well(sampled):
    X_new, y_new = imbalanced(3000, seed=1)

    model = sampled(random_state=0).fit(*imbalanced(1000))

    assert roc_auc_score(y_new, model.decision_function(X_new)) > 0.85


@pytest.mark.parametrize("sampled", [RUSBoostClassifier, SMOTEBoostClassifier])
def test_sampling_in_each_round_finds_more_real_defects(public_data, sampled):
    table = load_table(public_data / "nasa-dpp" / "PC3.arff")

    plain, found = (
        cross_val_score(model, table.X, table.y, scoring="recall").mean()
        for model in (RealAdaBoostClassifier(), sampled(random_state=0))
    )

    assert found > plain + 0.1


@pytest.mark.parametrize(
    ("model", "defective", "clean"),
    [
        (RUSBoostClassifier(), 10, 10),
        (RUSBoostClassifier(sampling_strategy=0.5), 10, 20),
        (RUSBoostClassifier(sampling_strategy=0.01), 10, 90),
        (SMOTEBoostClassifier(), 90, 90),
        (SMOTEBoostClassifier(sampling_strategy=0.5), 45, 90),
        (SMOTEBoostClassifier(sampling_strategy=0.01), 10, 90),
    ],
)
def test_a_round_sees_the_class_ratio_asked_for(model, defective, clean):
    model.set_params(n_estimators=1).fit(np.zeros((100, 1)), np.arange(100) < 10)

    assert_allclose(model.decision_function([[0]]), np.log((defective + 1) / (clean + 1)))
