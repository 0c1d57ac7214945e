"""How well `faultcast review` ranks changes, leave-one-repository-out and forward in time.

python benchmarks/review.py latest     the last two years whose labels are settled
python benchmarks/review.py earlier    the three years before, on which the model was chosen
python benchmarks/review.py speed [REPOWISE]    whole commands, beside that program if it is given

Each year is scored by a model that knew only the labels settled when it began, in the repository
itself and in the others that made its prior.
"""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import pandas as pd
from repositories import REPOSITORIES, opened, path_of

from faultcast.risk.changes.backtest import share_caught
from faultcast.risk.changes.examples import HORIZON, Examples, reviewable
from faultcast.risk.changes.features import YEAR, Past
from faultcast.risk.changes.model import blend, learn_prior, risk_of
from faultcast.stats.scores import Outcome

PERIODS = {"latest": (2, 1), "earlier": (5, 4, 3)}  # years before the last settled day
FEWEST_DEFECTIVE = 10


def examples_of(name):
    with opened(name) as codebase:
        activity = codebase.activity
        days, commits = activity.timeline.days, reviewable(activity)
        commits = commits[days[commits] > days[-1] - 12 * YEAR]
        return Examples.of(Past(activity), commits, len(days) - 1)


def added_anywhere(name, commits):
    """Added lines as `git log --numstat` counts them, with tests and documents."""
    with opened(name) as codebase:
        repository, history = codebase.repository, codebase.activity.history
        ids = [history.ids[commit] for commit in commits]
        asked = "".join(f"{id}\n" for id in ids).encode()
        command = "diff-tree", "--stdin", "--root", "--always", "-r"
        entries = repository.run(*command, "--raw", input=asked).decode(errors="replace")
        sides = (line.split()[2:4] for line in entries.split("\n") if line[:1] == ":")
        repository.stand_in_for(
            repository.absent({b for pair in sides for b in pair if int(b, 16)})
        )
        repository.set_attributes([])
        added = []
        for line in repository.run(*command, "-M", "--numstat", input=asked).splitlines():
            if b"\t" not in line:
                added.append(0)
            elif not line.startswith(b"-"):
                added[-1] += int(line.split()[0])
        return np.array(added, float)


def forecasts(name, everything, years):
    own, folds = everything[name], []
    for year in years:
        start = own.day[-1] - HORIZON - year * YEAR
        prior = learn_prior([e.settled_by(start) for n, e in everything.items() if n != name])
        tested = own[(own.day > start) & (own.day <= start + YEAR)]
        columns = {"commit": tested.commit, "defective": tested.defective, "fold": year}
        columns |= {"code": tested.changes_code, "source_lines": tested.added}
        columns |= {"risk": risk_of(tested, blend(prior, own, start))}
        folds.append(pd.DataFrame(columns | {"prior": risk_of(tested, prior.form)}))
    frame = pd.concat(folds, ignore_index=True)
    return frame.assign(lines=added_anywhere(name, frame.commit))


def auc(frame, score, similar=None):
    """Changes are compared within their year, and within their tenth by ``similar``."""
    fold = frame.fold.to_numpy()
    if similar:
        edges = frame[similar].quantile(np.arange(1, 10) / 10)
        fold = 10 * fold + np.searchsorted(edges, frame[similar])
    pairs = wins = 0
    for _, part in Outcome(
        *[frame[c].to_numpy() for c in ("defective", score, "code")], fold=fold
    ).parts:
        if n := part.defective.sum() * (~part.defective).sum():
            pairs, wins = pairs + n, wins + n * part.scores()["auc"]
    return wins / pairs


def measures(frame):
    code, defective = frame[frame.code], frame.defective.to_numpy()
    scores = "risk", "prior", "lines", "source_lines"
    return {
        ("", "changes"): len(frame),
        ("", "fixed"): defective.sum(),
        **{("AUC, all", score): auc(frame, score) for score in scores},
        **{("AUC, code", score): auc(code, score) for score in scores},
        ("similar lines", "all"): auc(frame, "risk", "lines"),
        ("similar lines", "code"): auc(code, "risk", "lines"),
        ("similar source lines", "code"): auc(code, "risk", "source_lines"),
        **{
            ("top 10% holds", score): share_caught(frame[score].to_numpy(), defective, 0.1)
            for score in scores
        },
    }


def accuracy(period):
    everything = {name: examples_of(name) for name in REPOSITORIES}
    frames = {name: forecasts(name, everything, PERIODS[period]) for name in REPOSITORIES}
    enough = {n: f for n, f in frames.items() if f.defective.sum() >= FEWEST_DEFECTIVE}
    table = pd.DataFrame({name: measures(frame) for name, frame in enough.items()}).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3).to_string())
    print("Too few repaired changes:", ", ".join(frames.keys() - enough.keys()) or "none")
    for rows in "AUC, all", "AUC, code":
        for baseline in "lines", "source_lines":
            gain = table[rows, "risk"] - table[rows, baseline]
            summary = f"{gain.mean():+.3f} ± {gain.sem():.3f}, ahead in {(gain > 0).sum()}"
            print(f"{rows}, over {baseline}: {summary} of {len(gain)}")
    code = pd.concat(frames.values()).query("code")
    bands = code.groupby(pd.cut(code.risk, [0, 0.05, 0.1, 0.2, 0.3, 0.5, 1]), observed=True)
    print(bands.agg(n=("risk", "size"), said=("risk", "mean"), fixed=("defective", "mean")))


def speed(repowise=None):
    """Seconds for the last five commits to code on the mainline, each with its base just moved."""
    quiet = os.environ | {"DO_NOT_TRACK": "1"}

    def seconds(*command, folder=None):
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, env=quiet, check=True, capture_output=True)
        return time.perf_counter() - start

    for name in "pallets/flask", "pytest-dev/pytest", "curl/curl":
        with opened(name) as codebase:
            activity, ids = codebase.activity, codebase.activity.history.ids
            landed = np.unique(activity.timeline.landing[activity.n_files > 0])[-5:]
        with tempfile.TemporaryDirectory() as clone:
            subprocess.run(["git", "clone", "-q", "--shared", path_of(name), clone], check=True)
            review = [sys.executable, "-m", "faultcast", "review", "--repo"]
            times = {"base moved": [], "same base": [], "repowise": []}
            for change in (f"{ids[commit]}~..{ids[commit]}" for commit in landed):
                seconds(*review, path_of(name), f"{change[:40]}~2..{change[:40]}~2")
                times["base moved"].append(seconds(*review, path_of(name), change))
                times["same base"].append(seconds(*review, path_of(name), change))
                if repowise:
                    times["repowise"].append(seconds(repowise, "risk", change, folder=clone))
        print(name, {k: f"{np.median(v):.2f} (to {max(v):.2f})" for k, v in times.items() if v})


if __name__ == "__main__":
    speed(*sys.argv[2:]) if sys.argv[1] == "speed" else accuracy(sys.argv[1])
