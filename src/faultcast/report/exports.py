"""JSON and CSV for other programs."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from typing import Any

from faultcast.report.text import printable

_STARTS_FORMULA = ("=", "+", "-", "@")
_AS_THEY_ARE = frozenset({int, float, type(None)})


def as_json(document: Any) -> str:
    """Strict JSON in ASCII. Undefined numbers must already be ``None``."""
    return json.dumps(document, allow_nan=False) + "\n"


def as_csv(records: Iterable[Mapping[str, Any]]) -> str:
    """CSV in which no cell can run as a formula in a spreadsheet."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for index, record in enumerate(records):
        if index == 0:
            writer.writerow(map(_cell, record))
        writer.writerow(map(_cell, record.values()))
    return out.getvalue()


def _cell(value: Any) -> Any:
    if type(value) in _AS_THEY_ARE:  # nearly every cell, so it is asked first
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (list, tuple)):
        value = "; ".join(map(str, value))
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(_STARTS_FORMULA) + printable(value)
