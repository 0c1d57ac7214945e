"""Weighted sums of logarithms, fitted by ridge logistic or Poisson regression.

Boosted trees and networks did no better on other repositories, and these never tie.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from faultcast.forms.base import Floats, sigmoid
from faultcast.forms.linear import log_scale
from faultcast.mining.churn import Columns

_ZEROS_A_GROUP = 1500  # the rest are stood in for by weights


class Term(NamedTuple):
    """One input: ``weight * log(1 + x / unit)``, or a line through the first term's if x is NaN."""

    weight: float
    unit: float
    fill: float
    fill_slope: float


@dataclass(frozen=True)
class Score:
    terms: dict[str, Term]
    intercept: float

    def __call__(self, inputs: Columns) -> Floats:
        weights = np.array([term.weight for term in self.terms.values()])
        return np.einsum("ij,j->i", self.logarithms(inputs), weights) + self.intercept

    def logarithms(self, inputs: Columns) -> Floats:
        """The inputs as they are weighed, without gaps."""
        _, unit, fill, slope = np.array(list(self.terms.values())).T
        logs = log_scale(np.column_stack([inputs[name] for name in self.terms]), unit)
        return np.where(np.isnan(logs), fill + slope * logs[:, :1], logs)

    def to_json(self) -> list[object]:
        return [self.intercept, {name: list(term) for name, term in self.terms.items()}]

    @classmethod
    def from_json(cls, stored: Sequence) -> Score:
        return cls({name: Term(*term) for name, term in stored[1].items()}, stored[0])


class Group(NamedTuple):
    """Rows that share an intercept. The ``offset`` is a score that is already known."""

    inputs: Columns
    outcome: Floats
    offset: Floats
    weight: float | Floats = 1.0


def fit_score(
    groups: Sequence[Group], family: Literal["logistic", "poisson"], ridge: float, knee: float = 0.2
) -> Score:
    """With an intercept for each group, a score learns who gets the fixes and not how many come.

    Each input turns from linear to logarithmic at ``knee`` times its mean.
    """
    random, names = np.random.default_rng(0), list(groups[0].inputs)
    parts = [_thinned(group, random) for group in groups]
    X, y, offset, weight = (np.concatenate(column) for column in zip(*parts, strict=True))
    group = np.repeat(np.arange(len(parts)), [len(part[1]) for part in parts])

    mass = weight * np.exp(offset) if family == "poisson" else weight
    mass, known = mass / mass.sum(), ~np.isnan(X)
    unit = knee * (mass @ np.where(known, X, 0)) / (mass @ known + 1e-12)
    unit[unit <= 0] = 1
    logs = log_scale(X, unit)
    fills = [
        _line(logs[rows, 0], column[rows]) for column, rows in zip(logs.T, known.T, strict=True)
    ]
    logs = np.where(known, logs, [f for f, _ in fills] + logs[:, :1] * [s for _, s in fills])
    centre = mass @ logs
    spread = np.sqrt(mass @ (logs - centre) ** 2) + 1e-3

    standard = (logs - centre) / spread
    weights, intercepts = _newton(standard, y, offset, weight, group, family, ridge)
    weights /= spread
    terms = zip(names, weights.tolist(), unit.tolist(), fills, strict=True)
    return Score(
        {name: Term(weight, unit, *fill) for name, weight, unit, fill in terms},
        float(intercepts.mean() - centre @ weights),
    )


def _thinned(group: Group, random: np.random.Generator) -> tuple[Floats, Floats, Floats, Floats]:
    chance = np.where(group.outcome > 0, 1, min(_ZEROS_A_GROUP / len(group.outcome), 1))
    kept = random.random(len(chance)) < chance
    X = np.column_stack([column[kept] for column in group.inputs.values()])
    return X, group.outcome[kept], group.offset[kept], (group.weight / chance)[kept]


def _line(x: Floats, y: Floats) -> tuple[float, float]:
    if not len(x):
        return 0.0, 0.0
    slope = (x - x.mean()) @ y / (len(x) * x.var() + 1e-9)
    return float(y.mean() - slope * x.mean()), float(slope)


def _newton(
    X: Floats,
    y: Floats,
    offset: Floats,
    weight: Floats,
    group: np.ndarray,
    family: str,
    ridge: float,
) -> tuple[Floats, Floats]:
    """The intercepts are eliminated from each step, so their number costs nothing."""
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    weights, intercepts = np.zeros(X.shape[1]), np.zeros(len(starts))
    for _ in range(50):
        score = X @ weights + intercepts[group] + offset
        fitted = sigmoid(score) if family == "logistic" else np.exp(score)
        curvature = weight * fitted * (1 - fitted if family == "logistic" else 1)
        residual, bent = weight * (y - fitted), X * curvature[:, None]
        shared, own = np.add.reduceat(bent, starts), np.add.reduceat(curvature, starts) + 1e-3
        pull = np.add.reduceat(residual, starts) / own
        hessian = bent.T @ X - shared.T @ (shared / own[:, None]) + ridge * np.eye(len(weights))
        step = np.linalg.solve(hessian, X.T @ residual - ridge * weights - shared.T @ pull)
        rise = pull - shared @ step / own
        size = np.abs(X @ step + rise[group]).max()
        weights += step / max(size / 2, 1)
        intercepts += rise / max(size / 2, 1)
        if size < 1e-4:
            break
    return weights, intercepts
