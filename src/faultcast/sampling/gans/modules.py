"""The user's table as numbers, what a possible module is, and the way back to the user's types."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_any_real_numeric_dtype
from sklearn.utils import check_array

from faultcast.errors import DataError
from faultcast.forms.base import Floats
from faultcast.sampling.categories import category_mask

MAX_MAGNITUDE = 1e300  # a column's range must itself be a finite number


class Columns:
    """Converts between the user's array or data frame and floats, with categories as codes."""

    def __init__(self, X: Any, categorical_features: Sequence[int] | None) -> None:
        self.template = X.iloc[:0].copy() if isinstance(X, pd.DataFrame) else X[:0].copy()
        frame = pd.DataFrame(X).infer_objects()
        listed = category_mask(categorical_features, X.shape[1])
        self.levels = {
            index: pd.Index(column.unique())
            for index, (_, column) in enumerate(frame.items())
            if listed[index] or not is_any_real_numeric_dtype(column.dtype)
        }
        self.categorical = np.isin(np.arange(X.shape[1]), list(self.levels))

    def to_numbers(self, X: Any) -> Floats:
        rows = np.empty(X.shape)
        for index, (name, column) in enumerate(pd.DataFrame(X).items()):
            if index in self.levels:
                rows[:, index] = self.levels[index].get_indexer(column)
                continue
            rows[:, index] = column.to_numpy(float, na_value=np.nan)
            if not (np.abs(rows[:, index]) <= MAX_MAGNITUDE).all():
                raise DataError(
                    f"Column {name!r} has missing (NaN) or infinite values, which a GAN cannot "
                    "learn from. Impute them first."
                )
        return rows

    def from_numbers(self, rows: Floats) -> Any:
        frame = pd.DataFrame(rows)
        for index, levels in self.levels.items():
            frame[index] = levels.take(rows[:, index].astype(int))
        if not isinstance(self.template, pd.DataFrame):
            return frame.to_numpy(self.template.dtype)
        typed = frame.astype(dict(enumerate(self.template.dtypes)))
        return typed.set_axis(self.template.columns, axis=1)


def as_table(X: Any) -> Any:
    """A data frame as it is, and anything else as a dense numeric array."""
    checked = X if isinstance(X, pd.DataFrame) else check_array(X, ensure_all_finite=False)
    if 0 in checked.shape:
        raise DataError(f"X has shape {checked.shape}, so there is nothing to learn from.")
    return checked


def stack(first: Any, second: Any) -> Any:
    """The rows of ``first``, untouched, then those of ``second``."""
    if isinstance(first, pd.DataFrame | pd.Series):
        return pd.concat([first, second], ignore_index=True)
    return np.concatenate([first, second])


@dataclass(frozen=True)
class Domain:
    """What the real modules of one class show to be possible."""

    low: Floats
    high: Floats
    whole: NDArray[np.bool_]
    categories: dict[int, Floats]

    @classmethod
    def of(cls, rows: Floats, members: NDArray[np.bool_], categorical: NDArray[np.bool_]) -> Domain:
        own = rows[members]
        return cls(
            low=own.min(axis=0),
            high=own.max(axis=0),
            whole=(rows == rows.round()).all(axis=0),  # a few rows can be whole by chance
            categories={int(i): np.unique(own[:, i]) for i in np.flatnonzero(categorical)},
        )

    def confine(self, rows: Floats) -> Floats:
        rounded = np.where(self.whole, rows.round() + 0.0, rows)  # a count is 0, never -0
        return np.clip(rounded, self.low, self.high)
