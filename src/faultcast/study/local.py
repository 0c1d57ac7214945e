"""Running jobs on this machine's cores."""

import gc
import os
import tempfile
import warnings
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from pickle import PicklingError

import joblib
from joblib.externals.loky.process_executor import TerminatedWorkerError

from faultcast.errors import SettingsError
from faultcast.lifeline import follow_parent, scratch_folders
from faultcast.study.jobs import Cargo, Job, Work
from faultcast.study.store import Result, Store

DIED = "Its process died, perhaps for lack of memory."


def run_here(work: Iterator[Work], store: Store) -> Generator[int]:
    """Run jobs in this process, yielding the number of fits as they finish."""
    pack = lru_cache(1)(Cargo.of)
    for table, job in work:
        for result in job.run(pack(table)):
            store.put(result)
            yield 1


def run_in_processes(work: Iterator[Work], store: Store, n_workers: int) -> Generator[int]:
    """As `run_here`, in workers that store their own results and outlive each other's crashes."""
    with tempfile.TemporaryDirectory(prefix="faultcast-") as folder:
        jobs = _shipped(work, Path(folder))
        while True:
            started: dict[int, tuple[Path, Job]] = {}
            try:
                yield from _in_parallel(jobs, store, n_workers, started)
                return
            except TerminatedWorkerError:
                # One death stops all workers. Only a fit that also dies alone is to blame.
                for cargo, job in list(started.values()):
                    yield from _one_by_one(cargo, job, store, n_workers)


def _shipped(work: Iterator[Work], folder: Path) -> Iterator[tuple[Path, Job]]:
    for table, job in work:
        if not (cargo := folder / table.checksum).exists():
            joblib.dump(Cargo.of(table), cargo)
        yield cargo, job


def _in_parallel(
    jobs: Iterator[tuple[Path, Job]],
    store: Store,
    n_workers: int,
    started: dict[int, tuple[Path, Job]],
) -> Generator[int]:
    """Jobs are in ``started`` from when they are handed out until they finish."""

    def calls() -> Iterator[object]:
        for ticket, (cargo, job) in enumerate(jobs):
            started[ticket] = cargo, job
            yield joblib.delayed(_work)(ticket, cargo, job, store.path)

    # Batches would be sized by the last fits, which say nothing about the next method's.
    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=follow_parent, initargs=(os.getpid(),)
    ):
        parallel = joblib.Parallel(
            n_workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
    tickets = parallel(calls())
    try:
        for ticket in tickets:
            yield len(started.pop(ticket)[1].recipes)
    except PicklingError as error:
        raise SettingsError(
            "An estimator or protocol cannot be sent to other processes. Use n_jobs=1."
        ) from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib tells of the jobs that it drops
            tickets.close()


def _one_by_one(cargo: Path, job: Job, store: Store, n_workers: int) -> Iterator[int]:
    for key, recipe in job.recipes.items():
        alone = iter([(cargo, replace(job, recipes={key: recipe}))])
        try:
            yield from _in_parallel(alone, store, n_workers, {})
        except TerminatedWorkerError:
            store.put(Result(key, error=DIED))
            yield 1


def _work(ticket: int, cargo: Path, job: Job, path: Path) -> int:
    store, unpacked = _unpack(cargo, path)
    recipes = {key: recipe for key, recipe in job.recipes.items() if not store.has(key)}
    for result in replace(job, recipes=recipes).run(unpacked):
        store.put(result)
    _freeze_imports()
    return ticket


@cache
def _freeze_imports() -> None:
    """Without psutil, loky collects garbage every second. Spare it what the first job loaded."""
    gc.freeze()


@lru_cache(1)
def _unpack(cargo: Path, store: Path) -> tuple[Store, Cargo]:
    """A worker serves one table after another, and reads each once."""
    scratch_folders.add(cargo.parent)
    return Store(store), joblib.load(cargo)
