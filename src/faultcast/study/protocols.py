"""Protocols: which rows train and which test. A new one need only define `Protocol.splits`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from faultcast import progress
from faultcast.errors import DataError, check_number
from faultcast.model.examples import Examples
from faultcast.model.fitting import FEWEST_FOR_FOLDS, Fitted
from faultcast.stats.scores import Flags
from faultcast.stats.splits import (
    Rows,
    Split,
    known_in_time,
    leading_share,
    rarer_count,
    shuffled_numbers,
    splits_of,
    stratified_folds,
    stratified_share,
    time_folds,
)
from faultcast.study.data import DataSet, Sources
from faultcast.study.releases import Version, release_of
from faultcast.tables import Table, words


class Protocol:
    """How a study splits its data. ``str`` gives its description for reports.

    Results are keyed by the rows that it yields, so changing one never brings back old results.

    Attributes
    ----------
    repeats
        How often it is repeated, unless the study says otherwise.
    minds_repeats
        Whether a repeated module is kept from being both learned and tested.
    """

    repeats: ClassVar[int] = 1
    minds_repeats: ClassVar[bool] = True

    def __str__(self) -> str:
        return type(self).__name__

    def data_sets(self, sources: Sources) -> Iterable[DataSet]:
        """What methods are ranked on: by default, each table."""
        return (DataSet(name, sources.table(name)) for name in sources.names)

    def prepare(self, data: DataSet, seed: int) -> DataSet:
        """The data that one repeat splits. Whatever is learned here has seen the test rows."""
        return data

    def splits(self, data: DataSet, seed: int) -> Iterable[Split]:
        """The training and test rows of one repeat. The same seed must give the same rows."""
        if data.tested is None:
            raise NotImplementedError(f"{type(self).__name__} must define splits(data, seed).")
        return [_testing(data.tested)]

    def measure(self, fitted: Fitted, examples: Examples, split: Split) -> Mapping[str, float]:
        """Further scores of one fit, kept beside the usual ones. It runs in the workers."""
        return {}

    def _modules(self, data: DataSet) -> Rows:
        """A number for each row, shared by those that a random split keeps together."""
        modules = data.repeats.modules if self.minds_repeats else None
        return np.arange(len(data.table)) if modules is None else modules


@dataclass(frozen=True)
class HoldOut(Protocol):
    """A random share of each class tests. If the table has groups, they stay whole."""

    test_share: float = 0.2
    repeats: ClassVar[int] = 10

    def __post_init__(self) -> None:
        check_number("test_share", self.test_share, 0.01, 0.99)

    def __str__(self) -> str:
        return f"hold-out of {self.test_share * 100:g}%"

    def splits(self, data: DataSet, seed: int) -> Iterable[Split]:
        if data.table.groups is not None:
            return [_testing(leading_share(_shuffled_groups(data, 2, seed), self.test_share))]
        _require_of_each_class(data, 2, "to both learn and test. Add data")
        tested = stratified_share(data.defective, self.test_share, seed, self._modules(data))
        return [_testing(tested)]


@dataclass(frozen=True)
class KFold(Protocol):
    """Stratified cross-validation. If the table has groups, they stay whole instead."""

    folds: int = 10

    def __post_init__(self) -> None:
        check_number("folds", self.folds, 2, 1000, whole=True)

    def __str__(self) -> str:
        return f"{self.folds}-fold cross-validation"

    def splits(self, data: DataSet, seed: int) -> Iterable[Split]:
        if data.table.groups is not None:
            return splits_of(_shuffled_groups(data, self.folds, seed) % self.folds)
        _require_of_each_class(
            data, self.folds, f"to put one of each in {self.folds} folds. Use fewer folds"
        )
        return splits_of(stratified_folds(data.defective, self.folds, seed, self._modules(data)))


@dataclass(frozen=True)
class ByTime(Protocol):
    """The newer half is cut into periods, and each is tested after learning from all before it."""

    folds: int = 5

    def __post_init__(self) -> None:
        check_number("folds", self.folds, 1, 1000, whole=True)

    def __str__(self) -> str:
        return f"forward in time, in up to {words.count(self.folds, 'period')}"

    def splits(self, data: DataSet, seed: int) -> Iterable[Split]:
        if (times := data.table.times) is None or not np.ptp(times):
            raise DataError(
                f"{data.name} has no dates to split by. Name a column of at least two different "
                "dates or versions with --time, or choose another --protocol."
            )
        return _on_known_labels(data, splits_of(time_folds(times, self.folds), forward=True))


@dataclass(frozen=True)
class NextRelease(Protocol):
    """Each release trains, and the next one of its project tests. Names give the order."""

    def __str__(self) -> str:
        return "each release to the next"

    def data_sets(self, sources: Sources) -> Iterator[DataSet]:
        projects: dict[tuple[str, str], dict[Version, str]] = defaultdict(dict)
        for name in sources.names:
            folder, project, version = release_of(name)
            if version is None:
                raise DataError(
                    f"The name {name} has no version to order releases by. Name tables like "
                    "ant-1.7.csv, or use the time protocol on one table with a release column."
                )
            if (twin := projects[folder, project].setdefault(version, name)) != name:
                raise DataError(f"{twin} and {name} are the same release. Leave one out.")
        chains = [[names[version] for version in sorted(names)] for names in projects.values()]
        if alone := [chain[0] for chain in chains if len(chain) == 1]:
            raise DataError(
                f"There is no other release of {words.listing(alone)} to learn from or test on. "
                "Give at least two releases of each project."
            )
        for old, new in (pair for chain in chains for pair in pairwise(chain)):
            table = sources.stack([old, new])
            yield DataSet(f"{old} → {new.rpartition('/')[2]}", table, table.sources == 1)

    def splits(self, data: DataSet, seed: int) -> Iterable[Split]:
        return _on_known_labels(data, super().splits(data, seed))


@dataclass(frozen=True)
class LeaveProjectOut(Protocol):
    """Each project tests, with all its releases, after learning from the other projects.

    The tables' names tell the projects apart, unless a group column does.
    """

    def __str__(self) -> str:
        return "leave one project out"

    def data_sets(self, sources: Sources) -> Iterator[DataSet]:
        table = sources.stack(sources.names)
        projects = _projects(table, sources.names)
        if len(names := dict.fromkeys(projects)) < 2:
            raise DataError(
                f"All rows belong to one project, {projects[0]!r}, so none can be left out. Add "
                "another project's table, or name the column of projects with --group."
            )
        # Inner folds should also test on unseen projects. With one to learn from, files stay whole.
        if len(names) > 2:
            table = replace(table, groups=projects)
        return (DataSet(str(name), table, projects == name) for name in names)


PROTOCOLS: dict[str, type[Protocol]] = {
    "holdout": HoldOut,
    "kfold": KFold,
    "time": ByTime,
    "release": NextRelease,
    "project": LeaveProjectOut,
}


def default_protocol(sources: Sources) -> Protocol:
    """Forward in time if there are dates, since a random split would learn from the future."""
    if any(sources.table(name).times is not None for name in sources.names):
        progress.note("The rows have dates, so the splits go forward in time.")
        return ByTime()
    return HoldOut()


def _projects(table: Table, files: list[str]) -> NDArray[np.object_]:
    """Each row's project. Editions such as ant-1.3 and ant-1.7 are one, in a column too."""
    if table.groups is None or words.means_release(table.roles.group or ""):
        file = table.sources if len(files) > 1 else np.zeros_like(table.sources)
        return np.array([release_of(name).project for name in files], dtype=object)[file]
    names, group = np.unique(table.groups, return_inverse=True)
    # A whole number, as in team-2, more likely tells projects apart than editions.
    merged = [re.search(r"\d[._]\d|init$", name) and release_of(name).project for name in names]
    return np.array([a or b for a, b in zip(merged, names, strict=True)], dtype=object)[group]


