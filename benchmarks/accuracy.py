"""`auto` beside SMOTE with scikit-learn's random forest, LightGBM and `size`.

    python benchmarks/accuracy.py [benchmark] [releases]

``benchmark`` is 30 stratified 80/20 splits of the gan-boost paper's nine public sets. ``releases``
trains on each JIRA release and tests on the next. LightGBM runs if it is installed.
"""

import argparse
import importlib.util
import itertools
import re

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from joblib import Parallel, delayed
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import matthews_corrcoef, roc_auc_score
from sklearn.model_selection import train_test_split

import faultcast
from faultcast.tables import datasets

NINE = [
    *(f"nasa-terapromise/{name}" for name in ("CM1", "PC2", "MC1", "MC2", "JM1")),
    "eclipse/eclipse-2.0",
    "promise/tomcat",
    "relink-full/Zxing",
    "aeeem-ck-oo/lucene",
]


def methods(seed):
    found = {
        "auto": faultcast.DefectClassifier(random_state=seed, n_jobs=1),
        "size": faultcast.DefectClassifier("size"),
        "smote+rf": make_pipeline(
            SMOTE(random_state=seed), RandomForestClassifier(random_state=seed)
        ),
    }
    if importlib.util.find_spec("lightgbm"):
        from lightgbm import LGBMClassifier

        found["lightgbm"] = LGBMClassifier(random_state=seed, n_jobs=1, verbose=-1)
    return found


def score(name, seed, X_train, X_test, y_train, y_test):
    """Scored by scikit-learn, so that no side marks its own work."""
    return [
        {
            "data": name,
            "seed": seed,
            "method": method,
            "mcc": matthews_corrcoef(y_test, model.fit(X_train, y_train).predict(X_test)),
            "auc": roc_auc_score(y_test, model.predict_proba(X_test)[:, 1]),
        }
        for method, model in methods(seed).items()
    ]


def benchmark_tasks():
    for name in NINE:
        table = faultcast.load_table(name)
        X = table.X.loc[:, "ACD":"VG_sum"] if name.startswith("eclipse") else table.X
        for seed in range(30):
            parts = train_test_split(X, table.y, test_size=0.2, stratify=table.y, random_state=seed)
            yield name, seed, *parts


def release_tasks():
    names = [each.name for each in datasets() if each.name.startswith("jira/")]
    names.sort(key=lambda name: (name.split("-")[0], [int(n) for n in re.findall(r"\d+", name)]))
    for old, new in itertools.pairwise(names):
        if old.split("-")[0] == new.split("-")[0]:
            train, test = faultcast.load_table(old), faultcast.load_table(new)
            yield new, 0, train.X, test.X, train.y, test.y


def report(scores, unit):
    """Means by data set, then auto's lead with a paired 95% interval over ``unit``."""
    means = scores.pivot_table(["mcc", "auc"], "data", "method")
    means.loc["mean"] = means.mean()
    print(means.round(3).to_string(), "\n")
    paired = scores.pivot_table(["mcc", "auc"], unit, "method")
    for measure, rival in paired.columns.drop("auto", level="method"):
        lead = paired[measure, "auto"] - paired[measure, rival]
        low, high = stats.ttest_1samp(lead, 0).confidence_interval()
        print(f"auto over {rival}, {measure}: {np.mean(lead):+.3f} ({low:+.3f} to {high:+.3f})")


if __name__ == "__main__":
    studies = {"benchmark": (benchmark_tasks, "seed"), "releases": (release_tasks, "data")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="*", default=list(studies))
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    for study in arguments.study:
        tasks, unit = studies[study]
        rows = Parallel(arguments.jobs)(delayed(score)(*task) for task in tasks())
        print(f"\n{study}")
        report(pd.DataFrame(itertools.chain(*rows)), unit)
