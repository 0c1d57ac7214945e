import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from faultcast.stats.splits import Folds, stratified_folds

seeds = st.integers(0, 10**6)
ROWS = np.arange(200)


def labels(seed):
    return np.random.default_rng(seed).permutation(200) < 20 + seed % 90


def all_splits(folds):
    outer = folds.outer(ROWS)
    assert outer
    return outer + [split for train, _ in outer for split in folds.inner(train, ROWS)]


@given(seeds)
def test_stratified_folds_share_each_class_evenly(seed):
    defective = labels(seed)

    folds = stratified_folds(defective, 5, seed)

    assert all(np.ptp(np.bincount(folds[part])) <= 1 for part in (defective, ~defective, ROWS))


@given(seeds)
def test_every_test_row_is_later_than_every_training_row(seed):
    times = np.random.default_rng(seed + 1).integers(0, 30, 200)

    for train, test in all_splits(Folds(labels(seed), 5, seed, times=times)):
        assert times[train].max() < times[test].min()


@given(seeds)
def test_no_group_is_on_both_sides(seed):
    groups = np.random.default_rng(seed + 1).integers(0, 8, 200)

    for train, test in all_splits(Folds(labels(seed), 5, seed, groups=groups)):
        assert not set(groups[train]) & set(groups[test])


@given(seeds, st.sampled_from(["times", "groups"]), st.integers(1, 12))
def test_inner_splits_stay_inside_their_training_rows(seed, kind, n_values):
    values = np.random.default_rng(seed + 1).integers(0, n_values, 200)
    folds = Folds(labels(seed), 5, seed, **{kind: values})

    for outer in folds.outer(ROWS):
        for train, test in folds.inner(outer.train, ROWS):
            assert set(train) | set(test) <= set(outer.train) and not set(train) & set(test)


def test_nested_folds_share_their_training_sets():
    splits = all_splits(Folds(labels(0), 5, 0))

    assert len(splits) == 25
    assert len({train.tobytes() for train, _ in splits}) == 5 + 10


@given(seeds, st.integers(0, 40))
def test_no_fold_learns_from_a_label_that_was_open_when_its_test_began(seed, window):
    times = np.random.default_rng(seed + 1).integers(0, 300, 200)
    known = times + window

    for train, test in all_splits(Folds(labels(seed), 5, seed, times, label_known=known)):
        assert known[train].max() <= times[test].min() > times[train].max()


def test_inner_folds_cut_at_any_date_before_they_are_dealt_at_random():
    defective = (ROWS < 60) & (ROWS % 2 == 0)  # no period of the newer half has one

    [(train, test)] = Folds(defective, 5, 0, ROWS, label_known=ROWS + 20).inner(ROWS, ROWS)

    assert train.max() + 20 == test.min() == 39


def test_rows_within_one_window_have_inner_folds_but_no_outer_ones():
    folds = Folds(labels(0), 5, 0, ROWS, label_known=ROWS + 365)

    assert folds.outer(ROWS) == []
    assert len(folds.inner(ROWS, ROWS)) == 5
