"""Training rows sorted once by every column, and the learners that share such a table."""

from abc import abstractmethod
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faultcast.errors import SettingsError
from faultcast.forms.base import Floats
from faultcast.learners.base import Flags, Learner, row_weights
from faultcast.learners.scans import Rows, subset

MAX_MEMBERS = 100_000  # of one ensemble


@dataclass(frozen=True, eq=False)
class SortedTable:
    """Weighted training rows, in the order of each column.

    Attributes
    ----------
    X, defective, weights
        One entry per row. A row that was left out has weight zero.
    copies
        How many rows each one stands for, since some rules count rows and not their weight.
    values : ndarray of shape (n_features, n_rows_kept)
        Each column in ascending order, with missing values last.
    rows : ndarray of shape (n_features, n_rows_kept)
        The row that each of those values came from.
    """

    X: Floats
    defective: Flags
    weights: Floats
    copies: Floats
    values: Floats
    rows: Rows

    @classmethod
    def of(cls, X: Floats, defective: Flags, sample_weight: ArrayLike | None = None) -> Self:
        """Sort a table. Whole-number weights stand for repeated rows, as in scikit-learn."""
        weights = row_weights(sample_weight, len(X))
        if not (kept := weights > 0).all():
            X, defective, weights = X[kept], defective[kept], weights[kept]
        copies = weights if (weights == np.floor(weights)).all() else np.ones(len(X))
        X = np.require(X, requirements=["C", "W"])  # any other layout would compile afresh
        return cls(X, defective, weights, copies, *sort_columns(X))

    @property
    def signed_weights(self) -> Floats:
        """Weights that are negative for clean rows, so that a scan reads one number a row."""
        return self.weights * (2.0 * self.defective - 1.0)

    def reweighted(self, weights: Floats) -> Self:
        return replace(self, weights=weights)

    def resampled(self, times: NDArray[Any]) -> Self:
        """The table with each row drawn so many ``times``, without sorting again."""
        drawn = times > 0
        values, rows = subset(self.values, self.rows, drawn, int(drawn[self.rows[0]].sum()))
        return replace(
            self, weights=self.weights * times, copies=self.copies * times, values=values, rows=rows
        )


def sort_columns(X: Floats) -> tuple[Floats, Rows]:
    """Each column's values in ascending order, NaN last, and their rows. The sort is stable.

    Sorting integers is several times faster than a stable ``argsort``. So each value becomes an
    integer of the same order, whose lowest bits give way to the row number.
    """
    n_rows, n_features = X.shape
    values = np.add(X.T, 0.0, order="C", dtype=float)  # adding zero turns -0.0 into 0.0
    rows = np.empty(values.shape, np.uint32)
    numbers, low_bits = np.arange(n_rows), (1 << n_rows.bit_length()) - 1
    step = max(1, 32_768 // n_rows)  # columns that fit the processor's cache together
    for start in range(0, n_features, step):
        block = values[start : start + step]
        keys = np.abs(block).view(np.int64)
        np.negative(keys, out=keys, where=block < 0)
        keys &= ~low_bits
        keys |= numbers
        keys.sort()
        keys &= low_bits
        rows[start : start + step] = keys
        keys += n_rows * np.arange(len(block))[:, None]
        block[:] = block.take(keys)
    # Values that differ only in the bits given up may still be out of order.
    for column in np.flatnonzero((values[:, 1:] < values[:, :-1]).any(axis=1)):
        order = np.argsort(values[column], kind="stable")
        values[column], rows[column] = values[column, order], rows[column, order]
    return values, rows


class SortedLearner(Learner):
    """A learner of weighted rows that can be the member of an ensemble, which sorts only once."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from rows whose weights, if given, are on the scale of row counts."""
        self._check_settings()
        self._learn(SortedTable.of(*self._training_data(X, y), sample_weight))
        return self

    @abstractmethod
    def _check_settings(self) -> None:
        """Raise `SettingsError` unless the settings are valid."""

    @abstractmethod
    def _learn(self, table: SortedTable) -> None:
        """Set ``form_`` and any other fitted attributes."""


def check_member(estimator: object) -> None:
    """Require an ensemble's ``estimator`` to be one that it can fit and save."""
    if not isinstance(estimator, SortedLearner):
        raise SettingsError(
            f"estimator must be a C45Classifier or a BayesNetClassifier, not {estimator!r}."
        )
    estimator._check_settings()


def fit_member(ensemble: Learner, estimator: SortedLearner, table: SortedTable) -> SortedLearner:
    """A copy of ``estimator``, fitted to rows that the ensemble has already validated."""
    member = copy(estimator)
    member.__dict__.pop("feature_names_in_", None)
    for name in vars(ensemble).keys() & {"classes_", "n_features_in_", "feature_names_in_"}:
        setattr(member, name, getattr(ensemble, name))
    member._learn(table)
    return member
