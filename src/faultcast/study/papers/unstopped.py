"""Bayesian regularisation as the fused-network paper ran it."""

from collections import deque
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from faultcast.learners.base import Learner
from faultcast.learners.network.gauss_newton import bayesian_regularisation
from faultcast.learners.network.objective import Network, Objective
from faultcast.learners.network.rows import Scaling
from faultcast.model.methods import Method, Step
from faultcast.model.registry import Entry

HIDDEN = 10
EPOCHS = 100  # of MATLAB's 1,000. By then the network has memorised most of its rows


class UnstoppedNetwork(Learner):
    """Keeps its last epoch, where ``net-br`` keeps that of the highest evidence.

    It overfits, which is what scoring on training rows rewards, so no method can name it.
    """

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, defective = self._training_data(X, y)
        targets = np.column_stack([~defective, defective]) * 1.0
        network = Network(rows.shape[1], HIDDEN, 2, False)
        scaling, offset = Scaling.fit(rows, log=False), targets.mean(axis=0)
        objective = Objective(network, scaling.inputs(rows), targets, np.ones(len(rows)), offset)
        start = network.nguyen_widrow(check_random_state(self.random_state))
        [last] = deque(islice(bayesian_regularisation(objective, start), EPOCHS + 1), maxlen=1)
        self.form_ = scaling.form(*network.layers(last.weights), offset)
        return self


_ENTRY = Entry("unstopped-br", "learn", f"{__name__}.UnstoppedNetwork", "", "Daoud et al. 2022")
UNSTOPPED_BR = Method((Step(_ENTRY),))
