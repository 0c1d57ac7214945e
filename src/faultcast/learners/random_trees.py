"""Compiled growth of randomised trees on binned columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.forms.trees import LEAF, Indices
from faultcast.jit import kernel

Bins = NDArray[np.uint8]
N_BINS = 256
ROWS_FOR_EDGES = 100_000


def bin_columns(X: Floats) -> tuple[Bins, Floats]:
    """Each column's bins, one row per column, and the upper edge of each bin.

    A column with few values gets a bin for each. Otherwise the bins are quantiles, and the
    values that are most common do not use them up.
    """
    bins = np.empty(X.shape[::-1], dtype=np.uint8)
    edges = np.full((X.shape[1], N_BINS), np.inf)
    stride = -(-len(X) // ROWS_FOR_EDGES)
    for index, column in enumerate(X.T):
        values, counts = np.unique(column[::stride], return_counts=True)
        after = np.arange(len(values) - 1)
        if len(values) > N_BINS:
            mass = np.minimum(counts, max(int(counts.sum()) // N_BINS, 1)).cumsum()
            after = np.unique(mass.searchsorted(np.linspace(0, mass[-2], N_BINS)[1:]))
        halfway = values[after] / 2 + values[after + 1] / 2
        edges[index, : len(after)] = np.where(halfway < values[after + 1], halfway, values[after])
        bins[index] = edges[index, : len(after)].searchsorted(column)
    return bins, edges


@kernel
def grow_trees(
    bins: Bins,
    defective: NDArray[np.uint8],
    draws: Indices,
    n_candidates: int,
    min_leaf: int,
    random_cuts: bool,
    seed: int,
    roots: Indices,
    feature: Indices,
    number: Floats,
    child: Indices,
    out_of_bag: Floats,
) -> int:
    """Grow a Gini tree on each row of ``draws``, and return the number of nodes written.

    The arrays are those of `Trees`, but a test's ``number`` is its last bin on the left.
    ``out_of_bag`` gathers, for each row, the sum and count of leaves from trees that lack it.
    """
    np.random.seed(seed)  # noqa: NPY002 - Numba's own generator, private to this thread
    n_columns, n_rows = bins.shape
    columns = np.arange(n_columns)
    copies = np.zeros(n_rows, np.int64)
    rows = np.empty(draws.shape[1], np.uint32)
    spare = np.empty(draws.shape[1], np.uint32)
    spans = np.empty((2 * draws.shape[1], 2), np.int64)
    histogram = np.zeros(N_BINS, np.int64)
    n_nodes = 0
    for tree in range(len(draws)):
        # A tally holds copies in its low half and defective copies in its high half.
        for row in draws[tree]:
            copies[row] += 1 + (np.int64(defective[row]) << 32)
        n_drawn = 0
        for row in range(n_rows):
            if copies[row]:
                rows[n_drawn] = row
                n_drawn += 1

        root = node = roots[tree] = n_nodes
        spans[0, 0], spans[0, 1] = 0, n_drawn
        n_nodes += 1
        while node < n_nodes:
            start, end = spans[node - root, 0], spans[node - root, 1]
            here = rows[start:end]
            tally = 0
            for row in here:
                tally += copies[row]
            size, positive = tally & 0xFFFFFFFF, tally >> 32
            feature[node], number[node], child[node] = LEAF, positive / size, 0

            best, tried = -1.0, 0
            for i in range(n_columns if 0 < positive < size >= 2 * min_leaf else 0):
                other = i + int(np.random.random() * (n_columns - i))  # noqa: NPY002
                columns[i], columns[other] = columns[other], columns[i]
                purity, cut = _best_cut(
                    bins[columns[i]], here, copies, tally, histogram, min_leaf, random_cuts
                )
                if purity > best:
                    best, feature[node], number[node] = purity, columns[i], cut
                tried += purity >= 0
                if tried == n_candidates:
                    break

            if best >= 0:
                middle = start + _partition(here, spare, bins[feature[node]], int(number[node]))
                child[node] = n_nodes
                spans[n_nodes - root, 0], spans[n_nodes - root, 1] = start, middle
                spans[n_nodes - root + 1, 0], spans[n_nodes - root + 1, 1] = middle, end
                n_nodes += 2
            node += 1

        for row in range(n_rows):
            if not copies[row]:
                node = root
                while feature[node] != LEAF:
                    node = child[node] + (bins[feature[node], row] > number[node])
                out_of_bag[0, row] += number[node]
                out_of_bag[1, row] += 1
            copies[row] = 0
    return n_nodes


@kernel(inline="always")
def _best_cut(
    column: Bins,
    rows: NDArray[Any],
    copies: NDArray[Any],
    tally: int,
    histogram: NDArray[Any],
    min_leaf: int,
    random_cut: bool,
) -> tuple[float, int]:
    """The purity and last left bin of a column's cut, or a negative purity if it has none."""
    low, high = N_BINS, 0
    for row in rows:
        at = int(column[row])
        histogram[at] += copies[row]
        low, high = min(low, at), max(high, at)
    drawn = low + int(np.random.random() * (high - low)) if random_cut else 0  # noqa: NPY002
    best, best_cut, left, last = -1.0, 0, 0, low
    for at in range(low, high + 1):
        if not histogram[at]:
            continue
        right = tally - left
        n_left, n_right = left & 0xFFFFFFFF, right & 0xFFFFFFFF
        if min(n_left, n_right) >= min_leaf and (not random_cut or last <= drawn < at):
            purity = float(left >> 32) ** 2 / n_left + float(right >> 32) ** 2 / n_right
            if purity > best:
                best, best_cut = purity, drawn if random_cut else (last + at - 1) // 2
        left += histogram[at]
        histogram[at], last = 0, at
    return best, best_cut


@kernel(inline="always")
def _partition(rows: NDArray[Any], spare: NDArray[Any], column: Bins, cut: int) -> int:
    """Move the rows at or below the cut to the front, in order, and count them."""
    n_left = n_right = 0
    for row in rows:
        rows[n_left] = spare[n_right] = row
        goes_left = int(column[row] <= cut)
        n_left += goes_left
        n_right += 1 - goes_left
    for i in range(n_right):
        rows[n_left + i] = spare[i]
    return n_left
