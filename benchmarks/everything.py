"""Time and peak memory of every feature, through each interface that it has, beside its peer.

    python benchmarks/everything.py FOLDER [--only NAME]... [--size SIZE]... [--repowise PROGRAM]

FOLDER takes the generated inputs and results.jsonl. What that file holds is not measured again, so
a run resumes. NAME is a feature, or one of command, python, http and peer.

A first run has empty caches, so it includes compiling. A warm one is the same again: in a new
process for a command, and in the same process for Python and the server. It needs the extras
`serve` and `test`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path

import generated
import pandas as pd
from meter import FAULTCAST, cost_of, run
from service import running

SIZES = {"small": (50, 100), "usual": (500, 1000), "large": (5000, 10_000)}  # commits, rows
METRICS, SEED = 20, 1

# Each feature as a command, and as Python.
FEATURES = {
    "scan": ("scan repo --rev HEAD~", "scan('repo', rev='HEAD~')"),
    "review": ("review HEAD~..HEAD --repo repo", "review('HEAD~..HEAD', 'repo')"),
    "mine": ("mine repo -o mined.csv", "mine('repo')"),
    "fixes": ("fixes repo --format json", "fixes('repo')"),
    "measure": ("measure repo/src --format csv", "measure('repo/src')"),
    "train": ("train old.csv -o new.faultcast", "train('old.csv')"),
    "predict": (
        "predict model.faultcast new.csv --format csv",
        "load_model('model.faultcast').rank('new.csv').records()",
    ),
    "compare": (
        "compare old.csv -m forest -m logistic --repeats 1 --folds 5",
        "compare('old.csv', ['forest', 'logistic'], repeats=1, protocol=KFold(folds=5))",
    ),
    "push": (
        "models push model.faultcast shop --registry store",
        "model.store.ModelStore('store').push('shop', open('model.faultcast', 'rb').read())",
    ),
    "pull": (
        "models pull shop --registry store -o pulled.faultcast",
        "model.store.ModelStore('store').load('shop')",
    ),
}
RESCAN = ("scan repo", "scan('repo')")

INTERPRETER = """
import faultcast
while call := input():
    if call.startswith("model.store"):
        import faultcast.model.store
    if call.startswith("compare"):
        from faultcast.study import KFold
    eval(f"faultcast.{call}")
    print(flush=True)
"""

SCIKIT_LEARN = """
import sys, joblib, pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
job, forest = sys.argv[1], RandomForestClassifier(n_jobs=-1, random_state=0)
X = pd.read_csv("new.csv" if job == "predict" else "old.csv")
y = X.pop("bug")
if job == "predict":
    X.assign(risk=joblib.load("forest.joblib").predict_proba(X)[:, 1]).risk.to_csv(sys.stdout)
else:
    print(cross_val_score(forest, X, y, scoring="roc_auc"))
if job == "train":
    joblib.dump(forest.fit(X, y), "forest.joblib")
if job == "compare":
    print(cross_val_score(LogisticRegression(), X, y, scoring="roc_auc"))
