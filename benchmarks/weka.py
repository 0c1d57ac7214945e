"""Time the trees, Bayes nets and ensembles beside WEKA and scikit-learn, on one core.

    python benchmarks/weka.py jm1
    python benchmarks/weka.py 200k --only c45 bayesnet
    python benchmarks/weka.py 200k --only boosted-c45 --limit 60
    python benchmarks/weka.py smote-ensembles

It needs a JDK and WEKA (Debian: `apt install default-jdk weka`, or set WEKA_JAR). Times are CPU
seconds of a whole fit, sorting and input checks included, after a warm-up on both sides. The
last column counts held-out rows whose two probabilities are more than 1e-9 apart. Debian's WEKA
3.6 rounds a rare J48 threshold one value higher than 3.9 does, and faultcast follows 3.9.

`smote-ensembles` times one repeat of that paper's whole study, with no warm-up: reading, SMOTE,
900 fits and their scores. WEKA's garbage collection and compiling are left out. faultcast's time
includes loading its compiled kernels, fitting its size baseline and storing every result.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import AdaBoostClassifier

import faultcast
from faultcast.learners import (
    AdaBoostM1Classifier,
    BaggingClassifier,
    BayesNetClassifier,
    C45Classifier,
    RealAdaBoostClassifier,
)
from faultcast.study import Study
from faultcast.study.papers import PAPERS
from faultcast.study.papers.smote_ensembles import LEARNERS, SAMPLED

WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
J48, BAYES_NET = "weka.classifiers.trees.J48", "weka.classifiers.bayes.BayesNet"
BAGGING, BOOSTING = "weka.classifiers.meta.Bagging", "weka.classifiers.meta.AdaBoostM1"
METHODS = {  # the estimator, and WEKA's command line if WEKA is its peer
    "c45": (C45Classifier(), J48),
    "bayesnet": (BayesNetClassifier(), f"{BAYES_NET} -D"),
    "bagged-c45": (BaggingClassifier(), f"{BAGGING} -W {J48}"),
    "boosted-c45": (AdaBoostM1Classifier(), f"{BOOSTING} -W {J48}"),
    "adaboost": (RealAdaBoostClassifier(), None),
}


def load(name):
    """Training rows, their labels and test rows."""
    if name == "jm1":
        table = faultcast.load_table("nasa-dpp/JM1")
        X = table.X.to_numpy(float)
        train = np.arange(len(X)) % 5 != 4
        return X[train], table.y[train], X[~train]
    X, y = synthetic_modules(210_000, 21)
    return X[:200_000], y[:200_000], X[200_000:]


def synthetic_modules(n_rows, n_features):
    """Long-tailed metrics that grow with size: counts, and measures with two decimals.

    About a fifth of the rows are defective, and the labels are about as noisy as JM1's.
    """
    random = np.random.default_rng(0)
    size, style = random.normal(size=(2, n_rows, 1))
    own = random.normal(size=(n_rows, n_features))
    centre, pull = random.uniform(0, 4, n_features), random.uniform(-0.6, 0.6, n_features)
    X = np.exp(centre + size + pull * style + 0.5 * own).round(2)
    X[:, ::2] = X[:, ::2].round()
    risk = -1.6 + 0.8 * size[:, 0] + 0.5 * style[:, 0] + 0.5 * own[:, 0] * own[:, 1]
    return X, risk + random.logistic(size=n_rows) > 0


def write_arff(path, X, y):
    """The defective class comes first, as in the NASA files, so that it wins WEKA's ties."""
    lines = ["@relation modules", *(f"@attribute x{i} numeric" for i in range(X.shape[1]))]
    lines += ["@attribute defective {True,False}", "@data"]
    for row, label in zip(X.tolist(), y.tolist(), strict=True):
        lines.append(",".join(map(repr, [*row, label])).replace("nan", "?"))
    path.write_text("\n".join(lines))


def run_weka(command, X, y, X_test, repeats=0, limit=3600):
    """WEKA's seconds per fit (if ``repeats``), and its probabilities unless it hit the limit."""
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.arff"), Path(folder, "test.arff")
        write_arff(train, X, y)
        write_arff(test, X_test, np.zeros(len(X_test), bool))
        seconds, *numbers = ask_weka([train, test, str(repeats), *command.split()], limit)
    return seconds, np.array(numbers)


def ask_weka(arguments, limit=3600):
    """The numbers that WekaPeer prints."""
    java = ["java", "-Xmx6g", "-Xss256m", "-XX:+UseSerialGC", f"-Dlimit={limit}", "-cp", WEKA_JAR]
    peer = Path(__file__).with_name("WekaPeer.java")
    run = subprocess.run([*java, peer, *arguments], capture_output=True, text=True)
    if run.returncode:  # WEKA warns at each fit, so its messages show only now
        raise SystemExit(run.stderr)
    return list(map(float, run.stdout.split()))


