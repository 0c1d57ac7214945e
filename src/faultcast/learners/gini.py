"""The members of real AdaBoost: shallow weighted Gini trees on presorted columns."""

import math

import numpy as np

from faultcast.forms.base import Floats
from faultcast.forms.trees import LEAF, Indices
from faultcast.jit import kernel
from faultcast.learners.base import Flags
from faultcast.learners.scans import (
    Rows,
    accumulate,
    class_weights,
    keep_rows,
    lowest,
    midpoint,
)

EPSILON = float(np.finfo(float).eps)
GAP = 1e-7  # as in scikit-learn, neighbours closer than this are never parted
TIE = 1e-14  # impurities this close, relative to the node's weight, differ by rounding alone


@kernel
def impurity(a: float, b: float, clean: float, defective: float) -> float:
    """Half the weighted Gini impurity left by a cut with class weights ``a`` and ``b`` below it."""
    c, d = max(clean - a, 0.0), max(defective - b, 0.0)
    return a * b / (a + b + 1e-300) + c * d / (c + d + 1e-300)


@kernel
def best_cut(
    values: Floats, rows: Rows, signed: Floats, to_beat: float, scratch: Floats, ends: Rows
) -> tuple[float, int]:
    """The impurity and the rows on the left of a column's best cut. No rows if it is no better."""
    clean, defective, costs = scratch[0], scratch[1], scratch[2]
    n_places = accumulate(values, rows, signed, GAP, clean, defective, ends)
    all_clean, all_defective = clean[n_places], defective[n_places]
    for k in range(n_places):
        costs[k] = impurity(clean[k], defective[k], all_clean, all_defective)
    best = lowest(costs[:n_places], to_beat, TIE * (all_clean + all_defective))
    return (costs[best], int(ends[best])) if best >= 0 else (to_beat, 0)


@kernel
def grow(
    values: Floats, rows: Rows, signed: Floats, hopeful: Flags, max_depth: int, smoothing: float
) -> tuple[Indices, Floats, Indices]:
    """The ``feature``, ``number`` and ``child`` of `Trees`, with log-odds in the leaves.

    The root tries only the ``hopeful`` columns. ``smoothing`` is added to the weight of both
    classes in each leaf.
    """
    n_features, n = values.shape
    scratch, ends = np.empty((3, n + 1)), np.empty(n + 1, np.uint32)
    wanted = np.empty(len(signed), np.bool_)
    capacity = 2 * min(n, 1 << min(max_depth, 32))
    feature, child = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    number, n_nodes = np.empty(capacity), 1
    # A node is a span of the sorted columns. Levels below the root take turns with two copies.
    shape = min(max_depth - 1, 2), n_features, n
    spare_values, spare_rows = np.empty(shape), np.empty(shape, np.uint32)

    waiting = [(0, 0, 0, rows[0])]
    while len(waiting):
        node, depth, start, members = waiting.pop()
        stop, f, cut, cost = start + len(members), LEAF, 0, np.inf
        clean, defective = class_weights(members, signed)
        if depth < max_depth and 2 * clean * defective > EPSILON * (clean + defective) ** 2:
            if depth:
                values, rows = spare_values[(depth - 1) % 2], spare_rows[(depth - 1) % 2]
            for g in range(n_features):
                if depth or hopeful[g]:
                    column = values[g, start:stop], rows[g, start:stop]
                    cost, n_left = best_cut(column[0], column[1], signed, cost, scratch, ends)
                    if n_left:
                        f, cut = g, start + n_left
        feature[node], child[node] = f, 0
        if f == LEAF:
            floor = EPSILON * (clean + defective)
            odds = max(defective + smoothing, floor) / max(clean + smoothing, floor)
            number[node] = math.log(odds)
            continue

        number[node], child[node] = midpoint(values[f, cut - 1], values[f, cut]), n_nodes
        for low, high in ((start, cut), (cut, stop)):
            members = rows[f, low:high]
            if depth + 1 < max_depth:  # a leaf needs no sorted columns
                for i in range(start, stop):
                    wanted[rows[f, i]] = low <= i < high
                to_values, to_rows = spare_values[depth % 2], spare_rows[depth % 2]
                for g in range(n_features):
                    column = values[g, start:stop], rows[g, start:stop]
                    keep_rows(
                        column[0], column[1], wanted, to_values[g, low:high], to_rows[g, low:high]
                    )
                members = to_rows[0, low:high]
            waiting.append((n_nodes, depth + 1, low, members))
            n_nodes += 1
    return feature[:n_nodes].copy(), number[:n_nodes].copy(), child[:n_nodes].copy()


@kernel
def reweight(
    feature: Indices,
    number: Floats,
    child: Indices,
    rate: float,
    X: Floats,
    defective: Flags,
    weights: Floats,
) -> bool:
    """Update ``weights`` for the next round, and say whether the tree misjudged any row."""
    factors = np.empty((len(number), 2))
    for i in range(len(number)):
        factors[i, 0] = math.exp(rate * number[i] / 2)
        factors[i, 1] = math.exp(-rate * number[i] / 2)
    total, flawed = 0.0, False
    for row in range(len(X)):
        node = np.uint32(0)
        while feature[node] != LEAF:
            node = np.uint32(child[node] + (X[row, np.uint32(feature[node])] > number[node]))
        flawed |= (number[node] > 0) != defective[row]
        weights[row] *= factors[node, np.uint8(defective[row])]
        total += weights[row]
    for row in range(len(X)):
        weights[row] = max(weights[row] / total, EPSILON)
    return flawed
