"""Gathering results into a frame, at a few bytes for each number."""

import math
from array import array
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from faultcast.stats.scores import TITLES
from faultcast.study.store import Result

FACTS = (
    *("data", "method", "repeat", "fold", "seed"),
    *("status", "error", "fitted", "threshold", "seconds"),
)
_NOT_RUN = Result(b"")
_TEXTS = ("data", "method", "status", "error", "fitted")
_COUNTS = ("repeat", "fold", "seed")
_NUMBERS = ("threshold", "seconds", *TITLES)


class Ledger:
    """One row for each fit: the `FACTS`, and then a column for each score."""

    def __init__(self) -> None:
        # Row after row. An array for each column would leave holes in memory as they all grow.
        self._codes, self._counts, self._numbers = array("i"), array("q"), array("d")
        self._texts: dict[tuple[str | None, ...], int] = {}  # few differ, so a row holds one code
        self._own_scores: dict[str, dict[int, float | None]] = defaultdict(dict)

    def __len__(self) -> int:
        return len(self._codes)

    def add(
        self, data: str, method: str, repeat: int, fold: int, seed: int, result: Result | None
    ) -> None:
        status = "pending" if result is None else "failed" if result.error else "done"
        result = result or _NOT_RUN
        numbers = result.read_scores() | {"threshold": result.threshold, "seconds": result.seconds}
        for name in _NUMBERS:
            self._numbers.append(math.nan if (value := numbers.pop(name, None)) is None else value)
        for name, value in numbers.items():
            self._own_scores[name][len(self)] = value
        self._counts.extend((repeat, fold, seed))
        texts = data, method, status, result.error, result.fitted
        self._codes.append(self._texts.setdefault(texts, len(self._texts)))

    def frame(self) -> pd.DataFrame:
        columns = _columns(self._counts, _COUNTS) | _columns(self._numbers, _NUMBERS)
        for name, texts in pd.DataFrame(list(self._texts), columns=_TEXTS).items():
            distinct = pd.Categorical(texts, list(texts.dropna().unique()))
            columns[name] = distinct[np.asarray(self._codes)]
        own = {name: pd.Series(by_row, dtype=float) for name, by_row in self._own_scores.items()}
        ordered = {name: columns[name] for name in (*FACTS, *TITLES)}
        return pd.DataFrame(ordered | own, pd.RangeIndex(len(self)), copy=False)


def _columns(rows: array, names: tuple[str, ...]) -> dict[str, Any]:
    return dict(zip(names, np.asarray(rows).reshape(-1, len(names)).T, strict=True))
