"""CSV, TSV and their relatives."""

import csv
import io
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from faultcast.errors import DataError
from faultcast.tables import limits, words
from faultcast.tables.sheet import HEADER_ROWS, Sheet, build_sheet, find_header, without_furniture

_DELIMITERS = ",;\t|"
_SAMPLE_BYTES = 1 << 20


def read_delimited(name: str, data: bytes) -> Sheet:
    """Read UTF-8 text, leaving every cell as it was written."""
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    lines = list(islice(io.StringIO(sample, newline=""), HEADER_ROWS))
    delimiter, quote = _dialect(lines)
    try:
        reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
        rows = [(row, reader.line_num) for row in reader]
        header, last_line = rows[find_header(name, [row for row, _ in rows])]
        limits.check_shape(name, data.count(b"\n") or data.count(b"\r"), len(header))
        body = pa.py_buffer(data)[len("".join(lines[:last_line]).encode()) :]
        cells, short = _parse(name, body, len(header), delimiter, quote)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise DataError(
            f"{name} cannot be read as a table ({str(error)[:100]}). Look for a quotation mark "
            "that is never closed."
        ) from error
    # Semicolons are the habit of countries that write 1.234 for a thousand and more.
    sheet = build_sheet(name, header, cells, decimal=None if delimiter == ";" else ".")
    if short:
        sheet.notes.append(
            f"{name} has {words.count(short, 'row')} shorter than the header; the cells at "
            "the end count as missing."
        )
    return without_furniture(sheet)


def _dialect(lines: list[str]) -> tuple[str, str]:
    sample = "".join([line for line in lines if line.strip()][:40])[:20_000]
    present = [delimiter for delimiter in _DELIMITERS if delimiter in sample]
    if not present:
        return " " if all(" " in line.strip() for line in sample.splitlines()) else ",", '"'
    if len(present) == 1 and "'" not in sample:  # spares an import of a tenth of a second
        return present[0], '"'
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    if dialect is None or not dialect.delimiter:
        return max(present, key=sample.count), '"'
    return dialect.delimiter, "'" if dialect.quotechar == "'" else '"'


def _parse(
    name: str, body: pa.Buffer, width: int, delimiter: str, quote: str
) -> tuple[list[pa.Array], int]:
    """The columns, and how many rows ended early."""
    names = [str(position) for position in range(width)]
    if not body.size:
        return [pa.array([], pa.string())] * width, 0
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    table = pyarrow.csv.read_csv(
        body,
        # Only a single thread knows the numbers of the rows that it sets aside.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            quote_char=quote,
            newlines_in_values=True,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=["", "?", "NA"],
            strings_can_be_null=True,
        ),
    )
    if len(table) and "\n" in (last := table[-1][-1].as_py() or "") and last.endswith("\n"):
        raise csv.Error("the last cell runs to the end of the file")
    if not uneven:
        return table.columns, 0

    mended, short = [], 0
    for position, text in uneven.items():
        row = next(
            csv.reader(
                [text.strip(" ")], delimiter=delimiter, quotechar=quote, skipinitialspace=True
            ),
            [],
        )
        if text.count(quote) % 2 and "\n" in text:
            raise csv.Error(f"row {position + 1:,} runs to the end of the file")
        if text.startswith("#"):
            row = [text]
        if any(cell.strip() for cell in row[width:]):
            raise DataError(
                f"Row {position + 1:,} of {name} has {len(row)} cells under a header of {width}: "
                f"{words.listing([text])}. Put quotation marks around any cell that holds "
                f"{delimiter!r}."
            )
        short += 1 < len(row) < width
        mended.append(row[:width] + [""] * (width - len(row)))
    extra = pa.table([pa.array(cells, pa.string()) for cells in zip(*mended, strict=True)], names)
    positions = np.fromiter(uneven, int)
    order = np.insert(
        np.arange(len(table)),
        positions - np.arange(len(extra)),
        len(table) + np.arange(len(extra)),
    )
    return pa.concat_tables([table, extra]).take(order).columns, short
