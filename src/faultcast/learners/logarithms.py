"""Metrics as standardised logarithms, which tames their long tails."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from faultcast.forms import Linear
from faultcast.forms.base import Floats
from faultcast.forms.linear import log_scale


@dataclass(frozen=True, eq=False)
class Logarithms:
    """Training rows as ``(log_scale(X, unit) - centre) * scale``.

    A column's unit is its lower quartile, so the result does not depend on what the metric is
    counted in. A constant column has a scale of zero.
    """

    values: Floats
    unit: Floats
    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, X: Floats) -> Self:
        unit = np.ones(X.shape[1])
        for index, column in enumerate(X.T):
            if len(sizes := np.abs(column[column != 0])):
                unit[index] = max(np.partition(sizes, len(sizes) // 4)[len(sizes) // 4], 1e-100)
        values = log_scale(X, unit)
        centre = values.mean(axis=0)
        values -= centre
        spread = np.sqrt(np.einsum("ij,ij->j", values, values) / len(X))
        scale = 1 / np.where(spread > 1e-9, spread, np.inf)
        values *= scale
        return cls(values, unit, centre, scale)

    def linear(self, weights: Floats, intercept: float = 0.0) -> Linear:
        """The form whose log-odds are ``values @ weights + intercept``."""
        weights = weights * self.scale
        return Linear(weights, float(intercept - self.centre @ weights), self.unit)
