"""Rules out most columns before a boosting round searches them for the best Gini split.

Each sorted column is packed once into small blocks of rows. A round then only sums the class
weights of each block. Impurity is concave in the weights on the left, so no cut inside a block
beats the better of two extremes: all its clean rows first, or all its defective ones.
"""

import math

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.jit import kernel
from faultcast.learners.base import Flags
from faultcast.learners.gini import GAP, impurity
from faultcast.learners.scans import Rows, accumulate


@kernel
def pack_blocks(
    values: Floats, rows: Rows, signed: Floats
) -> tuple[Rows, NDArray[np.int64], Flags]:
    """Pack each column into blocks that end at places to cut. A very common value gets its own.

    Returns every cell's ``2 * block + class``, every column's first block, and which blocks have
    a place to cut inside them.
    """
    n_features, n = values.shape
    cells, firsts = np.empty((n, n_features), np.uint32), np.empty(n_features + 1, np.int64)
    divisible = np.empty(n_features * n, np.bool_)
    unused, ends = np.empty(n + 1), np.empty(n + 1, np.uint32)
    block = 0
    for f in range(n_features):
        firsts[f] = block
        n_places = accumulate(values[f], rows[f], signed, GAP, unused, unused, ends)
        place = start = 0
        while place <= n_places:
            # Chance imbalance grows as the root of the rows cut off, and so may the blocks.
            size, divisible[block] = math.sqrt(min(start, n - start)) / 2, False
            while place < n_places and ends[place + 1] - start <= size:
                place, divisible[block] = place + 1, True
            for row in rows[f, start : ends[place]]:
                cells[row, f] = 2 * block + (signed[row] > 0)
            place, start, block = place + 1, ends[place], block + 1
    firsts[n_features] = block
    return cells, firsts, divisible


@kernel
def hopeful_columns(
    cells: Rows, firsts: NDArray[np.int64], divisible: Flags, weights: Floats
) -> Flags:
    """The columns that may hold the best split, for ``weights`` that sum to about one."""
    n_features = cells.shape[1]
    sums = np.zeros(2 * firsts[n_features])
    for row in range(len(cells)):
        weight = weights[row]
        for f in range(n_features):
            sums[cells[row, f]] += weight
    clean = defective = 0.0
    for block in range(firsts[1]):
        clean, defective = clean + sums[2 * block], defective + sums[2 * block + 1]

    floors, best = np.empty(n_features), np.inf
    for f in range(n_features):
        a, b, floor = 0.0, 0.0, np.inf
        for block in range(firsts[f], firsts[f + 1]):
            next_a, next_b = a + sums[2 * block], b + sums[2 * block + 1]
            at_end = impurity(next_a, next_b, clean, defective)
            best, floor = min(best, at_end), min(floor, at_end)
            if divisible[block]:
                floor = min(floor, impurity(next_a, b, clean, defective))
                floor = min(floor, impurity(a, next_b, clean, defective))
            a, b = next_a, next_b
        floors[f] = floor
    hopeful = np.empty(n_features, np.bool_)
    for f in range(n_features):
        hopeful[f] = floors[f] <= best + 1e-9  # far more than rounding can account for
    return hopeful
