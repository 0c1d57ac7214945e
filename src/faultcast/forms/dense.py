"""A network with one hidden layer of logistic units."""

from dataclasses import dataclass

import numpy as np

from faultcast.forms.base import Floats, Form, require, require_array, sigmoid
from faultcast.forms.linear import log_scale

MAX_HIDDEN = 1000
# Inputs are held to this size and weights must stay under it, so that no sum can overflow.
_LARGEST = 1e100


def unit_scale(X: Floats, unit: Floats | None, low: Floats, span: Floats) -> Floats:
    """Map ``low`` to 0 and ``low + span`` to 1, after log-scaling if ``unit`` is given."""
    with np.errstate(over="ignore"):
        scaled = (X if unit is None else log_scale(X, unit)) - low
        scaled /= span
    return scaled.clip(-_LARGEST, _LARGEST, out=scaled)


@dataclass(frozen=True, eq=False)
class DenseNetwork(Form):
    """Scaling, a hidden layer and an output layer. Weights have a row for each unit.

    A single output unit is logistic. Two are linear, and estimate "clean" and "defective".
    """

    kind = "dense"

    low: Floats
    span: Floats
    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_biases: Floats
    unit: Floats | None = None

    def inputs(self, X: Floats) -> Floats:
        """The rows as the network sees them: training rows lie between 0 and 1."""
        return unit_scale(X, self.unit, self.low, self.span)

    def outputs(self, X: Floats) -> Floats:
        """A column for each output unit. Linear outputs can lie outside 0 to 1."""
        # Unlike BLAS, einsum gives a row the same bits whatever rows come with it.
        sums = np.einsum("ij,kj->ik", self.inputs(X), self.hidden_weights) + self.hidden_biases
        sums = np.einsum("ij,kj->ik", sigmoid(sums), self.output_weights) + self.output_biases
        return sigmoid(sums) if len(self.output_biases) == 1 else sums

    def probability(self, X: Floats) -> Floats:
        outputs = self.outputs(X)
        if outputs.shape[1] == 1:
            return outputs[:, 0]
        return ((1 - outputs[:, 0] + outputs[:, 1]) / 2).clip(0, 1)

    def check(self, n_features: int) -> None:
        require_array(self.hidden_biases, "hidden_biases", np.float64, (None,))
        require_array(self.output_biases, "output_biases", np.float64, (None,))
        hidden, outputs = len(self.hidden_biases), len(self.output_biases)
        require(1 <= hidden <= MAX_HIDDEN, f"1 to {MAX_HIDDEN:,} hidden units")
        require(outputs in (1, 2), "one or two outputs")
        require_array(self.hidden_weights, "hidden_weights", np.float64, (hidden, n_features))
        require_array(self.output_weights, "output_weights", np.float64, (outputs, hidden))
        layers = self.hidden_weights, self.hidden_biases, self.output_weights, self.output_biases
        require([(np.abs(array) < _LARGEST).all() for array in layers], "weights of a usable size")
        require_array(self.low, "low", np.float64, (n_features,))
        require_array(self.span, "span", np.float64, (n_features,))
        require(self.span > 0, "positive spans")
        if self.unit is not None:
            require_array(self.unit, "unit", np.float64, (n_features,))
            require(self.unit > 0, "positive units")
