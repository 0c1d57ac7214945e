"""K2's greedy search for the parents of a column (Cooper and Herskovits, 1992)."""

import math

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.forms.binned import Indices, family_cells
from faultcast.jit import kernel
from faultcast.learners.base import Flags
from faultcast.learners.sorting import SortedTable

MAX_CELLS = 65_536  # in one column's table


def find_parents(
    table: SortedTable, bins: Indices, n_bins: Indices, column: int, limit: int, alpha: float
) -> tuple[list[int], Floats]:
    """Add the earlier column that most raises the Bayesian score, up to ``limit`` times.

    The class is always a parent, and is not counted. Returns the parents and the class weights
    in each cell of the column's table.
    """
    parents: list[int] = []
    cells, size = family_cells(bins, n_bins, [column])
    counts = _count(cells, size, np.zeros_like(bins[0]), 1, table.defective, table.weights)
    best_score = _score(counts, n_bins[column], alpha)
    while len(parents) < limit and n_bins[column] > 1:
        best = None
        for other in np.flatnonzero(n_bins[:column] > 1).tolist():
            if other not in parents and size * (n := int(n_bins[other])) <= MAX_CELLS:
                trial = _count(cells, size, bins[other], n, table.defective, table.weights)
                # The margin gives equal scores to the earliest column, however they round.
                if (score := _score(trial, n_bins[column], alpha)) > best_score + 1e-9:
                    best, best_score, counts = other, score, trial
        if best is None:
            break
        parents.insert(0, best)
        cells, size = family_cells(bins, n_bins, [*parents, column])
    return parents, counts


@kernel
def _count(
    cells: NDArray[np.intp],
    size: int,
    parent: Indices,
    n_parent_bins: int,
    defective: Flags,
    weights: Floats,
) -> Floats:
    """The class weights in a table that gains ``parent`` as its first axis."""
    counts = np.zeros((n_parent_bins * size, 2))
    for row in range(len(cells)):
        counts[parent[row] * size + cells[row], np.uint8(defective[row])] += weights[row]
    return counts


@kernel
def _score(counts: Floats, n_bins: int, alpha: float) -> float:
    """The log likelihood of a column's bins, with a Dirichlet prior per state of its parents."""
    score = 0.0
    for start in range(0, len(counts), n_bins):
        for label in range(2):
            total = 0.0
            for cell in range(start, start + n_bins):
                total += counts[cell, label]
                score += math.lgamma(alpha + counts[cell, label]) - math.lgamma(alpha)
            score += math.lgamma(n_bins * alpha) - math.lgamma(n_bins * alpha + total)
    return score
