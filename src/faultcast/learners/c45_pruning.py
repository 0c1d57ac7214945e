"""C4.5's error-based pruning, with subtree raising and without recursion.

A walk keeps the rows of the node in hand at the front of one array, as Quinlan's program does.
Its path has an entry per level: the node, its number of rows and how many children are done.
"""

import math

import numpy as np

from faultcast.forms.base import Floats
from faultcast.forms.trees import LEAF
from faultcast.jit import kernel
from faultcast.learners.base import Flags
from faultcast.learners.c45_growth import Nodes
from faultcast.learners.scans import TOLERANCE, Rows, class_weights

SLACK = 0.1 + TOLERANCE  # a simpler tree may be expected to make this many more errors


@kernel
def collapse(nodes: Nodes) -> None:
    """Make a leaf of every subtree that saves no training errors."""
    errors = np.empty(len(nodes))
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        errors[index] = as_leaf = min(node["clean"], node["defective"])
        if node["feature"] != LEAF:
            errors[index] = errors[node["child"]] + errors[node["child"] + 1]
            if errors[index] >= as_leaf - 1e-3:
                node["feature"] = LEAF


@kernel
def reachable(nodes: Nodes) -> Flags:
    """Which nodes are still part of the tree."""
    reached = np.empty(len(nodes), np.bool_)
    for index in range(len(nodes)):
        reached[index] = index == 0
    for index in range(len(nodes)):
        if reached[index] and nodes[index]["feature"] != LEAF:
            reached[nodes[index]["child"]] = reached[nodes[index]["child"] + 1] = True
    return reached


@kernel
def expected_errors(clean: float, defective: float, confidence: float, z: float) -> float:
    """A leaf's errors at the upper limit of their confidence interval, whose normal score is z."""
    n, errors = clean + defective, min(clean, defective)
    if n < TOLERANCE:
        return 0.0
    at_least_one = max(errors, 1.0)
    if at_least_one + 0.5 >= n:
        limit = max(n, at_least_one)
    else:
        f = (at_least_one + 0.5) / n
        radius = z * math.sqrt(f * (1 - f) / n + z * z / (4 * n * n))
        limit = n * (f + z * z / (2 * n) + radius) / (1 + z * z / n)
    if errors >= 1:
        return limit
    flawless = n * (1 - confidence ** (1 / n))
    return flawless + errors * (limit - flawless)


@kernel
def enter(
    X: Floats, rows: Rows, signed: Floats, feature: int, threshold: float, side: int
) -> tuple[int, float]:
    """Move a branch's rows to the front, and scale those that lack the value by its share.

    Returns the number of rows and the share, which is one if there was nothing to scale.
    """
    size, inside, known, holed = np.uint64(0), 0.0, 0.0, False
    for i in range(len(rows)):
        row = rows[i]
        value = X[row, feature]
        missing = math.isnan(value)
        follows = missing | ((value > threshold) == side)
        weight = 0.0 if missing else abs(signed[row])
        inside, known, holed = inside + weight * follows, known + weight, holed | missing
        rows[i], rows[size] = rows[size], row
        size += np.uint64(follows)
    share = inside / known if holed and inside > 0 else 1.0
    scale_missing(X, rows[:size], signed, feature, share)
    return np.int64(size), share  # type: ignore[return-value]


@kernel
def scale_missing(X: Floats, rows: Rows, signed: Floats, feature: int, factor: float) -> None:
    if factor != 1:
        for row in rows:
            if math.isnan(X[row, feature]):
                signed[row] *= factor


@kernel
def prune(
    nodes: Nodes,
    X: Floats,
    rows: Rows,
    signed: Floats,
    confidence: float,
    z: float,
    raising: bool,
    complete: bool,
) -> None:
    """Prune ``nodes`` in place, bottom-up. ``complete`` says that no value is missing.

    After its two children, a node walks its heavier child a second time, as a trial: it sends
    down all its rows, changes nothing, and learns what raising that child would cost. In a
    complete table the trial sends only the lighter child's rows, and adds them to the counts.
    """
    estimate = np.empty(len(nodes))  # of each pruned subtree
    path = np.empty((len(nodes) + 1, 3), np.int64)
    shares = np.empty(len(nodes) + 1)
    path[0, 0], path[0, 1], path[0, 2] = 0, len(rows), 0
    depth, trial_depth, raised = 0, -1, 0.0
    while depth >= 0:
        index, size, done = path[depth, 0], path[depth, 1], path[depth, 2]
        node, in_trial = nodes[index], 0 <= trial_depth < depth
        feature, child = node["feature"], node["child"]
        path[depth, 2] += 1
        if 1 <= done <= 2:
            scale_missing(X, rows[: path[depth + 1, 1]], signed, feature, 1 / shares[depth])

        if in_trial and (size == 0 or feature == LEAF or done == 2):
            if size == 0:
                raised += estimate[index] * complete
            elif feature == LEAF:
                clean, defective = class_weights(rows[:size], signed)
                clean += node["clean"] * complete
                defective += node["defective"] * complete
                raised += expected_errors(clean, defective, confidence, z)
            depth -= 1
            continue
        if done == 0 and not in_trial:
            node["clean"], node["defective"] = class_weights(rows[:size], signed)
            estimate[index] = expected_errors(node["clean"], node["defective"], confidence, z)
            if feature == LEAF:
                depth -= 1
                continue

        if done < 2:
            size, shares[depth] = enter(X, rows[:size], signed, feature, node["threshold"], done)
            depth += 1
            path[depth, 0], path[depth, 1], path[depth, 2] = child + done, size, 0
            continue

        left, right = nodes[child], nodes[child + 1]
        surplus = left["clean"] + left["defective"] - right["clean"] - right["defective"]
        heavier = 0 if surplus >= TOLERANCE else 1
        if done == 2 and raising:
            if complete:
                size, _ = enter(X, rows[:size], signed, feature, node["threshold"], 1 - heavier)
            trial_depth, raised, depth = depth, 0.0, depth + 1
            path[depth, 0], path[depth, 1], path[depth, 2] = child + heavier, size, 0
            continue

        as_tree = estimate[child] + estimate[child + 1]
        as_branch, trial_depth = raised if raising else np.inf, -1
        if estimate[index] <= min(as_tree, as_branch) + SLACK:
            node["feature"] = LEAF
            depth -= 1
        elif as_branch <= as_tree + SLACK:
            nodes[index] = nodes[child + heavier]
            path[depth, 2] = 0  # count and prune it afresh
        else:
            estimate[index] = as_tree
            depth -= 1
