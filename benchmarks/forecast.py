"""The scan's forecast beside simple rankings, leave-one-repository-out and forward in time.

    FAULTCAST_REPOSITORIES=FOLDER python benchmarks/forecast.py

Each repository is forecast from its last four half-year marks. Its prior is learned from the other
repositories, and only from label windows that closed before the first of those marks.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from repositories import REPOSITORIES, opened
from sklearn.metrics import average_precision_score, roc_auc_score

from faultcast.mining.features import features_of
from faultcast.mining.periods import HORIZON, periods_at
from faultcast.risk.forecast import orders
from faultcast.risk.forecast.lessons import Lesson, Method
from faultcast.risk.forecast.prior_fitting import learn_priors, with_less_history
from faultcast.risk.forecast.samples import Sample
from faultcast.risk.forecast.studying import lessons_of, study_days

N_PERIODS = 16
BUDGET = orders.Budget(share=0.2)


class Test(NamedTuple):
    past: list[Sample]
    now: Sample
    shallow: Sample


def prior_periods(codebase):
    """The last eight years, and the first, which stands for young repositories."""
    first, last = codebase.activity.timeline.days[[0, -1]]
    latest = (last - HORIZON) // HORIZON * HORIZON
    days = {latest - step * HORIZON for step in range(N_PERIODS)} | {first + 60, first + 240}
    return list(periods_at(codebase, sorted(days)))


def collect(name):
    """A repository's samples for other repositories' priors, and its own tests."""
    print(name, file=sys.stderr)
    with opened(name) as codebase:
        first, last = codebase.activity.timeline.days[[0, -1]]
        periods = prior_periods(codebase)
        known, tests = {period.day: Sample.of(period) for period in periods}, []
        for period in periods_at(codebase, [last - step * HORIZON for step in (4, 3, 2, 1)]):
            days = study_days(first, period.day, len(period.snapshot.paths))
            known |= {p.day: Sample.of(p) for p in periods_at(codebase, set(days) - set(known))}
            now = Sample.of(period)
            cut = features_of(period.snapshot, period.bearings, period.day, period.day - 60)
            tests.append(Test([known[day] for day in days], now, now._replace(features=cut)))
        codebase.sources.save()
        return list(with_less_history(periods)), tests


def score(sample, files, places):
    row, lines = {}, sample.features.places["lines"]
    if sample.tells_files_apart and files is not None:
        row["AUC"] = roc_auc_score(sample.fixed, files)
        row["AP"] = average_precision_score(sample.fixed, files)
    if sample.place_fixes.any():
        plan = orders.fitting(orders.best_first(places), lines, BUDGET.out_of(lines.sum()))
        row["held"] = sample.place_fixes[plan].sum() / sample.place_fixes.sum()
        row["places"] = len(plan)
    return row


def rankings(test, priors, lesson):
    features, places = test.now.features, test.now.features.places
    forecasts = {
        "faultcast": lesson.forecast(features, priors),
        "never leaning": replace(lesson, file_leaning=None, plan_leaning=None).forecast(
            features, priors
        ),
        "prior alone": Lesson().forecast(features, priors),
        "60 days of history": Lesson().forecast(test.shallow.features, priors),
        "plain folder": Lesson().forecast(replace(features, days_known=None), priors),
    }
    scores = {name: (each.file_probability, each.per_line) for name, each in forecasts.items()}
    scores |= {name: (s, s[features.file_of]) for name, s in orders.simple_scores(features).items()}
    scores["smallest function"] = None, -places["lines"]
    scores["function complexity"] = None, np.nan_to_num(places["complexity"])
    scores["function changes per line"] = None, places["recent_changes"] / places["lines"]
    return forecasts, scores


def evaluate(collected):
    rows, pairs, leanings = [], [], []
    for name, (_, tests) in collected.items():
        closed = tests[0].now.day - HORIZON
        others = (samples for other, (samples, _) in collected.items() if other != name)
        priors = learn_priors([[s for s in samples if s.day <= closed] for samples in others])
        for test in tests:
            _, lesson = lessons_of(test.past[:-1], test.past[-1], priors, Method())
            forecasts, scores = rankings(test, priors, lesson)
            rows += [
                {"repository": name, "ranking": k} | score(test.now, *v) for k, v in scores.items()
            ]
            leanings.append([bool(lesson.file_leaning), bool(lesson.plan_leaning)])
            outcomes = {k: (f.file_probability, test.now.fixed) for k, f in forecasts.items()}
            outcomes["functions"] = (
                forecasts["faultcast"].place_probability,
                test.now.place_fixes > 0,
            )
            pairs += [
                pd.DataFrame({"of": k, "said": p, "seen": y * 1.0})
                for k, (p, y) in outcomes.items()
            ]
    return pd.DataFrame(rows), pd.concat(pairs), np.mean(leanings, axis=0)


def report(rows, pairs, leanings):
    means = rows.groupby(["ranking", "repository"], sort=False).mean()
    print(means.groupby("ranking", sort=False).mean().round(3).to_string())
    ours = means.loc["faultcast"]
    draws = np.random.default_rng(0).integers(len(ours), size=(2000, len(ours)))
    for name in orders.SIMPLE:
        a, b = (each.to_numpy()[draws].mean(axis=1) for each in (ours, means.loc[name]))
        low, high = np.percentile(np.column_stack([(a - b)[:, :2], (a / b)[:, 2]]), [2.5, 97.5], 0)
        wins = (ours > means.loc[name]).sum().tolist()[:3]
        print(f"over {name}: AUC, AP, held ratio {low.round(3)} to {high.round(3)}; wins {wins}")
    shown = means.loc[["faultcast", "hotspots", "largest_first"], ["AUC", "held"]]
    print(shown.unstack("ranking").round(3).to_string())
    print(f"Leaned for files, and for the plan, in {leanings.round(2)} of scans")
    pairs["band"] = pd.cut(pairs["said"], [0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1])
    bands = pairs.groupby(["of", "band"], observed=True)
    print(bands.mean().assign(n=bands.size()).round(3).to_string())


if __name__ == "__main__":
    report(*evaluate({name: collect(name) for name in REPOSITORIES}))
