"""Checks on formats in which a small file can stand for a huge table, made before it is built."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from faultcast.tables import limits

_BLOCK = 1 << 22  # bytes of XML searched at a time
_BATCH = 65_536  # rows
_CELL = re.compile(rb"<(?:\w{1,20}:)?c\s")
# A search is faster for a pattern that starts with plain letters.
_FILLED = re.compile(rb"""r=(?<=\sr=)["']([A-Za-z]{1,7})(\d{1,10})[^<>]{0,300}+(?<!/)>""")
_SHARED = re.compile(rb"""t=["']s["'][^<>]{0,300}+>\s*+<(?:\w{1,20}:)?v>(\d{1,10})<""")
_STRING = re.compile(rb"<(?:\w{1,20}:)?si[\s>/]")


def check_parquet(name: str, data: pa.Buffer) -> None:
    """The footer counts a repeated value once, and a table holds it in every row."""
    from pyarrow.parquet import ParquetFile

    about = ParquetFile(data).metadata
    limits.check_shape(name, about.num_rows, about.num_columns)
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    limits.check_bytes(name, sum(group.total_byte_size for group in groups))

    size, coded, prefixed, longest_row = 0, [], [], 1
    for index, column in enumerate(about.schema):
        chunks = [group.column(index) for group in groups]
        size += sum(chunk.num_values for chunk in chunks) * max(column.length, 4)
        if column.physical_type != "BYTE_ARRAY":
            continue
        if any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk in chunks):
            prefixed.append(column.path)
            longest_row += max(chunk.total_uncompressed_size for chunk in chunks)
        else:
            coded.append(column.path)
    limits.check_bytes(name, size)

    # Arrow keeps a dictionary packed. Shared prefixes it can only spell out, a few rows at a time.
    file = ParquetFile(data, metadata=about, read_dictionary=coded)
    few = max(limits.most_bytes() // 4 // longest_row, 1)
    for columns, rows in ((coded, _BATCH), (prefixed, min(few, _BATCH))):
        for batch in file.iter_batches(rows, columns=columns) if columns else ():
            size += sum(map(_spelt_out, batch.columns))
            limits.check_bytes(name, size)


def _spelt_out(cells: Any) -> int:
    """The bytes of an array with no dictionary."""
    if isinstance(cells, pa.DictionaryArray):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if isinstance(cells, pa.StructArray):
        return sum(map(_spelt_out, cells.flatten()))
    return _spelt_out(cells.values) if pa.types.is_nested(cells.type) else cells.nbytes


def check_workbook(name: str, archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, with a copy of a shared string in each of its cells.

    The extent that a sheet declares is no guide: writers leave it out, or count styled blanks.
    """
    limits.check_bytes(name, sum(member.file_size for member in archive.infolist()))
    uses, lengths, cells = Counter[int](), [], 0
    for member in archive.infolist():
        xml = archive.read(member)
        if member.filename.casefold().endswith("sharedstrings.xml"):
            lengths = list(map(len, _STRING.split(xml)[1:]))
            continue
        rows = width = 0
        for block in _blocks(xml):
            uses.update(map(int, _SHARED.findall(block)))
            if filled := _FILLED.findall(block):
                letters, numbers = map(set, zip(*filled, strict=True))
                rows, width = max(rows, *map(int, numbers)), max(width, *map(_column, letters))
                limits.check_shape(name, rows, width)
        if rows:  # all sheets are held at once
            cells += rows * width
            limits.check_shape(name, cells // width, width)
    limits.check_bytes(name, sum(length * uses[index] for index, length in enumerate(lengths)))


def _blocks(xml: bytes) -> Iterator[bytes]:
    """Pieces that part no cell."""
    start = 0
    while start < len(xml):
        cell = _CELL.search(xml, start + _BLOCK)
        end = cell.start() if cell else len(xml)
        yield xml[start:end]
        start = end


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
