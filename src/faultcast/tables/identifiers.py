"""Columns that name rows, and the name that each row is shown under."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from faultcast.tables import words
from faultcast.tables.columns import Column

MAX_CATEGORIES = 30


def is_identifier(column: Column) -> bool:
    """Whether a column names its rows, and measures nothing."""
    name = column.name
    if words.means_serial(name) or words.means_project(name) or words.means_release(name):
        return True
    if not column.is_numeric:
        most = min(MAX_CATEGORIES, max(2, (len(column) - column.text.null_count) // 2))
        return words.means_module(name) or column.distinct > most
    if words.means_module(name):
        return 2 * column.distinct > len(column)
    # A sorted size can look like a row number, and so can the experience of a sole author.
    is_metric = words.squash(name) in (*words.SIZES, "experience")
    return not is_metric and all(map(_counts_rows, column.parts))


def _counts_rows(column: Column) -> bool:
    """True of row numbers, also after some rows were removed, or all were shuffled."""
    values = column.numbers.values
    if len(values) < 10 or not (values[:1000] % 1 == 0).all():
        return False
    if np.ptp(values) == len(values) - 1:
        return len(np.unique(values)) == len(values)
    return len(values) >= 20 and bool((np.diff(values) > 0).all())


def most_telling_first(columns: Iterable[Column]) -> list[Column]:
    """Names of modules come before other text, and text before serial numbers."""

    def merit(column: Column) -> tuple[bool, bool, bool, int, int]:
        length = pc.max(pc.utf8_length(column.text)).as_py() or 0
        named = words.means_module(column.name) or words.means_serial(column.name)
        return _tells_apart(column), not column.is_numeric, named, column.distinct, length

    return sorted(columns, key=merit, reverse=True)


def _tells_apart(column: Column) -> bool:
    """A module may come up once in each of many releases, but a release names no module."""
    repeats = 20 if words.means_module(column.name) and column.distinct > 1 else 2
    return repeats * column.distinct >= len(column)


def row_names(ranked: Sequence[Column], *, every: bool = False) -> NDArray[np.object_] | None:
    """Join the first of these columns with those that tell more rows apart, or with ``every``."""
    if not every:
        first = next((column for column in ranked if _tells_apart(column)), None)
        ranked = [] if first is None else [first, *(c for c in ranked if c is not first)]
    if not ranked:
        return None
    names, space = ranked[0].text.fill_null(""), pa.scalar(" ", pa.large_string())
    for column in ranked[1:]:
        if not every and (distinct := pc.count_distinct(names).as_py()) == len(names):
            break
        longer = pc.binary_join_element_wise(names, column.text.fill_null(""), space)
        is_serial = column.is_numeric and column.distinct == len(column)
        if every or (not is_serial and pc.count_distinct(longer).as_py() > distinct):
            names = pc.utf8_trim_whitespace(longer)
    return names.to_numpy(zero_copy_only=False)
