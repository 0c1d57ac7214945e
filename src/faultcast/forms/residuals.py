"""Metrics beside what remains of each once a module's overall size is taken out."""

from dataclasses import dataclass

import numpy as np

from faultcast.forms.base import Floats, Form, require, require_array
from faultcast.forms.linear import log_scale


@dataclass(frozen=True, eq=False)
class Residuals(Form):
    """Gives the form inside each column, then the overall size, then each column's residual.

    Most metrics grow with size, so "few comments for so long a module" is a slanting line that a
    tree can only approach in steps. On the residual it is one cut. Size is the position along
    ``axis`` of the standardised log-scaled metrics.
    """

    kind = "residuals"

    form: Form
    unit: Floats
    centre: Floats
    scale: Floats
    axis: Floats

    def probability(self, X: Floats) -> Floats:
        standard = (log_scale(X, self.unit) - self.centre) * self.scale
        return self.form.probability(np.hstack([X, size_and_residuals(standard, self.axis)]))

    def check(self, n_features: int) -> None:
        for name in ("unit", "centre", "scale", "axis"):
            require_array(getattr(self, name), name, np.float64, (n_features,))
        require(self.unit > 0, "positive units")
        self.form.check(2 * n_features + 1)


def size_and_residuals(standard: Floats, axis: Floats) -> Floats:
    parts = np.empty((len(standard), len(axis) + 1))
    parts[:, 0] = np.einsum("ij,j->i", standard, axis)
    np.multiply(parts[:, :1], -axis, out=parts[:, 1:])
    parts[:, 1:] += standard
    return parts
