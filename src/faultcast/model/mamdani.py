"""Mamdani inference with weighted rules and centroid defuzzification.

Mamdani and Assilian (1975), "An experiment in linguistic synthesis with a fuzzy logic
controller". AND is the minimum, OR the maximum, and each conclusion is cut off at its level. One
departure: rules with the same conclusion add up, where the original keeps only the strongest and
so ignores what all the others have seen.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

Degrees = Mapping[str, Mapping[str, float]]  # by variable, then by term

_CENTROID_POINTS = 3001


@dataclass(frozen=True)
class Variable:
    """A linguistic variable, as the corners of its membership functions.

    ``terms[name][i]`` is the degree at ``points[i]``. Degrees run straight between the points,
    which ascend, and stay level beyond them.
    """

    label: str
    points: tuple[float, ...]
    terms: Mapping[str, tuple[float, ...]]

    def degree(self, term: str, value: ArrayLike) -> Any:
        return np.interp(np.asarray(value), self.points, self.terms[term])

    def fuzzify(self, value: float) -> dict[str, float]:
        return {term: float(self.degree(term, value)) for term in self.terms}

    def centroid(self, levels: Mapping[str, float]) -> float:
        """The centre of area of the union of the terms, each cut off at its level."""
        x = np.linspace(self.points[0], self.points[-1], _CENTROID_POINTS)
        cut = [np.minimum(self.degree(term, x), level) for term, level in levels.items()]
        outline = np.max(cut, axis=0)
        return float(np.trapezoid(x * outline) / np.trapezoid(outline))


@dataclass(frozen=True)
class Rule:
    """If all (``and``) or any (``or``) of the ``inputs`` are ``term``, conclude ``conclusion``."""

    inputs: tuple[str, ...]
    term: str
    conclusion: str
    weight: float
    joined_by: Literal["and", "or"] = "and"

    def strength(self, degrees: Degrees) -> float:
        """How far the condition holds, from 0 to 1."""
        join = min if self.joined_by == "and" else max
        return join(degrees[name][self.term] for name in self.inputs)

    def text(self, variables: Mapping[str, Variable], output: Variable) -> str:
        clauses = (f"{variables[name].label} is {self.term}" for name in self.inputs)
        return f"If {f' {self.joined_by} '.join(clauses)}, {output.label} is {self.conclusion}"


def infer(rules: Iterable[Rule], degrees: Degrees, output: Variable) -> float:
    """The crisp output. At least one rule must fire."""
    levels = dict.fromkeys(output.terms, 0.0)
    for rule in rules:
        levels[rule.conclusion] += rule.weight * rule.strength(degrees)
    return output.centroid(levels)
