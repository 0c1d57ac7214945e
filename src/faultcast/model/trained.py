"""A trained model: plain data that predicts, explains and can be saved."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faultcast.display import Displayed
from faultcast.errors import DataError
from faultcast.forms.base import Floats
from faultcast.model.decision import Predictor
from faultcast.model.examples import LARGEST, encode
from faultcast.model.ranking import Ranking
from faultcast.model.reasons import Profile, explain
from faultcast.tables import Roles, Table


@dataclass(frozen=True, eq=False, repr=False)
class Model(Displayed):
    """What `train` and `DefectClassifier` learn, and `load_model` gives back.

    Attributes
    ----------
    method : str
        The method that was fitted, with any settings that were given or tuned.
    baseline : Predictor
        The ``size`` method, fitted to the same rows.
    seen : ndarray
        Hashes of the training rows, so that the model does not score itself on them.
    classes : tuple
        The label for clean modules, then that for defective ones.
    named : bool
        Whether the training columns had names to match by.
    record : dict
        Provenance and, from `train`, the measured quality.
    """

    method: str
    roles: Roles
    predictor: Predictor
    baseline: Predictor
    profile: Profile
    seen: NDArray[np.uint32]
    classes: tuple[Any, ...] = (False, True)
    named: bool = True
    record: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Model {self.method}: {len(self.roles.features)} columns>"

    @property
    def threshold(self) -> float:
        return self.predictor.decision.threshold

    @property
    def verdict(self) -> str | None:
        """What `train` measured, in words. `DefectClassifier` measures nothing."""
        if not isinstance(quality := self.record.get("quality"), dict):
            return None
        return f"Measured in training, by {quality.get('how')}. {quality.get('verdict')}"

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels in the order of `predict_proba`, which is sorted as in scikit-learn."""
        return np.sort(np.array(self.classes))

    def probability(self, X: Any, n_jobs: int | None = -1) -> Floats:
        """The probability that each row of a table, DataFrame or array is defective."""
        return self.predictor.probability(self.encode(X), n_jobs)

    def predict_proba(self, X: Any, n_jobs: int | None = -1) -> Floats:
        defective = self.probability(X, n_jobs)
        return np.column_stack([1 - defective, defective])[:, np.argsort(np.array(self.classes))]

    def predict(self, X: Any, n_jobs: int | None = -1) -> NDArray[Any]:
        """Each row's label, by the model's threshold and whatever rows come with it."""
        return np.array(self.classes)[(self.probability(X, n_jobs) >= self.threshold).astype(int)]

    def explain(self, X: Any, count: int = 3, n_jobs: int | None = -1) -> list[list[str]]:
        """Each row's main reasons, in words."""
        return explain(self.predictor.form, self.profile, self.roles, self.encode(X), count, n_jobs)

    def rank(
        self,
        source: Any,
        *,
        per_line: bool = False,
        label: str | None = None,
        id: str | Iterable[str] = (),
    ) -> Ranking:
        """The modules of a file, data set or DataFrame, riskiest first or by risk ``per_line``."""
        from faultcast.tables import load_like

        table = (
            source
            if isinstance(source, Table)
            else load_like(source, self.roles, label=label, id=id)
        )
        return Ranking(self, table, per_line)

    def save(self, path: str | os.PathLike[str]) -> None:
        from faultcast.model.storage import save_model

        save_model(self, path)

    def encode(self, X: Any) -> Floats:
        """Rows as the numbers that the model takes. Named columns are matched by name."""
        if isinstance(X, Table):
            if (
                X.roles.features == self.roles.features
                and X.roles.categories == self.roles.categories
            ):
                return encode(X.X, self.roles)
            X = X.X
        if isinstance(X, str | os.PathLike) or (self.named and hasattr(X, "columns")):
            from faultcast.tables import load_like

            return encode(load_like(X, self.roles).X, self.roles)
        if (shape := np.shape(X))[1:] != (len(self.roles.features),):
            raise DataError(
                f"The model takes rows of {len(self.roles.features)} columns, not an array of "
                f"shape {shape}."
            )
        if self.roles.categories:
            import pandas as pd

            from faultcast.tables import load_like

            frame = pd.DataFrame(X).set_axis(self.roles.features, axis=1)
            return encode(load_like(frame, self.roles).X, self.roles)
        return as_numbers(X)


def as_numbers(X: Any) -> Floats:
    """An array's cells as floats, with infinities counted as missing."""
    rows = np.ascontiguousarray(X, dtype=np.float64)
    if (np.abs(rows) > LARGEST).any():
        return np.where(np.isinf(rows), np.nan, rows.clip(-LARGEST, LARGEST))
    return rows
