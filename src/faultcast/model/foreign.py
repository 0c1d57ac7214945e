"""Classifiers from other libraries, in a plain form where they have one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils import get_tags

from faultcast.forms import Form, Linear, Trees
from faultcast.forms.base import Floats, sigmoid
from faultcast.forms.trees import float32_threshold
from faultcast.learners.base import Flags, Learner

_FORESTS = (RandomForestClassifier, ExtraTreesClassifier)
_TREES = (DecisionTreeClassifier, ExtraTreeClassifier)


@dataclass(frozen=True, eq=False)
class Opaque(Form):
    """A fitted estimator that predicts for itself. It cannot go into a model file."""

    kind = "opaque"

    estimator: Any
    names: list[str]

    def probability(self, X: Floats) -> Floats:
        rows = _as_it_expects(self.estimator, X, self.names)
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(rows), dtype=float)[:, 1]
        if hasattr(self.estimator, "decision_function"):
            return sigmoid(np.asarray(self.estimator.decision_function(rows), dtype=float))
        return np.asarray(self.estimator.predict(rows), dtype=float)

    def check(self, n_features: int) -> None:
        raise ValueError(f"{type(self.estimator).__name__} has no plain form")


def fit_foreign(estimator: Any, X: Floats, defective: Flags, names: list[str], seed: int) -> Form:
    """Fit a clone, seeding whatever the user left unseeded."""
    estimator = clone(estimator)
    unseeded = (k for k, v in estimator.get_params().items() if v is None)
    estimator.set_params(**{key: seed for key in unseeded if key.endswith("random_state")})
    # A copy, since some estimators work in place.
    estimator.fit(_as_it_expects(estimator, X.copy(), names), defective.astype(int))
    return plain_form(estimator) or Opaque(estimator, names)


def takes_gaps(estimator: Any) -> bool:
    """Whether it imputes or handles missing values itself, in a way that survives `plain_form`."""
    if isinstance(estimator, Pipeline):
        return type(estimator.steps[0][1]).__name__.endswith("Imputer")
    if type(estimator) in (*_FORESTS, *_TREES) or not isinstance(estimator, BaseEstimator):
        return False
    return bool(get_tags(estimator).input_tags.allow_nan)


def plain_form(estimator: Any) -> Form | None:
    """A form that gives this fitted estimator's probabilities on complete rows, if there is one."""
    if isinstance(estimator, Learner):
        return estimator.form_
    if isinstance(estimator, Pipeline):
        *front, last = (step for _, step in estimator.steps)
        only_samples = all(hasattr(step, "fit_resample") for step in front)
        return plain_form(last) if only_samples else None
    # Exact types only: a subclass may predict in its own way.
    if type(estimator) in _FORESTS:
        return Trees.join([_tree(member.tree_) for member in estimator.estimators_])
    if type(estimator) in _TREES:
        return _tree(estimator.tree_)
    if type(estimator) is LogisticRegression:
        return Linear(
            estimator.coef_[0].astype(np.float64), float(np.ravel(estimator.intercept_)[0])
        )
    return None


def _tree(tree: Any) -> Trees:
    shares = tree.value[:, 0]
    return Trees.from_nodes(
        tree.feature,
        float32_threshold(tree.threshold),
        tree.children_left,
        tree.children_right,
        shares[:, 1] / shares.sum(axis=1),
    )


def _as_it_expects(estimator: Any, X: Floats, names: list[str]) -> Any:
    """A pipeline may pick columns by name, whereas some bare estimators refuse odd names."""
    return pd.DataFrame(X, columns=names) if isinstance(estimator, Pipeline) else X
