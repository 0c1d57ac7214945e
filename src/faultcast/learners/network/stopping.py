"""Running a trainer: its learning curve, when it stops and which weights it keeps."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from faultcast.forms.base import Floats
from faultcast.learners.network.objective import Objective

MIN_GRADIENT = 1e-7
PATIENCE = 20
MIN_EVIDENCE_GAIN = 0.01  # in log evidence, so a Bayes factor of 1.01


class Stop(StrEnum):
    """Why training ended."""

    VALIDATION = "the validation error stopped falling"
    EVIDENCE = "the evidence stopped rising"
    GRADIENT = "the gradient vanished"
    NO_DESCENT = "no step lowered the error"
    EPOCHS = "the limit on epochs was reached"


@dataclass(frozen=True)
class Epoch:
    """Where a trainer stands. After a rejected step, ``weights`` is the same array as before."""

    weights: Floats
    error: float
    log_evidence: float | None = None
    effective_parameters: float | None = None


Descent = Generator[Epoch, None, Stop]
"""A trainer at work: yields the start and then each epoch, and returns once it can do no more."""


@dataclass(frozen=True)
class Run:
    """A finished descent. Of several on the same rows, the one of lowest ``cost`` is best."""

    best: Epoch
    best_epoch: int
    cost: float
    curves: dict[str, Floats]
    stop: Stop


def is_flat(gradient: Floats) -> bool:
    return bool(gradient @ gradient <= MIN_GRADIENT**2)


def run(
    descent: Descent, epochs: int, validation: Objective | None = None, patience: int = PATIENCE
) -> Run:
    """Follow a descent and keep its best epoch, until ``patience`` steps in a row fail to beat it.

    Epochs are judged by validation error, or else by the evidence, or else by training error.
    """

    def cost(epoch: Epoch) -> float:
        if validation:
            return validation.error(epoch.weights)
        return epoch.error if epoch.log_evidence is None else -epoch.log_evidence

    best = latest = next(descent)
    stalled, margin = Stop.VALIDATION, 0.0
    if not validation and best.log_evidence is not None:
        stalled, margin = Stop.EVIDENCE, MIN_EVIDENCE_GAIN
    elif not validation:  # only a lack of descent shows in the training error
        stalled = Stop.NO_DESCENT

    errors, costs = [latest.error], [cost(latest)]
    # The random start is no answer, however well it happens to validate: any step replaces it.
    best_epoch, to_beat, failures, stop = 0, math.inf, 0, Stop.EPOCHS
    for number in range(1, epochs + 1):
        try:
            previous, latest = latest, next(descent)
        except StopIteration as end:
            stop = end.value
            break
        errors.append(latest.error)
        if latest.weights is previous.weights:
            costs.append(costs[-1])
            continue
        costs.append(cost(latest))
        if costs[-1] < to_beat:
            best, best_epoch, to_beat, failures = latest, number, costs[-1] - margin, 0
        elif (failures := failures + 1) >= patience:
            stop = stalled
            break

    curves = {"training": np.array(errors)}
    if validation:
        curves["validation"] = np.array(costs)
    return Run(best, best_epoch, costs[best_epoch], curves, stop)
