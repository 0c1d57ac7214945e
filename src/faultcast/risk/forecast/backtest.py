"""The forecast as it would have been made half a year ago, against the fixes that followed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from faultcast.forms.base import Floats
from faultcast.mining.periods import HORIZON, Period
from faultcast.mining.timeline import as_date
from faultcast.risk.forecast import orders
from faultcast.risk.forecast.lessons import Forecast
from faultcast.stats.scores import Outcome

FEW_FIXES = 20
_SHOWN = ("largest_first", "hotspots")


@dataclass(frozen=True)
class Backtest:
    """Only ``sentence`` is filled in where there was nothing to test on.

    Attributes
    ----------
    date, until, revision
        The day of the plan, the end of the window after it, and the commit that it was made for.
    fixes, fixes_elsewhere
        The window's fixes to functions that existed then, and to other code, which no plan holds.
    plan, largest_first, hotspots
        The fixes that ``lines`` in each order held. A fix is split evenly over its functions.
    curves
        For each of those, the share of the fixes held at 0%, 1%, ... 100% of the lines.
    file_auc
        How well the files' probabilities, and the two simple rankings, told the fixed files apart.
    """

    available: bool
    sentence: str
    date: str | None = None
    until: str | None = None
    revision: str | None = None
    lines: int | None = None
    total_lines: int | None = None
    fixes: int | None = None
    fixes_elsewhere: int | None = None
    plan: float | None = None
    largest_first: float | None = None
    hotspots: float | None = None
    curves: dict[str, list[float]] | None = None
    file_auc: dict[str, float] | None = None


def record_trial(period: Period, forecast: Forecast) -> tuple[dict[str, Any], Floats]:
    """All that a backtest needs, whatever the budget: facts, and five columns about the places."""
    features, fixed = period.features, period.file_fixes > 0
    simple = orders.simple_scores(features)
    file_scores = {"forecast": forecast.file_probability} | {name: simple[name] for name in _SHOWN}
    can_rank = 0 < fixed.sum() < len(fixed)
    facts = {
        "date": as_date(period.day),
        "until": as_date(period.day + HORIZON),
        "revision": period.bearings.activity.history.ids[period.bearings.commit],
        "fixes": len(np.unique(period.fixes[1].commit)),
        "fixes_elsewhere": len(np.setdiff1d(period.fixes[0].commit, period.fixes[1].commit)),
        "file_auc": {name: _auc(fixed, s) for name, s in file_scores.items()} if can_rank else None,
    }
    by_file = [simple[name][features.file_of] for name in _SHOWN]
    columns = [features.places["lines"], period.place_fixes, forecast.per_line, *by_file]
    return facts, np.array(columns)


def _auc(fixed: np.ndarray, score: Floats) -> float:
    return round(Outcome(fixed, score / score.max(), fixed).scores()["auc"], 4)


def backtest(facts: dict[str, Any], columns: Floats, budget: orders.Budget) -> Backtest:
    lines, fixes, *scores = columns
    if not facts["fixes"]:
        return Backtest(
            False,
            f"No backtest: no fix touched a function between {facts['date']} and {facts['until']}. "
            "If fixes are named in another way here, set --fix-pattern or --fix-list.",
        )
    allowed, held, curves = budget.out_of(lines.sum()), {}, {}
    for name, score in zip(("plan", *_SHOWN), scores, strict=True):
        order = orders.best_first(score)
        held[name] = round(float(fixes[orders.fitting(order, lines, allowed)].sum()), 1)
        read, found = (np.append(0, each[order].cumsum() / each.sum()) for each in (lines, fixes))
        curves[name] = np.interp(np.linspace(0, 1, 101), read, found).round(4).tolist()
    sentence = (
        f"Six months ago, this plan would have held {held['plan']:g} of the next "
        f"{facts['fixes']:,} {'fix' if facts['fixes'] == 1 else 'fixes'}; "
        f"largest-first, {held['largest_first']:g}; hotspots, {held['hotspots']:g}."
    )
    if facts["fixes"] < FEW_FIXES:
        sentence += " So few fixes are weak evidence."
    sizes: dict[str, Any] = {"lines": allowed, "total_lines": int(lines.sum()), **held}
    return Backtest(True, sentence, **facts, **sizes, curves=curves)
