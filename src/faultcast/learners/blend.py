"""The default learner: models whose errors differ, averaged."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from faultcast.errors import check_number
from faultcast.forms import Ensemble, Residuals
from faultcast.forms.base import Floats
from faultcast.forms.residuals import size_and_residuals
from faultcast.learners.base import Learner
from faultcast.learners.forest import ForestClassifier
from faultcast.learners.logarithms import Logarithms
from faultcast.learners.logistic import LogisticClassifier
from faultcast.learners.random_trees import bin_columns
from faultcast.stats.splits import rarer_count


class BlendClassifier(Learner):
    """A weighted mean of extra trees, a random forest, a logistic model and overall size.

    The extra trees also see each metric's residual, given the module's size. Size alone needs no
    labels, so it steadies the rest when few modules are defective, and fades when many are.

    Parameters
    ----------
    n_estimators : int
        The number of extra trees. The random forest has half as many.

    Attributes
    ----------
    held_out_ : ndarray of shape (n_rows,)
        Each training row's probability as if it had been left out, at no extra fit.
    """

    scores_held_out = True

    def __init__(
        self, n_estimators: int = 300, *, n_jobs: int | None = None, random_state: int | None = None
    ) -> None:
        self.n_estimators = n_estimators
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, defective = self._training_data(X, y)
        check_number("n_estimators", self.n_estimators, 1, 10_000, whole=True)
        logs, seeds = Logarithms.of(rows), check_random_state(self.random_state)
        axis = _size_axis(logs.values)
        own = bin_columns(rows)
        derived = bin_columns(size_and_residuals(logs.values, axis))

        def forest(n_trees: int, random_cuts: bool) -> ForestClassifier:
            return ForestClassifier(
                n_trees,
                min_leaf=int(np.clip(len(rows) // 5000, 3, 20)),
                random_cuts=random_cuts,
                balance=0.25,
                n_jobs=self.n_jobs,
                random_state=seeds.randint(2**31 - 1),
            )

        bins, edges = np.vstack([own[0], derived[0]]), np.vstack([own[1], derived[1]])
        extra = forest(self.n_estimators, True).fit_binned(bins, edges, defective)
        plain = forest((self.n_estimators + 1) // 2, False).fit_binned(*own, defective)
        logistic = LogisticClassifier().fit_logarithms(logs, defective)
        size = logs.linear(np.full(len(axis), 1 / len(axis)))

        weights = np.array([2, 1, 1, min(15 / rarer_count(defective), 0.5)])
        sized = Residuals(extra.form_, logs.unit, logs.centre, logs.scale, axis)
        self.form_ = Ensemble((sized, plain.form_, logistic.form_, size), weights)
        held_out = [extra.held_out_, plain.held_out_, logistic.held_out_, size.probability(rows)]
        self.held_out_ = np.average(held_out, axis=0, weights=weights)
        return self


def _size_axis(standard: Floats) -> Floats:
    """The first principal component, pointing towards larger modules."""
    axis = np.linalg.eigh(standard.T @ standard).eigenvectors[:, -1]
    return axis * (1.0 if axis.sum() >= 0 else -1.0)
