"""The step between a table's columns and a learner's inputs."""

from dataclasses import dataclass

import numpy as np

from faultcast.forms.base import Floats, Form, require, require_array
from faultcast.forms.trees import Indices

NUMERIC = -1


@dataclass(frozen=True, eq=False)
class Inputs(Form):
    """Fills gaps, picks columns and spells out categories for the form inside.

    Attributes
    ----------
    column
        The table column behind each input.
    level
        The category code that each input stands for, or `NUMERIC`.
    fill
        What replaces a missing cell in each table column, unless the form takes them.
    """

    kind = "inputs"

    form: Form
    column: Indices
    level: Indices
    fill: Floats | None = None

    def probability(self, X: Floats) -> Floats:
        return self.form.probability(spell_out(filled(X, self.fill), self.column, self.level))

    def check(self, n_features: int) -> None:
        require_array(self.column, "column", np.int32, (None,))
        require_array(self.level, "level", np.int32, self.column.shape)
        require(len(self.column), "at least one input")
        require((self.column >= 0) & (self.column < n_features), "known columns")
        if self.fill is not None:
            require_array(self.fill, "fill", np.float64, (n_features,))
        self.form.check(len(self.column))


def filled(X: Floats, fill: Floats | None) -> Floats:
    """``X`` with its gaps filled, which is ``X`` itself if there is nothing to do."""
    if fill is None or not (missing := np.isnan(X)).any():
        return X
    return np.where(missing, fill, X)


def one_hot_layout(n_levels: Indices) -> tuple[Indices, Indices]:
    """The ``column`` and ``level`` of each input, where a numeric column has no levels."""
    column = np.repeat(np.arange(len(n_levels)), np.maximum(n_levels, 1))
    level = np.concatenate([np.arange(n) if n else [NUMERIC] for n in n_levels])
    return column.astype(np.int32), level.astype(np.int32)


def spell_out(X: Floats, column: Indices, level: Indices) -> Floats:
    """Pick columns, turning category codes into zeros and ones. Gaps stay gaps."""
    flags = np.flatnonzero(level != NUMERIC)
    if not len(flags) and np.array_equal(column, np.arange(X.shape[1])):
        return X
    inputs = X.take(column, axis=1)
    codes = inputs[:, flags]
    inputs[:, flags] = np.where(np.isnan(codes), np.nan, codes == level[flags])
    return inputs
