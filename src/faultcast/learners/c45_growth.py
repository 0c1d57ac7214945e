"""Growing a C4.5 tree on presorted columns, without recursion."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.forms.trees import LEAF
from faultcast.jit import kernel
from faultcast.learners.scans import (
    TOLERANCE,
    Rows,
    accumulate,
    class_weights,
    count_known,
    cut_information,
    information,
    keep_rows,
    lowest,
    midpoint,
    subset,
    xlog2x,
)

Nodes = NDArray[Any]
# A test's two children are the nodes `child` and `child + 1`, which come after it.
NODE = np.dtype(
    [("feature", "i4"), ("child", "i4"), ("threshold", "f8"), ("clean", "f8"), ("defective", "f8")]
)
GAP = 1e-5  # neighbours closer than this are never parted


@kernel
def best_cut(
    values: Floats,
    rows: Rows,
    signed: Floats,
    copies: Floats,
    total: float,
    min_leaf: float,
    scratch: Floats,
    ends: Rows,
) -> tuple[float, float, int]:
    """The corrected gain, the gain ratio and the rows on the left of a column's best cut.

    The rows are those whose value is known, and ``total`` is the weight of the whole node.
    The gain is zero if the column has no cut to offer.
    """
    clean, defective, costs = scratch[0], scratch[1], scratch[2]
    n_places = accumulate(values, rows, signed, GAP, clean, defective, ends)
    totals = clean[n_places], defective[n_places]
    known = totals[0] + totals[1]

    least = 0.1 * known / 2
    least = min_leaf if least < min_leaf + TOLERANCE else min(least, 25.0)
    first, stop = 0, n_places
    while first < stop and clean[first] + defective[first] < least - TOLERANCE:
        first += 1
    while first < stop and known - clean[stop - 1] - defective[stop - 1] < least - TOLERANCE:
        stop -= 1
    too_few = 2 * least - TOLERANCE
    if first == stop or (len(rows) < too_few and class_weights(rows, copies)[1] < too_few):
        return 0.0, 0.0, 0

    costs = costs[: stop - first]
    cut_information(clean[first:stop], defective[first:stop], (0.0, 0.0), totals, costs)
    before = information(totals[0], totals[1])
    best = lowest(costs, before, TOLERANCE * total)
    gain = (before - costs[best] - math.log2(stop - first)) / total
    if best < 0 or gain < TOLERANCE:
        return 0.0, 0.0, 0
    left = clean[first + best] + defective[first + best]
    spread = xlog2x(total) - xlog2x(left) - xlog2x(known - left) - xlog2x(total - known)
    return gain, gain * total / spread, ends[first + best]


@kernel
def best_column(gains: Floats, ratios: Floats) -> int:
    """The highest gain ratio among the columns of at least average gain, or `LEAF`."""
    gain_sum, n_useful = 0.0, 0
    for gain in gains:
        gain_sum += gain
        n_useful += gain > 0
    best, best_ratio = LEAF, 0.0
    for column in range(len(gains)):
        if gains[column] >= gain_sum / n_useful - 1e-3 and ratios[column] > best_ratio + TOLERANCE:
            best, best_ratio = column, ratios[column]
    return best


@kernel
def grow(values: Floats, rows: Rows, signed: Floats, copies: Floats, min_leaf: float) -> Nodes:
    """The unpruned tree, with thresholds at midpoints. Overwrites the first three arguments.

    The heavier child of a node takes over its arrays and waits while the lighter one grows, so
    few nodes ever wait, however deep the tree is.
    """
    n_features, n = values.shape
    scratch, ends = np.empty((3, len(signed) + 1)), np.empty(n + 1, np.uint32)
    gains, ratios = np.empty(n_features), np.empty(n_features)
    n_left = np.empty(n_features, np.int64)
    wanted = np.empty(len(signed), np.bool_)
    nodes, n_nodes = np.empty(64, NODE), 1

    # A row with missing values may be in many nodes, each time with another weight.
    weights = np.empty(n)
    for i in range(n):
        weights[i] = signed[rows[0, i]]
    waiting = [(n_nodes - 1, values, rows, weights)]
    while len(waiting):
        index, values, rows, weights = waiting.pop()
        n = len(weights)
        for i in range(n):
            signed[rows[0, i]] = weights[i]
        clean, defective = class_weights(rows[0, :n], signed)
        node = nodes[index]
        node["feature"], node["clean"], node["defective"] = LEAF, clean, defective
        total = clean + defective
        if min(clean, defective) < TOLERANCE or total < 2 * min_leaf - TOLERANCE:
            continue

        for f in range(n_features):
            known = rows[f, : count_known(values[f], n)]
            gains[f], ratios[f], n_left[f] = best_cut(
                values[f], known, signed, copies, total, min_leaf, scratch, ends
            )
        f = best_column(gains, ratios)
        if f == LEAF:
            continue
        cut, n_known = n_left[f], count_known(values[f], n)
        node["feature"], node["child"] = f, n_nodes
        node["threshold"] = midpoint(values[f, cut - 1], values[f, cut])

        left, right = (
            class_weights(rows[f, :cut], signed),
            class_weights(rows[f, cut:n_known], signed),
        )
        sides = left[0] + left[1], right[0] + right[1]
        lighter = 0 if sides[0] < sides[1] else 1
        n_waiting = len(waiting)
        for side in (lighter, 1 - lighter):
            size = n - n_known + (n_known - cut if side else cut)
            for i in range(n):
                wanted[rows[f, i]] = i >= n_known or (i >= cut) == side
            child_values, child_rows = values, rows
            if side == lighter:
                child_values, child_rows = subset(values, rows, wanted, size)
            else:
                for g in range(n_features):
                    keep_rows(values[g], rows[g], wanted, values[g, :size], rows[g, :size])

            # Rows that lack the value, which come last in this column, are shared out.
            share = sides[side] / (sides[0] + sides[1])
            factor, weights = scratch[0], np.empty(size)
            for i in range(size):
                factor[child_rows[f, i]] = share if i >= size - (n - n_known) else 1.0
            for i in range(size):
                weights[i] = signed[child_rows[0, i]] * factor[child_rows[0, i]]
            waiting.insert(n_waiting, (n_nodes + side, child_values, child_rows, weights))

        n_nodes += 2
        if n_nodes + 2 > len(nodes):
            full, nodes = nodes, np.empty(2 * len(nodes), NODE)
            for i in range(n_nodes):
                nodes[i] = full[i]
    return nodes[:n_nodes]
