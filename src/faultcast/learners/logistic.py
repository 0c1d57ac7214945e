"""Logistic regression on log-scaled metrics."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from faultcast.errors import check_number
from faultcast.forms.base import Floats, sigmoid
from faultcast.learners.base import Flags, Learner
from faultcast.learners.logarithms import Logarithms

BLOCK = 16_384


class LogisticClassifier(Learner):
    """Ridge logistic regression on standardised logarithms, since metrics have long tails.

    Parameters
    ----------
    penalty : float
        The ridge penalty, which is ``1 / C`` in scikit-learn's terms.

    Attributes
    ----------
    held_out_ : ndarray of shape (n_rows,)
        Each training row's leave-one-out probability, by one Newton step from the full fit
        (Rad and Maleki, 2020).
    """

    scores_held_out = True

    def __init__(self, penalty: float = 30.0) -> None:
        self.penalty = penalty

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, defective = self._training_data(X, y)
        return self.fit_logarithms(Logarithms.of(rows), defective)

    def fit_logarithms(self, logarithms: Logarithms, defective: Flags) -> Self:
        """Learn ``form_`` and ``held_out_`` from rows that are already scaled."""
        check_number("penalty", self.penalty, 1e-9)
        inputs = logarithms.values
        weights, intercept, hessian = fit_logistic(inputs, defective, self.penalty)
        self.form_ = logarithms.linear(weights, intercept)

        log_odds = inputs @ weights + intercept
        fitted, inverse = sigmoid(log_odds), np.linalg.inv(hessian)
        leverage = np.concatenate([((b @ inverse) * b).sum(axis=1) for _, b in _blocks(inputs)])
        pull = leverage * (defective - fitted) / (1 - leverage * fitted * (1 - fitted)).clip(1e-9)
        self.held_out_ = sigmoid(log_odds - pull)
        return self


def fit_logistic(X: Floats, target: Floats | Flags, penalty: float) -> tuple[Floats, float, Floats]:
    """Weights, unpenalised intercept and Hessian (intercept last), by Newton's method."""
    ridge = np.append(np.full(X.shape[1], penalty), 1e-12)
    rate = target.mean()
    theta = np.append(np.zeros(X.shape[1]), np.log(rate / (1 - rate)))
    step, best = np.zeros_like(theta), np.inf
    for _ in range(200):
        log_odds = X @ theta[:-1] + theta[-1]
        loss = (np.logaddexp(0, log_odds) - target * log_odds).sum() + ridge @ theta**2 / 2
        if loss > best:  # overshot: take back half of the step
            step /= 2
            theta += step
            continue
        best, fitted = loss, sigmoid(log_odds)
        gradient, hessian = ridge * theta, np.diag(ridge)
        for rows, block in _blocks(X):
            gradient += (fitted[rows] - target[rows]) @ block
            block *= np.sqrt(fitted[rows] * (1 - fitted[rows]))[:, None]
            hessian += block.T @ block
        step = np.linalg.solve(hessian, gradient)
        theta -= step
        if gradient @ step < 1e-9 * (1 + loss):
            break
    return theta[:-1], float(theta[-1]), hessian


def _blocks(X: Floats) -> Iterator[tuple[slice, Floats]]:
    """Copies of a few rows at a time, with a column of ones."""
    for start in range(0, len(X), BLOCK):
        rows = slice(start, start + BLOCK)
        yield rows, np.column_stack([X[rows], np.ones(len(X[rows]))])
