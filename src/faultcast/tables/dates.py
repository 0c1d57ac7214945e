"""Columns that put rows in order of time."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from faultcast.errors import DataError
from faultcast.tables import words
from faultcast.tables.columns import Column, StackedColumn

_CLOCK = r"(?:[T ,]+\d\d?:\d\d.*)?"
_YEAR_FIRST = rf"\d{{4}}([-/.])\d\d?\1\d\d?{_CLOCK}"
_YEAR_LAST = rf"(\d\d?)([-/.])(\d\d?)\2(?:\d{{4}}|(?<!\.)\d\d){_CLOCK}"
_MONTH_NAMED = (
    r"(?i)(?:\w+,? )?(?:\d\d?[-. ]+)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    r"[-., ]+\d[\d ,:+-]*(?:[AP]M|UTC|GMT)?"
)
_SPREADSHEET_EPOCH = 25_569  # the day number of 1 January 1970
_DATES = [re.compile(pattern) for pattern in (_YEAR_FIRST, _YEAR_LAST, _MONTH_NAMED)]


def holds_dates(column: Column) -> bool:
    """True of written dates, and of numbers too large to be counts under a name like ``date``."""
    if column.is_numeric:
        return words.means_date(column.name) and bool(
            np.fmin.reduce(column.numbers.values) > 20_000
        )
    sample = column.text.drop_null()[:20].to_pylist()
    return 2 * sum(any(date.fullmatch(text) for date in _DATES) for text in sample) > len(sample)


def read_times(column: Column) -> NDArray[np.float64]:
    """Sortable numbers from dates (as Unix seconds), numbers, or versions such as ``1.10``."""
    if blank := column.text.null_count:
        raise DataError(f"{column.name!r} is blank in {words.count(blank, 'row')}")
    if holds_dates(column):
        return np.concatenate([_seconds(part) for part in column.parts])
    if column.is_numeric and not words.means_release(column.name):
        return _numbers(column)
    versions = column.categories()
    if odd := [version for version in versions.categories if not re.search(r"\d", version)]:
        raise DataError(f"{column.name!r} holds {words.listing(odd, 3)}, not a date or version")
    rank = {version: i for i, version in enumerate(sorted(versions.categories, key=_version))}
    return np.array([rank[version] for version in versions.categories], float)[versions.codes]


def read_windows(time: Column, known: Column) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each row's time and the time when its label was known, on one scale."""
    if blank := known.text.null_count:
        raise DataError(f"{known.name!r} is blank in {words.count(blank, 'row')}")
    if holds_dates(time):
        start, end = read_times(time), np.concatenate([_seconds(part) for part in known.parts])
    else:  # versions are ranked among those of both columns
        start, end = np.split(read_times(StackedColumn([*time.parts, *known.parts])), 2)
    if early := int((end < start).sum()):
        raise DataError(f"{known.name!r} is before {time.name!r} in {words.count(early, 'row')}")
    return start, end


def _version(text: str) -> list[tuple[int, int, str]]:
    """A sort key under which 1.9 < 1.10-beta < 1.10 < 1.10.1."""
    parts = re.findall(r"(\d{1,18})|([^\W\d_]+)", text.casefold())
    return [
        *((2, int(digits), "") if digits else (0, 0, word) for digits, word in parts),
        (1, 0, ""),
    ]


def _numbers(column: Column) -> NDArray[np.float64]:
    if np.isnan(column.numbers.values).any():
        raise DataError(f"{column.name!r} has text among its numbers")
    return column.numbers.values


def _seconds(column: Column) -> NDArray[np.float64]:
    """Unix time, so that files which write their dates differently can be stacked."""
    if column.is_numeric:
        numbers = _numbers(column)
        if numbers.max() < 100_000:  # a spreadsheet's count of days
            return (numbers - _SPREADSHEET_EPOCH) * 86_400
        if not column.text[0].as_py().isdigit() or not 19e6 < numbers[0] < 22e6:  # not 20240131
            return numbers / 1000 if numbers.min() > 1e11 else numbers
    cells = column.categories()
    written = cells.categories
    ends = [(int(m[1]), int(m[3])) for text in written if (m := _DATES[1].fullmatch(text))]
    day_first, month_first = any(a > 12 for a, _ in ends), any(b > 12 for _, b in ends)
    if day_first == month_first and any(a != b for a, b in ends):
        raise DataError(
            f"{column.name!r} holds dates such as {written[0]!r}, where day and month cannot be "
            "told apart; write them as 2024-01-31"
        )
    dates = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
    if dates.hasnans:
        dates = pd.to_datetime(
            written, format="mixed", dayfirst=day_first, utc=True, errors="coerce"
        )
    if dates.hasnans:
        raise DataError(f"{column.name!r} holds {written[dates.isna()][0]!r}, which is no date")
    return np.asarray((dates - pd.Timestamp(0, tz="UTC")).total_seconds())[cells.codes]
