"""BFGS with a backtracking line search.

SciPy's BFGS updates its matrix with two full products, which costs more than a pass over most
tables. The rank-two update here is quadratic in the number of weights.
"""

import numpy as np

from faultcast.forms.base import Floats
from faultcast.learners.network.objective import Objective
from faultcast.learners.network.stopping import Descent, Epoch, Stop, is_flat

SUFFICIENT_FALL = 1e-3
SHORTEST_STEP, LONGEST_STEP = 1e-10, 100.0


def bfgs(objective: Objective, weights: Floats) -> Descent:
    """Dense BFGS from the identity, to which it returns whenever its direction fails.

    Dennis and Schnabel (1983), "Numerical Methods for Unconstrained Optimization and Nonlinear
    Equations", chapters 6 and 9.
    """
    error, gradient = objective.error_and_gradient(weights)
    inverse_hessian = np.eye(len(weights))
    while True:
        yield Epoch(weights, error)
        if is_flat(gradient):
            return Stop.GRADIENT
        found = _backtrack(objective, weights, error, gradient, -np.dot(inverse_hessian, gradient))
        if found is None:
            inverse_hessian = np.eye(len(weights))
            found = _backtrack(objective, weights, error, gradient, -gradient)
        if found is None:
            return Stop.NO_DESCENT
        step, error, new_gradient = found
        _update(inverse_hessian, step, new_gradient - gradient)
        weights, gradient = weights + step, new_gradient


def _backtrack(
    objective: Objective, weights: Floats, error: float, gradient: Floats, step: Floats
) -> tuple[Floats, float, Floats] | None:
    """Shorten ``step`` until the error falls enough. Gives it, with the new error and gradient."""
    step = step * (LONGEST_STEP / max(float(np.linalg.norm(step)), LONGEST_STEP))
    while (slope := float(gradient @ step)) < 0 and np.linalg.norm(step) > SHORTEST_STEP:
        new_error, new_gradient = objective.error_and_gradient(weights + step)
        if new_error - error <= SUFFICIENT_FALL * slope:
            return step, new_error, new_gradient
        parabola_minimum = -slope / (2 * (new_error - error - slope))
        step *= min(0.5, max(0.1, parabola_minimum))
    return None


def _update(inverse_hessian: Floats, step: Floats, change: Floats) -> None:
    """Make the matrix map the gradient's ``change`` to ``step``, if it can stay positive."""
    bend = step @ change
    if bend > 1e-10 * np.linalg.norm(step) * np.linalg.norm(change):
        mapped = np.dot(inverse_hessian, change) / bend
        partner = (1 + change @ mapped) / (2 * bend) * step - mapped
        inverse_hessian += np.column_stack([step, partner]) @ np.vstack([partner, step])
