"""imbalanced-learn's samplers of the class border, made to work on any defect table."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from imblearn import over_sampling
from imblearn.over_sampling.base import BaseOverSampler
from sklearn.utils import Tags

from faultcast.errors import check_number
from faultcast.forms.inputs import one_hot_layout, spell_out
from faultcast.sampling.categories import category_mask
from faultcast.sampling.smote import SMOTE


class _BorderSampler(BaseOverSampler):
    """Lowers the neighbour count for small classes and keeps category codes whole.

    Where the classes have no border to sample, it samples as plain `SMOTE` does.
    """

    def __init__(
        self,
        sampling_strategy: Any = "auto",
        k_neighbors: int = 5,
        categorical_features: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.k_neighbors = k_neighbors
        self.categorical_features = categorical_features
        self.random_state = random_state

    @abstractmethod
    def _sample_border(self, X: Any, y: Any, k: int) -> tuple[Any, Any]: ...

    def _fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        check_number("k_neighbors", self.k_neighbors, 1, whole=True)
        X = X.astype(np.float64)
        is_category = category_mask(self.categorical_features, X.shape[1])
        column, level = one_hot_layout(np.where(is_category, X.max(axis=0) + 1, 0).astype(np.int32))
        k = min(self.k_neighbors, int(np.unique(y, return_counts=True)[1].min()) - 1)
        spelt, labels = self._sample_border(spell_out(X, column, level), y, k) if k else (X, y)
        if len(labels) == len(y):
            return SMOTE(**self.get_params()).fit_resample(X, y)
        blocks = [spelt[:, column == index] for index in range(X.shape[1])]
        rows = [b.argmax(axis=1) if c else b for b, c in zip(blocks, is_category, strict=True)]
        return np.column_stack(rows).astype(np.float64), labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags


class BorderlineSMOTE(_BorderSampler):
    """SMOTE from the minority rows that lie among the majority (Han, Wang and Mao, 2005)."""

    def _sample_border(self, X: Any, y: Any, k: int) -> tuple[Any, Any]:
        return over_sampling.BorderlineSMOTE(
            sampling_strategy=self.sampling_strategy,
            k_neighbors=k,
            m_neighbors=min(10, len(y) - 1),
            random_state=self.random_state,
        ).fit_resample(X, y)


class ADASYN(_BorderSampler):
    """SMOTE in proportion to each row's majority neighbours (He, Bai, Garcia and Li, 2008)."""

    def _sample_border(self, X: Any, y: Any, k: int) -> tuple[Any, Any]:
        sampler = over_sampling.ADASYN(
            sampling_strategy=self.sampling_strategy, n_neighbors=k, random_state=self.random_state
        )
        try:
            return sampler.fit_resample(X, y)
        except RuntimeError, ValueError:  # no row has majority neighbours, or shares round to 0
            return X, y
