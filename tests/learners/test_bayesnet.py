from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from faultcast.learners import BayesNetClassifier
from faultcast.learners.k2 import MAX_CELLS


def test_one_parent_is_naive_bayes_with_half_a_count_added():
    model = BayesNetClassifier().fit([[1]] * 6 + [[3]] * 4, [0] * 6 + [1] * 4)

    clean, defective = 6.5 * np.array([6.5, 0.5]) / 7, 4.5 * np.array([0.5, 4.5]) / 5
    low, high = defective / (clean + defective)
    assert model.cuts_[0].tolist() == [2]
    # A value on the cut falls below it, and a missing one takes the heavier bin.
    assert_allclose(model.predict_proba([[2], [2.1], [np.nan]])[:, 1], [low, high, low])


def test_a_cut_must_save_more_bits_than_it_takes_to_describe():
    # Parting (2, 1) from (0, 1) saves 1.25 bits, and costs log2(3) + log2(7) - 2 + 1.84.
    model = BayesNetClassifier().fit([[1], [1], [1], [2]], [0, 0, 1, 1])

    assert model.cuts_[0].size == 0


@pytest.fixture(scope="module")
def twins():
    """Columns 0 and 2 are copies, and column 1 is independent of them within each class."""
    random = np.random.default_rng(0)
    y = random.random(2000) < 0.5
    signs = y[:, None] ^ (random.random((2000, 2)) < 0.2)
    return signs[:, [0, 1, 0]].astype(float), y


def test_more_parents_stop_a_copied_column_from_counting_twice(twins):
    naive, network = (BayesNetClassifier(max_parents=n).fit(*twins) for n in (1, 2))

    assert naive.parents_ == [[], [], []]
    assert network.parents_ == [[], [], [0]]
    # Two equally good witnesses disagree, so the odds are even, or 4 to 1 if one speaks twice.
    assert network.predict_proba([[1, 0, 1]])[0, 1] == pytest.approx(0.5, abs=0.05)
    assert naive.predict_proba([[1, 0, 1]])[0, 1] == pytest.approx(0.8, abs=0.05)


def test_no_table_outgrows_its_limit():
    stripes = np.arange(300.0)

    model = BayesNetClassifier(max_parents=99).fit(
        np.column_stack([stripes, stripes]), stripes % 2, np.full(300, 1000)
    )

    assert model.form_.n_bins.prod() > MAX_CELLS
    assert model.parents_ == [[], []]


@pytest.mark.parametrize(
    "change",
    [
        {"n_bins": np.int32([2, 2, 3])},
        {"n_bins": np.int32([4, 0, 2])},
        {"n_bins": np.int32([3, 1, 2]), "usual_bin": np.int32([0, 0, 0])},
        {"usual_bin": np.int32([0, 0, 2])},
        {"usual_bin": np.int32([-1, 0, 0])},
        {"parents": np.int32([[-1], [-1], [3]])},
        {"parents": np.int32([[-1], [-2], [0]])},
        {"parents": np.int32([[1], [-1], [0]])},
        {"parents": np.zeros((3, 1000), np.int32)},
        {"cuts": np.array([0.5, np.nan, 0.5])},
        {"log_odds": np.full(8, 1e308)},
        {"intercept": np.nan},
        {"intercept": "0"},
    ],
)
def test_an_altered_table_fails_its_check(twins, change):
    form = BayesNetClassifier(max_parents=2).fit(*twins).form_
    form.check(3)

    with pytest.raises(ValueError, match="expected"):
        replace(form, **change).check(3)
