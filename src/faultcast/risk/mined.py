"""A repository's files, functions or commits as a dated table to train on."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path

import pandas as pd

from faultcast import progress
from faultcast.errors import RepositoryError, SettingsError, check_choice, check_number
from faultcast.mining.codebase import Codebase, open_codebase
from faultcast.mining.fixes import FixRules
from faultcast.mining.periods import HORIZON, Period, periods_at
from faultcast.mining.timeline import SECONDS_A_DAY, as_date
from faultcast.risk.changes.table import commit_table
from faultcast.tables.words import count, listing

LEVELS = ("file", "function", "commit")
PERIODS = 6
_END_OF_DAY = 1 - 0.5 / SECONDS_A_DAY


def mine(
    path: str | os.PathLike[str] = ".",
    *,
    level: str = "file",
    rev: str | None = None,
    periods: int | None = None,
    at: str | date | Iterable[str | date] = (),
    labelled: bool = True,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    fix_pattern: str | None = None,
    fix_list: str | os.PathLike[str] | None = None,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Measure a repository's past, and label each row by the fixes that followed.

    Features see nothing after the end of a row's ``date``, in UTC, and ``defective`` nothing after
    its ``label_known``. The other keywords are those of `scan`.

    Parameters
    ----------
    level : {"file", "function", "commit"}
        What a row stands for.
    periods
        How many snapshots to take, 180 days apart, back from the last that can be labelled.
    at
        The dates of the snapshots, instead.
    labelled
        If false, the table is one to predict on: the code at ``rev``, or the commits that are too
        recent to label.
    """
    check_choice("level", level, LEVELS)
    days = sorted({_day_of(each) for each in ([at] if isinstance(at, str | date) else at)})
    if periods is not None:
        check_number("periods", periods, 1, 1000, whole=True)
    if level == "commit" and (days or periods):
        raise SettingsError("Commits have their own dates, so leave out --at and --periods.")
    if days and periods:
        raise SettingsError("--at and --periods both choose the dates. Give one of them.")

    rules = FixRules.of(fix_pattern, fix_list)
    with open_codebase(
        Path(path), rev, include=include, exclude=exclude, rules=rules, n_jobs=n_jobs
    ) as codebase:
        if codebase.repository.boundary:
            progress.note("The clone is shallow, so earlier changes and fixes are not counted.")
        if level == "commit":
            return _tidy(commit_table(codebase, labelled=labelled))
        try:
            found = _periods(codebase, days, periods or (PERIODS if labelled else 1), labelled)
        finally:
            codebase.sources.save()
        with progress.task("Measuring snapshots", len(found)) as advance:
            parts = []
            while found:  # each is let go once it is measured
                parts.append(_rows(found.pop(0), level, labelled))
                advance(1)
    if not len(table := pd.concat(parts, ignore_index=True)):
        raise RepositoryError(f"No function was found in {os.fspath(path)}. Try --level file.")
    return _tidy(table)


def _day_of(when: str | date) -> int:
    try:
        day = date.fromisoformat(when) if isinstance(when, str) else when
    except ValueError:
        raise SettingsError(f"--at takes a date such as 2024-01-31, not {when!r}.") from None
    return day.toordinal() - date(1970, 1, 1).toordinal()


def _periods(codebase: Codebase, asked: list[int], number: int, labelled: bool) -> list[Period]:
    today = int(codebase.activity.timeline.days[-1])
    latest = today - HORIZON * labelled
    if asked and asked[-1] > latest:
        cause = f"The history ends on {as_date(today)}, "
        if labelled:
            cause += f"so the fixes of the {HORIZON} days after {as_date(asked[-1])} are not known"
        else:
            cause += f"before {as_date(asked[-1])}"
        other = ", or --unlabelled" * labelled
        raise RepositoryError(f"{cause}. Give a date up to {as_date(latest)}{other}.")

    days = asked or [latest - HORIZON * back for back in reversed(range(number))]
    found = list(periods_at(codebase, [day + _END_OF_DAY for day in days]))
    empty = sorted(set(days) - {int(period.day) for period in found})
    if empty and (asked or not found):
        young = f" Labels need {HORIZON} days of history after it." * (labelled and not asked)
        raise RepositoryError(
            f"There was no source code here on {as_date(empty[-1])}.{young} The history "
            f"starts on {as_date(codebase.activity.timeline.days[0])}. Check the folder, "
            "--include and --exclude, or try another date or --unlabelled."
        )
    skipped = {path: why for period in found for path, why in period.snapshot.skipped.items()}
    for why in sorted(set(skipped.values())):
        paths = [path for path in skipped if skipped[path] == why]
        progress.note(f"Skipped {count(len(paths), 'file')} ({why}): {listing(paths, 3)}.")
    return found


def _rows(period: Period, level: str, labelled: bool) -> pd.DataFrame:
    snapshot = period.snapshot
    if level == "file":
        table, features = pd.DataFrame({"path": snapshot.paths}), period.features.files
    else:
        places = [
            (snapshot.paths[file], place.function and place.function.name, *place[:2])
            for file, place in zip(snapshot.file_of.tolist(), snapshot.places, strict=True)
        ]
        table = pd.DataFrame(places, columns=["path", "name", "start_line", "end_line"])
        features = period.features.places
    table["date"] = as_date(period.day)
    if labelled:
        table["label_known"] = as_date(period.day + HORIZON)
    table = table.assign(**features)
    if labelled:
        fixes = period.file_fixes if level == "file" else period.place_fixes
        table["defective"] = (fixes > 0).astype(int)
    return table.dropna(subset="name") if level == "function" else table


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    """Counts as integers, and the rest to four decimals."""
    table = table.round(4)
    counts = [name for name, column in table.select_dtypes(float).items() if not any(column % 1)]
    return table.astype(dict.fromkeys(counts, int))