"""


def prepare(folder, commits, rows):
    """Make the inputs of one size, unless an earlier run has."""
    if (folder / "store").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    generated.repository(folder / "repo", commits, SEED)
    for seed, name in enumerate(("old.csv", "new.csv"), SEED):
        generated.modules(rows, METRICS, seed).to_csv(folder / name, index=False)
    run(sys.executable, "-c", SCIKIT_LEARN, "train", folder=folder)
    run(FAULTCAST, "train", "old.csv", folder=folder)
    run(FAULTCAST, *FEATURES["push"][0].split(), folder=folder)


@contextmanager
def empty_caches():
    before = os.environ.copy()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(FAULTCAST_CACHE=f"{folder}/own", NUMBA_CACHE_DIR=f"{folder}/numba")
        yield
    os.environ.clear()
    os.environ.update(before)


def first_and_warm(feature, work, rescan=None):
    costs = {"first": cost_of(work), "warm": cost_of(work)}
    return costs | ({"after a commit": cost_of(rescan)} if feature == "scan" else {})


def by_command(features, _):
    for feature in features:
        works = (partial(run, FAULTCAST, *each[0].split()) for each in (FEATURES[feature], RESCAN))
        with empty_caches():
            yield feature, first_and_warm(feature, *works)


def by_python(features, _):
    def call(python, text):
        print(text, file=python.stdin, flush=True)
        if not python.stdout.readline():
            sys.exit(f"{text} failed.")

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    for feature in features:
        with empty_caches(), subprocess.Popen([sys.executable, "-c", INTERPRETER], **pipes) as p:
            works = (partial(call, p, each[1]) for each in (FEATURES[feature], RESCAN))
            yield feature, first_and_warm(feature, *works)
            p.communicate("\n")


def by_http(features, _):
    """One server answers them all, and so each "first" is that of its route."""
    if not features:
        return
    rows = pd.read_csv("new.csv").to_dict("records")

    def send(path, name):
        return server.call("POST", path, files={"file": (name, Path(name).read_bytes())})

    def ask(rows):
        body = json.dumps({"rows": rows})
        headers = {"Content-Type": "application/json"}
        return partial(server.call, "POST", "models/shop/predict", data=body, headers=headers)

    def job(**request):
        request["data"] = [send("uploads", "old.csv")["id"]]
        path = f"jobs/{server.call('POST', 'jobs', json=request)['id']}"
        while (state := server.call("GET", path))["state"] in ("queued", "running"):
            time.sleep(0.1)
        assert state["state"] == "done", state

    with empty_caches(), running("faultcast", "serve") as server:
        works = {
            "push": partial(send, "models/shop/versions", "model.faultcast"),
            "pull": partial(server.send, "GET", "models/shop/file"),
            "predict a row": ask(rows[:1]),
            "predict rows": ask(rows),
            "predict": partial(send, "models/shop/predict-file?reasons=3", "new.csv"),
            "train": partial(job, kind="train"),
            "compare": partial(job, kind="compare", **COMPARISON),
        }
        if "push" not in features:
            works["push"]()
        for feature in features:
            yield feature, first_and_warm(feature, works[feature])


def by_peer(features, repowise):
    lizard = shutil.which("lizard", path=FAULTCAST.parent)
    commands = {
        "scan": (repowise, "health", "--recompute", "--format", "json"),
        "review": (repowise, "risk", "HEAD~..HEAD"),
        "measure": (lizard, "src", "--csv", "-t", str(os.cpu_count())),
    }
    for feature in features:
        command = commands.get(feature, (sys.executable, "-c", SCIKIT_LEARN, feature))
        if command[0]:
            folder = "repo" if feature in commands else None
            yield feature, {"first": cost_of(partial(run, *command, folder=folder))}


COMPARISON = {"methods": ["forest", "logistic"], "repeats": 1, "folds": 5}
SERVED = ("push", "pull", "predict a row", "predict rows", "predict", "train", "compare")
INTERFACES = {
    "command": (by_command, FEATURES),
    "python": (by_python, FEATURES),
    "http": (by_http, SERVED),
    "peer": (by_peer, ("scan", "review", "measure", "train", "predict", "compare")),
}


def read(results):
    return [json.loads(line) for line in results.read_text().splitlines()]


def measure(results, size, only, repowise):
    done = {(line["size"], line["interface"], line["feature"]) for line in read(results)}
    done.add(("large", "peer", "scan"))  # repowise takes too long for a run of five minutes
    interfaces, features = only & set(INTERFACES), only - set(INTERFACES)
    for interface, (by, offered) in INTERFACES.items():
        if interfaces and interface not in interfaces:
            continue
        wanted = [each for each in offered if not features or each in features]
        wanted = [each for each in wanted if (size, interface, each) not in done]
        for feature, costs in by(wanted, repowise):
            case = {"size": size, "interface": interface, "feature": feature}
            with results.open("a") as file:
                for name, cost in costs.items():
                    print(json.dumps(case | {"run": name} | cost._asdict()), file=file)
                    print(*case.values(), name, cost, sep=", ", file=sys.stderr)


def show(results):
    """Seconds as first / warm, with the CPU seconds and peak memory of the largest input."""
    frame = pd.DataFrame(read(results))
    frame.loc[frame.run == "after a commit", "feature"] = "rescan"
    order = [*dict.fromkeys(["scan", "rescan", *FEATURES, *SERVED])]
    print("| Feature | Through | Small | Usual | Large | CPU s, large | MiB, large |")
    print("|---|---|--:|--:|--:|--:|--:|")

    def joined(figures):
        return " / ".join(f"{x:.{1 if x >= 1 else 2 if x >= 0.1 else 3}f}" for x in figures)

    for feature in order:
        for interface in INTERFACES:
            runs = frame[(frame.feature == feature) & (frame.interface == interface)]
            if len(runs):
                large = runs[runs["size"] == "large"]
                seconds = [joined(runs[runs["size"] == size].seconds) for size in SIZES]
                peak = f"{large.mib.max():,.0f}" if len(large) else ""
                cpu = " / ".join(f"{x:.1f}" for x in large.cpu)
                print("|", " | ".join([feature, interface, *seconds, cpu, peak]), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    names = [*dict.fromkeys([*FEATURES, *SERVED, *INTERFACES])]
    parser.add_argument("--only", action="append", choices=names, default=[])
    parser.add_argument("--size", action="append", choices=SIZES)
    parser.add_argument("--repowise", default=shutil.which("repowise"))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    (results := options.folder / "results.jsonl").touch()
    for size in options.size or SIZES:
        prepare(options.folder / size, *SIZES[size])
        with chdir(options.folder / size):
            measure(results, size, set(options.only), options.repowise)
    show(results)


if __name__ == "__main__":
    main()
