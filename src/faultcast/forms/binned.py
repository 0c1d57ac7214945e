"""Log-odds looked up by the bins that a row's values fall in: a Bayesian network's form."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats, Form, require, require_array, sigmoid

Indices = NDArray[np.int32]
NO_PARENT = -1
MAX_PARENTS = 32


def bin_rows(X: Floats, n_bins: Indices, cuts: Floats, usual_bin: Indices) -> Indices:
    """The bin of every cell, with a row per column. A value equal to a cut falls below it."""
    bins = np.zeros(X.shape[::-1], np.int32)
    start = 0
    for column in np.flatnonzero(n_bins > 1):
        values, stop = X[:, column].copy(), start + int(n_bins[column]) - 1
        bins[column] = cuts[start:stop].searchsorted(values)
        bins[column, np.isnan(values)] = usual_bin[column]
        start = stop
    return bins


def family_cells(bins: Indices, n_bins: Indices, family: list[int]) -> tuple[NDArray[np.intp], int]:
    """Each row's cell in the table over the ``family`` of columns, and that table's size."""
    cells, size = np.zeros(bins.shape[1], np.intp), 1
    for column in family:
        cells *= n_bins[column]
        cells += bins[column]
        size *= int(n_bins[column])
    return cells, size


@dataclass(frozen=True, eq=False)
class BinnedTable(Form):
    """Each column adds log-odds that depend on its bin, and on the bins of its parents.

    Attributes
    ----------
    n_bins
        The number of bins of each column.
    cuts
        The ascending cuts of all columns, end to end.
    usual_bin
        The bin that each column's missing values take.
    parents
        A row per column, which lists its parents and is padded with `NO_PARENT`.
    log_odds
        The tables of all columns, end to end. A table's axes are the parents, then the column.
    """

    kind = "binned"

    n_bins: Indices
    cuts: Floats
    usual_bin: Indices
    parents: Indices
    log_odds: Floats
    intercept: float

    def probability(self, X: Floats) -> Floats:
        bins = bin_rows(X, self.n_bins, self.cuts, self.usual_bin)
        total, start = np.full(len(X), self.intercept), 0
        for family in self._families():
            cells, size = family_cells(bins, self.n_bins, family)
            total += self.log_odds[start : start + size].take(cells)
            start += size
        return sigmoid(total)

    def _families(self) -> list[list[int]]:
        return [
            [*(parent for parent in parents if parent != NO_PARENT), column]
            for column, parents in enumerate(self.parents.tolist())
        ]

    def check(self, n_features: int) -> None:
        require_array(self.n_bins, "n_bins", np.int32, (n_features,))
        require_array(self.usual_bin, "usual_bin", np.int32, (n_features,))
        require((self.usual_bin >= 0) & (self.usual_bin < self.n_bins), "known bins")
        n_bins = self.n_bins.tolist()
        require_array(self.cuts, "cuts", np.float64, (sum(n_bins) - n_features,))
        owner = np.repeat(np.arange(n_features), self.n_bins - 1)
        require((self.cuts[1:] > self.cuts[:-1]) | (owner[1:] != owner[:-1]), "ascending cuts")
        require_array(self.parents, "parents", np.int32, (n_features, None))
        require(self.parents.shape[1] <= MAX_PARENTS, f"at most {MAX_PARENTS} parents")
        require((self.parents >= NO_PARENT) & (self.parents < n_features), "known columns")
        n_cells = sum(math.prod(n_bins[column] for column in family) for family in self._families())
        require_array(self.log_odds, "log_odds", np.float64, (n_cells,))
        require(isinstance(self.intercept, float), "an intercept")
        require(np.abs(np.append(self.log_odds, self.intercept)) < 1e6, "moderate log-odds")
