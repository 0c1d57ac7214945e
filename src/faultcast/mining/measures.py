"""The metrics of a folder as tables, under NASA's column names where those mean the same."""

import math
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from faultcast import progress
from faultcast.display import Displayed
from faultcast.errors import DataError, check_choice
from faultcast.files import expand_home
from faultcast.mining.folders import StrPath, list_folder, read_file, selection_of, unreadable
from faultcast.mining.languages import Language, language_of
from faultcast.mining.measuring import measure_many
from faultcast.mining.selection import Role, nothing_to_measure
from faultcast.mining.source import METRICS, Source

if TYPE_CHECKING:
    import pandas as pd

LEVELS = ("file", "function")
_NASA_NAMES = {
    "lines": "NUMBER_OF_LINES",
    "code_lines": "LOC_TOTAL",
    "comment_lines": "LOC_COMMENTS",
    "blank_lines": "LOC_BLANK",
    "mixed_lines": "LOC_CODE_AND_COMMENT",
    "complexity": "CYCLOMATIC_COMPLEXITY",
    "parameters": "PARAMETER_COUNT",
    "operators": "NUM_OPERATORS",
    "operands": "NUM_OPERANDS",
    "distinct_operators": "NUM_UNIQUE_OPERATORS",
    "distinct_operands": "NUM_UNIQUE_OPERANDS",
}


@dataclass
class Measures(Displayed):
    """What `measure` found. Paths are relative to the folder."""

    name: str
    sources: dict[str, Source] = field(default_factory=dict, repr=False)
    skipped: dict[str, str] = field(default_factory=dict)  # why, by path
    left_out: Counter[Role] = field(default_factory=Counter)  # source files, by their role

    @property
    def files(self) -> pd.DataFrame:
        return self.frame("file")

    @property
    def functions(self) -> pd.DataFrame:
        return self.frame("function")

    def frame(self, level: str) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.records(level))

    def records(self, level: str) -> list[dict[str, Any]]:
        """A row for each file or function. What is unknown or undefined is None."""
        check_choice("level", level, LEVELS)
        rows: list[dict[str, Any]] = []
        for path, source in self.sources.items():
            language = _language(path)
            where = {"path": os.fsencode(path).decode(errors="backslashreplace")}
            if level == "file":
                about = {"language": language.name}
                count = {"functions": len(source.functions) if language.parsed else None}
                rows.append(where | about | count | columns(source.metrics))
            else:
                rows += [
                    where
                    | {"name": f.name, "start_line": f.start_line, "end_line": f.end_line}
                    | columns(f.metrics)
                    for f in source.functions
                ]
        return rows


def measure(
    path: StrPath = ".",
    *,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    n_jobs: int | None = -1,
) -> Measures:
    """Measure a folder's own source files and their functions, or one file whatever its role.

    ``include`` and ``exclude`` are patterns as in a .gitignore file.
    """
    root = expand_home(path)
    measures = Measures(os.fspath(path))
    if root.is_dir():
        files = list_folder(root, measures.skipped.__setitem__)
        selection = selection_of(root, files, include, exclude)
        roles = {file: selection.role(file) for file in files if language_of(file)}
        chosen = [file for file, role in roles.items() if role is Role.SOURCE]
        measures.left_out.update(role for role in roles.values() if role is not Role.SOURCE)
    elif root.is_file():
        root, chosen = root.parent, [root.name]
    else:
        raise DataError(f"{path} is not a folder or a file. Give the path of your source code.")
    _measure_files(root, chosen, measures, n_jobs)
    if not measures.sources:
        raise nothing_to_measure(measures.name, measures.skipped, measures.left_out)
    return measures


def columns(metrics: dict[str, float]) -> dict[str, float | None]:
    """The counts, and the measures that Halstead (1977) and NASA's data sets derive from them."""
    m = dict.fromkeys(METRICS, math.nan) | metrics
    length = m["operators"] + m["operands"]
    volume = length * math.log2(m["distinct_operators"] + m["distinct_operands"] or 1)
    difficulty = m["distinct_operators"] / 2 * _ratio(m["operands"], m["distinct_operands"])
    commented = m["comment_lines"] + m["mixed_lines"]
    table = {_NASA_NAMES[name]: m[name] for name in _NASA_NAMES} | {
        "LOC_EXECUTABLE": m["code_lines"] - m["mixed_lines"],
        "PERCENT_COMMENTS": 100 * _ratio(commented, m["code_lines"] + m["comment_lines"]),
        "CYCLOMATIC_DENSITY": _ratio(m["complexity"], m["code_lines"]),
        "NORMALIZED_CYLOMATIC_COMPLEXITY": _ratio(m["complexity"], m["lines"]),  # sic
        "HALSTEAD_LENGTH": length,
        "HALSTEAD_VOLUME": volume,
        "HALSTEAD_DIFFICULTY": difficulty,
        "HALSTEAD_LEVEL": _ratio(1, difficulty),
        "HALSTEAD_CONTENT": _ratio(volume, difficulty),
        "HALSTEAD_EFFORT": difficulty * volume,
        "HALSTEAD_PROG_TIME": difficulty * volume / 18,
        "HALSTEAD_ERROR_EST": volume / 3000,
    }
    table |= {name: m[name] for name in METRICS if name not in _NASA_NAMES}
    return {name: None if math.isnan(value) else round(value, 4) for name, value in table.items()}


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def _language(path: str) -> Language:
    if language := language_of(path):
        return language
    raise DataError(
        f"The ending of {path} is not that of a programming language. Give a folder, or a source "
        "file such as main.py."
    )


def _measure_files(root: Path, files: list[str], measures: Measures, n_jobs: int | None) -> None:
    waiting: deque[str] = deque()

    def contents() -> Iterator[tuple[bytes, Language]]:
        for file in files:
            try:
                item = read_file(root / file), _language(file)
            except OSError as error:
                measures.skipped[file] = unreadable(error)
                advance(1)
            else:
                waiting.append(file)
                yield item

    with progress.task("Measuring files", len(files)) as advance:
        for source in measure_many(contents(), n_jobs):
            if source.skipped:
                measures.skipped[waiting.popleft()] = source.skipped
            else:
                measures.sources[waiting.popleft()] = source
            advance(1)
