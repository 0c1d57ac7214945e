"""Binary decision trees, one or many, in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faultcast.forms.base import Floats, Form, require, require_array, sigmoid

Indices = NDArray[np.int32]
LEAF = -1


def float32_threshold(threshold: ArrayLike) -> Floats:
    """The ``t`` for which ``x <= t`` exactly when ``float32(x) <= threshold``.

    scikit-learn's trees round their input to single precision, and `Trees` does not.
    """
    nearest = np.asarray(threshold, dtype=np.float32)
    below = np.where(nearest > np.asarray(threshold), np.nextafter(nearest, -np.inf), nearest)
    halfway = (below.astype(np.float64) + np.nextafter(below, np.inf)) / 2
    return np.where(halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf))


@dataclass(frozen=True, eq=False)
class Trees(Form):
    """The mean of the leaf values that a row reaches, one in each tree.

    Attributes
    ----------
    roots
        The first node of each tree.
    feature
        The column that each node tests, or `LEAF`.
    number
        A test's threshold, or a leaf's value.
    child
        Where a row goes if ``x <= number``. Otherwise it goes to the node after that one.
    left_share
        The weight of each node's first child. A row that lacks the tested value follows both
        branches in this proportion. Without it, the trees take complete rows only.
    leaves
        Whether the values are probabilities or log-odds.
    """

    kind = "trees"

    roots: Indices
    feature: Indices
    number: Floats
    child: Indices
    left_share: Floats | None = None
    leaves: Literal["probability", "log-odds"] = "probability"

    @classmethod
    def from_nodes(
        cls,
        feature: ArrayLike,
        threshold: ArrayLike,
        left: ArrayLike,
        right: ArrayLike,
        value: ArrayLike,
        left_share: ArrayLike | None = None,
        leaves: Literal["probability", "log-odds"] = "probability",
    ) -> Self:
        """Lay out one tree. Parents come before their children; leaves have a negative feature."""
        feature = np.asarray(feature)
        is_test = feature >= 0
        order = np.zeros(len(feature), dtype=np.intp)
        order[1::2], order[2::2] = np.asarray(left)[is_test], np.asarray(right)[is_test]
        return cls(
            roots=np.zeros(1, dtype=np.int32),
            feature=np.where(is_test, feature, LEAF)[order].astype(np.int32),
            number=np.where(is_test, threshold, value)[order].astype(np.float64),
            child=np.where(is_test, 2 * is_test.cumsum() - 1, 0)[order].astype(np.int32),
            left_share=None if left_share is None else np.where(is_test, left_share, 0.0)[order],
            leaves=leaves,
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """One form that averages all the trees of ``parts``, which must be of one sort."""
        starts = np.cumsum([0, *(len(part.feature) for part in parts[:-1])], dtype=np.int32)
        placed = list(zip(parts, starts, strict=True))
        shares = [part.left_share for part in parts if part.left_share is not None]
        return cls(
            roots=np.concatenate([part.roots + start for part, start in placed]),
            feature=np.concatenate([part.feature for part in parts]),
            number=np.concatenate([part.number for part in parts]),
            child=np.concatenate([part.child + start for part, start in placed]),
            left_share=np.concatenate(shares) if shares else None,
            leaves=parts[0].leaves,
        )

    @property
    def is_single(self) -> bool:
        """Whether this is one tree of probabilities."""
        return len(self.roots) == 1 and self.leaves == "probability"

    def probability(self, X: Floats) -> Floats:
        mean = self.mean_value(X)
        return sigmoid(mean) if self.leaves == "log-odds" else mean.clip(0, 1)

    def mean_value(self, X: Floats) -> Floats:
        """The mean leaf value of each row."""
        from faultcast.forms import descent  # Numba is slow to import

        X = np.require(X, np.float64, ["C", "W"])
        total = descent.sum_leaves(*self._packed, self.roots, X)
        if self.left_share is not None and (holed := np.isnan(X).any(axis=1)).any():
            total[holed] = descent.sum_shared_leaves(
                self.roots, self.feature, self.number, self.child, self.left_share, X[holed]
            )
        return total / len(self.roots)

    @cached_property
    def _packed(self) -> tuple[NDArray[Any], Floats]:
        from faultcast.forms import descent

        return descent.pack(self.feature, self.number, self.child), self.number

    def check(self, n_features: int) -> None:
        require_array(self.roots, "roots", np.int32, (None,))
        require_array(self.feature, "feature", np.int32, (None,))
        n_nodes = len(self.feature)
        require_array(self.number, "number", np.float64, (n_nodes,))
        require_array(self.child, "child", np.int32, (n_nodes,))
        require((self.feature >= LEAF) & (self.feature < n_features), "known columns")
        tests = np.flatnonzero(self.feature != LEAF)
        require(self.child[tests] > tests, "children after their parents")
        reached = np.concatenate([self.roots, self.child[tests], self.child[tests] + 1])
        require(n_nodes and np.array_equal(np.sort(reached), np.arange(n_nodes)), "whole trees")
        require(self.leaves in ("probability", "log-odds"), "a known sort of leaf")
        if self.left_share is not None:
            require_array(self.left_share, "left_share", np.float64, (n_nodes,))
