"""A plain list of records, such as the store's models or the service's tokens."""

from collections.abc import Mapping, Sequence
from typing import Any

from faultcast.report import terminal
from faultcast.report.exports import as_csv, as_json


def render_records(
    name: str, records: Sequence[Mapping[str, Any]], format: str, shown: Sequence[str], empty: str
) -> str:
    """A terminal gets the keys that are ``shown``, or the sentence ``empty``."""
    if format != "table":
        return as_json({name: records}) if format == "json" else as_csv(records)
    rows = [[_cell(record[key]) for key in shown] for record in records]
    headers = [key.capitalize() for key in shown]
    return terminal.page(terminal.table(headers, rows) if rows else terminal.text(empty))


def _cell(value: Any) -> str:
    return "yes" if value is True else str(value or "")
