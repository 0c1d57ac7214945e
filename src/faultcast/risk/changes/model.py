"""A logistic model of the features' logarithms, in which no weight is negative.

Boosted trees ranked no better, and would not promise that more logic is never safer.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats, require, require_array, sigmoid
from faultcast.forms.linear import Linear
from faultcast.model.storage import pack, unpack
from faultcast.risk.changes.examples import HORIZON, Examples
from faultcast.risk.changes.features import FEATURES, YEAR

PRIOR_FILE = files("faultcast.risk") / "priors/changes.safetensors"
N_QUANTILES = 200
_ROWS_A_REPOSITORY = 2000  # so that the largest do not speak for all
_PRIOR_RIDGE = 20.0
# How firmly the prior holds each weight, and the intercept, against a repository's own past.
_STIFFNESS, _RATE_STIFFNESS = 400.0, 10.0
_HALF_LIFE = 2 * YEAR


class Prior(NamedTuple):
    """What other repositories teach: a model, a typical change, and the spread of their risks."""

    form: Linear
    typical: Floats
    quantiles: Floats

    def to_bytes(self) -> bytes:
        return pack((tuple(FEATURES), *self))


@cache
def shipped_prior() -> Prior:
    return unpack(PRIOR_FILE.read_bytes(), "The prior for changes", _checked)


def _checked(stored: Any) -> Prior:
    prior = Prior(*stored[1:])
    require(stored[0] == tuple(FEATURES), "this version's features")
    prior.form.check(len(FEATURES))
    require_array(prior.typical, "typical", np.float64, (len(FEATURES),))
    require_array(prior.quantiles, "quantiles", np.float64, (N_QUANTILES,))
    return prior


def learn_prior(repositories: Sequence[Examples]) -> Prior:
    """From settled examples. Each gets its own intercept, as some name more of their fixes."""
    parts = [each[each.changes_code][-_ROWS_A_REPOSITORY:] for each in repositories]
    parts = [part for part in parts if part.defective.any()]
    features = np.vstack([part.features for part in parts])
    intercepts = np.repeat(np.eye(len(parts)), [len(part) for part in parts], axis=0)
    centre = np.repeat([0.0, -3.0], [len(FEATURES), len(parts)])
    ridge = np.repeat([_PRIOR_RIDGE, 0.1], [len(FEATURES), len(parts)])
    defective = np.concatenate([part.defective for part in parts])
    fitted = fit_monotone(np.hstack([np.log1p(features), intercepts]), defective, centre, ridge)
    form = _form(fitted[: len(FEATURES)], fitted[len(FEATURES) :].mean())
    risks = np.concatenate([risk_of(each[-_ROWS_A_REPOSITORY:], form) for each in repositories])
    levels = (np.arange(N_QUANTILES) + 0.5) / N_QUANTILES
    return Prior(form, np.median(features, axis=0), np.quantile(risks, levels))


def blend(prior: Prior, examples: Examples, day: float) -> Linear:
    """The prior, moved as far as the changes that were settled by ``day`` bear out."""
    known = examples[examples.changes_code].settled_by(day)
    inputs = np.column_stack([np.log1p(known.features), np.ones(len(known))])
    centre = np.append(prior.form.weights, prior.form.intercept)
    ridge = np.append(np.full(len(FEATURES), _STIFFNESS), _RATE_STIFFNESS)
    freshness = np.exp2((known.day + HORIZON - day) / _HALF_LIFE)
    fitted = fit_monotone(inputs, known.defective, centre, ridge, freshness)
    return _form(fitted[:-1], fitted[-1])


def risk_of(examples: Examples, form: Linear) -> Floats:
    return np.where(examples.changes_code, form.probability(examples.features), 0.0)


def _form(weights: Floats, intercept: float) -> Linear:
    return Linear(weights, float(intercept), np.ones(len(weights)))


def fit_monotone(
    X: Floats, y: NDArray[np.bool_], centre: Floats, ridge: Floats, weight: Floats | float = 1.0
) -> Floats:
    """Logistic regression with a ridge about ``centre``, by projected Newton (Bertsekas, 1982).

    The weights of `FEATURES` come first and stay at or above zero. Any others are intercepts.
    """
    lowest = np.where(np.arange(len(centre)) < len(FEATURES), 0.0, -np.inf)

    def loss(theta: Floats) -> float:
        misfit = weight * (np.logaddexp(0, log_odds := X @ theta) - y * log_odds)
        return float(misfit.sum() + ridge @ (theta - centre) ** 2 / 2)

    theta = centre
    for _ in range(100):
        fitted, before = sigmoid(X @ theta), loss(theta)
        gradient = X.T @ (weight * (fitted - y)) + ridge * (theta - centre)
        hessian = (X.T * (weight * fitted * (1 - fitted))) @ X + np.diag(ridge)
        free = (theta > lowest + 1e-6) | (gradient < 0)
        step = gradient / hessian.diagonal()
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        trials = (np.maximum(theta - step / 2**halvings, lowest) for halvings in range(20))
        if (better := next((t for t in trials if loss(t) < before - 1e-9), None)) is None:
            break
        theta = better
    return theta
