"""ARFF, spreadsheets, Parquet, JSON and DataFrames."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from faultcast.errors import DataError
from faultcast.tables import expansion, limits, words
from faultcast.tables.columns import to_cells
from faultcast.tables.sheet import HEADER_ROWS, Sheet, build_sheet, find_header, without_furniture
from faultcast.tables.workbook import read_grids

_ATTRIBUTE = re.compile(
    r"""(?im)^@attribute[ \t]+(?:'((?:\\.|[^'\n])*+)'|"((?:\\.|[^"\n])*+)"|([^\s{]++))"""
    r"[ \t]*(\{.*\}|\w+).*"
)


def read_frame(name: str, frame: pd.DataFrame) -> Sheet:
    """A DataFrame's columns, and its index if that names the rows."""
    header, cells = list(frame.columns), [to_cells(values) for _, values in frame.items()]
    for level, title in enumerate(frame.index.names):
        index = frame.index.get_level_values(level)
        if title not in header and (title is not None or index.inferred_type == "string"):
            header.append("index" if title is None else title)
            cells.append(to_cells(index))
    return build_sheet(name, header, cells)


def read_parquet(name: str, data: bytes) -> Sheet:
    import pyarrow.parquet

    try:
        expansion.check_parquet(name, pa.py_buffer(data))
        table = pyarrow.parquet.ParquetFile(pa.py_buffer(data)).read()
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{name} is not a whole Parquet file. Export it again.") from error
    header = [re.sub(r"^__index_level_\d+__$", "", title) for title in table.column_names]
    return build_sheet(name, header, table.columns)


def read_arff(name: str, data: bytes) -> Sheet:
    import arff

    text = b"\n".join(line.strip() for line in data.splitlines()).decode()
    is_sparse = re.search(r"(?m)^\{", text)
    header = []

    def declare(attribute: re.Match[str]) -> str:
        """Declare a column by position, since the decoder refuses names that repeat."""
        single, double, bare, kind = attribute.groups(default="")
        header.append(bare or re.sub(r"\\(.)", r"\1", single + double))
        # As text, an identifier keeps its zeros and a stray word spoils one cell only. But a
        # cell that a sparse row leaves out is 0, or the first value declared.
        if not is_sparse or kind.lower().startswith(("string", "date")):
            kind = "string"
        return f"@attribute a{len(header)} {'numeric' if kind.lower() == 'integer' else kind}"

    text = re.sub(r"(?im)^@relation\b.*", "@relation table", _ATTRIBUTE.sub(declare, text))
    limits.check_shape(name, text.count("\n") - len(header), len(header))
    try:
        decoded = arff.loads(text)
        if len(decoded["attributes"]) != len(header):
            raise ValueError("a declaration was not understood")
    except (arff.ArffException, ValueError) as error:
        where = f" at line {error.line:,}" if isinstance(error, arff.ArffException) else ""
        raise DataError(
            f"{name} is not valid ARFF{where}. It needs @relation, then an "
            "@attribute line for each column, then @data and rows that agree with those. Is it "
            "cut off, or does a value need quotation marks?"
        ) from error
    columns = zip(*rows, strict=True) if (rows := decoded["data"]) else [()] * len(header)
    return build_sheet(name, header, [to_cells(column) for column in columns])


def read_workbook(name: str, data: bytes) -> list[Sheet]:
    """Every visible sheet that holds a table."""
    grids = read_grids(name, data)
    sheets = []
    for title, grid in grids.items():
        try:
            top = find_header(name, grid[:HEADER_ROWS])
        except DataError:
            if len(grids) == 1:
                raise
            continue
        columns = list(zip(*grid[top:], strict=True))
        cells = [to_cells([None if c == "" else c for c in column[1:]]) for column in columns]
        sheets.append(without_furniture(build_sheet(f"{name}#{title}", grid[top], cells)))
    return sheets


def read_json(name: str, data: bytes) -> Sheet:
    """Records, in an array or one to a line, or any layout of ``DataFrame.to_json``."""
    text, values, position = data.decode(), [], 0
    decoder, gap = json.JSONDecoder(parse_float=str, parse_int=str), re.compile(r"\s*")
    try:
        while (position := gap.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except RecursionError:
        raise _too_deep(name) from None
    except ValueError as error:
        raise DataError(f"{name} is not valid JSON: {error}. Is it cut off?") from error
    columns: dict[str, dict[int, object]] = {}
    records = _records(name, values[0]) if len(values) == 1 else values
    for row, record in enumerate(records):
        if not isinstance(record, dict):
            raise DataError(
                f"Row {row + 1:,} of {name} is {words.listing([str(record)])}, not an object. "
                'Write each module as {"column": value, ...}.'
            )
        for key, value in _flatten(name, record):
            columns.setdefault(key, {})[row] = value
        limits.check_shape(name, len(records), len(columns))
    cells = [to_cells(list(map(column.get, range(len(records))))) for column in columns.values()]
    return build_sheet(name, list(columns), cells)


def _records(name: str, value: Any) -> list[Any]:
    if not isinstance(value, dict):
        return value
    inner = list(value.values())
    try:
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            return [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
        lists = [v for v in inner if isinstance(v, list) and v and isinstance(v[0], dict)]
        if len(lists) == 1:
            return lists[0]
        if inner and all(isinstance(v, list) for v in inner):
            return [dict(zip(value, row, strict=True)) for row in zip(*inner, strict=True)]
    except (ValueError, TypeError) as error:
        raise DataError(f"The rows or columns of {name} differ in length. Even them.") from error
    if not inner or not all(isinstance(v, dict) for v in inner):
        return [value]
    if all(key.isdigit() for key in inner[0]):  # by column, then by row number
        limits.check_shape(name, len(inner[0]), len(inner))
        rows = dict.fromkeys(row for cells in inner for row in cells)
        return [{title: cells.get(row) for title, cells in value.items()} for row in rows]
    return [{"key": key, **record} for key, record in value.items()]


def _flatten(name: str, record: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, object]]:
    if depth > limits.MAX_NESTING:
        raise _too_deep(name)
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{k}", v) for k, v in _flatten(name, value, depth + 1))
        else:
            yield key, value


def _too_deep(name: str) -> DataError:
    return DataError(
        f"{name} nests more than {limits.MAX_NESTING} levels deep, which is the limit. Write "
        "each module as a flat object."
    )
