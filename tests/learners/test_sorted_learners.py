"""What all the learners on presorted columns promise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

from faultcast.errors import SettingsError
from faultcast.learners import (
    AdaBoostM1Classifier,
    BaggingClassifier,
    BayesNetClassifier,
    C45Classifier,
    GainRatioSelector,
    RealAdaBoostClassifier,
    RUSBoostClassifier,
    SMOTEBoostClassifier,
)
from faultcast.learners.scans import xlog2x
from faultcast.learners.sorting import sort_columns

WEIGHTED = [
    C45Classifier(),
    BayesNetClassifier(),
    BayesNetClassifier(max_parents=3),
    AdaBoostM1Classifier(),
    AdaBoostM1Classifier(BayesNetClassifier()),
    RealAdaBoostClassifier(),
    RealAdaBoostClassifier(max_depth=3),
]
LEARNERS = [
    *WEIGHTED,
    BaggingClassifier(random_state=0),
    BaggingClassifier(BayesNetClassifier(), random_state=0),
    RUSBoostClassifier(random_state=0),
    SMOTEBoostClassifier(n_estimators=10, random_state=0),
]
AWKWARD = [0.0, -0.0, 1.0, np.nextafter(1, 2), -1.0, 5e-324, 1e16, 1e16 + 2, 1e300, -1e300, np.nan]


def noisy_table(n_rows=200):
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, 4)).round(1)
    return X, X[:, 0] + X[:, 1] ** 2 + random.normal(size=n_rows) > 1.5


@parametrize_with_checks([*LEARNERS, GainRatioSelector()])
def test_scikit_learns_checks_pass(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    check(estimator)


@given(arrays(float, (40, 3), elements=st.sampled_from(AWKWARD) | st.floats(allow_infinity=False)))
def test_sorting_is_stable_with_missing_values_last(X):
    X[np.isnan(X)] = np.nan  # NaNs with other payloads may come in any order

    values, rows = sort_columns(X)

    assert_array_equal(values, np.sort(X, axis=0).T)
    assert_array_equal(rows, np.argsort(X, axis=0, kind="stable").T)


@given(st.floats(1e-6, 1e15))
def test_the_spelt_out_logarithm_has_full_precision(x):
    assert xlog2x(x) == pytest.approx(x * np.log2(x), rel=1e-15, abs=0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@given(seed=st.integers(0, 999), n_rows=st.integers(2, 80))
def test_awkward_values_give_a_sound_model(learner, seed, n_rows):
    random = np.random.default_rng(seed)
    X = random.choice(AWKWARD, (n_rows, 3))
    y = np.r_[True, False, (X[2:, 0] > 1) ^ (random.random(n_rows - 2) < 0.1)]
    X = X if get_tags(learner).input_tags.allow_nan else np.nan_to_num(X)
    untouched = X.copy()

    model = clone(learner).fit(X, y)

    model.form_.check(3)
    assert (np.abs(model.predict_proba(X) - 0.5) <= 0.5).all()
    assert_array_equal(X, untouched)


@pytest.mark.parametrize("learner", WEIGHTED, ids=repr)
def test_rows_of_zero_weight_change_nothing(learner):
    X, y = noisy_table()
    weights = np.resize([0, 0.5, 1.25], len(X))
    kept = weights > 0

    with_them = clone(learner).fit(X, y, weights).predict_proba(X)

    assert_array_equal(
        with_them, clone(learner).fit(X[kept], y[kept], weights[kept]).predict_proba(X)
    )


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_constant_columns_are_harmless(learner):
    X, y = noisy_table()
    wider = np.column_stack([np.full(len(X), 7.0), X])

    assert_allclose(
        clone(learner).fit(wider, y).predict_proba(wider), clone(learner).fit(X, y).predict_proba(X)
    )
    assert np.ptp(clone(learner).fit(wider[:, :1], y).predict_proba(X[:, :1])[:, 1]) == 0


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (C45Classifier(confidence=0.9), "confidence must be"),
        (C45Classifier(min_samples_leaf=0), "min_samples_leaf must be"),
        (C45Classifier(prune="no"), "prune must be"),
        (BayesNetClassifier(max_parents=0), "max_parents must be"),
        (BayesNetClassifier(alpha=0), "alpha must be"),
        (BaggingClassifier(n_jobs=0), "n_jobs"),
        (BaggingClassifier(C45Classifier(confidence=2)), "confidence must be"),
        (AdaBoostM1Classifier(DecisionTreeClassifier()), "estimator must be a C45Classifier"),
        (AdaBoostM1Classifier(n_estimators=2.5), "n_estimators must be"),
        (RealAdaBoostClassifier(max_depth=0), "max_depth must be"),
        (RUSBoostClassifier(sampling_strategy="all"), "sampling_strategy must be"),
        (SMOTEBoostClassifier(sampling_strategy=2), "sampling_strategy must be"),
        (GainRatioSelector(k=0), "k must be"),
        (GainRatioSelector(categorical_features=[4]), "categorical_features must be"),
    ],
)
def test_a_bad_setting_is_named(learner, message):
    with pytest.raises(SettingsError, match=message):
        learner.fit(*noisy_table())
