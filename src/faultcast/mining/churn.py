"""Measures of a file's or a place's own past: its changes, fixes, authors, tests and lines.

A change that is spread over many files or places counts for less in each. "Recent" halves in weight
every 120 days, "lasting" every 480, and "lifelong" every 1,920.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.mining.activity import Activity, Numbers
from faultcast.mining.fixes import NO_FIX
from faultcast.mining.touches import Touches
from faultcast.mining.versions import NONE

Columns = dict[str, Floats]
NEVER = 3650.0  # the days since something that has not happened, and the most that is counted
_HALF_LIVES = {"fresh": 30, "recent": 120, "lasting": 480, "lifelong": 1920}
_NEWCOMER = 5  # earlier commits


def change_measures(activity: Activity, touches: Touches, n_units: int, today: float) -> Columns:
    age = today - activity.timeline.made[touches.commit]
    is_fix = activity.fixes.fix_of[touches.commit] != NO_FIX
    share = touches.shares()
    decay = {name: 0.5 ** (age / days) for name, days in _HALF_LIVES.items()}
    focus = np.sqrt(share)

    def total(weights: NDArray[Any]) -> Floats:
        return np.bincount(touches.unit, weights, n_units).astype(float)

    def least(days: NDArray[Any]) -> Floats:
        found = np.full(n_units, NEVER)
        np.minimum.at(found, touches.unit, days)
        return found

    narrow = share >= 0.05
    months = Touches.of(touches.unit[narrow], (age[narrow] // 30).astype(np.intp))
    month_weights = 0.5 ** (months.commit / 24)
    return {
        "changes": total(np.ones(len(age))),
        "changes_last_year": total(age <= 365),
        "earlier_fixes": total(is_fix),
        "fixes_last_year": total(is_fix & (age <= 365)),
        **{f"{name}_changes": total(weight * focus) for name, weight in decay.items()},
        **{f"{name}_fixes": total(weight * is_fix * share) for name, weight in decay.items()},
        "recent_churn": total(decay["recent"] * touches.lines),
        "active_months": np.bincount(months.unit, month_weights, n_units).astype(float),
        "age_days": NEVER - least(NEVER - age),
        "days_since_change": least(age),
        "days_since_fix": least(np.where(is_fix, age, NEVER)),
        "tested_changes": total(decay["lasting"] * focus * activity.tested[touches.commit]),
        "untested_changes": total(decay["lasting"] * focus * ~activity.tested[touches.commit]),
        **_ownership(activity, touches, n_units, decay["lasting"] * focus),
    }


def _ownership(activity: Activity, touches: Touches, n_units: int, weights: Floats) -> Columns:
    """Counts of people, never who they are. Bots are nobody."""
    by_people = ~activity.by_bot[touches.commit]
    touches, weights = touches.where(by_people), weights[by_people]
    pairs, pair = np.unique(
        touches.unit << 32 | activity.person[touches.commit], return_inverse=True
    )
    unit, work = pairs >> 32, np.bincount(pair, weights, len(pairs))
    latest, most = np.zeros(len(pairs)), np.zeros(n_units)
    np.maximum.at(latest, pair, weights)
    np.maximum.at(most, unit, work)
    is_new = activity.experience[touches.commit] < _NEWCOMER
    return {
        "authors": np.bincount(unit, minlength=n_units).astype(float),
        "lasting_authors": np.bincount(unit, latest, n_units).astype(float),
        "main_author_share": most / np.maximum(np.bincount(unit, work, n_units), 1e-12),
        "newcomer_changes": np.bincount(touches.unit, weights * is_new, n_units).astype(float),
    }


def line_measures(
    activity: Activity, lines: Numbers, unit: Numbers, n_units: int, today: float, since: float
) -> Columns:
    """How old each unit's lines of code are, and how much they resemble other lines.

    One from before ``since``, or from a first commit, which may be an import, is taken for old.
    """
    history = activity.history
    chosen = (unit != NONE) & (history.lines["indent"][lines] >= 0)
    lines, unit = lines[chosen], unit[chosen]
    commit = history.changes["commit"][history.lines["change"][activity.first_written[lines]]]
    written = activity.timeline.made[commit]
    is_known = (written >= since) & (history.commits["parents"][commit] > 0)
    age = np.where(is_known, today - written, NEVER).clip(max=NEVER)
    _, text, copies = np.unique(
        history.lines["hash"][lines], return_inverse=True, return_counts=True
    )
    count = np.maximum(np.bincount(unit, minlength=n_units), 1)

    def mean(values: Floats) -> Floats:
        return np.bincount(unit, values, n_units) / count

    origins = Touches.of(unit[is_known], commit[is_known])
    return {
        "line_age_days": np.expm1(mean(np.log1p(age))),
        "fresh_lines": mean(0.5 ** (age / 90)),
        "young_lines": mean(0.5 ** (age / 360)),
        "line_origins": np.bincount(origins.unit, minlength=n_units).astype(float),
        "unique_lines": mean(1 / copies[text]),
    }
