"""The members of real AdaBoost: shallow weighted Gini trees on presorted columns."""

import math

import numpy as np

from faultcast.forms.base import Floats
from faultcast.forms.trees import LEAF, Indices
from faultcast.jit import kernel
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
def best_split(
    values: Floats, rows: Rows, n: int, signed: Floats, scratch: Floats, ends: Rows
) -> tuple[int, int]:
    """The column and the rows on the left of the least impure split, or `LEAF`."""
    clean, defective, costs = scratch[0], scratch[1], scratch[2]
    feature, cut, to_beat = LEAF, 0, np.inf
    for f in range(len(values)):
        n_places = accumulate(values[f], rows[f, :n], signed, GAP, clean, defective, ends)
        all_clean, all_defective = clean[n_places], defective[n_places]
        for k in range(n_places):
            a, b, c, d = clean[k], defective[k], all_clean - clean[k], all_defective - defective[k]
            costs[k] = a * b / (a + b) + c * d / max(c + d, 1e-300)
        best = lowest(costs[:n_places], to_beat, TIE * (all_clean + all_defective))
        if best >= 0:
            feature, cut, to_beat = f, ends[best], costs[best]
    return feature, cut


@kernel
def grow(
    values: Floats, rows: Rows, signed: Floats, max_depth: int, smoothing: float
) -> tuple[Indices, Floats, Indices]:
    """The ``feature``, ``number`` and ``child`` of `Trees`, with log-odds in the leaves.

    ``smoothing`` is added to the weight of both classes in each leaf.
    """
    n_features, n = values.shape
    scratch, ends = np.empty((3, n + 1)), np.empty(n + 1, np.uint32)
    wanted = np.empty(len(signed), np.bool_)
    capacity = 2 * min(n, 1 << min(max_depth, 32))
    feature, child = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    number, n_nodes = np.empty(capacity), 1

    waiting = [(n_nodes - 1, max_depth, values, rows, rows[0])]
    while len(waiting):
        node, levels, values, rows, members = waiting.pop()
        n, f, cut = len(members), LEAF, 0
        clean, defective = class_weights(members, signed)
        if levels and 2 * clean * defective > EPSILON * (clean + defective) ** 2:
            f, cut = best_split(values, rows, n, signed, scratch, ends)
        feature[node], child[node] = f, 0
        if f == LEAF:
            floor = EPSILON * (clean + defective)
            number[node] = math.log(
                max(defective + smoothing, floor) / max(clean + smoothing, floor)
            )
            continue

        number[node], child[node] = midpoint(values[f, cut - 1], values[f, cut]), n_nodes
        for side in range(2):
            members = rows[f, cut:n] if side else rows[f, :cut]
            child_values, child_rows = values, rows
            if levels > 1:  # a leaf needs no sorted columns
                for i in range(n):
                    wanted[rows[f, i]] = (i >= cut) == side
                child_values = np.empty((n_features, len(members)))
                child_rows = np.empty((n_features, len(members)), np.uint32)
                keep_rows(values, rows, wanted, len(members), child_values, child_rows)
                members = child_rows[0]
            waiting.append((n_nodes + side, levels - 1, child_values, child_rows, members))
        n_nodes += 2
    return feature[:n_nodes], number[:n_nodes], child[:n_nodes]


@kernel
def reweight(
    feature: Indices, number: Floats, child: Indices, X: Floats, signed: Floats, weights: Floats
) -> bool:
    """Write the next round's ``weights``, and say whether the tree misjudged any row."""
    factors = np.empty((len(number), 2))
    for node in range(len(number)):
        factors[node, 0], factors[node, 1] = math.exp(number[node] / 2), math.exp(-number[node] / 2)
    total, flawed = 0.0, False
    for row in range(len(X)):
        node = np.uint32(0)
        while feature[node] != LEAF:
            node = np.uint32(child[node] + (X[row, np.uint32(feature[node])] > number[node]))
        defective = signed[row] > 0
        flawed |= (number[node] > 0) != defective
        weights[row] = abs(signed[row]) * factors[node, np.uint8(defective)]
        total += weights[row]
    for row in range(len(X)):
        weights[row] = max(weights[row] / total, EPSILON)
    return flawed
