"""Feature selection by gain ratio, by the rules of WEKA's GainRatioAttributeEval."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from faultcast.errors import check_number
from faultcast.forms.base import Floats
from faultcast.learners.base import Flags, two_classes
from faultcast.learners.mdl import discretise
from faultcast.learners.sorting import SortedTable
from faultcast.sampling.categories import category_mask


class GainRatioSelector(SelectorMixin, BaseEstimator):
    """Keep the features whose bins tell most about the class, per bit of their own (Quinlan, 1986).

    Numeric features are binned by minimum description length, and score zero if no cut is worth
    making. Missing values are shared among the bins in proportion. Some feature is always kept:
    if none passes ``threshold``, those with the highest score are, which is all of them when
    every score is zero.

    Parameters
    ----------
    threshold : float, default=0.0
        Keep features that score above this.
    k : int, optional
        Keep no more than the best ``k`` of them. Earlier columns win ties.
    categorical_features : list of int, optional
        Columns of category codes, where each code is a bin.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        The gain ratios, from 0 to 1.
    """

    def __init__(
        self,
        threshold: float = 0.0,
        k: int | None = None,
        categorical_features: Sequence[int] | None = None,
    ) -> None:
        self.threshold = threshold
        self.k = k
        self.categorical_features = categorical_features

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        check_number("threshold", self.threshold, 0, 1)
        if self.k is not None:
            check_number("k", self.k, 1, whole=True)
        rows, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        is_category = category_mask(self.categorical_features, rows.shape[1])
        table = SortedTable.of(rows, two_classes(labels)[1], sample_weight)
        bins = discretise(table, better_encoding=True)
        weights = np.split(bins.weights, bins.starts[1:])
        for column in np.flatnonzero(is_category).tolist():
            weights[column] = _category_weights(table, column)
        self.scores_ = np.array(list(map(_gain_ratio, weights, bins.missing, strict=True)))
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        kept = (self.scores_ > self.threshold) | (self.scores_ == self.scores_.max())
        if self.k is not None:
            kept[np.argsort(-self.scores_, kind="stable")[self.k :]] = False
        return kept

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)  # the only tag for "two classes"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _category_weights(table: SortedTable, column: int) -> Floats:
    """The clean and the defective weight of each code in a column."""
    known = ~np.isnan(table.X[:, column])
    codes, bins = np.unique(table.X[known, column], return_inverse=True)
    cells = 2 * bins + table.defective[known]
    weights = np.bincount(cells, table.weights[known], minlength=2 * len(codes))
    return weights.astype(float).reshape(-1, 2)


def _gain_ratio(weights: Floats, missing: Floats) -> float:
    """Information gain over the entropy of the bins, from each bin's weight in both classes."""
    if len(weights) < 2:
        return 0.0
    shares = weights.sum(axis=1) / weights.sum()
    joint = weights + np.outer(shares, missing)
    joint /= joint.sum()
    spread = entr(shares).sum()
    gain = spread + entr(joint.sum(axis=0)).sum() - entr(joint).sum()
    return min(gain / spread, 1.0) if gain > 1e-12 else 0.0  # rounding is no evidence
