"""Levenberg-Marquardt, and Bayesian regularisation on top of it."""

import math
from contextlib import suppress

import numpy as np

from faultcast.forms.base import Floats
from faultcast.learners.network.curvature import Curvature
from faultcast.learners.network.objective import BLOCK, Objective
from faultcast.learners.network.stopping import Descent, Epoch, Evidence, Stop, is_flat

MIN_DAMPING, MAX_DAMPING = 1e-20, 1e10
MU = 1e-3
DOWN = 10
UP = 10
BMU = 5e-3
A0 = 1.0
AMAX = 1e9
TOL = 0.01
WIN = 3
WARM = 0


class _Marquardt:
    def __init__(self, objective: Objective, weights: Floats, damping: float) -> None:
        self.objective, self.damping = objective, damping
        self.dtype = np.float32 if objective.network.logistic else np.float64
        self._move(weights, *objective.error_and_gradient(weights))

    def _move(self, weights, error, gradient):
        self.weights, self.error, self.gradient = weights, error, gradient
        self.curvature = Curvature(self.objective, weights, self.dtype)

    def step(self, decay: float = 0.0) -> Stop | None:
        gradient = self.gradient + decay * self.weights
        if is_flat(gradient):
            return Stop.GRADIENT
        before = self.error + decay * (self.weights @ self.weights) / 2
        while self.damping < MAX_DAMPING:
            with suppress(np.linalg.LinAlgError):
                trial = self.weights - self.curvature.solve(gradient, decay + self.damping)
                error, slope = self.objective.error_and_gradient(trial)
                if error + decay * (trial @ trial) / 2 < before:
                    self.damping = max(self.damping / DOWN, MIN_DAMPING, decay / 100)
                    self._move(trial, error, slope)
                    return None
            self.damping *= UP
        return Stop.NO_DESCENT


def levenberg_marquardt(objective: Objective, weights: Floats) -> Descent:
    search = _Marquardt(objective, weights, MU)
    while True:
        yield Epoch(search.weights, search.error)
        if stop := search.step():
            return stop


def bayesian_regularisation(objective: Objective, weights: Floats) -> Descent:
    search = _Marquardt(objective, weights, BMU)
    n, logistic = objective.n_observations, objective.network.logistic
    alpha, variance = A0, search.error
    history = []
    while True:
        scale = n if logistic else n / (2 * variance)
        count, occam = search.curvature.determined(alpha / scale)
        size = search.weights @ search.weights
        evidence = -scale * search.error - alpha * size / 2 - occam / 2
        if not logistic:
            evidence -= n / 2 * math.log(2 * math.pi * variance)
        if history:
            variance = max(n * search.error / max(n - count, 1), 1e-12)
            if len(history) > WARM:
                alpha = min(max(count / size, 1e-9), AMAX)
        history.append(evidence)
        yield Epoch(search.weights, search.error, Evidence(evidence, count, alpha))
        if len(history) > WIN and np.ptp(history[-WIN - 1 :]) < TOL:
            return Stop.EVIDENCE
        scale = n if logistic else n / (2 * variance)
        if stop := search.step(alpha / scale):
            return stop
