"""A single tree as rules that a person can read."""

import math
from collections.abc import Sequence

from faultcast.forms.base import Floats
from faultcast.forms.trees import LEAF, Trees

Bounds = dict[int, tuple[float, float]]


def tree_rules(tree: Trees, names: Sequence[str], weights: Floats | None = None) -> str:
    """One line per leaf, from left to right, with repeated tests of a column merged.

    ``names`` are those of the columns, and ``weights`` the training rows at each node, if known.
    """
    if not tree.is_single:
        raise ValueError("Only a single tree of probabilities can be written as rules.")
    lines = []
    waiting: list[tuple[int, Bounds]] = [(tree.roots[0], {})]
    while waiting:
        node, bounds = waiting.pop()
        column, number = int(tree.feature[node]), float(tree.number[node])
        if column == LEAF:
            tests = " and ".join(_test(names[key], *limits) for key, limits in bounds.items())
            verdict = "defective" if number >= 0.5 else "clean"
            support = "" if weights is None else f" of {_number(round(weights[node], 1))} rows"
            condition = f"if {tests}" if tests else "always"
            lines.append(f"{condition}: {verdict} ({number:.0%}{support} defective)")
        else:
            low, high = bounds.get(column, (-math.inf, math.inf))
            waiting.append((tree.child[node] + 1, bounds | {column: (max(low, number), high)}))
            waiting.append((tree.child[node], bounds | {column: (low, min(high, number))}))
    return "\n".join(lines)


def _test(name: str, low: float, high: float) -> str:
    if low == -math.inf:
        return f"{name} <= {_number(high)}"
    if high == math.inf:
        return f"{name} > {_number(low)}"
    return f"{_number(low)} < {name} <= {_number(high)}"


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
