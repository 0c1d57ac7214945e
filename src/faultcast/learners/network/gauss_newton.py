"""Levenberg-Marquardt, and Bayesian regularisation on top of it."""

import math
from contextlib import suppress

import numpy as np

from faultcast.forms.base import Floats
from faultcast.learners.network.curvature import Curvature
from faultcast.learners.network.objective import Objective
from faultcast.learners.network.stopping import Descent, Epoch, Stop, is_flat

MIN_DAMPING, MAX_DAMPING = 1e-20, 1e10
TINY = 1e-12  # keeps the evidence finite when a fit is exact or every weight has decayed
# Zero weights are a trap: there the data determine nothing, so the decay grows without end. A weak
# first prior keeps the search out of it, and so does a ceiling that only tiny tables reach.
FIRST_ALPHA, MAX_DECAY = 0.1, 0.03


def levenberg_marquardt(objective: Objective, weights: Floats) -> Descent:
    """Gauss-Newton steps, damped until they lower the error.

    Hagan and Menhaj (1994), "Training feedforward networks with the Marquardt algorithm". The
    damping starts at 0.1, not 0.001, where the first step of all would already overfit.
    """
    search = _DampedSearch(objective, weights, damping=0.1)
    while True:
        yield Epoch(search.weights, search.error)
        if stop := search.step(decay=0):
            return stop


def bayesian_regularisation(objective: Objective, weights: Floats) -> Descent:
    """Levenberg-Marquardt with a weight decay that the evidence sets anew after each step.

    MacKay (1992), "A practical Bayesian framework for backpropagation networks", in the
    Gauss-Newton form of Foresee and Hagan (1997). The negative log posterior is
    ``beta * error + alpha * |weights|² / 2``, and ``gamma`` counts the weights that the data
    determine. Log loss is a likelihood already, so only linear outputs re-estimate ``beta``.

    The updates only approximate the evidence's gradient. On defect data they walk past its peak
    and overfit, so `run` keeps the peak and not their fixed point.
    """
    search = _DampedSearch(objective, weights, damping=0.005)
    n, gaussian = objective.n_observations, not objective.network.logistic
    alpha = FIRST_ALPHA
    beta = n / (2 * max(search.error, TINY)) if gaussian else n
    while True:
        gamma, log_shrinkage = search.curvature().determined(alpha / beta)
        length2 = float(search.weights @ search.weights)
        log_evidence = -beta * search.error - (alpha * length2 + log_shrinkage) / 2
        if gaussian:
            log_evidence -= n / 2 * math.log(math.pi * n / beta)
        yield Epoch(search.weights, search.error, log_evidence, gamma)

        if search.weights is not weights:  # the random start says nothing about either
            if gaussian:
                beta = n / (2 * noise_variance(objective, search.weights, gamma))
            alpha = min(max(gamma, TINY) / max(length2, TINY), MAX_DECAY * beta)
        if stop := search.step(decay=alpha / beta):
            return stop


def noise_variance(objective: Objective, weights: Floats, effective_parameters: float) -> float:
    """The squared error per degree of freedom that the fit has left."""
    n = objective.n_observations
    return max(n * objective.squared_error(weights) / max(n - effective_parameters, 1), TINY)


class _DampedSearch:
    """Marquardt's search for the minimum of ``error + decay * |weights|² / 2``."""

    def __init__(self, objective: Objective, weights: Floats, damping: float) -> None:
        self.weights = weights
        self.error, self._gradient = objective.error_and_gradient(weights)
        self._objective, self._damping = objective, damping
        self._curvature: Curvature | None = None

    def curvature(self) -> Curvature:
        if self._curvature is None:
            self._curvature = Curvature(self._objective, self.weights)
        return self._curvature

    def step(self, decay: float) -> Stop | None:
        """Move downhill, or say why that is impossible."""
        downhill = -(self._gradient + decay * self.weights)
        if is_flat(downhill):
            return Stop.GRADIENT
        to_beat = self.error + decay * (self.weights @ self.weights) / 2
        while self._damping < MAX_DAMPING:
            with suppress(np.linalg.LinAlgError):  # a singular Hessian needs more damping too
                trial = self.weights + self.curvature().solve(downhill, decay + self._damping)
                error, gradient = self._objective.error_and_gradient(trial)
                if error + decay * (trial @ trial) / 2 < to_beat:
                    self.weights, self.error, self._gradient = trial, error, gradient
                    self._curvature = None
                    # Damping far below the decay changes no step, and is slow to climb back.
                    self._damping = max(self._damping / 10, decay / 100, MIN_DAMPING)
                    return None
            self._damping *= 10
        return Stop.NO_DESCENT
