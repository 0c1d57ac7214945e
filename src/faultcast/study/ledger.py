"""Gathering results into a frame, at a few bytes for each number."""

import math
from array import array
from collections import defaultdict

import numpy as np
import pandas as pd

from faultcast.stats.scores import TITLES
from faultcast.study.store import Result

FACTS = (
    *("data", "method", "repeat", "fold", "seed"),
    *("status", "error", "fitted", "threshold", "seconds"),
)
_NOT_RUN = Result(b"")


class Ledger:
    """One row for each fit: the `FACTS`, and then a column for each score."""

    def __init__(self) -> None:
        self._codes: dict[str, array] = defaultdict(lambda: array("i"))
        self._words: dict[str, dict[str, int]] = defaultdict(dict)
        self._counts: dict[str, array] = defaultdict(lambda: array("q"))
        self._numbers = {name: array("d") for name in ("threshold", "seconds", *TITLES)}

    def __len__(self) -> int:
        return len(self._numbers["seconds"])

    def add(
        self, data: str, method: str, repeat: int, fold: int, seed: int, result: Result | None
    ) -> None:
        status = "pending" if result is None else "failed" if result.error else "done"
        result = result or _NOT_RUN
        texts = {"data": data, "method": method, "status": status}
        for name, text in (texts | {"error": result.error, "fitted": result.fitted}).items():
            known = self._words[name]
            self._codes[name].append(-1 if text is None else known.setdefault(text, len(known)))
        for name, count in {"repeat": repeat, "fold": fold, "seed": seed}.items():
            self._counts[name].append(count)
        numbers = result.read_scores() | {"threshold": result.threshold, "seconds": result.seconds}
        for name in numbers:
            if name not in self._numbers:  # a protocol's own score
                self._numbers[name] = array("d", [math.nan]) * len(self)
        for name, column in self._numbers.items():
            column.append(math.nan if (value := numbers.get(name)) is None else value)

    def frame(self) -> pd.DataFrame:
        columns = {
            **{name: np.asarray(values) for name, values in (self._numbers | self._counts).items()},
            **{
                name: pd.Categorical.from_codes(codes, list(self._words[name]))
                for name, codes in self._codes.items()
            },
        }
        return pd.DataFrame({name: columns[name] for name in (*FACTS, *self._numbers)}, copy=False)
