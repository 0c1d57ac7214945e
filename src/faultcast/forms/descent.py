"""Compiled loops that send rows down `Trees`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.forms.trees import LEAF, Indices
from faultcast.jit import kernel

NODE = np.dtype([("threshold", "f8"), ("feature", "u4"), ("child", "u4")])
BLOCK = 256  # rows that stay in the processor's cache while every tree visits them
LEVELS = 4  # taken before looking for the rows that have reached a leaf


def pack(feature: Indices, number: Floats, child: Indices) -> NDArray[Any]:
    """Nodes of 16 bytes whose leaves lead to themselves, so that a step needs no branch."""
    is_leaf = feature == LEAF
    nodes = np.empty(len(feature), dtype=NODE)
    nodes["threshold"] = np.where(is_leaf, np.inf, number)
    nodes["feature"] = np.where(is_leaf, 0, feature)
    nodes["child"] = np.where(is_leaf, np.arange(len(child)), child)
    return nodes


@kernel
def sum_leaves(nodes: NDArray[Any], values: Floats, roots: Indices, X: Floats) -> Floats:
    """Sum the leaf values that complete rows reach."""
    total = np.zeros(len(X))
    reached = np.empty(BLOCK, np.uint32)  # by row
    moving, at = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32)  # rows, and their nodes
    for start in range(0, len(X), BLOCK):
        rows = X[start : start + BLOCK]
        for root in roots:
            for row in range(len(rows)):
                moving[row], at[row] = row, root
            n_moving = np.uint64(len(rows))
            while n_moving:
                # One level for all rows at a time: the steps are independent, so they overlap.
                for _ in range(LEVELS):
                    for i in range(n_moving):
                        node = nodes[at[i]]
                        is_right = rows[moving[i], node["feature"]] > node["threshold"]
                        at[i] = node["child"] + np.uint32(is_right)
                # Dropping the rows that have arrived is a chain of steps, so it is kept apart.
                for i in range(n_moving):
                    reached[moving[i]] = at[i]
                kept = np.uint64(0)
                for i in range(n_moving):
                    place = at[i]
                    moving[kept], at[kept] = moving[i], place
                    kept += np.uint64(nodes[place]["child"] != place)
                n_moving = kept
            for row in range(len(rows)):
                total[start + row] += values[reached[row]]
    return total


@kernel
def sum_shared_leaves(
    roots: Indices, feature: Indices, number: Floats, child: Indices, left_share: Floats, X: Floats
) -> Floats:
    """Sum leaf values for rows with missing cells, which follow both branches of a test."""
    total = np.zeros(len(X))
    waiting = np.empty(len(feature), np.int64)
    weights = np.empty(len(feature))
    for row in range(len(X)):
        for root in roots:
            waiting[0], weights[0], depth = root, 1.0, 1
            while depth:
                depth -= 1
                node, weight = waiting[depth], weights[depth]
                while feature[node] != LEAF:
                    x = X[row, feature[node]]
                    if np.isnan(x):
                        waiting[depth] = child[node] + 1
                        weights[depth] = weight * (1 - left_share[node])
                        depth += 1
                        weight *= left_share[node]
                    node = child[node] + (x > number[node])
                total[row] += weight * number[node]
    return total
