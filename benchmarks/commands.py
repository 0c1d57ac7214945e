"""Time and peak memory of whole commands, and bulk prediction beside scikit-learn.

    python benchmarks/commands.py [commands] [fused] [bulk] [million]

A first run has an empty cache, so it includes compiling. Other figures are medians of three.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import faultcast

COMMAND = Path(sys.executable).with_name("faultcast")


# A child inherits its parent's peak memory, so a small process stands in between.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run(arguments, folder):
    """Wall seconds and peak megabytes."""
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, COMMAND, *arguments.split()],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(done.stderr)
    return tuple(map(float, done.stdout.split()))


def measure(arguments, folder, repeats=3):
    first, *warm = (run(arguments, folder) for _ in range(1 + repeats))
    seconds = f"{statistics.median(s for s, _ in warm):.2f} s" if warm else "-"
    peak = max(megabytes for _, megabytes in [first, *warm])
    print(
        f"faultcast {arguments}: {seconds}; first run {first[0]:.2f} s; {peak:,.0f} MB", flush=True
    )


def commands(folder):
    faultcast.load_table("nasa/JM1").X.sample(1000, random_state=0).to_csv(
        folder / "1000.csv", index=False
    )
    measure("--help", folder)
    measure("train nasa/JM1", folder)
    measure("predict model.faultcast 1000.csv", folder)
    measure("predict model.faultcast 1000.csv --format json", folder)


def fused(folder):
    measure("train nasa/CM1 -m fused-network", folder, repeats=1)
    measure("train nasa/JM1 -m fused-network", folder, repeats=0)


def bulk(folder):
    """The same 100 trees on both sides, one core, on rows that do not repeat."""
    for name in ("nasa/JM1", "jira/derby-10.5.1.1"):
        table, random = faultcast.load_table(name), np.random.default_rng(0)
        X = table.X.to_numpy()
        forest = RandomForestClassifier(random_state=0)
        ours = faultcast.DefectClassifier(forest, calibrate=False, threshold=0.5, n_jobs=1)
        rows = X[random.integers(len(X), size=200_000)] * random.lognormal(
            0, 0.1, (200_000, X.shape[1])
        )
        answers, seconds = [], []
        for model in (ours.fit(X, table.y), forest.fit(X, table.y)):
            times = []
            for _ in range(3):
                started = time.perf_counter()
                answer = model.predict_proba(rows)
                times.append(time.perf_counter() - started)
            answers.append(answer)
            seconds.append(statistics.median(times))
        np.testing.assert_allclose(*answers, atol=1e-12)
        print(
            f"200,000 rows, trees of {name}: faultcast {seconds[0]:.2f} s, "
            f"scikit-learn {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.1f} times"
        )


def million(folder):
    """Correlated, long-tailed counts, with a label that depends on a few of them."""
    random, n = np.random.default_rng(0), 1_000_000
    size = random.normal(size=n)
    frame = pd.DataFrame(
        {
            f"m{i}": np.exp(2 + size * (i % 4) / 3 + random.normal(size=n)).round(i % 3)
            for i in range(40)
        }
    )
    risk = size + np.log1p(frame["m0"]) - np.log1p(frame["m4"]) + (frame["m8"] > 20) - 2.5
    frame["bug"] = random.random(n) < 1 / (1 + np.exp(-risk))
    frame.rename(columns={"m3": "loc"}).to_csv(folder / "million.csv", index=False)
    del frame
    measure("train million.csv", folder, repeats=0)
    measure("predict model.faultcast million.csv --reasons 0 -o ranked.csv", folder, repeats=0)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (commands, fused, bulk, million)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="*", default=list(parts))
    for part in parser.parse_args().part:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
