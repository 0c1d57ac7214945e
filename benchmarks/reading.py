"""Time and peak memory of reading a large CSV, beside ``pandas.read_csv``.

    python benchmarks/reading.py [--rows 1000000] [--decimals 3]

Each reader runs in a fresh process. pandas only parses; load_table also finds the roles and
tests every column for leaks. The second table gives the cost of matching rows for a prediction.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from faultcast.tables import load_like, load_table

READERS = {"load_table": load_table, "pandas.read_csv": pd.read_csv}
BATCH = 50_000


def modules(start, rows, decimals):
    """Forty metrics, half of them counts, with a path and a label."""
    rng = np.random.default_rng(start)
    metrics = rng.lognormal(2, 1, (40, rows))
    columns = {"file": [f"src/part{i % 97}/module{i}.py" for i in range(start, start + rows)]}
    for i, values in enumerate(metrics):
        columns[f"metric{i}" if i else "loc"] = values.round(decimals if i % 2 else 0)
    return pa.table(columns | {"bugs": rng.poisson(metrics[0] / 60)})


def write(path, rows, decimals):
    with pyarrow.csv.CSVWriter(path, modules(0, 1, decimals).schema) as writer:
        for start in range(0, rows, BATCH):
            writer.write(modules(start, min(BATCH, rows - start), decimals))


def measure(reader, path):
    wall, cpu = time.perf_counter(), time.process_time()
    READERS[reader](path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(f"| {reader} | {wall:.2f} | {cpu:.2f} | {megabytes:,.0f} |")


def matching(folder, decimals):
    write(path := folder / "small.csv", 1000, decimals)
    roles, frame = load_table(path).roles, pd.read_csv(path)
    sources = {
        "CSV, 1,000 rows": path,
        "DataFrame, 1,000 rows": frame,
        "DataFrame, 1 row": frame[:1],
    }
    print("\n| load_like | ms, best of 20 |\n|---|---|")
    for name, source in sources.items():
        times = timeit.repeat(lambda source=source: load_like(source, roles), number=1, repeat=20)
        print(f"| {name} | {1000 * min(times):.1f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--decimals", type=int, default=3)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(*options.measure)
        return
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder) / "large.csv", options.rows, options.decimals)
        print(f"{options.rows:,} rows by 40 metrics, {path.stat().st_size / 1e6:,.0f} MB\n")
        print("| Reader | Wall s | CPU s | Peak MB |\n|---|---|---|---|", flush=True)
        for reader in READERS:
            subprocess.run([sys.executable, __file__, "--measure", reader, path], check=True)
        matching(Path(folder), options.decimals)


if __name__ == "__main__":
    main()
