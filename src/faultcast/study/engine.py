"""A study: methods by data sets by repeats, with each fit run once and stored at once."""

import json
import os
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np

from faultcast import progress
from faultcast.errors import DataError, SettingsError, check_choice, check_number
from faultcast.files import expand_home
from faultcast.model.pipeline import digest
from faultcast.model.recipe import Recipe
from faultcast.model.repeats import without_seen
from faultcast.model.versions import versions
from faultcast.stats.scores import TITLES, Outcome, defined
from faultcast.stats.splits import Split
from faultcast.study.contenders import Entrant, entrants, unrepeatable_key
from faultcast.study.data import DataSet, Sources
from faultcast.study.identity import fingerprint, key_of
from faultcast.study.jobs import Job, Work
from faultcast.study.ledger import Ledger
from faultcast.study.local import run_here, run_in_processes
from faultcast.study.protocols import PROTOCOLS, Protocol, default_protocol
from faultcast.study.results import RANKINGS, Comparison
from faultcast.study.store import Result, Store, default_store
from faultcast.tables import COLUMN_OPTIONS, words
from faultcast.threads import count_threads

MOST_FITS = 10_000_000


@dataclass(frozen=True, eq=False)
class _Fold:
    """One split, with the seed that every method gets on it."""

    split: Split
    seed: int
    digest: bytes

    def key(self, entrant: Entrant) -> bytes:
        return self.digest + bytes.fromhex(entrant.key)


@dataclass(frozen=True, eq=False)
class _Repeat:
    name: str
    number: int
    data: DataSet
    folds: list[_Fold]


