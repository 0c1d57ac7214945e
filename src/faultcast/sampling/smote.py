"""SMOTE: synthetic rows on the way from a minority row to one of its neighbours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling.base import BaseOverSampler
from numpy.typing import NDArray
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array

from faultcast.errors import check_choice, check_number
from faultcast.forms.base import Floats
from faultcast.sampling.categories import category_mask


class Neighbourhood:
    """The rows of one class and their nearest neighbours, found once for any number of draws."""

    def __init__(
        self, rows: Floats, k_neighbors: int, categorical_features: Sequence[int] | None = None
    ) -> None:
        self.rows = rows.astype(float)
        self.is_category = category_mask(categorical_features, rows.shape[1])
        self.neighbours = np.zeros((1, 1), np.intp)  # a lone row is its own neighbour
        if len(rows) > 1:
            points = self._points()
            search = NearestNeighbors(n_neighbors=min(k_neighbors + 1, len(rows))).fit(points)
            self.neighbours = search.kneighbors(points, return_distance=False)[:, 1:]

    def _points(self) -> Floats:
        """Coordinates in which two codes differ by the numbers' median standard deviation."""
        # Scaling by a power of two changes no neighbour, and keeps squares from overflowing.
        numbers = self.rows[:, ~self.is_category]
        numbers = np.ldexp(numbers, -np.frexp(np.abs(numbers).max(initial=0))[1])
        spread = np.median(numbers.std(axis=0)) if numbers.size else 0.0
        corner = (spread or np.ptp(numbers, axis=0).max(initial=0) or 1.0) / np.sqrt(2)
        one_hot = [codes[:, None] == np.unique(codes) for codes in self.rows.T[self.is_category]]
        return np.hstack([numbers, *(corner * block for block in one_hot)])

    def draw(
        self, n: int, random: np.random.RandomState, *, per_feature: bool = False
    ) -> tuple[Floats, NDArray[np.intp]]:
        """``n`` synthetic rows, and the row that seeded each."""
        n_rows, k = self.neighbours.shape
        if per_feature:
            seeds = np.resize(random.permutation(n_rows), n)
            choices = random.randint(k, size=n)
        else:
            seeds, choices = np.divmod(random.randint(n_rows * k, size=n), k)
        fraction = random.uniform(size=(n, self.rows.shape[1] if per_feature else 1))
        start, end = self.rows[seeds], self.rows[self.neighbours[seeds, choices]]
        new = start + fraction * (end - start)
        for column in np.flatnonzero(self.is_category):
            new[:, column] = _commonest(self.rows[self.neighbours[seeds], column], random)
        return new, seeds


def _commonest(codes: Floats, random: np.random.RandomState) -> Floats:
    """The code that is most common in each row, with ties broken at random."""
    votes = random.uniform(size=codes.shape)
    for other in codes.T:
        votes += codes == other[:, None]
    return codes[np.arange(len(codes)), votes.argmax(axis=1)]


class SMOTE(BaseOverSampler):
    """Synthetic minority over-sampling (Chawla, Bowyer, Hall and Kegelmeyer, 2002).

    By default a seed gives the rows of imbalanced-learn's ``SMOTE``, except that integer columns
    come back as floats and are not truncated.

    Parameters
    ----------
    sampling_strategy : str, float, dict or callable, default="auto"
        How many rows each class should end with, as everywhere in imbalanced-learn.
    k_neighbors : int, default=5
        Neighbours by unscaled Euclidean distance. It is lowered for a class with too few rows,
        and a class of one row is copied.
    per_feature : bool, default=False
        WEKA's variant: a separate fraction for each feature, and every row seeds as many samples
        as any other, give or take one.
    categorical_features : list of int, optional
        Columns of category codes. As in SMOTE-NC, a synthetic row takes the code that is most
        common among its seed's neighbours.
    random_state : int, RandomState or None
    """

    def __init__(
        self,
        sampling_strategy: Any = "auto",
        k_neighbors: int = 5,
        per_feature: bool = False,
        categorical_features: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.k_neighbors = k_neighbors
        self.per_feature = per_feature
        self.categorical_features = categorical_features
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The rows of ``X`` and ``y``, followed by the synthetic ones."""
        check_number("k_neighbors", self.k_neighbors, 1, whole=True)
        check_choice("per_feature", self.per_feature, (True, False))
        if isinstance(X, pd.DataFrame):  # whose column types imbalanced-learn would restore
            numeric = X.dtypes[~category_mask(self.categorical_features, X.shape[1])]
            X = X.astype({name: float for name, dtype in numeric.items() if dtype.kind != "f"})
        return super().fit_resample(X, y)

    def _fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        X = check_array(X, accept_sparse=True, dtype=[np.float64, np.float32])
        random = check_random_state(self.random_state)
        new, labels = [], [y]
        for label, n in self.sampling_strategy_.items():
            if n:
                rows = X[y == label].toarray() if sparse.issparse(X) else X[y == label]
                near = Neighbourhood(rows, self.k_neighbors, self.categorical_features)
                new.append(near.draw(n, random, per_feature=self.per_feature)[0])
                labels.append(np.full(n, label, dtype=y.dtype))
        if sparse.issparse(X):
            return sparse.vstack([X, *map(type(X), new)], X.format, X.dtype), np.concatenate(labels)
        return np.vstack([X, *new], dtype=X.dtype), np.concatenate(labels)
