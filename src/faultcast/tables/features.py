"""Columns to the typed frame that a model sees, and to the effort of inspecting each row."""

from collections.abc import Iterable, Mapping, Sized

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from faultcast.tables import words
from faultcast.tables.columns import Column
from faultcast.tables.sheet import Sheet


def feature_frame(
    columns: Mapping[str, Column], levels: Mapping[str, Iterable[str]], notes: list[str]
) -> pd.DataFrame:
    """Categories for the names in ``levels`` and numbers for the rest, noting any lost cells.

    The columns are used up, so that a large table is not held twice.
    """
    typed: dict[str, Sized] = {}
    for name, column in columns.items():
        if name in levels:
            typed[name] = column.categories(levels[name])
            continue
        values, strays, infinite = column.numbers
        typed[name] = values
        if len(strays):
            notes.append(
                f"{name!r} has text in {words.count(len(strays), 'cell')}, such as "
                f"{words.listing([column.text[strays[0]].as_py()])}; that counts as missing."
            )
        if infinite:
            notes.append(
                f"{name!r} is infinite in {words.count(infinite, 'cell')}; that counts as missing."
            )
    for column in columns.values():
        column.release()
    if len(typed) * max(map(len, typed.values()), default=0) > 1_000_000:
        pa.default_memory_pool().release_unused()
    return pd.DataFrame(typed)


def effort(sheet: Sheet, size: str | None) -> NDArray[np.float64] | None:
    """Lines to read for each row. A change costs the lines that it adds and those it deletes."""
    if size is None or (column := sheet.find(size)) is None:
        return None
    lines = column.numbers.values
    if np.isnan(lines).all():
        return None
    deleted = words.first_named(words.DELETED, sheet.columns)
    if deleted and words.squash(size) in words.ADDED:
        lines = lines + np.nan_to_num(sheet.columns[deleted].numbers.values)
    return np.maximum(np.nan_to_num(lines, nan=np.nanmedian(lines)), 0)
