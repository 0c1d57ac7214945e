"""The study engine: its cost for each fit, its use of cores, and its memory.

python benchmarks/study.py [overhead] [cores] [memory]
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from joblib.externals.loky import get_reusable_executor
from sklearn.dummy import DummyClassifier

import faultcast
from faultcast.model.examples import Examples
from faultcast.model.fitting import Fitter
from faultcast.stats import Outcome
from faultcast.study import Study

AS_PUBLISHED = {"calibrate": False, "threshold": 0.5}


def timed_study(data, methods, n_jobs, **options):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        result = faultcast.compare(data, methods, n_jobs=n_jobs, store=Path(folder, "s"), **options)
        return time.perf_counter() - start, result


def overhead(repeats=500):
    """The same fits and scores in a bare loop, with the splits made beforehand."""
    table = faultcast.load_table("nasa/PC1")
    study, examples = Study(table, "logistic", **AS_PUBLISHED), Examples.of(table)
    splits = [study.protocol.splits(study.data_sets[0], seed)[0] for seed in range(repeats)]
    timed_study(table, "logistic", 1, repeats=2, **AS_PUBLISHED)

    start = time.perf_counter()
    for seed, (train, test) in enumerate(splits):
        for entrant in study.entrants:
            [fitted] = Fitter(examples, replace(entrant.recipe, seed=seed), within=train).fit(
                [train]
            )
            chance = fitted.predictor.probability(examples.X[test])
            Outcome(
                table.y[test], chance, fitted.predictor.flags(chance), table.lines[test]
            ).scores()
    bare = time.perf_counter() - start

    timed_study(table, "logistic", 2, repeats=10, **AS_PUBLISHED)  # starts the workers
    print(f"{'':24}{'core-ms a fit':>14}{'added':>8}\n{'bare loop':24}{bare * 500 / repeats:14.2f}")
    for n_jobs in (1, 2):
        seconds = (
            n_jobs * timed_study(table, "logistic", n_jobs, repeats=repeats, **AS_PUBLISHED)[0]
        )
        each, added = (1000 * value / (2 * repeats) for value in (seconds, seconds - bare))
        print(f"{f'study, n_jobs={n_jobs}':24}{each:14.2f}{added:8.2f}")


def cores(repeats=20):
    data, methods = ["nasa/PC5", "nasa/KC1", "nasa/PC4"], ["smote+forest", "smote+boosted-c45"]
    timed_study(data[-1], methods, 1, repeats=1)
    one, result = timed_study(data, methods, 1, repeats=repeats)
    print(f"{len(result.fits)} fits{'seconds':>32}{'speed-up':>10}\n{'one worker':32}{one:8.1f}")
    get_reusable_executor().shutdown()
    for name in ("two workers, with their start", "two workers, started"):
        two, _ = timed_study(data, methods, 2, repeats=repeats)
        print(f"{name:32}{two:8.1f}{one / two:10.2f}")


def peak_memory(n_fits):
    """Of the process that runs the study. Its workers hold one job at a time."""
    table = faultcast.load_table("example/release-1").take(range(100))
    methods = [DummyClassifier(random_state=seed) for seed in range(19)]  # the quickest fits
    seconds, result = timed_study(table, methods, 2, repeats=n_fits // 20, **AS_PUBLISHED)
    assert (result.overall["done"] == n_fits // 20).all()
    get_reusable_executor().shutdown()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return peak, result.fits.memory_usage(deep=True).sum() / 2**20, seconds


def memory():
    print(f"{'fits':>8}{'peak MiB':>10}{'results MiB':>13}{'the rest':>10}{'seconds':>9}")
    for n_fits in (1000, 100_000):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            peak, kept, seconds = fresh.submit(peak_memory, n_fits).result()
        print(f"{n_fits:8,}{peak:10.1f}{kept:13.1f}{peak - kept:10.1f}{seconds:9.0f}", flush=True)


if __name__ == "__main__":
    parts = {"overhead": overhead, "cores": cores, "memory": memory}
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()
