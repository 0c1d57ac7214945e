"""One row of plain values as a model's input, without building a table.

Columns are matched, and the row is named, by the code that `faultcast predict` uses. A cell that
takes the table readers to make sense of, such as ``"1.234,5"``, is left to them.
"""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from faultcast.errors import DataError
from faultcast.forms.base import Floats
from faultcast.model.examples import LARGEST
from faultcast.model.trained import Model
from faultcast.tables import identifiers, words
from faultcast.tables.columns import Column, fold
from faultcast.tables.features import effort
from faultcast.tables.labels import read_label
from faultcast.tables.matching import identifying_columns
from faultcast.tables.sheet import Sheet, unique_names

LONGEST = 8192  # characters of column names in a row, since they are remembered
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,20})?")
_NO_CELLS = pa.array([], pa.string())


class Module(NamedTuple):
    X: Floats
    id: str | None
    lines: int | None
    actual: bool | None


class _Layout(NamedTuple):
    """Which key of a row is which."""

    features: list[str]
    others: dict[str, str]  # by column name
    label: str | None
    for_effort: dict[str, str]


class OneRow:
    def __init__(self, model: Model) -> None:
        self._roles = roles = model.roles
        self._codes = [
            {fold(level): code for code, level in enumerate(roles.levels[name])}
            if name in roles.levels
            else None
            for name in roles.features
        ]

    def read(self, row: Mapping[str, Any]) -> Module | None:
        """``None`` if the row needs the table readers, which also word any error."""
        roles = self._roles
        if sum(map(len, row)) > LONGEST or any(isinstance(v, dict | list) for v in row.values()):
            return None
        if (layout := _layout(tuple(row), roles.features, roles.label, roles.size)) is None:
            return None
        cells = list(map(_number, map(row.get, layout.features), self._codes, strict=True))
        if None in cells:
            return None
        id = lines = actual = None
        if layout.others:
            others = _sheet(row, layout.others)
            names = identifiers.row_names(identifying_columns(others, roles, None))
            id = None if names is None else names[0]
        if (size := effort(_sheet(row, layout.for_effort), roles.size)) is not None:
            lines = round(size[0])
        if layout.label and len(label := _text(row[layout.label]) or "") < 100:
            actual = _is_defective(roles.label, label, roles.positive_value)
        return Module(np.array([cells], float), id, lines, actual)


@lru_cache(256)
def _layout(
    keys: tuple[str, ...], features: tuple[str, ...], label: str | None, size: str | None
) -> _Layout | None:
    key_of = dict(zip(unique_names(keys), keys, strict=True))
    sheet = Sheet("", {name: Column(name, _NO_CELLS) for name in key_of})
    if len(found := sheet.find_all(features)) < len(features):
        return None
    rest = sheet.without(set(found.values()))
    labels = rest.find(label) if label else None
    sizes = (size, words.first_named(words.DELETED, sheet.columns))
    for_effort = [
        column.name for name in sizes if name and (column := sheet.find(name)) is not None
    ]
    return _Layout(
        [key_of[found[name].name] for name in features],
        {name: key_of[name] for name in rest.columns},
        None if labels is None else key_of[labels.name],
        {name: key_of[name] for name in for_effort},
    )


def _number(value: Any, codes: Mapping[str, int] | None) -> float | None:
    if value is None or value == "":
        return math.nan
    if codes is not None:
        return codes.get(fold((_text(value) or "").strip()), math.nan)
    if isinstance(value, str):
        return float(value) if _PLAIN_NUMBER.fullmatch(value) else None
    return float(value) if abs(value) <= LARGEST else None


def _text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)


def _column(name: str, text: str | None) -> Column:
    return Column(name, pa.array([text], pa.string()))


def _sheet(row: Mapping[str, Any], keys: Mapping[str, str]) -> Sheet:
    return Sheet("", {name: _column(name, _text(row[key])) for name, key in keys.items()})


@lru_cache(256)
def _is_defective(name: str, label: str, positive: str | None) -> bool | None:
    with suppress(DataError):
        return bool(read_label(_column(name, label), positive).defective[0])
    return None
