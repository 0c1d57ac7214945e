"""The default learner: three models whose errors differ, averaged."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from faultcast.forms import Ensemble
from faultcast.learners.base import Learner
from faultcast.learners.forest import ForestClassifier
from faultcast.learners.logistic import LogisticClassifier
from faultcast.learners.random_trees import bin_columns


class BlendClassifier(Learner):
    """The mean probability of a random forest, extra trees and a logistic model.

    Parameters
    ----------
    n_estimators : int
        The number of trees in each of the two forests.

    Attributes
    ----------
    held_out_ : ndarray of shape (n_rows,)
        Each training row's probability as if it had been left out, at no extra fit.
    """

    scores_held_out = True

    def __init__(
        self, n_estimators: int = 250, *, n_jobs: int | None = None, random_state: int | None = None
    ) -> None:
        self.n_estimators = n_estimators
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, defective = self._training_data(X, y)
        binned = bin_columns(rows)
        seeds = check_random_state(self.random_state)
        forests = [
            ForestClassifier(
                self.n_estimators,
                min_leaf=3,
                random_cuts=random_cuts,
                balance=0.25,
                n_jobs=self.n_jobs,
                random_state=seeds.randint(2**31 - 1),
            ).fit_binned(*binned, defective)
            for random_cuts in (False, True)
        ]
        members = [*forests, LogisticClassifier().fit_validated(rows, defective)]
        self.form_ = Ensemble(tuple(member.form_ for member in members), np.ones(len(members)))
        self.held_out_ = np.mean([member.held_out_ for member in members], axis=0)
        return self
