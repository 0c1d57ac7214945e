"""The network as a scikit-learn classifier."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from faultcast.errors import DataError, SettingsError, check_choice, check_number
from faultcast.forms.base import Floats, logit
from faultcast.forms.dense import MAX_HIDDEN, DenseNetwork, unit_scale
from faultcast.forms.linear import log_scale
from faultcast.learners.base import Flags, Learner, row_weights
from faultcast.learners.network.conjugate_gradient import scaled_conjugate_gradient
from faultcast.learners.network.gauss_newton import bayesian_regularisation, levenberg_marquardt
from faultcast.learners.network.objective import Network, Objective
from faultcast.learners.network.quasi_newton import bfgs
from faultcast.learners.network.stopping import Descent, run

TRAINERS: dict[str, Callable[[Objective, Floats], Descent]] = {
    "lm": levenberg_marquardt,
    "br": bayesian_regularisation,
    "scg": scaled_conjugate_gradient,
    "bfgs": bfgs,
}
STD = 0
Q = 0.25


class NetworkClassifier(Learner):
    """A network with one hidden layer of logistic units."""

    form_: DenseNetwork

    def __init__(
        self,
        trainer: str = "br",
        *,
        hidden: int = 10,
        epochs: int = 1000,
        validation_share: float = 0.15,
        patience: int = 6,
        restarts: int = 1,
        outputs: str = "logistic",
        scaling: str = "log",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.trainer = trainer
        self.hidden = hidden
        self.epochs = epochs
        self.validation_share = validation_share
        self.patience = patience
        self.restarts = restarts
        self.outputs = outputs
        self.scaling = scaling
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._check_settings()
        rows, defective = self._training_data(X, y)
        rows, defective, counts = _distinct(rows, defective, row_weights(sample_weight, len(rows)))
        random = check_random_state(self.random_state)
        logistic = self.outputs == "logistic"
        network = Network(rows.shape[1], self.hidden, 1 if logistic else 2, logistic)

        unit = (
            np.array([np.quantile(np.abs(c[c != 0]), Q) if c.any() else 1.0 for c in rows.T])
            if self.scaling == "log"
            else None
        )
        scaled = rows if unit is None else log_scale(rows, unit)
        low, span = scaled.min(axis=0), np.ptp(scaled, axis=0)
        varies = span > 0
        span[~varies] = 1
        inputs = unit_scale(rows, unit, low, span)
        centre = inputs.mean(axis=0)
        gain = 2.0 * varies if not STD else STD * varies / inputs.std(axis=0).clip(0.05)
        inputs = gain * (inputs - centre)

        targets = np.column_stack([defective] if logistic else [~defective, defective]).astype(
            float
        )
        rates = np.average(targets, axis=0, weights=counts)
        offset = logit(rates) if logistic else rates

        def objective(part: Flags) -> Objective:
            return Objective(network, inputs[part], targets[part], counts[part], offset)

        held = _hold_out(defective, 0 if self.trainer == "br" else self.validation_share, random)
        training, validation = objective(~held), objective(held) if held.any() else None
        descents = (
            TRAINERS[self.trainer](training, network.nguyen_widrow(random))
            for _ in range(self.restarts)
        )
        runs = (run(descent, self.epochs, validation, self.patience) for descent in descents)
        best = min(runs, key=lambda finished: finished.cost)

        first, second = network.layers(best.kept.weights)
        slopes = 2 * first[:, :-1] * gain
        self.form_ = DenseNetwork(
            low,
            span,
            slopes,
            2 * first[:, -1] - slopes @ centre,
            2 * second[:, :-1],
            second[:, -1] + offset - second[:, :-1].sum(axis=1),
            unit,
        )
        self.learning_curve_ = best.curves
        self.stop_reason_ = best.stop.value
        self.n_iter_ = len(best.curves["training"]) - 1
        self.best_epoch_ = best.kept_epoch
        if evidence := best.kept.evidence:
            self.effective_parameters_ = evidence.effective_parameters
            self.noise_level_ = evidence.noise
            self.log_evidence_ = evidence.log_evidence
        return self

    def _check_settings(self) -> None:
        check_choice("trainer", self.trainer, TRAINERS)
        check_choice("outputs", self.outputs, ("logistic", "two-linear"))
        check_choice("scaling", self.scaling, ("log", "linear"))
        check_number("hidden", self.hidden, 1, MAX_HIDDEN, whole=True)
        check_number("validation_share", self.validation_share, 0, 0.5)
        for name in ("epochs", "patience", "restarts"):
            check_number(name, getattr(self, name), 1, whole=True)


def _distinct(X: Floats, defective: Flags, weights: Floats) -> tuple[Floats, Flags, Floats]:
    table, which = np.unique(
        np.column_stack([X, defective])[weights > 0], axis=0, return_inverse=True
    )
    return table[:, :-1], table[:, -1] > 0, np.bincount(which.ravel(), weights[weights > 0])


def _hold_out(defective: Flags, share: float, random: np.random.RandomState) -> Flags:
    held = np.zeros(len(defective), bool)
    for members in (np.flatnonzero(defective), np.flatnonzero(~defective)):
        held[random.permutation(members)[: round(share * len(members))]] = True
    return held
