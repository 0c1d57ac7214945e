"""Ways to hold rows out: at random, by group or forward in time."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faultcast.errors import DataError

Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]


class Split(NamedTuple):
    train: Rows
    test: Rows


def stratified_folds(
    defective: Flags, n_folds: int, seed: int, modules: Rows | None = None
) -> Rows:
    """A fold for each row, dealing out each shuffled class in turn.

    Rows with the same number in ``modules`` are dealt together.
    """
    if modules is not None:
        module, any_defective = by_module(defective, modules)
        return stratified_folds(any_defective, n_folds, seed)[module]
    shuffled = np.random.default_rng(seed).permutation(len(defective))
    folds = np.empty(len(defective), dtype=np.intp)
    folds[shuffled[np.argsort(defective[shuffled], kind="stable")]] = np.arange(len(folds))
    return folds % n_folds


def by_module(defective: Flags, modules: Rows) -> tuple[Rows, Flags]:
    """Each row's module, numbered as they first appear, and which have a defective row."""
    _, first, module = np.unique(modules, return_index=True, return_inverse=True)
    module = first.argsort().argsort()[module]
    return module, np.bincount(module, defective) > 0


def group_folds(groups: NDArray[Any], n_folds: int) -> Rows:
    """A fold for each row that keeps groups whole: largest first, into the smallest fold."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    fold_of, totals = np.empty(len(sizes), dtype=np.intp), [0] * n_folds
    for index in np.argsort(-sizes, kind="stable"):
        fold_of[index] = smallest = totals.index(min(totals))
        totals[smallest] += sizes[index]
    return fold_of[group]


def time_folds(times: NDArray[Any], n_folds: int) -> Rows:
    """Period 0 is the older half, and the rest is cut into ``n_folds``. No date is divided."""
    dates, date, sizes = np.unique(times, return_inverse=True, return_counts=True)
    middle = (sizes.cumsum() - sizes / 2) / len(times)
    period = np.ceil((2 * middle - 1) * n_folds).clip(0).astype(np.intp)
    period[0] = 0
    period[-1] = n_folds if len(dates) > 1 else 0
    return period[date]


def stratified_share(
    defective: Flags, share: float, seed: int, modules: Rows | None = None
) -> Flags:
    """A random ``share`` of each class: at least one row, and never all. Modules stay whole."""
    if modules is not None:
        module, any_defective = by_module(defective, modules)
        return stratified_share(any_defective, share, seed)[module]
    shuffled = np.random.default_rng(seed).permutation(len(defective))
    taken = np.zeros(len(shuffled), dtype=bool)
    for label in (False, True):
        rows = shuffled[defective[shuffled] == label]
        taken[rows[: np.clip(round(share * len(rows)), 1, len(rows) - 1)]] = True
    return taken


def leading_share(keys: NDArray[Any], share: float) -> Flags:
    """The rows with the lowest keys, as near to ``share`` as dividing no key allows."""
    _, place, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return place <= np.abs(sizes.cumsum()[:-1] / len(keys) - share).argmin()


def shuffled_numbers(groups: NDArray[Any], seed: int) -> Rows:
    """Each row's group, numbered in a random order."""
    names, group = np.unique(groups, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(names))[group]


def splits_of(folds: Rows, *, forward: bool = False) -> list[Split]:
    """Hold out each fold in turn. Going ``forward``, only earlier folds train."""
    splits = (
        Split(
            np.flatnonzero(folds < fold if forward else folds != fold),
            np.flatnonzero(folds == fold),
        )
        for fold in np.unique(folds)
    )
    return [split for split in splits if len(split.train)]


def known_in_time(split: Split, times: NDArray[Any], label_known: NDArray[Any] | None) -> Split:
    """The split without the training rows whose labels were still open when its test begins."""
    if label_known is None:
        return split
    return Split(split.train[label_known[split.train] <= times[split.test].min()], split.test)


def rarer_count(defective: Flags) -> int:
    """The size of the smaller class."""
    return int(min(defective.sum(), (~defective).sum()))


