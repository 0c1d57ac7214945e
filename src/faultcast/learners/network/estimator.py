"""The network as a scikit-learn classifier."""

import math
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from faultcast.errors import SettingsError, check_choice, check_number
from faultcast.forms.base import Floats, logit
from faultcast.forms.dense import MAX_HIDDEN, DenseNetwork
from faultcast.learners.base import Flags, Learner, row_weights
from faultcast.learners.network.conjugate_gradient import scaled_conjugate_gradient
from faultcast.learners.network.gauss_newton import (
    bayesian_regularisation,
    levenberg_marquardt,
    noise_variance,
)
from faultcast.learners.network.objective import Network, Objective
from faultcast.learners.network.quasi_newton import bfgs
from faultcast.learners.network.rows import Scaling, hold_out, merge_copies
from faultcast.learners.network.stopping import PATIENCE, Descent, Run, run

TRAINERS: dict[str, Callable[[Objective, Floats], Descent]] = {
    "lm": levenberg_marquardt,
    "br": bayesian_regularisation,
    "scg": scaled_conjugate_gradient,
    "bfgs": bfgs,
}
MAX_MATRIX = 5000**2  # 200 MB, of which a trainer holds a few at once


class NetworkClassifier(Learner):
    """A network with one hidden layer of logistic units, on inputs scaled to 0..1.

    After Daoud et al. (2022), "Machine Learning Empowered Software Defect Prediction System".
    By default it departs from them by log-scaling the metrics and minimising log loss;
    ``outputs="two-linear", scaling="linear"`` is the network behind their tables.

    Parameters
    ----------
    trainer : {"br", "lm", "scg", "bfgs"}
        Bayesian regularisation, Levenberg-Marquardt, scaled conjugate gradient or BFGS.
    hidden : int
        The number of hidden units.
    epochs : int
        The most passes over the rows, for each restart.
    validation_share : float
        The share of the rows, up to 0.5, that decides when to stop. "br" has the evidence for
        that, and trains on all rows.
    patience : int
        Stop after this many steps without a new best validation error or evidence.
    restarts : int
        Train from this many starts, and keep the best by validation error or evidence.
    outputs : {"logistic", "two-linear"}
        One logistic output under log loss, or a linear one for each class under squared error.
        ``form_.outputs(X)`` gives their values.
    scaling : {"log", "linear"}
        Whether to compress long tails before scaling.
    random_state : int or RandomState, optional
        Draws the validation rows and the starts.

    Attributes
    ----------
    learning_curve_ : dict of ndarray
        The "training" error and any "validation" error by epoch, where 0 is the start.
    stop_reason_ : str
        Why training ended, in plain words.
    n_iter_, best_epoch_ : int
        The epochs run, and the one whose weights were kept.
    effective_parameters_, noise_level_, log_evidence_ : float or None
        For "br": how many weights the data determine, the estimated standard deviation of the
        labels about the outputs, and the log marginal likelihood.
    """

    form_: DenseNetwork

    def __init__(
        self,
        trainer: str = "br",
        *,
        hidden: int = 10,
        epochs: int = 1000,
        validation_share: float = 0.15,
        patience: int = PATIENCE,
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
        """Train the network. A row's weight is the number of rows that it counts for."""
        self._check_settings()
        rows, defective = self._training_data(X, y)
        weights = row_weights(sample_weight, len(rows))
        rows, defective, counts = merge_copies(rows, defective, weights)

        logistic = self.outputs == "logistic"
        targets = np.column_stack([defective] if logistic else [~defective, defective]) * 1.0
        network = Network(rows.shape[1], self.hidden, targets.shape[1], logistic)
        self._check_size(network, targets.size)
        scaling = Scaling.fit(rows, log=self.scaling == "log")
        rates = np.average(targets, axis=0, weights=counts)
        offset = logit(rates) if logistic else rates

        def objective(part: Flags) -> Objective:
            inputs = scaling.inputs(rows[part])
            return Objective(network, inputs, targets[part], counts[part], offset)

        random = check_random_state(self.random_state)
        share = 0 if self.trainer == "br" else self.validation_share
        held = hold_out(rows, defective, counts, share, random)
        training, validation = objective(~held), objective(held) if held.any() else None

        def restart() -> Run:
            descent = TRAINERS[self.trainer](training, network.nguyen_widrow(random))
            return run(descent, self.epochs, validation, self.patience)

        kept = min((restart() for _ in range(self.restarts)), key=lambda finished: finished.cost)
        self.form_ = scaling.form(*network.layers(kept.best.weights), offset)
        self._record(kept, training)
        return self

    def _record(self, kept: Run, training: Objective) -> None:
        self.learning_curve_ = kept.curves
        self.stop_reason_ = kept.stop.value
        self.n_iter_ = len(kept.curves["training"]) - 1
        self.best_epoch_ = kept.best_epoch
        self.log_evidence_ = kept.best.log_evidence
        self.effective_parameters_ = gamma = kept.best.effective_parameters
        self.noise_level_ = (
            None if gamma is None else math.sqrt(noise_variance(training, kept.best.weights, gamma))
        )

    def _check_settings(self) -> None:
        check_choice("trainer", self.trainer, TRAINERS)
        check_choice("outputs", self.outputs, ("logistic", "two-linear"))
        check_choice("scaling", self.scaling, ("log", "linear"))
        check_number("hidden", self.hidden, 1, MAX_HIDDEN, whole=True)
        check_number("epochs", self.epochs, 1, whole=True)
        check_number("patience", self.patience, 1, whole=True)
        check_number("restarts", self.restarts, 1, whole=True)
        check_number("validation_share", self.validation_share, 0, 0.5)

    def _check_size(self, network: Network, n_residuals: int) -> None:
        side = network.size if self.trainer == "bfgs" else min(network.size, n_residuals)
        if self.trainer != "scg" and network.size * side > MAX_MATRIX:
            raise SettingsError(
                f"{self.hidden:,} hidden units on {network.inputs:,} columns make "
                f"{network.size:,} weights. The '{self.trainer}' trainer would need a matrix of "
                f"{network.size * side:,} numbers, and the limit is {MAX_MATRIX:,}. Use fewer "
                "hidden units or columns, or the 'scg' trainer (net-scg), which needs none."
            )
