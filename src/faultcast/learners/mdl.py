"""Supervised discretisation by minimum description length (Fayyad and Irani, IJCAI 1993)."""

import math
from typing import NamedTuple

import numpy as np

from faultcast.forms.base import Floats
from faultcast.forms.binned import Indices
from faultcast.jit import kernel
from faultcast.learners.scans import (
    Rows,
    accumulate,
    class_weights,
    count_known,
    cut_information,
    information,
    lowest,
    midpoint,
)
from faultcast.learners.sorting import SortedTable


class Bins(NamedTuple):
    """The bins of all columns, end to end. Weights are pairs: clean, then defective."""

    n_bins: Indices
    cuts: Floats
    weights: Floats  # of each bin
    missing: Floats  # of each column's missing values

    @property
    def starts(self) -> Indices:
        """The first bin of each column."""
        return self.n_bins.cumsum(dtype=np.int32) - self.n_bins


def discretise(table: SortedTable, *, better_encoding: bool = False) -> Bins:
    """Cut every column for as long as a cut saves more bits than it takes to describe.

    A cut is described as one of the gaps between rows or, with ``better_encoding``, as one of
    the gaps between distinct values, which is cheaper.
    """
    n_bins, cuts, weights, missing = _discretise(
        table.values, table.rows, table.signed_weights, table.copies, better_encoding
    )
    return Bins(n_bins, np.array(cuts), np.array(weights), missing)


@kernel
def _worth_cutting(below: tuple[float, float], above: tuple[float, float], n_gaps: float) -> bool:
    """Fayyad and Irani's test, for rows of both classes. A pure side has no entropy to weigh."""
    clean, defective = below[0] + above[0], below[1] + above[1]
    whole, low, high = information(clean, defective), information(*below), information(*above)
    entropies = (
        whole / (clean + defective) - low / (below[0] + below[1]) - high / (above[0] + above[1])
    )
    saved = whole - low - high
    return saved > 0 and saved > math.log2(n_gaps) + math.log2(3**2 - 2) - 2 * entropies


@kernel
def _discretise(
    values: Floats, rows: Rows, signed: Floats, copies: Floats, better_encoding: bool
) -> tuple[Indices, list[float], list[tuple[float, float]], Floats]:
    n_features, n = values.shape
    n_bins, missing = np.empty(n_features, np.int32), np.empty((n_features, 2))
    cuts, weights = [0.0][:0], [(0.0, 0.0)][:0]  # empty, but with a type that Numba can see
    clean, defective, costs = np.empty(n + 1), np.empty(n + 1), np.empty(n + 1)
    ends, stops = np.empty(n + 1, np.uint32), np.empty(n + 1, np.int64)
    for f in range(n_features):
        n_known = count_known(values[f], n)
        missing[f, 0], missing[f, 1] = class_weights(rows[f, n_known:], signed)
        stops[0] = accumulate(values[f], rows[f, :n_known], signed, 0.0, clean, defective, ends)

        # Settle the bins from left to right. The stack holds the cuts that lie ahead.
        depth, first, first_row, start = 0, 0, 0, (0.0, 0.0)
        n_bins[f] = 0
        while depth >= 0:
            last = stops[depth]
            stop = clean[last], defective[last]
            if first < last and stop[0] > start[0] and stop[1] > start[1]:
                cut_information(clean[first:last], defective[first:last], start, stop, costs)
                best = first + lowest(costs[: last - first], np.inf, 0.0)
                below = clean[best] - start[0], defective[best] - start[1]
                above = stop[0] - clean[best], stop[1] - defective[best]
                n_rows = class_weights(rows[f, first_row : ends[last]], copies)[1]
                n_gaps = last - first if better_encoding else n_rows - 1
                if best >= first and _worth_cutting(below, above, n_gaps):
                    depth += 1
                    stops[depth] = best
                    continue
            n_bins[f] += 1
            weights.append((stop[0] - start[0], stop[1] - start[1]))
            if depth:
                cuts.append(midpoint(values[f, ends[last] - 1], values[f, ends[last]]))
            depth, first, first_row, start = depth - 1, last + 1, ends[last], stop
    return n_bins, cuts, weights, missing