def _on_known_labels(data: DataSet, splits: Iterable[Split]) -> Iterable[Split]:
    """Forward splits that learn only from labels known when their tests begin, where any can."""
    table = data.table
    if table.times is None or table.label_known is None:
        return splits
    splits = (known_in_time(split, table.times, table.label_known) for split in splits)
    if usable := [s for s in splits if rarer_count(data.defective[s.train]) >= FEWEST_FOR_FOLDS]:
        return usable
    raise DataError(
        f"{data.name} has too few defective or clean rows whose label was known, by "
        f"{table.roles.label_known!r}, before the test rows' dates. Use dates further apart."
    )


def _testing(tested: Flags) -> Split:
    return Split(np.flatnonzero(~tested), np.flatnonzero(tested))


def _shuffled_groups(data: DataSet, least: int, seed: int) -> Rows:
    group = shuffled_numbers(np.asarray(data.table.groups), seed)
    if (count := int(group.max()) + 1) < least:
        raise DataError(
            f"{data.name} has {words.count(count, 'group')} in {data.table.roles.group!r}, "
            f"but keeping them whole needs {least}. Use fewer folds, or leave out --group."
        )
    return group


def _require_of_each_class(data: DataSet, least: int, why: str) -> None:
    if rarer_count(data.defective) < least:
        raise DataError(
            f"{data.name} has {data.defective.sum():,} defective and {(~data.defective).sum():,} "
            f"clean modules, too few {why}."
        )
