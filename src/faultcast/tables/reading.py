"""From a path, a catalogue name, standard input or a DataFrame to a sheet of cells.

A format is told by its content where possible, so a pipe needs no name.
"""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from faultcast.errors import DataError, did_you_mean
from faultcast.tables import formats, limits, words
from faultcast.tables.delimited import read_delimited
from faultcast.tables.locating import locate
from faultcast.tables.sheet import Sheet


class TableFile(NamedTuple):
    """A file's bytes. Its ``name`` never leads anywhere, and ``sheet`` picks from a workbook."""

    name: str
    content: bytes
    sheet: str | None = None


type Source = str | os.PathLike[str] | pd.DataFrame | TableFile

_UNPACKERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda packed: pa.CompressedInputStream(packed, "zstd"),
}
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]


def read_sheet(source: Source, suits: Callable[[Sheet], bool]) -> Sheet:
    """Read one source. Of a workbook's sheets, take the one that ``suits``."""
    if isinstance(source, pd.DataFrame):
        sheet = formats.read_frame("the DataFrame", source)
    elif isinstance(source, TableFile):
        sheet = read_stream(source.name, io.BytesIO(source.content), suits, source.sheet)
    elif isinstance(source, str | os.PathLike):
        sheet = _read_named(os.fspath(source), suits)
    else:
        raise DataError(
            f"A table is a path, a data set's name or a DataFrame, not {type(source).__name__}."
        )
    if not len(sheet):
        raise DataError(f"{sheet.name} has no data rows. It needs one for each module.")
    return sheet


def _read_named(source: str, suits: Callable[[Sheet], bool]) -> Sheet:
    if source == "-":
        return read_stream("standard input", sys.stdin.buffer, suits)
    name, path, title = locate(source)
    try:
        limits.check_bytes(path.name, path.stat().st_size)
        with path.open("rb") as stream:
            return read_stream(name, stream, suits, title)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. Name a table file.") from error


def read_stream(
    name: str, stream: Any, suits: Callable[[Sheet], bool], title: str | None = None
) -> Sheet:
    """As `read_sheet`, from an open binary file."""
    data = _unpack(name, _read_within_limit(name, stream))
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _choose_sheet(name, formats.read_workbook(name, data), suits, title)
    if title is not None:
        raise DataError(f"{name} is not a workbook, so it has no sheet {title!r}.")
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        return formats.read_parquet(name, data)
    data, encoding = _as_utf8(name, data)
    sheet = _read_text(name, data)
    if not encoding.startswith("utf"):
        sheet.notes.append(f"{name} is not UTF-8, and was read as Western European text.")
    return sheet


def _read_text(name: str, data: bytes) -> Sheet:
    if not data or data.isspace():
        raise DataError(f"{name} is empty. It needs a header row and a row for each module.")
    suffixes = set(name.casefold().split(".")[1:])
    if "arff" in suffixes or re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\b", data):
        return formats.read_arff(name, data)
    if suffixes & {"json", "jsonl", "ndjson"} or re.match(rb'\s*(?:\{\s*["}]|\[\s*[\[\]{])', data):
        return formats.read_json(name, data)
    return read_delimited(name, data)


def _read_within_limit(name: str, stream: Any) -> bytes:
    content = io.BytesIO()
    while block := stream.read(1 << 22):
        limits.check_bytes(name, content.tell() + len(block))
        content.write(block)
    return content.getvalue()


def _unpack(name: str, data: bytes) -> bytes:
    try:
        for magic, unpacker in _UNPACKERS.items():
            if data.startswith(magic):
                return _read_within_limit(name, unpacker(io.BytesIO(data)))
        if not data.startswith(b"PK\x03\x04"):
            return data
        archive = zipfile.ZipFile(io.BytesIO(data))
        files = [file for file in archive.namelist() if not re.search(r"/$|^__MACOSX/", file)]
        if {"[Content_Types].xml", "mimetype"} & set(files):  # a workbook
            return data
        if len(files) != 1:
            raise DataError(f"{name} holds {words.listing(files)}. Unpack it and name one table.")
        limits.check_bytes(name, archive.getinfo(files[0]).file_size)
        return archive.read(files[0])
    except (
        OSError,
        EOFError,
        RuntimeError,
        lzma.LZMAError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise DataError(
            f"{name} cannot be unpacked ({error}). If it is cut off, copy it again."
        ) from error


def _as_utf8(name: str, data: bytes) -> tuple[bytes, str]:
    """The text in UTF-8, and the encoding that it came in."""
    with suppress(UnicodeDecodeError):  # valid UTF-8 is never anything else, so is not guessed at
        if b"\0" not in data and (data.isascii() or data.decode()):
            return data.removeprefix(codecs.BOM_UTF8), "utf_8"
    from charset_normalizer import from_bytes

    # A table is no prose, so no reading is refused for looking messy.
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None or "\0" in (text := str(match)):
        raise DataError(
            f"{name} holds binary data that is not a table. Give CSV, TSV, ARFF, Excel, Parquet, "
            "JSON or JSON Lines."
        )
    return text.removeprefix("\ufeff").encode(), match.encoding


def _choose_sheet(
    name: str, sheets: list[Sheet], suits: Callable[[Sheet], bool], title: str | None
) -> Sheet:
    titled = {sheet.name.removeprefix(f"{name}#"): sheet for sheet in sheets if len(sheet)}
    if not titled:
        raise DataError(f"{name} has no sheet with a header row and a row for each module.")
    if title is not None:
        chosen = [spelt for spelt in titled if spelt.casefold() == title.casefold()]
        if not chosen:
            raise DataError(f"{name} has no sheet {title!r}. {did_you_mean(title, titled)}")
        return titled[chosen[0]]
    chosen = [spelt for spelt in titled if suits(titled[spelt])] or list(titled)
    if len(chosen) > 1:
        raise DataError(
            f"{name} has several sheets that could be meant: {words.listing(chosen)}. Name one, "
            f"as in '{name}#{chosen[0]}'."
        )
    sheet = titled[chosen[0]]
    sheet.name = name
    if len(titled) > 1:
        sheet.notes.append(
            f"Read sheet {chosen[0]!r} of {name}. For another, write '{name}#SHEET'."
        )
    return sheet
