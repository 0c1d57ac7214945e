"""Why a file or function stands where it does, as things to act on. No person is ever named."""

from functools import cache
from typing import NamedTuple

import numpy as np

from faultcast.mining.activity import Activity
from faultcast.mining.churn import Columns
from faultcast.mining.fixes import NO_FIX
from faultcast.mining.messages import subject_of
from faultcast.mining.source import COMPLEX
from faultcast.mining.timeline import as_date
from faultcast.mining.touches import Touches
from faultcast.risk.forecast.result import EarlierFix
from faultcast.tables.words import count

_FIXES_SHOWN = 3
_DEEP = 4  # the usual limit for nesting


class Past(NamedTuple):
    """One file's or place's history, as far as reasons tell of it."""

    fixes: list[EarlierFix]
    untested: int


NO_PAST = Past([], 0)


def pasts_of(activity: Activity, touches: Touches, n_units: int, today: float) -> list[Past]:
    """The latest fixes of each unit, and its changes in the last year that came without tests."""
    days = activity.timeline.made

    @cache
    def describe(commit: int) -> EarlierFix:
        subject = subject_of(activity.history.message(commit))
        return EarlierFix(activity.history.ids[commit], as_date(days[commit]), subject)

    is_untested = (today - days[touches.commit] <= 365) & ~activity.tested[touches.commit]
    untested = np.bincount(touches.unit[is_untested], minlength=n_units).tolist()
    fixes = touches.where(activity.fixes.fix_of[touches.commit] != NO_FIX)
    ends, commits = fixes.unit.searchsorted(np.arange(n_units + 1)).tolist(), fixes.commit.tolist()
    return [
        Past([describe(c) for c in reversed(commits[max(start, end - _FIXES_SHOWN) : end])], n)
        for start, end, n in zip(ends, ends[1:], untested, strict=False)
    ]


def rows_of(columns: Columns) -> list[dict[str, float]]:
    wanted = [name for name in _USED if name in columns]
    values = zip(*(columns[name].tolist() for name in wanted), strict=True)
    return [dict(zip(wanted, row, strict=True)) for row in values]


_USED = (
    *("lines", "complexity", "highest_complexity", "nesting", "earlier_fixes", "fixes_last_year"),
    *("changes_last_year", "fresh_lines", "names_fix_heat", "folder_fix_heat"),
)


def file_reasons(
    row: dict[str, float], past: Past, knottiest: str | None, is_large: bool
) -> list[str]:
    """``knottiest`` names its most complex function."""
    reasons = _history(row, past)
    if row["highest_complexity"] >= COMPLEX:
        reasons.append(f"complexity {row['highest_complexity']:.0f} in {knottiest}")
    if is_large:
        reasons.append(f"{row['lines']:,.0f} lines, among the largest tenth of files")
    if len(reasons) < 2 and row.get("folder_fix_heat", 0) >= 2:
        reasons.append("the files beside it are often fixed")
    return reasons or [_nothing_special(row)]


def place_reasons(row: dict[str, float], past: Past, file_past: Past) -> list[str]:
    reasons = _history(row, past)
    if row["complexity"] >= COMPLEX or row["nesting"] >= _DEEP:
        depth = f", nested {row['nesting']:.0f} deep" * (row["nesting"] >= _DEEP)
        reasons.append(f"complexity {row['complexity']:.0f}{depth}")
    if len(reasons) < 2 and row.get("names_fix_heat", 0) >= 1.3:
        reasons.append("uses the same names as code that was lately fixed")
    if not reasons and file_past.fixes:
        reasons.append(f"its file was last fixed by {_cite(file_past.fixes[0])}")
    return reasons or [_nothing_special(row)]


def _history(row: dict[str, float], past: Past) -> list[str]:
    reasons = []
    if past.fixes:
        often = _how_often(int(row["earlier_fixes"]), int(row["fixes_last_year"]), past.fixes[0])
        reasons.append(f"{often} by {_cite(past.fixes[0])}")
    if (changes := int(row.get("changes_last_year", 0))) > 1 or past.untested:
        share = (
            "" if changes == 1 else "all " if past.untested == changes else f"{past.untested:,} "
        )
        untested = f", {share}without tests" * bool(past.untested)
        reasons.append(f"{count(changes, 'change')} in the last year{untested}")
    if row.get("fresh_lines", 0) >= 0.5:
        reasons.append("much of it was written in the last few months")
    return reasons


def _how_often(total: int, lately: int, last: EarlierFix) -> str:
    if total == 1:
        return f"fixed in {last.date[:7]}"
    if lately == total:
        return f"fixed {total:,} times in the last year, last"
    when = f"{lately:,} in the last year" if lately else f"none since {last.date[:7]}"
    return f"fixed {total:,} times, {when}, last"


def _cite(fix: EarlierFix) -> str:
    return f'{fix.commit[:8]} "{fix.subject}"'


def _nothing_special(row: dict[str, float]) -> str:
    complexity = f" of complexity {row['complexity']:.0f}" if row["complexity"] >= 1 else ""
    return count(int(row["lines"]), "line") + complexity
