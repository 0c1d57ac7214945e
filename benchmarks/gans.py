"""The GAN samplers beside ctgan 0.12.1 and ydata-synthetic 1.4.0, on one core.

    python benchmarks/gans.py speed --ctgan PYTHON --ydata PYTHON
    python benchmarks/gans.py quality --ctgan PYTHON --keep FOLDER [--seconds 120]

Each PYTHON belongs to an environment that holds that peer. A time is the CPU time of a whole fit:
encoding, training, and generating enough rows to balance the classes. It leaves out imports, and
includes reading our compiled code from a warm disk cache. The quality study keeps the peer's
samples and all scores in FOLDER, and goes on from there when run again. After changing our code,
delete its .csv files.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import RepeatedStratifiedKFold

import faultcast
from faultcast import learners
from faultcast.sampling import CTGAN, sample_quality

SPEED_CASES = ["CTGAN:500", "GAN:128", "GAN:32", "CWGANGP:128", "CWGANGP:32"]
QUALITY_SETS = ["nasa/KC1", "nasa/PC4", "nasa/PC5"]
MEASURES = ["distance", "correlation_error", "detection_auc", "nearness", "copies"]


def load(name):
    table = faultcast.load_table(name)
    return table.X.to_numpy(float), np.asarray(table.y, int)


def class_gap(y):
    return int(len(y) - 2 * y.sum())


def fit_elsewhere(python, library, X, y, **job):
    """The seconds that a fit took in a process of its own, and its samples."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "rows.npz"), X=X, y=y)
        Path(folder, "job.json").write_text(json.dumps({**job, "n_samples": class_gap(y)}))
        command = [python, Path(__file__).with_name("gan_fit.py"), library, folder]
        finished = subprocess.run(command, capture_output=True, text=True)
        if finished.returncode:
            sys.exit(finished.stderr[-3000:])
        with np.load(Path(folder, "result.npz")) as result:
            return float(result["seconds"]), result["samples"]


def speed(options):
    X, y = load(options.data)
    print(f"{options.data}, {options.epochs} epochs\n")
    print("| Sampler | Batch | Peer | Peer (s) | Ours (s) | Ratio |\n" + "|---" * 6 + "|")
    for case in options.cases:
        sampler, batch_size = case.split(":")
        peer = "ctgan" if sampler == "CTGAN" else "ydata"
        job = {"sampler": sampler, "batch_size": int(batch_size), "seed": 0}
        fit_elsewhere(sys.executable, "faultcast", X, y, **job, epochs=1)  # fills the disk cache
        ours, _ = fit_elsewhere(sys.executable, "faultcast", X, y, **job, epochs=options.epochs)
        theirs, _ = fit_elsewhere(getattr(options, peer), peer, X, y, **job, epochs=options.epochs)
        figures = f"{theirs:.1f} | {ours:.2f} | {theirs / ours:.2f}"
        print(f"| {sampler} | {batch_size} | {peer} | {figures} |")


def judge(X, y, train, test, samples):
    real, held_out = (X[rows][y[rows] == 1] for rows in (train, test))
    found = sample_quality(real, samples, held_out)
    model = learners.RealAdaBoostClassifier().fit(
        np.vstack([X[train], samples]), np.concatenate([y[train], np.ones(len(samples), int)])
    )
    scores = {measure: getattr(found, measure).samples for measure in MEASURES}
    return {**scores, "mcc": matthews_corrcoef(y[test], model.predict(X[test]))}


def quality(options):
    options.keep.mkdir(parents=True, exist_ok=True)
    deadline, done = time.monotonic() + options.seconds, []
    for name in QUALITY_SETS:
        X, y = load(name)
        folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=options.repeats, random_state=0)
        for seed, (train, test) in enumerate(folds.split(X, y)):
            scores = options.keep / f"{Path(name).name}-{seed}.csv"
            theirs = scores.with_suffix(".npy")
            done.append(scores)
            if scores.exists():
                continue
            if time.monotonic() > deadline:
                sys.exit(f"Out of time before {scores.stem}. Run this again to go on.")
            if not theirs.exists():
                job = {"sampler": "CTGAN", "batch_size": 500, "epochs": 300, "seed": seed}
                np.save(theirs, fit_elsewhere(options.ctgan, "ctgan", X[train], y[train], **job)[1])
            compare(name, seed, X, y, train, test, np.load(theirs)).to_csv(scores)
    report(pd.concat(pd.read_csv(scores, index_col=[0, 1, 2]) for scores in done))


def compare(name, seed, X, y, train, test, theirs):
    # Users of ctgan can clip and round as we do, so that alone should not count as our merit.
    real, whole = X[train][y[train] == 1], (X[train] % 1 == 0).all(axis=0)
    samples = {
        "ours": CTGAN(random_state=seed).fit(X[train], y[train]).sample(len(theirs)),
        "ctgan": theirs,
        "ctgan, confined": np.where(whole, theirs.round(), theirs).clip(real.min(0), real.max(0)),
    }
    scores = {(name, who, seed): judge(X, y, train, test, rows) for who, rows in samples.items()}
    return pd.DataFrame(scores).T.rename_axis(["set", "sampler", "split"])


def report(scores):
    print(scores.groupby(["set", "sampler"]).mean().round(3).to_string())
    print("\nOurs minus the peer over all splits, with a 95% t interval that ignores their overlap")
    for peer in ["ctgan", "ctgan, confined"]:
        gaps = scores.xs("ours", level="sampler") - scores.xs(peer, level="sampler")
        margins = gaps.sem() * stats.t.ppf(0.975, len(gaps) - 1)
        print(f"{peer}:", *(f"{m} {gaps[m].mean():+.3f} ± {margins[m]:.3f};" for m in gaps))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("study", choices=["speed", "quality"])
    parser.add_argument("--ctgan", metavar="PYTHON", required=True)
    parser.add_argument("--ydata", metavar="PYTHON")
    parser.add_argument("--data", default="nasa/PC4", help="speed: the data set")
    parser.add_argument("--epochs", type=int, default=300, help="speed: the length of each fit")
    parser.add_argument("--cases", nargs="+", default=SPEED_CASES, metavar="SAMPLER:BATCH")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--repeats", type=int, default=4, help="quality: repeats of three folds")
    parser.add_argument("--seconds", type=float, default=np.inf, help="quality: when to pause")
    options = parser.parse_args()
    needed = "ydata" if options.study == "speed" else "keep"
    if getattr(options, needed) is None:
        parser.error(f"{options.study} needs --{needed}")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # inherited by every fit
    {"speed": speed, "quality": quality}[options.study](options)


if __name__ == "__main__":
    main()
