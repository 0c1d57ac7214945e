"""Random forests and extremely randomised trees."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from faultcast.errors import check_choice, check_number
from faultcast.forms.base import Floats
from faultcast.forms.trees import LEAF, Indices, Trees
from faultcast.learners.base import Flags, Learner
from faultcast.learners.random_trees import Bins, bin_columns, grow_trees
from faultcast.threads import in_threads

BATCH = 25  # trees per task; fixed, so that the forest is the same for any number of threads


class ForestClassifier(Learner):
    """Breiman's random forest (2001) or, with ``random_cuts``, Geurts' extra trees (2006).

    Columns are cut into at most 256 bins first, and a random cut is uniform over bins, so
    neither form cares how a metric is scaled.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    min_leaf : int
        The fewest drawn rows in a leaf.
    max_features : float or None
        The share of columns tried at each node. By default, the square root of their number.
    random_cuts : bool
        Try one random cut per column, not the best one.
    balance : float
        From 0, which draws the classes at their own rates, to 1, which draws only as many rows
        of the common class as of the rare one (Chen, Liaw and Breiman, 2004).
    max_rows : int
        The most rows drawn for one tree, which bounds the size of the model.

    Attributes
    ----------
    held_out_ : ndarray of shape (n_rows,)
        Each training row's probability from the trees that never drew it.
    """

    scores_held_out = True

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        min_leaf: int = 1,
        max_features: float | None = None,
        random_cuts: bool = False,
        balance: float = 0.0,
        max_rows: int = 100_000,
        n_jobs: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.min_leaf = min_leaf
        self.max_features = max_features
        self.random_cuts = random_cuts
        self.balance = balance
        self.max_rows = max_rows
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, defective = self._training_data(X, y)
        return self.fit_binned(*bin_columns(rows), defective)

    def fit_binned(self, bins: Bins, edges: Floats, defective: Flags) -> Self:
        """Learn ``form_`` and ``held_out_`` from the output of `bin_columns`."""
        check_number("n_estimators", self.n_estimators, 1, 10_000, whole=True)
        check_number("min_leaf", self.min_leaf, 1, 2**30, whole=True)
        check_number("max_features", self.max_features or 0, 0, 1)
        check_choice("random_cuts", self.random_cuts, (True, False))
        check_number("balance", self.balance, 0, 1)
        check_number("max_rows", self.max_rows, 2, whole=True)
        sizes = np.diff([*range(0, self.n_estimators, BATCH), self.n_estimators])
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=len(sizes))

        parts, out_of_bag = [], np.zeros((2, len(defective)))
        for trees, tallies in in_threads(
            lambda batch: self._grow(bins, edges, defective, *batch),
            list(zip(sizes.tolist(), seeds.tolist(), strict=True)),
            self.n_jobs,
        ):
            parts.append(trees)
            out_of_bag += tallies
        self.form_ = Trees.join(parts)
        total, count = out_of_bag
        self.held_out_ = np.where(count > 0, total / count.clip(1), defective.mean())
        return self

    def _grow(
        self, bins: Bins, edges: Floats, defective: Flags, n_trees: int, seed: int
    ) -> tuple[Trees, Floats]:
        draws = self._draw(defective, n_trees, np.random.default_rng(seed))
        wanted = self.max_features * len(bins) if self.max_features else np.sqrt(len(bins))
        room = n_trees * (2 * draws.shape[1] // self.min_leaf + 1)
        roots = np.empty(n_trees, np.int32)
        feature, number, child = np.empty(room, np.int32), np.empty(room), np.empty(room, np.int32)
        out_of_bag = np.zeros((2, len(defective)))
        used = grow_trees(
            *(bins, defective.view(np.uint8), draws),
            *(max(int(wanted), 1), int(self.min_leaf), bool(self.random_cuts), seed),
            *(roots, feature, number, child, out_of_bag),
        )
        feature, number, child = feature[:used].copy(), number[:used].copy(), child[:used].copy()
        tests = feature != LEAF
        number[tests] = edges[feature[tests], number[tests].astype(np.intp)]
        return Trees(roots, feature, number, child), out_of_bag

    def _draw(self, defective: Flags, n_trees: int, random: np.random.Generator) -> Indices:
        """A bootstrap sample per tree, drawn within each class so that no tree lacks one."""
        classes = [np.flatnonzero(~defective), np.flatnonzero(defective)]
        counts = np.array([len(rows) for rows in classes])
        wanted = counts * (counts.min() / counts) ** self.balance
        wanted *= min(1, self.max_rows / wanted.sum())
        return np.hstack(
            [
                rows.astype(np.int32)[random.integers(len(rows), size=(n_trees, max(round(n), 1)))]
                for rows, n in zip(classes, wanted, strict=True)
            ]
        )
