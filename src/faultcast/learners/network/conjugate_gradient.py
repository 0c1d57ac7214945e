"""Møller's scaled conjugate gradient."""

import itertools
import math

from faultcast.forms.base import Floats
from faultcast.learners.network.objective import Objective
from faultcast.learners.network.stopping import Descent, Epoch, Stop, is_flat

PROBE = 5e-5  # Møller's sigma
FIRST_DAMPING, MIN_DAMPING, MAX_DAMPING = 5e-7, 1e-20, 1e20  # his lambda


def scaled_conjugate_gradient(objective: Objective, weights: Floats) -> Descent:
    """Conjugate directions, with a damped quadratic model in place of a line search.

    Møller (1993), "A scaled conjugate gradient algorithm for fast supervised learning".
    A rejected step uses up an epoch.
    """
    error, gradient = objective.error_and_gradient(weights)
    direction, damping = -gradient, FIRST_DAMPING
    bend: float | None = None  # the second derivative along the direction, per unit length
    for epoch in itertools.count(1):
        yield Epoch(weights, error)
        if is_flat(gradient):
            return Stop.GRADIENT
        if damping > MAX_DAMPING:
            break

        length2, fall = float(direction @ direction), -float(direction @ gradient)
        if bend is None:
            probe = PROBE / math.sqrt(length2)
            nearby = objective.error_and_gradient(weights + probe * direction)[1]
            bend = float(direction @ (nearby - gradient)) / (probe * length2)
        if bend + damping <= 0:  # the model has no minimum: give it the opposite curvature
            damping = -2 * bend
        damped = bend + damping

        step = fall / (damped * length2)
        trial = weights + step * direction
        trial_error, trial_gradient = objective.error_and_gradient(trial)
        agreement = 2 * (error - trial_error) / (step * fall)  # actual over predicted fall

        if agreement >= 0:
            carried = float(trial_gradient @ (trial_gradient - gradient)) / fall
            weights, error, gradient, bend = trial, trial_error, trial_gradient, None
            direction = carried * direction - gradient
            if epoch % len(weights) == 0 or direction @ gradient >= 0:
                direction = -gradient
        if agreement >= 0.75:
            damping = max(damping / 4, MIN_DAMPING)
        elif agreement < 0.25:
            damping += damped * (1 - agreement)
    return Stop.NO_DESCENT
