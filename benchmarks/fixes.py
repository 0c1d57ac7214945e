"""How well the rules for commit messages agree with people's labels.

    FAULTCAST_DATA=FOLDER python benchmarks/fixes.py [tuning|held-out]

The labels are those of Levin and Yehudai (2017), "Boosting Automatic Commit Classification Into
Maintenance Activities By Utilizing Source Code Changes", and of Amit and Feitelson (2021),
"Corrective commit probability". Change the rules with the tuning half only: the held-out half
is for the published figure, and its messages are not to be read.
"""

import hashlib
import os
import re
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from faultcast.mining.messages import why_fix

# Each file's name, text column, label column, label of a fix, and options for reading it.
SOURCES = {
    "levin-1151": ("1151-labeled-commits-raw.csv", "comment", "label", "c", {"sep": "#"}),
    "amit-updated5": ("commits_updated5.csv", "message", "Is_Corrective", "TRUE", {}),
    "amit-three-annotators": (
        "bq_test2_general_full_v8.csv",
        "message",
        "Is_Corrective",
        "TRUE",
        {"encoding": "latin-1"},
    ),
}
KEYWORDS = re.compile(r"\b(?:fix(?:e[sd]|ing)?|bugs?|bugfix|defect|crash|fault)\b", re.IGNORECASE)


def half_of(message):
    """Split on the letters alone, so that repeats stay together, whatever their ticket numbers."""
    letters = re.sub("[^a-z]", "", message.lower())
    return "held-out" if hashlib.sha256(letters.encode()).digest()[0] % 2 else "tuning"


def labelled(data, half):
    """One half of the labelled messages, as the columns source, message and fix."""
    frames = []
    for source, (name, text, label, fix, options) in SOURCES.items():
        rows = pd.read_csv(Path(data, "commit-messages", name), dtype=str, **options)
        rows = rows.dropna(subset=label)
        columns = {"source": source, "message": rows[text].fillna(""), "fix": rows[label] == fix}
        frames.append(pd.DataFrame(columns))
    rows = pd.concat(frames, ignore_index=True)
    return rows[rows.message.map(half_of) == half]


def f1(truth, verdicts):
    return 2 * (truth & verdicts).sum(-1) / (truth.sum(-1) + verdicts.sum(-1))


def scores(rows, rule):
    """Precision, recall, and F1 with a 95% bootstrap interval."""
    truth = rows.fix.to_numpy()
    verdicts = np.array([bool(rule(message)) for message in rows.message])
    draws = np.random.default_rng(0).integers(len(rows), size=(2000, len(rows)))
    low, high = np.quantile(f1(truth[draws], verdicts[draws]), [0.025, 0.975])
    return {
        "precision": truth[verdicts].mean(),
        "recall": verdicts[truth].mean(),
        "F1": f1(truth, verdicts),
        "low": low,
        "high": high,
    }


def main(half="tuning"):
    rows = labelled(os.environ["FAULTCAST_DATA"], half)
    table = pd.DataFrame(
        {"source": source, "rows": len(part), "fixes": part.fix.sum(), "rule": name}
        | scores(part, rule)
        for source, part in [*rows.groupby("source", sort=False), ("pooled", rows)]
        for name, rule in [("faultcast", why_fix), ("keywords", KEYWORDS.search)]
    )
    print(table.to_string(index=False, float_format="%.3f"))

    costs = []
    for message in rows.message:
        start = time.process_time()
        why_fix(message)
        costs.append(1e6 * (time.process_time() - start))
    print(f"CPU microseconds a message: median {np.median(costs):.0f}, mean {np.mean(costs):.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
