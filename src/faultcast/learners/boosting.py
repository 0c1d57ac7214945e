"""AdaBoost: the discrete M1, the real SAMME.R, and the latter with resampling in each round."""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from faultcast.errors import SettingsError, check_number
from faultcast.forms import Ensemble, Trees
from faultcast.forms.base import Floats
from faultcast.forms.trees import LEAF, float32_threshold
from faultcast.learners import gini
from faultcast.learners.base import Learner
from faultcast.learners.c45 import C45Classifier
from faultcast.learners.scans import TOLERANCE
from faultcast.learners.screening import hopeful_columns, pack_blocks
from faultcast.learners.sorting import (
    MAX_MEMBERS,
    SortedLearner,
    SortedTable,
    check_member,
    fit_member,
)

Sampler = Callable[[SortedTable], SortedTable]


class AdaBoostM1Classifier(SortedLearner):
    """AdaBoost.M1 by reweighting (Freund and Schapire, 1996), as in WEKA.

    Boosting stops at a member whose weighted error is zero or at least a half. That member is
    dropped, unless it is the first. Probabilities are the softmax of the members' weighted
    votes, but a lone member gives its own.

    Parameters
    ----------
    estimator : C45Classifier or BayesNetClassifier, default=C45Classifier()
    n_estimators : int, default=10
        The most rounds.

    Attributes
    ----------
    estimators_ : list
        The members that were kept.
    estimator_weights_ : ndarray
        Their votes. A first member that ends the boosting has a vote of one.
    """

    def __init__(self, estimator: SortedLearner | None = None, n_estimators: int = 10) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators

    def _member(self) -> SortedLearner:
        return C45Classifier() if self.estimator is None else self.estimator

    def _check_settings(self) -> None:
        check_member(self._member())
        check_number("n_estimators", self.n_estimators, 1, MAX_MEMBERS, whole=True)

    def _learn(self, table: SortedTable) -> None:
        members: list[SortedLearner] = []
        votes = []
        weights, total = table.weights, table.copies.sum()
        for _ in range(self.n_estimators):
            # Members read weights as counts, so they must sum to the number of rows.
            table = table.reweighted(weights * (total / weights.sum()))
            member = fit_member(self, self._member(), table)
            wrong = (member.form_.probability(table.X) >= 0.5) != table.defective
            error = table.weights[wrong].sum() / total
            if not TOLERANCE <= error <= 0.5 - TOLERANCE:
                break
            odds = (1 - error) / error
            members.append(member)
            votes.append(math.log(odds))
            weights = table.weights * np.where(wrong, odds, 1.0)

        self.estimators_, self.estimator_weights_ = members or [member], np.array(votes or [1.0])
        forms = tuple(member.form_ for member in self.estimators_)
        self.form_ = Ensemble(forms, self.estimator_weights_, "vote") if forms[1:] else forms[0]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True  # every possible member does
        return tags


