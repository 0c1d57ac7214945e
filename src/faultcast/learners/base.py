"""The estimator contract, shared by every learner."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from faultcast.errors import DataError
from faultcast.forms.base import Floats, Form

Flags = NDArray[np.bool_]


class Learner(ClassifierMixin, BaseEstimator, ABC):
    """A two-class classifier that learns a plain `Form` and predicts through it.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The sorted labels. The second one means defective.
    form_ : Form
        What was learned.
    """

    classes_: NDArray[Any]
    form_: Form
    scores_held_out: ClassVar[bool] = False  # whether `fit` also sets ``held_out_``

    @abstractmethod
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Validate with `_training_data`, set ``form_`` and return ``self``."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, **self._array_rules())
        defective = self.form_.probability(rows)
        # A tie counts as defective, and the last bit makes argmax say so too.
        clean = np.where(defective == 0.5, np.nextafter(0.5, 0), 1 - defective)
        return np.column_stack([clean, defective])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likelier class. A tie counts as defective."""
        defective = self.predict_proba(X)[:, 1] >= 0.5
        return self.classes_[defective.astype(int)]

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Flags]:
        """The rows as floats, and which of them are defective."""
        rows, labels = validate_data(self, X, y, **self._array_rules())
        self.classes_, defective = two_classes(labels)
        return rows, defective

    def _array_rules(self) -> dict[str, Any]:
        finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
        return {"dtype": np.float64, "order": "C", "ensure_all_finite": finite}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def two_classes(labels: NDArray[Any]) -> tuple[NDArray[Any], Flags]:
    """The two sorted labels, and which rows have the second."""
    check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) > 2:
        raise DataError(
            f"Only binary classification is supported, but y has {len(classes)} classes."
        )
    if len(classes) < 2:
        raise DataError("y has only one class. Training needs both clean and defective modules.")
    return classes, labels == classes[1]


def row_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    """A fresh array of one non-negative weight per row."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(np.asarray(sample_weight), dtype=np.float64)
    if weights.shape != (n_rows,):
        raise DataError(f"sample_weight has shape {weights.shape}, expected ({n_rows},).")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise DataError("Sample weights must be finite, non-negative and not all zero.")
    return weights
