"""One column's cells as written, and their reading as text, numbers or categories."""

import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from faultcast.errors import DataError

_BLANKS = pa.array(
    ["", "?", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "<na>", "null", "\\n"]
)
_FLAGS = {"true": "1", "yes": "1", "y": "1", "false": "0", "no": "0", "n": "0"}
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_EITHER_MARK = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


def _written_with(decimal: str) -> str:
    """The pattern of a number with this decimal mark, perhaps in groups of thousands."""
    whole = rf"[1-9]\d{{0,2}}(\d*|([{',' if decimal == '.' else '.'} '’]\d{{3}})+)|0\d*"
    return rf"^[-+]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$"


def decimal_mark(text: pa.Array) -> str | None:
    """The decimal mark that these cells prove, if any: ``0,5`` does and ``1,234`` does not."""
    comma, point = (pc.match_substring_regex(text, _written_with(mark)) for mark in ",.")
    commas, points = (
        pc.sum(pc.and_not(*pair)).as_py() for pair in ((comma, point), (point, comma))
    )
    return None if not (commas or points) else "," if commas > points else "."


def to_cells(values: Any) -> pa.Array:
    """A list or Series as an Arrow array: of text, if its values share no simple type."""
    with suppress(pa.ArrowException, OverflowError, TypeError):
        cells = pa.array(values, from_pandas=True)
        if not pa.types.is_nested(cells.type) and not isinstance(cells.type, pa.BaseExtensionType):
            return cells
    return pa.array([_as_text(value) for value in values], pa.string())