class _RealBoosting(Learner):
    """The SAMME.R loop, whose rounds may each learn from a sample of the weighted rows."""

    form_: Trees
    n_estimators: int
    max_depth: int
    learning_rate: float

    def decision_function(self, X: ArrayLike) -> Floats:
        """The members' mean log-odds, whose sigmoid is the probability."""
        check_is_fitted(self)
        return self.form_.mean_value(validate_data(self, X, reset=False, **self._array_rules()))

    def _table(self, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> SortedTable:
        check_number("n_estimators", self.n_estimators, 1, MAX_MEMBERS, whole=True)
        check_number("max_depth", self.max_depth, 1, 1e9, whole=True)
        check_number("learning_rate", self.learning_rate, 1e-6, 2)
        rows, defective = self._training_data(X, y)
        largest = np.finfo(np.float32).max
        rounded: Any = rows.clip(-largest, largest, out=np.empty(rows.shape, np.float32))
        return SortedTable.of(rounded, defective, weights)

    def _boost(self, table: SortedTable, sampler: Sampler | None = None) -> Self:
        table = table.reweighted(np.maximum(table.weights / table.weights.sum(), gini.EPSILON))
        blocks = () if sampler else pack_blocks(table.values, table.rows, table.signed_weights)
        depth, rate = int(self.max_depth), float(self.learning_rate)
        trees, root = [], np.zeros(1, np.int32)
        for _ in range(self.n_estimators):
            if sampler:
                # A leaf that is pure in a sample is seldom pure in the table. Unsmoothed, its
                # few mistakes there would take nearly all the weight.
                sample, smoothing = sampler(table), 1 / len(table.X)
                hopeful = np.ones(len(table.values), dtype=bool)
            else:
                sample, smoothing, hopeful = table, 0.0, hopeful_columns(*blocks, table.weights)
            signed = sample.signed_weights
            feature, number, child = gini.grow(
                sample.values, sample.rows, signed, hopeful, depth, smoothing
            )
            trees.append(Trees(root, feature, number, child, leaves="log-odds"))
            if not gini.reweight(
                feature, number, child, rate, table.X, table.defective, table.weights
            ):
                break
        self.form_ = Trees.join(trees)
        tests = self.form_.feature != LEAF
        self.form_.number[tests] = float32_threshold(self.form_.number[tests])
        return self


class RealAdaBoostClassifier(_RealBoosting):
    """AdaBoost SAMME.R (Zhu, Zou, Rosset and Hastie, 2009), as in scikit-learn up to 1.5.

    Members are weighted Gini trees on features rounded to float32. The probability is the
    sigmoid of their mean log-odds, so it ranks well but crowds near one half. Equally good
    splits go to the earliest column, where scikit-learn draws lots.

    Parameters
    ----------
    n_estimators : int, default=50
        The most rounds. Boosting stops after a member that makes no mistake.
    max_depth : int, default=1
        Of each member. One gives stumps.
    learning_rate : float, default=1.0
        The part of a member's log-odds that goes into the next round's weights.
    """

    def __init__(
        self, n_estimators: int = 50, max_depth: int = 1, learning_rate: float = 1.0
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._boost(self._table(X, y, sample_weight))


class RUSBoostClassifier(_RealBoosting):
    """Boosting whose every round drops random rows of the larger class (Seiffert et al., 2010).

    The loop is that of `RealAdaBoostClassifier`, where the paper's is AdaBoost.M2. The weights
    of all rows are updated, and each leaf is smoothed with one row's mean weight per class.

    Parameters
    ----------
    n_estimators : int, default=50
    max_depth : int, default=1
    learning_rate : float, default=0.5
        Below one, since members fitted to so few rows are noisy.
    sampling_strategy : "auto" or float, default="auto"
        The rows of the smaller class per row of the larger, in each round. "auto" is 1.
    random_state : int, RandomState or None
    """

    def __init__(
        self,
        n_estimators: int = 50,
        max_depth: int = 1,
        learning_rate: float = 0.5,
        sampling_strategy: str | float = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        ratio, random = _ratio(self.sampling_strategy), check_random_state(self.random_state)
        table = self._table(X, y)
        smaller, larger = _by_size(table)
        n_kept = round(len(smaller) / ratio)

        def undersample(table: SortedTable) -> SortedTable:
            times = np.ones(len(table.X))
            times[random.permutation(larger)[n_kept:]] = 0
            return table.resampled(times)

        return self._boost(table, undersample)


class SMOTEBoostClassifier(_RealBoosting):
    """Boosting whose every round adds fresh SMOTE rows to the smaller class (Chawla et al., 2003).

    The loop is that of `RealAdaBoostClassifier`, where the paper's is AdaBoost.M2. A synthetic
    row has the weight of the row that seeded it, and lasts for one round. Each leaf is smoothed
    with one row's mean weight per class.

    Parameters
    ----------
    n_estimators : int, default=50
    max_depth : int, default=1
    learning_rate : float, default=1.0
    sampling_strategy : "auto" or float, default="auto"
        The rows of the smaller class per row of the larger, in each round. "auto" is 1.
    k_neighbors : int, default=5
    random_state : int, RandomState or None
    """

    def __init__(
        self,
        n_estimators: int = 50,
        max_depth: int = 1,
        learning_rate: float = 1.0,
        sampling_strategy: str | float = "auto",
        k_neighbors: int = 5,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.sampling_strategy = sampling_strategy
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from faultcast.sampling.smote import Neighbourhood  # imbalanced-learn is slow to import

        check_number("k_neighbors", self.k_neighbors, 1, whole=True)
        ratio, random = _ratio(self.sampling_strategy), check_random_state(self.random_state)
        table = self._table(X, y)
        smaller, larger = _by_size(table)
        n_new = max(round(ratio * len(larger)) - len(smaller), 0)
        neighbourhood = Neighbourhood(table.X[smaller], self.k_neighbors)

        def oversample(table: SortedTable) -> SortedTable:
            new, seeds = neighbourhood.draw(n_new, random)
            source = np.concatenate([np.arange(len(table.X)), smaller[seeds]])
            rows: Any = np.vstack([table.X, new], dtype=np.float32)
            return SortedTable.of(rows, table.defective[source], table.weights[source])

        return self._boost(table, oversample)


def _ratio(sampling_strategy: Any) -> float:
    if isinstance(sampling_strategy, str):
        if sampling_strategy == "auto":
            return 1.0
        raise SettingsError(
            f"sampling_strategy must be 'auto' or a ratio up to 1, not {sampling_strategy!r}."
        )
    check_number("sampling_strategy", sampling_strategy, 1e-6, 1)
    return float(sampling_strategy)


def _by_size(table: SortedTable) -> list[Any]:
    """The rows of the smaller class, then those of the larger."""
    return sorted([np.flatnonzero(table.defective), np.flatnonzero(~table.defective)], key=len)
