"""The commits that count as fixes and those that only claim to, each with its reason."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from faultcast.mining.codebase import Codebase, open_codebase
from faultcast.mining.fixes import FixRules
from faultcast.mining.timeline import as_date


class Verdict(NamedTuple):
    """A commit, dated by its landing.

    ``files`` are those whose code a fix changes, or all that a rejected commit touches.
    """

    commit: str
    date: str
    subject: str
    why: str
    files: list[str]


@dataclass(frozen=True)
class Audit:
    """What `fixes` found, newest first. ``unmatched`` are listed entries that no commit bears."""

    name: str
    fixes: list[Verdict] = field(repr=False)
    rejected: list[Verdict] = field(repr=False)
    unmatched: list[str] = field(repr=False)


def fixes(
    path: str | os.PathLike[str] = ".",
    *,
    rev: str | None = None,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    fix_pattern: str | None = None,
    fix_list: str | os.PathLike[str] | None = None,
) -> Audit:
    """List the fixes to a repository, or to a folder in one. The keywords are those of `scan`."""
    rules = FixRules.of(fix_pattern, fix_list)
    with open_codebase(Path(path), rev, include=include, exclude=exclude, rules=rules) as codebase:
        activity = codebase.activity
        history, found = activity.history, activity.fixes
        is_own = (history.commits["parents"] < 2)[history.changes["commit"]]
        return Audit(
            codebase.repository.name,
            _verdicts(codebase, found.why, history.changes[activity.effective]),
            _verdicts(codebase, found.rejected, history.changes[is_own]),
            found.unmatched,
        )


def _verdicts(codebase: Codebase, reasons: dict[int, str], changes: np.ndarray) -> list[Verdict]:
    activity, prefix = codebase.activity, codebase.repository.prefix
    history, timeline = activity.history, activity.timeline
    starts = changes["commit"].copy().searchsorted(np.arange(len(history.ids) + 1))
    verdicts = []
    for commit, why in sorted(reasons.items(), reverse=True):
        is_merge = history.commits["parents"][commit] > 1
        first = timeline.landing.searchsorted(commit) if is_merge else commit
        paths = {history.words[w] for w in changes["path"][starts[first] : starts[commit + 1]]}
        files = sorted(path for path in paths if path.startswith(prefix))
        if files or not prefix:
            date, subject = as_date(timeline.days[commit]), activity.fixes.subject(commit)
            verdicts.append(Verdict(history.ids[commit], date, subject, why, files))
    return verdicts
