"""The Gauss-Newton Hessian, and what the second-order trainers ask of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve

from faultcast.forms.base import Floats
from faultcast.learners.network.objective import Objective

SINGLE_PRECISION_ABOVE = 5e7  # operations for one Hessian


class Curvature:
    """J'J at some weights or, when weights outnumber residuals, the smaller JJ'.

    The two share their non-zero eigenvalues. Cubic work goes through NumPy, because SciPy's
    LAPACK wrappers hold the GIL.
    """

    def __init__(self, objective: Objective, weights: Floats) -> None:
        self._jacobian: Floats | None = None
        if objective.n_residuals < len(weights):
            self._jacobian = np.hstack(list(objective.jacobian(weights)))
            self._gram = self._jacobian.T @ self._jacobian
        else:
            # Single precision halves the cost. It bends the path a little but not where it ends,
            # since errors and gradients keep double precision.
            costly = objective.n_residuals * len(weights) ** 2 > SINGLE_PRECISION_ABOVE
            dtype = np.float32 if costly else np.float64
            gram = np.zeros((len(weights), len(weights)), dtype)
            for block in objective.jacobian(weights, dtype):
                gram += block @ block.T
            self._gram = gram.astype(np.float64, copy=False)

    def solve(self, gradient: Floats, shift: float) -> Floats:
        """(J'J + shift I)⁻¹ gradient. Raises `LinAlgError` if that is singular to rounding."""
        factor = (self._cholesky(shift).T, False)
        if self._jacobian is None:
            return cho_solve(factor, gradient, check_finite=False)
        inner = cho_solve(factor, np.dot(gradient, self._jacobian), check_finite=False)
        return (gradient - np.dot(self._jacobian, inner)) / shift  # Woodbury's identity

    def determined(self, decay: float) -> tuple[float, float]:
        """Sums over the eigenvalues λ of λ / (λ + decay) and of log(1 + λ / decay)."""
        try:
            lower = self._cholesky(decay) / np.sqrt(decay)
        except np.linalg.LinAlgError:  # rounding has pushed an eigenvalue below -decay
            ratios = np.linalg.eigvalsh(self._gram).clip(0) / decay
            return float((ratios / (1 + ratios)).sum()), float(np.log1p(ratios).sum())
        inverse = _invert_lower(lower)
        count = len(lower) - np.vdot(inverse, inverse)
        return max(float(count), 0.0), 2 * float(np.log(lower.diagonal()).sum())

    def _cholesky(self, shift: float) -> NDArray[Any]:
        shifted = self._gram.copy()
        shifted.flat[:: len(shifted) + 1] += shift
        return np.linalg.cholesky(shifted.T)  # the same matrix, in LAPACK's order


def _invert_lower(lower: NDArray[Any]) -> NDArray[Any]:
    """Invert a triangular matrix by halves, at a quarter of the cost of a general inverse."""
    half = len(lower) // 2
    if half < 24:
        return np.linalg.inv(lower)
    inverse = np.zeros_like(lower)
    top = inverse[:half, :half] = _invert_lower(lower[:half, :half])
    bottom = inverse[half:, half:] = _invert_lower(lower[half:, half:])
    inverse[half:, :half] = -bottom @ (lower[half:, :half] @ top)
    return inverse
