"""The baseline that any defect model has to beat."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from faultcast.errors import check_number
from faultcast.forms.linear import Linear, log_scale
from faultcast.learners.base import Learner
from faultcast.learners.logistic import log_units


class SizeClassifier(Learner):
    """Larger modules are riskier. The labels play no part in the ranking.

    Parameters
    ----------
    column : int or None
        The column that holds the size. Without one, size is the mean of all the standardised
        log-scaled columns, since most metrics grow with it.

    Attributes
    ----------
    held_out_ : ndarray of shape (n_rows,)
        The training rows' probabilities, which no label has shaped.
    """

    scores_held_out = True

    def __init__(self, column: int | None = None) -> None:
        self.column = column

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, _ = self._training_data(X, y)
        used = np.arange(rows.shape[1])
        if self.column is not None:
            check_number("column", self.column, 0, len(used) - 1, whole=True)
            used = used[[self.column]]
        unit, weights = np.ones(rows.shape[1]), np.zeros(rows.shape[1])
        unit[used] = log_units(rows[:, used])
        sizes = log_scale(rows[:, used], unit[used])
        spread = sizes.std(axis=0)
        weights[used] = 1 / np.where(spread > 1e-9, spread * len(used), np.inf)
        self.form_ = Linear(weights, -float(sizes.mean(axis=0) @ weights[used]), unit)
        self.held_out_ = self.form_.probability(rows)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