def _as_text(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return (
        None if value is None or value is pd.NaT else str(value).encode(errors="replace").decode()
    )


def fold(text: str) -> str:
    """What is left of a word when its case, and how it was typed, are ignored."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


class Numbers(NamedTuple):
    """A column read as numbers, with NaN wherever a cell gave no finite one."""

    values: NDArray[np.float64]
    strays: NDArray[np.intp]  # the rows that hold text
    infinite: int


class Column:
    """Cells are kept as written, since ``1.10`` may turn out to be a version.

    ``decimal`` is the mark that the rest of the file uses, or None if it could be either.
    """

    def __init__(self, name: str, cells: pa.Array, decimal: str | None = ".") -> None:
        self.name = name
        self.cells = cells
        self.decimal = decimal

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def is_written(self) -> bool:
        """Whether the cells came as text, with no type of their own."""
        return pa.types.is_string(self.cells.type) or pa.types.is_large_string(self.cells.type)

    @cached_property
    def text(self) -> pa.Array:
        """Trimmed text, null where a cell is blank or says that it is missing."""
        try:
            text = pc.utf8_trim_whitespace(self.cells.cast(pa.large_string()))
        except pa.ArrowException:
            text = pa.array(map(_as_text, self.cells.to_pylist()), pa.large_string())
        text = pc.if_else(pc.is_in(pc.ascii_lower(text), _BLANKS), None, text)
        return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text

    @cached_property
    def distinct(self) -> int:
        return int(pc.count_distinct(self.text).as_py())

    def strings(self) -> NDArray[np.object_]:
        return self.text.fill_null("").to_numpy(zero_copy_only=False)

    @cached_property
    def numbers(self) -> Numbers:
        values, strays = self._plain_numbers(), np.empty(0, np.intp)
        if values is None:
            encoded = self.text.dictionary_encode()
            codes = encoded.indices.fill_null(-1).to_numpy()
            values = np.append(self._spelt_numbers(encoded.dictionary), np.nan)[codes]
            strays = np.flatnonzero(np.isnan(values) & (codes >= 0))
        infinite = np.isinf(values)
        if infinite.any():
            values = np.where(infinite, np.nan, values)
        return Numbers(values, strays, int(infinite.sum()))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether numbers outnumber text. An empty column counts as numeric."""
        if pa.types.is_dictionary(self.cells.type):
            return False
        values, strays, infinite = self.numbers
        return not len(strays) or bool(np.isfinite(values).sum() + infinite > len(strays))

    def _plain_numbers(self) -> NDArray[np.float64] | None:
        if pa.types.is_temporal(self.cells.type) or (self.is_written and self.decimal != "."):
            return None
        try:
            return self.cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        except pa.ArrowException:
            return None

    def _spelt_numbers(self, text: pa.Array) -> NDArray[np.float64]:
        """Read numbers as people write them: ``1.234,5``, ``12%``, ``(3)``, ``yes``."""
        flags = pc.index_in(pc.ascii_lower(text), pa.array(list(_FLAGS)))
        if pc.all(pc.or_(flags.is_valid(), pc.is_in(text, pa.array(["0", "1"])))).as_py():
            text = pc.coalesce(pa.array(_FLAGS.values(), text.type).take(flags), text)
        numbers = np.full(len(text), np.nan)
        likely = pc.match_substring_regex(text, r"(?i)^[^a-z]*(e|inf|infinity)?[^a-z]*$")
        text = text.filter(likely)
        percent = pc.ends_with(text, "%").to_numpy(zero_copy_only=False)
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), r"^'| ?%$", "")
        text = pc.replace_substring_regex(text, r"^(?:\((.+)\)|(.+)-|[−–](.+))$", r"-\1\2\3")
        mark = decimal_mark(text) or self.decimal or self._refuse_ambiguity(text)
        bare = pc.replace_substring_regex(text, rf"[^-+\deE{mark}]", "")
        spelt = pc.match_substring_regex(text, _written_with(mark))
        text = pc.if_else(spelt, pc.replace_substring(bare, ",", "."), text)
        text = pc.if_else(pc.match_substring_regex(text, _PLAIN), text, None)
        values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
        numbers[likely.to_numpy(zero_copy_only=False)] = values / np.where(percent, 100, 1)
        return numbers

    def _refuse_ambiguity(self, text: pa.Array) -> str:
        if unclear := text.filter(pc.match_substring_regex(text, _EITHER_MARK))[:1].to_pylist():
            raise DataError(
                f"Column {self.name!r} holds {unclear[0]}, and nothing else in the file shows "
                "whether that mark sets off decimals or thousands. Save the file with commas "
                "between cells and no thousands separators."
            )
        return "."

    def categories(self, known: Iterable[str] = ()) -> pd.Categorical:
        """The cells as categories. Spellings that differ only in case are one, the first."""
        encoded = self.text.dictionary_encode()
        spelling = {fold(level): level for level in known}
        found = [spelling.setdefault(fold(v), v) for v in encoded.dictionary.to_pylist()]
        levels = {level: code for code, level in enumerate(sorted(set(found)))}
        codes = np.array([*(levels[level] for level in found), -1])
        return pd.Categorical.from_codes(
            codes[encoded.indices.fill_null(-1).to_numpy()], pd.Index(list(levels), dtype=str)
        )

    def release(self) -> None:
        """Free the cells, which outweigh the numbers. Nothing can be read afterwards."""
        for column in (self, *self.parts):
            for held in ("cells", "text", "numbers"):
                vars(column).pop(held, None)

    def take(self, rows: NDArray[np.intp]) -> Column:
        return Column(self.name, self.cells.take(rows), self.decimal)

    @property
    def parts(self) -> Sequence[Column]:
        """The column as each of its files holds it."""
        return [self]


class StackedColumn(Column):
    """The same column of several files, each read by its own conventions."""

    def __init__(self, parts: Sequence[Column]) -> None:
        self.name = parts[0].name
        self._parts = parts

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    @property
    def parts(self) -> Sequence[Column]:
        return self._parts

    @cached_property
    def cells(self) -> pa.Array:
        return pa.concat_arrays([part.text for part in self._parts])

    @cached_property
    def is_numeric(self) -> bool:
        return all(part.is_numeric for part in self._parts)

    @cached_property
    def numbers(self) -> Numbers:
        values, strays, infinite = zip(*(part.numbers for part in self._parts), strict=True)
        starts = np.cumsum([0, *map(len, values[:-1])])
        shifted = [rows + start for rows, start in zip(strays, starts, strict=True)]
        return Numbers(np.concatenate(values), np.concatenate(shifted), sum(infinite))
