"""Named columns with no roles yet: what every reader returns."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from faultcast.errors import DataError, did_you_mean
from faultcast.tables import limits, words
from faultcast.tables.columns import Column, decimal_mark, fold

HEADER_ROWS = 100  # how far down a header is looked for

_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,' \xa0]*([eE][-+]?\d+)?%?")
_SUMMARY = re.compile(r"(?i)((grand |sub)?totals?|sum|average|mean|median)\s*:?")
_REMARK = re.compile(r"[#`]|[^/ ]+ [^/]+$")


@dataclass
class Sheet:
    """Columns of equal length under unique names."""

    name: str
    columns: dict[str, Column]
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.columns:
            spellings.setdefault(_loosely(name), []).append(name)
        return spellings

    def find(self, name: str) -> Column | None:
        """The one column of this name, whatever its case and word separators."""
        if name in self.columns:
            return self.columns[name]
        alike = self._spellings.get(_loosely(name), [])
        return self.columns[alike[0]] if len(alike) == 1 else None

    def find_all(self, names: Iterable[str]) -> dict[str, Column]:
        """The columns that `find` knows. None serves twice: Halstead's n1 is not his N1."""
        found = {name: column for name in names if (column := self.find(name)) is not None}
        claims = Counter(found.values())
        return {name: c for name, c in found.items() if claims[c] == 1 or c.name == name}

    def matching(self, text: str) -> list[str]:
        """The name of the column that `find` knows, or else those that match as a pattern."""
        if (column := self.find(text)) is not None:
            return [column.name]
        return [name for name in self.columns if fnmatchcase(name.casefold(), text.casefold())]

    def without(self, columns: Container[Column | None]) -> Sheet:
        """The other columns, with the same list of notes."""
        kept = {name: column for name, column in self.columns.items() if column not in columns}
        return Sheet(self.name, kept, self.notes)

    def require(self, name: str, flag: str) -> Column:
        if (column := self.find(name)) is None:
            raise DataError(
                f"{self.name} has no column {name!r} for {flag}. {did_you_mean(name, self.columns)}"
            )
        return column


def _loosely(name: str) -> str:
    return re.sub(r"[\s_-]", "", fold(name))


def unique_names(header: Iterable[object]) -> list[str]:
    """Names for blank and repeated headings, as pandas gives them: ``Unnamed: 3``, ``name.1``."""
    names, taken, repeats = [], set(), Counter[str]()
    for position, heading in enumerate(header):
        name = base = " ".join(str(heading).split()) or f"Unnamed: {position}"
        while name in taken:
            repeats[base] += 1
            name = f"{base}.{repeats[base]}"
        taken.add(name)
        names.append(name)
    return names


def build_sheet(
    name: str, header: Sequence[object], cells: Sequence[pa.Array], *, decimal: str | None = "."
) -> Sheet:
    """Name the columns. ``decimal`` is the mark to assume if no cell proves one."""
    limits.check_shape(name, len(cells[0]) if cells else 0, len(header))
    columns = [Column(*pair) for pair in zip(unique_names(header), cells, strict=True)]
    written = [column for column in columns if column.is_written]
    if written and len(written[0]):
        # A version or a name such as 1.3 says nothing of how the file writes its numbers.
        measured = [c for c in written if not words.means_release(c.name)] or written
        sample = [c.cells[: 1 + 20_000 // len(measured)] for c in measured]
        chunks = [chunk.cast(pa.large_string()) for part in sample for chunk in _chunks(part)]
        decimal = decimal_mark(pc.utf8_trim_whitespace(pa.concat_arrays(chunks))) or decimal
    for column in written:
        column.decimal = decimal
    return Sheet(name, {column.name: column for column in columns})


def _chunks(cells: pa.Array) -> list[pa.Array]:
    return cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]


def find_header(name: str, rows: Sequence[Sequence[object]]) -> int:
    """The header's position below any titles: the row with most words above the numbers."""
    filled = [[text for cell in row if (text := str(cell).strip())] for row in rows]
    width = max(map(len, filled), default=0)
    if not width:
        raise DataError(f"{name} has only empty cells where its header should be. Add one.")
    best, most = 0, -1
    for position, row in enumerate(filled):
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in row)
        if row and len(row) - numbers > most:
            best, most = position, len(row) - numbers
        if 2 * numbers > width:
            break
    if 2 * most < len(filled[best]) and not {"0", "1"} == set(filled[best][:2]):
        raise DataError(
            f"{name} has no header: its first row is {words.listing(filled[best], 4)}. "
            "Add a row that names the columns."
        )
    return best


def without_furniture(sheet: Sheet) -> Sheet:
    """Remove what people put around the data: gaps, remarks, repeated headers and totals."""
    columns = [c for n, c in sheet.columns.items() if not n.startswith("Unnamed: ") or c.distinct]
    sheet = Sheet(sheet.name, {column.name: column for column in columns}, sheet.notes)
    if not len(sheet):
        return sheet
    blank = _rows_where(columns[1:], lambda column: column.text.is_null(), len(sheet))
    first = columns[0].take(blank).strings()
    remarks = [bool(_REMARK.match(text)) and len(columns) > 2 for text in first]
    headers = _rows_where(columns[-3:], _repeats_name, len(sheet))
    keep = np.ones(len(sheet), bool)
    keep[blank[first == ""]] = keep[blank[remarks]] = keep[headers] = False
    skipped = [*first[remarks]]
    for row, opening in _summaries(columns, np.flatnonzero(keep)).items():
        keep[row] = False
        skipped.append(opening)
    if keep.all():
        return sheet
    if skipped:
        sheet.notes.append(
            f"Skipped remarks or totals in {sheet.name}: {words.listing(skipped, 3)}."
        )
    rows = np.flatnonzero(keep)
    return Sheet(sheet.name, {column.name: column.take(rows) for column in columns}, sheet.notes)


def _summaries(columns: Sequence[Column], rows: NDArray[np.intp]) -> dict[int, str]:
    """The last rows that are called totals or averages, and are: a function may be named sum."""
    called = {}
    for row in rows[:0:-1][:5]:
        cells = (str(column.cells[row].as_py() or "").strip() for column in columns)
        if not _SUMMARY.fullmatch(opening := next(filter(None, cells), "")):
            break
        called[int(row)] = opening
    votes = dict.fromkeys(called, 0)
    for column in columns if called else ():
        values = column.numbers.values
        above = values[rows[: -len(called)]]
        if len(above := above[~np.isnan(above)]):
            figures = [above.sum(), above.mean(), np.median(above)]
            for row in (row for row in called if not np.isnan(values[row])):
                votes[row] += 1 if np.isclose(values[row], figures, 0.01, 0.05).any() else -1
    return {row: opening for row, opening in called.items() if votes[row] >= 0}


def _repeats_name(column: Column) -> pa.Array:
    return pc.equal(column.text, re.sub(r"\.\d+$", "", column.name)).fill_null(False)


def _rows_where(
    columns: Sequence[Column], test: Callable[[Column], pa.Array], length: int
) -> NDArray[np.intp]:
    """The rows that pass in every column. Few survive the first, so the rest cost little."""
    rows = np.arange(length)
    for column in reversed(columns):
        if not len(rows):
            break
        rows = rows[test(column.take(rows)).to_numpy(zero_copy_only=False)]
    return rows


def as_names(names: str | Iterable[str] | None) -> list[str]:
    """An option that takes one column name or several."""
    return (
        [names]
        if isinstance(names, str)
        else [str(name) for name in (() if names is None else names)]
    )
