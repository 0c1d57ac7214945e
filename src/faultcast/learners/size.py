"""The baseline that any defect model has to beat."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from faultcast.errors import check_number
from faultcast.learners.base import Learner
from faultcast.learners.logarithms import Logarithms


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
        weights = np.full(rows.shape[1], 1 / rows.shape[1])
        if self.column is not None:
            check_number("column", self.column, 0, len(weights) - 1, whole=True)
            weights = (np.arange(len(weights)) == self.column).astype(float)
        self.form_ = Logarithms.of(rows).linear(weights)
        self.held_out_ = self.form_.probability(rows)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