def time_study():
    """The smote-ensembles paper's twelve models, honestly and as published, on both sides."""
    paper, bayes_net = PAPERS["smote-ensembles"], f"{BAYES_NET} -D"
    commands = [bayes_net, J48]  # in the order of LEARNERS
    commands += [f"{e} -W {m}" for e in (BAGGING, BOOSTING) for m in (f"{BAYES_NET} -- -D", J48)]
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        tables = {name: faultcast.load_table(source) for name, source in paper.data.items()}

        def run(part, methods):
            protocol, store = paper.parts[part].protocol, Path(folder, "fits.sqlite")
            return Study(tables, methods, protocol=protocol, store=store).run(1).pooled()

        *models, auto = paper.parts["honest"].methods
        honest, leaking = run("honest", models), run("leaking", paper.parts["leaking"].methods)
        ours = time.process_time() - start
        run("honest", auto)
        with_auto = time.process_time() - start

        files = [Path(folder, f"{name}.arff") for name in tables]
        for file, table in zip(files, tables.values(), strict=True):
            write_arff(file, table.X.to_numpy(float), table.y)
        *scores, theirs = ask_weka(["study", os.pathsep.join(map(str, files)), *commands])

    expected = np.reshape(scores, (len(tables), 3, len(LEARNERS), 2)).mean(axis=0)
    runs = [(honest, LEARNERS, ""), (honest, SAMPLED, ""), (leaking, SAMPLED, " (leaks)")]
    print("| Model | Accuracy | WEKA | AUC | WEKA |\n|---|--:|--:|--:|--:|")
    for (result, models, mark), peer in zip(runs, expected, strict=True):
        accuracy, auc = (result.by(metric).means.mean() for metric in ("accuracy", "auc"))
        for model, (their_accuracy, their_auc) in zip(models, peer, strict=True):
            cells = accuracy[model], their_accuracy, auc[model], their_auc
            print(f"| {model}{mark} | {' | '.join(f'{cell:.3f}' for cell in cells)} |")
    print(
        f"\nCPU seconds: WEKA {theirs:.1f}, faultcast {ours:.1f}: {theirs / ours:.1f} times faster."
    )
    print(f"With the extra row for auto, {with_auto:.1f}: {theirs / with_auto:.1f} times faster.")


def time_fit(model, X, y, repeats, clock=time.process_time):
    model.fit(X[:2000], y[:2000])
    seconds = []
    for _ in range(repeats):
        start = clock()
        model.fit(X, y)
        seconds.append(clock() - start)
    return np.median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", choices=["jm1", "200k", "smote-ensembles"])
    parser.add_argument("--only", nargs="+", choices=list(METHODS), default=list(METHODS))
    parser.add_argument("--limit", type=int, default=3600, help="CPU seconds for one WEKA fit")
    args = parser.parse_args()
    if args.table == "smote-ensembles":
        time_study()
        return
    X, y, X_test = load(args.table)
    repeats = 5 if args.table == "jm1" else 1

    print(f"{len(X):,} rows, {X.shape[1]} features\n")
    print("| Method | faultcast (s) | Peer | Peer (s) | Times faster | Rows that differ |")
    print("|---|--:|---|--:|--:|--:|")
    for name in args.only:
        model, command = METHODS[name]
        ours, differing, over = time_fit(model, X, y, repeats), "", ""
        if command:
            peer, (theirs, expected) = "WEKA", run_weka(command, X, y, X_test, repeats, args.limit)
            if not len(expected):
                over = "over "
            elif not isinstance(model, BaggingClassifier):  # which draws other samples than Java
                apart = np.abs(model.predict_proba(X_test)[:, 1] - expected) > 1e-9
                differing = f"{apart.sum()} of {len(apart):,}"
        else:  # whose AdaBoost is now SAMME, with the same stumps to find
            peer, theirs = "scikit-learn", time_fit(AdaBoostClassifier(), X, y, repeats)
        speed = f"{over}{theirs:.3f}", f"{over}{theirs / ours:.1f}"
        cells = name, f"{ours:.4f}", peer, *speed, differing
        print(f"| {' | '.join(cells)} |", flush=True)
    if "bagged-c45" in args.only:
        bagging = (BaggingClassifier(n_jobs=n) for n in (1, -1))
        one, every = (time_fit(model, X, y, repeats, time.perf_counter) for model in bagging)
        print(f"\nbagged-c45 by the clock: {one:.3f} s on one thread, {every:.3f} s on all cores")


if __name__ == "__main__":
    main()
