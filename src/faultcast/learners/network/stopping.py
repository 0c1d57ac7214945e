"""Running a trainer: its learning curve, when it stops and which weights it keeps."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from faultcast.errors import FitError
from faultcast.forms.base import Floats
from faultcast.learners.network.objective import Objective

MIN_GRADIENT = 1e-7


class Stop(StrEnum):
    """Why training ended."""

    VALIDATION = "the validation error stopped falling"
    EVIDENCE = "the evidence settled"
    GRADIENT = "the gradient vanished"
    NO_DESCENT = "no step lowered the error"
    EPOCHS = "the limit on epochs was reached"


@dataclass(frozen=True)
class Evidence:
    """What Bayesian regularisation believes about a set of weights."""

    log_evidence: float
    effective_parameters: float
    noise: float


@dataclass(frozen=True)
class Epoch:
    """Where a trainer stands. It never changes ``weights`` afterwards."""

    weights: Floats
    error: float
    evidence: Evidence | None = None


Descent = Generator[Epoch, None, Stop]
"""A trainer at work: yields the start and then each epoch, and returns once it can do no more."""


@dataclass(frozen=True)
class Run:
    """A finished descent. Of several on the same rows, the one of lowest ``cost`` is best."""

    kept: Epoch
    kept_epoch: int
    cost: float
    curves: dict[str, Floats]
    stop: Stop


def is_flat(gradient: Floats) -> bool:
    return bool(gradient @ gradient <= MIN_GRADIENT**2)


def run(
    descent: Descent, epochs: int, validation: Objective | None = None, patience: int = 6
) -> Run:
    """Follow a descent, and keep its last weights or those that did best on validation rows.

    It ends once ``patience`` epochs have moved the weights without beating that best.
    """
    epoch = kept = next(descent)
    errors = [epoch.error]
    checks = [validation.error(epoch.weights)] if validation else []
    kept_epoch, failures, stop = 0, 0, Stop.EPOCHS
    for number in range(1, epochs + 1):
        before = epoch.weights
        try:
            epoch = next(descent)
        except StopIteration as end:
            stop = end.value
            break
        moved = epoch.weights is not before
        errors.append(epoch.error)
        if validation:
            checks.append(validation.error(epoch.weights) if moved else checks[-1])
        # The random start is never the answer, however well it happens to validate.
        if not validation or (moved and (kept_epoch == 0 or checks[-1] < checks[kept_epoch])):
            kept, kept_epoch, failures = epoch, number, 0
        elif (failures := failures + moved) >= patience:
            stop = Stop.VALIDATION
            break

    curves = {"training": np.array(errors)}
    cost = -kept.evidence.log_evidence if kept.evidence else kept.error
    if validation:
        curves["validation"], cost = np.array(checks), checks[kept_epoch]
    if not math.isfinite(cost):
        raise FitError("The network's error is not finite. Try another trainer or seed.")
    return Run(kept, kept_epoch, cost, curves, stop)