class Study:
    """A comparison that can be counted, run, or read as far as it has run. See `compare`.

    Fits start in order: data sets as listed, and within each the repeats, folds and methods.
    """

    def __init__(
        self,
        data: Any,
        methods: Any = "auto",
        *,
        protocol: Protocol | str | None = None,
        repeats: int | None = None,
        seed: int = 0,
        metric: str = "mcc",
        ranking: str = "parametric",
        store: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        check_number("seed", seed, 0, 2**32 - 1, whole=True)
        check_number("repeats", 1 if repeats is None else repeats, 1, 1_000_000, whole=True)
        check_choice("metric", metric, TITLES)
        check_choice("ranking", ranking, RANKINGS)
        sources = Sources(data, {key: options.pop(key) for key in COLUMN_OPTIONS if key in options})
        self.entrants = entrants(methods, options)
        self.protocol = _as_protocol(protocol, sources)
        self.data_sets = list(self.protocol.data_sets(sources))
        self.repeats = int(repeats or self.protocol.repeats)
        self.seed, self.metric, self.ranking = int(seed), metric, ranking
        self.store = expand_home(store).absolute() if store else default_store().absolute()
        self._measure = _measure_key(self.protocol)
        self._versions = versions(any(m.slow for e in self.entrants for m in e.recipe.methods))

        # Splitting each data set once shows any fault before the first fit.
        n_folds = sum(len(self._repeat(data, 0).folds) for data in self.data_sets)
        if (n_fits := n_folds * self.repeats * len(self.entrants)) > MOST_FITS:
            raise SettingsError(
                f"This study has {n_fits:,} fits, and the most is {MOST_FITS:,}. Use fewer repeats."
            )

    def count(self) -> tuple[int, int]:
        """How many fits the study has, and how many of them are still to run."""
        total = left = 0
        with closing(Store(self.store)) as store:
            for key in self._keys():
                total += 1
                left += not store.has(key)
        return total, left

    def forget(self) -> None:
        """Drop this study's stored results, so that all its fits run again."""
        with closing(Store(self.store)) as store:
            for key in self._keys():
                store.forget(key)

    def run(self, n_jobs: int | None = -1, scheduler: str | None = None) -> Comparison:
        """Run the fits that are not stored yet, on local cores or at a Dask scheduler."""
        with closing(self.steps(n_jobs, scheduler)) as steps:
            for _ in steps:
                pass
        return self.stored()

    def steps(self, n_jobs: int | None = -1, scheduler: str | None = None) -> Generator[int]:
        """As `run`, yielding the number of fits left as they finish. Closing it stops the work."""
        n_workers = count_threads(n_jobs)
        total, left = self.count()
        if left < total:
            progress.note(
                f"Results for {total - left:,} of {words.count(total, 'fit')} are stored."
            )
        if not left:
            return
        with closing(Store(self.store)) as store, progress.task("Comparing", left) as advance:
            work = self._work(store)
            if scheduler:
                from faultcast.study.cluster import run_on_cluster

                running = run_on_cluster(work, store, scheduler, self._versions)
            elif n_workers > 1:
                running = run_in_processes(work, store, min(n_workers, max(left, 2)))
            else:
                running = run_here(work, store)
            with closing(running):
                for finished in running:
                    advance(finished)
                    left -= finished
                    yield left

    def stored(self) -> Comparison:
        """The results so far. Fits that have not run are marked as pending."""
        fits, pooled = Ledger(), Ledger()
        with closing(Store(self.store)) as store:
            for repeat in self._repeats():
                for entrant in self.entrants:
                    place = repeat.name, entrant.label, repeat.number
                    results = [store.get(fold.key(entrant)) for fold in repeat.folds]
                    for number, (fold, result) in enumerate(
                        zip(repeat.folds, results, strict=True)
                    ):
                        fits.add(*place, number, fold.seed, result)
                    if len(results) > 1:
                        pooled.add(*place, 0, self._seed(repeat.number), _pool(repeat, results))
        return Comparison(
            fits.frame(),
            self._record(),
            self.metric,
            self.ranking,
            pooled.frame() if pooled else None,
        )

    def _record(self) -> dict[str, Any]:
        return {
            "protocol": str(self.protocol),
            "repeats": self.repeats,
            "seed": self.seed,
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "versions": dict(self._versions),
            "data": [
                data.to_json() | {"fixed_splits": self._is_fixed(data)} for data in self.data_sets
            ],
            "methods": [entrant.to_json() for entrant in self.entrants],
        }

    def _is_fixed(self, data: DataSet) -> bool:
        """Whether every repeat tests the same rows."""
        if self.repeats == 1:
            return False
        first, second = (self._repeat(data, number).folds for number in (0, 1))
        return [digest(f.split.test) for f in first] == [digest(f.split.test) for f in second]

    def _seed(self, *place: int) -> int:
        """A seed for a repeat or a fold. It depends on nothing else that the study holds."""
        return int(np.random.SeedSequence(self.seed, spawn_key=place).generate_state(1)[0])

    def _repeats(self) -> Iterator[_Repeat]:
        """Splits are made as needed and never kept, so that memory does not grow with a study."""
        return (self._repeat(data, n) for data in self.data_sets for n in range(self.repeats))

    def _repeat(self, data: DataSet, number: int) -> _Repeat:
        prepared = self.protocol.prepare(data, self._seed(number))
        table = prepared.table
        splits = [_checked(s, prepared) for s in self.protocol.splits(prepared, self._seed(number))]
        if self.protocol.minds_repeats:
            splits = _unseen(splits, prepared)
        about = table.checksum, table.roles.size, table.roles.levels, self._measure, len(splits) > 1
        folds = []
        for index, split in enumerate(splits):
            seed = self._seed(number, index)
            rows = [digest(part).hex() for part in split]
            folds.append(_Fold(split, seed, key_of(about, rows, seed)))
        return _Repeat(data.name, number, prepared, folds)

    def _keys(self) -> Iterator[bytes]:
        for repeat in self._repeats():
            yield from (fold.key(entrant) for fold in repeat.folds for entrant in self.entrants)

    def _work(self, store: Store) -> Iterator[Work]:
        for repeat in self._repeats():
            for fold in repeat.folds:
                alike: dict[str, dict[bytes, Recipe]] = defaultdict(dict)
                for entrant in self.entrants:
                    if not store.has(key := fold.key(entrant)):
                        alike[entrant.sampling or entrant.key][key] = entrant.recipe
                for recipes in alike.values():
                    job = Job(fold.split, fold.seed, recipes, self.protocol, len(repeat.folds) > 1)
                    yield repeat.data.table, job


def _as_protocol(protocol: Protocol | str | None, sources: Sources) -> Protocol:
    if protocol is None:
        return default_protocol(sources)
    if isinstance(protocol, Protocol):
        return protocol
    check_choice("protocol", protocol, PROTOCOLS)
    return PROTOCOLS[protocol]()


def _measure_key(protocol: Protocol) -> str | None:
    if type(protocol).measure is Protocol.measure:
        return None
    return fingerprint(protocol) or unrepeatable_key(f"What {protocol} measures")


def _checked(split: Split, data: DataSet) -> Split:
    """The split with its rows ascending, as fits need them."""
    parts = [np.sort(part) for part in split]
    for rows in parts:
        if not (
            len(rows) and rows.dtype.kind in "iu" and 0 <= rows[0] <= rows[-1] < len(data.defective)
        ):
            raise SettingsError(
                f"A split of {data.name} must give training and test rows, each as positions "
                f"from 0 to {len(data.table) - 1:,}."
            )
    return Split(*(rows.astype(np.intp) for rows in parts))


def _unseen(splits: list[Split], data: DataSet) -> list[Split]:
    if not (splits := without_seen(splits, data.repeats.hashes)):
        raise DataError(f"Every test row of {data.name} repeats a training row. Add new data.")
    return splits


def _pool(repeat: _Repeat, stored: list[Result | None]) -> Result | None:
    """The folds of a repeat as one result, scored on all their test rows together."""
    results = [result for result in stored if result]
    if failed := next((result for result in results if result.error), None):
        return failed
    if len(results) < len(stored):
        return None
    chances = [np.frombuffer(result.probabilities or b"", "<f8") for result in results]
    flags = [chance >= result.threshold for chance, result in zip(chances, results, strict=True)]
    rows, lines = (
        np.concatenate([fold.split.test for fold in repeat.folds]),
        repeat.data.table.lines,
    )
    outcome = Outcome(
        repeat.data.defective[rows],
        np.concatenate(chances),
        np.concatenate(flags),
        None if lines is None else lines[rows],
    )
    seconds = sum(result.seconds or 0 for result in results)
    return Result(b"", seconds, scores=json.dumps(defined(outcome.scores())))
