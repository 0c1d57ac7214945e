import imblearn.over_sampling
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.utils.estimator_checks import estimator_checks_generator
from numpy.testing import assert_array_equal
from sklearn.base import clone

from faultcast.errors import SettingsError
from faultcast.sampling import SMOTE


def synthetic(minority, n_new=200, **settings):
    """The rows that SMOTE adds to a class with these rows."""
    X = np.vstack([np.zeros((len(minority) + n_new, len(minority[0]))), minority])
    y = np.arange(len(X)) >= len(minority) + n_new
    return SMOTE(random_state=0, **settings).fit_resample(X, y)[0][len(X) :]


@pytest.mark.parametrize(("estimator", "check"), list(estimator_checks_generator(SMOTE())))
@pytest.mark.parametrize("per_feature", [False, True])
def test_imbalanced_learns_checks_pass(estimator, check, per_feature):
    check(clone(estimator).set_params(per_feature=per_feature, random_state=0))


@given(seed=st.integers(0, 999), strategy=st.sampled_from(["auto", 0.6, {1: 33}]))
def test_the_classic_rows_are_those_of_imbalanced_learn(seed, strategy):
    X, y = np.random.default_rng(seed).lognormal(size=(100, 4)), (np.arange(100) < 20).astype(int)
    settings = {"sampling_strategy": strategy, "random_state": seed}

    ours, theirs = SMOTE(**settings), imblearn.over_sampling.SMOTE(**settings)

    for found, expected in zip(ours.fit_resample(X, y), theirs.fit_resample(X, y), strict=True):
        assert_array_equal(found, expected)


def test_a_fraction_per_feature_fills_the_box_and_not_only_its_diagonal():
    classic, wekas = (synthetic([[0, 0], [1, 1]], per_feature=flag) for flag in (False, True))

    assert_array_equal(classic[:, 0], classic[:, 1])
    assert abs(np.corrcoef(wekas.T)[0, 1]) < 0.2
    assert ((wekas >= 0) & (wekas <= 1)).all()


def test_wekas_variant_seeds_from_every_row_equally():
    pairs = [[100 * pair + step] for pair in range(5) for step in (0, 1)]

    new = synthetic(pairs, n_new=31, k_neighbors=1, per_feature=True)

    assert sorted(np.bincount(new.ravel().astype(int) // 100)) == [6, 6, 6, 6, 7]


@pytest.mark.parametrize("kind", [np.array, pd.DataFrame, list])
def test_integer_columns_are_not_truncated(kind):
    X, y = kind([[0], [1]] + [[9]] * 20), [1, 1] + [0] * 20

    new = np.array(SMOTE(random_state=0).fit_resample(X, y)[0])[22:]

    assert len(new) == 18
    assert ((new > 0) & (new < 1)).all()


def test_a_lone_row_is_copied():
    assert synthetic([[3, 4]], n_new=2, categorical_features=[1]).tolist() == [[3, 4]] * 2


def test_a_category_takes_the_commonest_code_among_the_neighbours():
    minority = [[0, 7], [1, 7], [2, 7], [3, 2], [100, 4], [101, 4], [102, 4], [103, 9]]

    new = synthetic(minority, k_neighbors=3, categorical_features=[1])

    assert_array_equal(new[:, 1], np.where(new[:, 0] < 50, 7, 4))


def test_rows_of_categories_alone_keep_their_combinations():
    new = synthetic([[0, 5]] * 3 + [[3, 1]] * 3, k_neighbors=2, categorical_features=[0, 1])

    assert np.unique(new, axis=0).tolist() == [[0, 5], [3, 1]]


@pytest.mark.parametrize(
    "bad", [{"k_neighbors": 0}, {"per_feature": "yes"}, {"categorical_features": [2]}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(SettingsError, match=next(iter(bad))):
        synthetic([[0, 0], [1, 1]], **bad)