@dataclass(frozen=True, eq=False)
class Folds:
    """One set of folds for a table, which nested splits reuse so that they can share fits.

    The model that leaves out folds 1 and 2 scores fold 2 when fold 1 is the test, and fold 1
    when fold 2 is. Five folds nested in five thus cost 10 fits, not 25.

    Going forward in time, a row trains only from its ``label_known`` on.
    """

    defective: Flags
    n_folds: int
    seed: int
    times: NDArray[Any] | None = None
    groups: NDArray[Any] | None = None
    modules: Rows | None = None
    label_known: NDArray[Any] | None = None

    def scheme(self, rows: Rows) -> Literal["time", "group", "random"]:
        """What these rows are split by."""
        if self.times is not None and np.ptp(self.times[rows]) > 0:
            return "time"
        if self.groups is not None and (self.groups[rows] != self.groups[rows[0]]).any():
            return "group"
        return "random"

    def outer(self, rows: Rows) -> list[Split]:
        """Splits of ``rows`` by their own scheme, leaving out any that could not train."""
        return self._usable(rows, self._assign(rows))

    def hold_out(self, rows: Rows, share: float) -> list[Split]:
        """As `outer`, but one split, which tests the latest or a random ``share`` of the rows."""
        scheme = self.scheme(rows)
        if scheme == "time" and self.times is not None:
            tested = ~leading_share(self.times[rows], 1 - share)
        elif scheme == "group" and self.groups is not None:
            tested = leading_share(shuffled_numbers(self.groups[rows], self.seed), share)
        else:
            modules = None if self.modules is None else self.modules[rows]
            tested = stratified_share(self.defective[rows], share, self.seed, modules)
        splits = self._usable(rows, tested.astype(np.intp))
        return [split for split in splits if np.array_equal(split.test, rows[tested])]

    def inner(self, rows: Rows, within: Rows) -> list[Split]:
        """Splits of ``rows`` that test both classes, on the folds of ``within`` if possible.

        Dated rows are dealt at random only if no date can part them, as when all lie within one
        label window. They are then as good as of one date.
        """
        shared = self._usable(rows, self._assign(within)[within.searchsorted(rows)])
        if len(shared) > 1 and self.tests_both_classes(shared):
            return shared
        if self.tests_both_classes(own := self.outer(rows)):
            return own
        if cut := self._best_cut(rows):
            return [cut]
        if self.tests_both_classes(mixed := self._usable(rows, self._deal(rows), forward=False)):
            return mixed
        raise DataError(
            "The defective or the clean rows repeat too few modules to both learn and test. "
            "Add data."
        )

    def tests_both_classes(self, splits: list[Split]) -> bool:
        tested = [self.defective[split.test] for split in splits]
        return bool(tested) and rarer_count(np.concatenate(tested)) > 0

    def _assign(self, rows: Rows) -> Rows:
        scheme = self.scheme(rows)
        if scheme == "time" and self.times is not None:
            return time_folds(self.times[rows], self.n_folds)
        if scheme == "group" and self.groups is not None:
            return group_folds(self.groups[rows], self.n_folds)
        return self._deal(rows)

    def _best_cut(self, rows: Rows) -> Split | None:
        """The one forward split that leaves most of the rarer class on its poorer side."""
        if self.times is None:
            return None
        times, defective = self.times[rows], self.defective[rows]
        known = times if self.label_known is None else self.label_known[rows]
        ready = np.maximum(known, np.nextafter(times, np.inf))
        dates, classes = np.unique(times), (defective, ~defective)
        learned = np.minimum(*(np.sort(ready[c]).searchsorted(dates, "right") for c in classes))
        tested = np.minimum(*(c.sum() - np.sort(times[c]).searchsorted(dates) for c in classes))
        merit = np.minimum(learned, tested) * (learned >= 2)
        date = dates[merit.argmax()]
        return Split(rows[ready <= date], rows[times >= date]) if merit.any() else None

    def _deal(self, rows: Rows) -> Rows:
        modules = None if self.modules is None else self.modules[rows]
        return stratified_folds(self.defective[rows], self.n_folds, self.seed, modules)

    def _usable(self, rows: Rows, folds: Rows, forward: bool | None = None) -> list[Split]:
        forward = self.scheme(rows) == "time" if forward is None else forward
        splits = (
            Split(rows[train], rows[test]) for train, test in splits_of(folds, forward=forward)
        )
        if forward and self.times is not None:
            splits = (known_in_time(split, self.times, self.label_known) for split in splits)
        return [split for split in splits if rarer_count(self.defective[split.train]) >= 2]
