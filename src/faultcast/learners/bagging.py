"""Bagging of C4.5 trees or Bayesian networks."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_random_state

from faultcast.errors import SettingsError, check_number
from faultcast.forms import Ensemble, Trees
from faultcast.learners.base import Learner
from faultcast.learners.c45 import C45Classifier
from faultcast.learners.sorting import (
    MAX_MEMBERS,
    SortedLearner,
    SortedTable,
    check_member,
    fit_member,
)
from faultcast.threads import in_threads


class BaggingClassifier(Learner):
    """The mean probability of members fitted to bootstrap samples (Breiman, 1996).

    As in WEKA, a row that is drawn twice counts as two rows. Unlike scikit-learn's bagging, all
    members share one sort of the table.

    Parameters
    ----------
    estimator : C45Classifier or BayesNetClassifier, default=C45Classifier()
    n_estimators : int, default=10
    n_jobs : int, optional
        The number of threads, where -1 is one per core. It does not change the result.
    random_state : int, RandomState or None

    Attributes
    ----------
    estimators_ : list
        The fitted members.
    """

    def __init__(
        self,
        estimator: SortedLearner | None = None,
        n_estimators: int = 10,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        estimator = C45Classifier() if self.estimator is None else self.estimator
        check_member(estimator)
        check_number("n_estimators", self.n_estimators, 1, MAX_MEMBERS, whole=True)
        if self.n_jobs is not None:
            check_number("n_jobs", self.n_jobs, -1024, 1024, whole=True)
            if self.n_jobs == 0:
                raise SettingsError("n_jobs cannot be 0. Give a number of threads, or -1 for all.")
        table = SortedTable.of(*self._training_data(X, y))
        n_rows = len(table.X)

        def fit_bootstrap(seed: int) -> SortedLearner:
            drawn = np.random.default_rng(seed).integers(n_rows, size=n_rows)
            return fit_member(
                self, estimator, table.resampled(np.bincount(drawn, minlength=n_rows))
            )

        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=self.n_estimators)
        self.estimators_ = list(in_threads(fit_bootstrap, seeds.tolist(), self.n_jobs))

        forms = tuple(member.form_ for member in self.estimators_)
        trees = [form for form in forms if isinstance(form, Trees)]
        self.form_ = (
            Trees.join(trees) if len(trees) == len(forms) else Ensemble(forms, np.ones(len(forms)))
        )
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True  # every possible member does
        return tags
