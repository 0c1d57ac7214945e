"""Any method as one scikit-learn classifier."""

import os
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from faultcast.errors import DataError, check_choice
from faultcast.forms.base import Floats
from faultcast.learners.base import two_classes
from faultcast.model.assembly import assemble, baseline_recipe
from faultcast.model.examples import Examples, encode
from faultcast.model.fitting import Fitter
from faultcast.model.frames import defective_class, roles_of_features
from faultcast.model.methods import Settings
from faultcast.model.recipe import Recipe
from faultcast.model.trained import as_numbers
from faultcast.tables import Roles, Table, as_features


class DefectClassifier(ClassifierMixin, BaseEstimator):
    """Fills gaps, selects, samples, learns, calibrates and sets a threshold, in one ``fit``.

    Parameters
    ----------
    method : str, classifier or list of them
        Steps joined by ``+``, such as ``"smote+boosted-c45"``. Given a list, it fits the one
        that does best on inner folds.
    random_state : int, RandomState or None
    settings : dict, optional
        Settings by step, such as ``{"smote": {"ratio": 0.5}}``.
    calibrate : bool
        Whether probabilities are fitted to the real defect rate, on held-out scores.
    threshold : float, optional
        The probability from which a module is flagged. By default it is the best for MCC.
        ``calibrate=False, threshold=0.5`` gives a method as published, in one fit.
    miss_cost : float, optional
        Sets the threshold instead: how many false alarms a missed defect is worth.
    top_share : float, optional
        Sets the threshold instead: the share of training-like modules that ``predict`` flags.
        ``model_.rank`` flags exactly that share of each table.
    missing : {"mean", "drop"}
        What becomes of training rows with missing cells. Under ``"mean"``, a method that handles
        them itself does so.
    choose : {"mcc", "fuzzy"}
        How to choose between several methods.
    tune : bool
        Whether to search the method's settings, for at most ``trials`` and ``tune_seconds``.
    pos_label : optional
        The label that means defective, if its word does not say so and it sorts first.
    n_jobs : int
        Threads to use, by default one per core. The model is the same for any number.

    Attributes
    ----------
    model_ : Model
        The fitted model as plain data.
    method_ : str
        The method that was fitted, with any tuned settings.
    threshold_ : float
    classes_ : ndarray of shape (2,)
        The sorted labels. Words such as "buggy" say which means defective; otherwise the second.
    """

    def __init__(
        self,
        method: Any = "auto",
        random_state: Any = 0,
        *,
        settings: Settings | None = None,
        calibrate: bool = True,
        threshold: float | None = None,
        miss_cost: float | None = None,
        top_share: float | None = None,
        missing: str = "mean",
        choose: str = "mcc",
        tune: bool = False,
        trials: int | None = None,
        tune_seconds: float | None = None,
        pos_label: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.method = method
        self.random_state = random_state
        self.settings = settings
        self.calibrate = calibrate
        self.threshold = threshold
        self.miss_cost = miss_cost
        self.top_share = top_share
        self.missing = missing
        self.choose = choose
        self.tune = tune
        self.trials = trials
        self.tune_seconds = tune_seconds
        self.pos_label = pos_label
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
        label_known: ArrayLike | None = None,
    ) -> Self:
        """Fit to a `Table`, or to a DataFrame or array and ``y``.

        Inner folds keep ``groups`` whole, or run forward along ``times``. They then learn from a
        row only from its ``label_known`` on, which is written as ``times`` is.
        """
        recipe = self._recipe()
        if isinstance(X, Table) and y is None:
            validate_data(self, X.X, skip_check_array=True)
            examples, classes = Examples.of(X), (False, True)
        else:
            examples, classes = self._examples(X.X if isinstance(X, Table) else X, y)
        check_consistent_length(examples.X, examples.defective, groups, times, label_known)
        if groups is not None:
            examples = replace(examples, groups=_ranks(groups))
        if times is not None or label_known is not None:
            examples = _dated(examples, times, label_known)
        rows = [np.arange(len(examples.X))]
        [fitted] = Fitter(examples, recipe, n_jobs=self.n_jobs).fit(rows)
        [baseline] = Fitter(examples, baseline_recipe(recipe)).fit(rows)
        model = assemble(examples, recipe, fitted, baseline)
        self.model_ = replace(model, classes=classes, named=hasattr(self, "feature_names_in_"))
        self.classes_, self.method_, self.threshold_ = (
            self.model_.classes_,
            model.method,
            model.threshold,
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self.model_.predict_proba(rows, self.n_jobs)

    def predict(self, X: Any) -> NDArray[Any]:
        """Labels by ``threshold_``, which is seldom one half."""
        rows = self._rows(X)
        return self.model_.predict(rows, self.n_jobs)

    def explain(self, X: Any, count: int = 3) -> list[list[str]]:
        """Each row's main reasons, in words."""
        rows = self._rows(X)
        return self.model_.explain(rows, count, self.n_jobs)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file for `load_model` and the command line."""
        check_is_fitted(self)
        self.model_.save(path)

    def _recipe(self) -> Recipe:
        options = self.get_params(deep=False)
        seed = options.pop("random_state")
        del options["pos_label"], options["n_jobs"]
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        return Recipe.of(seed=int(seed), **options)

    def _examples(self, X: Any, y: Any) -> tuple[Examples, tuple[Any, Any]]:
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, y, skip_check_array=True)
            features = as_features(X)
            roles = roles_of_features(features)
            numbers, y = encode(features, roles), column_or_1d(y, warn=True)
        else:
            X, y = validate_data(self, X, y, ensure_all_finite=False)
            numbers, roles = (
                as_numbers(X),
                Roles(features=tuple(f"x{i}" for i in range(X.shape[1]))),
            )
        labels = two_classes(y)[0].tolist()
        positive = defective_class(labels) if self.pos_label is None else self.pos_label
        check_choice("pos_label", positive, labels)
        clean = labels[labels[0] == positive]
        return Examples(numbers, y == positive, roles), (clean, positive)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        if isinstance(X, Table | pd.DataFrame) or self.model_.roles.categories:
            return X
        return validate_data(self, X, reset=False, ensure_all_finite=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags


def _dated(examples: Examples, times: ArrayLike | None, known: ArrayLike | None) -> Examples:
    if times is None or (known is None and examples.label_known is not None):
        raise DataError("times and label_known must be on one scale, so give both or neither.")
    if known is None:
        return replace(examples, times=_ranks(times).astype(float))
    both = pd.concat([pd.Series(times), pd.Series(known)])
    start, end = np.split(_ranks(both).astype(float), 2)
    if (end < start).any():
        raise DataError("label_known must be written as times is, and never be before it.")
    return replace(examples, times=start, label_known=end)


def _ranks(values: ArrayLike) -> NDArray[np.intp]:
    ranks = pd.factorize(pd.Series(values), sort=True)[0]
    if (ranks < 0).any():
        raise DataError("groups, times and label_known must have a value for every row.")
    return ranks
