"""A logistic model, on the metrics or on their logarithms."""

from dataclasses import dataclass

import numpy as np

from faultcast.forms.base import Floats, Form, require, require_array, sigmoid


def log_scale(X: Floats, unit: Floats) -> Floats:
    """Compress long tails: linear within one ``unit`` of zero, logarithmic beyond it."""
    scaled = np.abs(X)
    scaled /= unit
    return np.copysign(np.log1p(scaled, out=scaled), X, out=scaled)


@dataclass(frozen=True, eq=False)
class Linear(Form):
    """Log-odds are a weighted sum of the columns, log-scaled if ``unit`` is given."""

    kind = "linear"

    weights: Floats
    intercept: float
    unit: Floats | None = None

    def probability(self, X: Floats) -> Floats:
        inputs = X if self.unit is None else log_scale(X, self.unit)
        # Unlike BLAS, einsum gives a row the same bits whatever rows come with it.
        return sigmoid(np.einsum("ij,j->i", inputs, self.weights) + self.intercept)

    def check(self, n_features: int) -> None:
        require_array(self.weights, "weights", np.float64, (n_features,))
        require(isinstance(self.intercept, float) and np.isfinite(self.intercept), "an intercept")
        if self.unit is not None:
            require_array(self.unit, "unit", np.float64, (n_features,))
            require(self.unit > 0, "positive units")
