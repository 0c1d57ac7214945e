"""C4.5 decision trees, by the rules of WEKA's J48."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from faultcast.errors import DataError, check_choice, check_number
from faultcast.forms.rules import tree_rules
from faultcast.forms.trees import LEAF, Trees
from faultcast.learners.c45_growth import Nodes, grow
from faultcast.learners.c45_pruning import collapse, prune, reachable
from faultcast.learners.sorting import SortedLearner, SortedTable


class C45Classifier(SortedLearner):
    """A C4.5 tree (Quinlan, "C4.5: Programs for Machine Learning", 1993, release 8).

    It gives the trees of WEKA's J48 on numeric features. A row that lacks a tested value follows
    both branches. Unlike J48, it ignores rows of weight zero, and reads whole-number weights as
    repeated rows.

    Parameters
    ----------
    confidence : float, default=0.25
        Of the error estimates used in pruning. Lower values prune more. J48's ``-C``.
    min_samples_leaf : int, default=2
        The least weight on each side of a test. J48's ``-M``.
    prune : bool, default=True
        False is J48's ``-U``.
    subtree_raising : bool, default=True
        Whether pruning may replace a node by its heavier child. False is J48's ``-S``.

    Attributes
    ----------
    node_weights_ : ndarray of shape (n_nodes, 2)
        The clean and the defective training weight at each node of ``form_``.
    """

    form_: Trees

    def __init__(
        self,
        confidence: float = 0.25,
        min_samples_leaf: int = 2,
        prune: bool = True,
        subtree_raising: bool = True,
    ) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf
        self.prune = prune
        self.subtree_raising = subtree_raising

    def rules(self, feature_names: Sequence[str] | None = None) -> str:
        """The tree as one rule per leaf. Names default to those of the training columns."""
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None) if feature_names is None else feature_names
        if names is None:
            names = [f"x{column}" for column in range(self.n_features_in_)]
        if len(names) != self.n_features_in_:
            raise DataError(
                f"Got {len(names)} feature names for a tree of {self.n_features_in_} features. "
                "Give one name per training column."
            )
        return tree_rules(self.form_, names, self.node_weights_.sum(axis=1))

    def _check_settings(self) -> None:
        check_number("confidence", self.confidence, 1e-6, 0.5)
        check_number("min_samples_leaf", self.min_samples_leaf, 1, 1e12, whole=True)
        check_choice("prune", self.prune, (True, False))
        check_choice("subtree_raising", self.subtree_raising, (True, False))

    def _learn(self, table: SortedTable) -> None:
        values, rows, min_leaf = table.values, table.rows, float(self.min_samples_leaf)
        nodes = grow(values.copy(), rows.copy(), table.signed_weights, table.copies, min_leaf)
        collapse(nodes)
        _lower_thresholds(nodes, table)
        if self.prune:
            prune(
                nodes,
                table.X,
                rows[0].copy(),
                table.signed_weights,
                confidence=float(self.confidence),
                z=NormalDist().inv_cdf(1 - self.confidence),
                raising=bool(self.subtree_raising),
                complete=not np.isnan(values[:, -1]).any(),
            )
        kept = reachable(nodes)
        nodes = nodes[kept]
        is_test = nodes["feature"] != LEAF
        child = np.zeros(len(nodes), np.int32)
        child[is_test] = kept.cumsum()[nodes["child"][is_test]] - 1
        weight = nodes["clean"] + nodes["defective"]
        probability = nodes["defective"] / weight
        probability[np.abs(probability - 0.5) < 1e-12] = 0.5  # rounding must not break a tie

        self.node_weights_ = np.column_stack([nodes["clean"], nodes["defective"]])
        self.form_ = Trees(
            roots=np.zeros(1, np.int32),
            feature=nodes["feature"].copy(),
            number=np.where(is_test, nodes["threshold"], probability),
            child=child,
            left_share=np.where(is_test, np.minimum(weight[child] / weight, 1.0), 0.0),
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _lower_thresholds(nodes: Nodes, table: SortedTable) -> None:
    """Move each threshold down to a value of the whole training set, so rules quote real ones."""
    feature, threshold = nodes["feature"], nodes["threshold"]
    for column in set(feature.tolist()) - {LEAF}:
        tests, values = feature == column, table.values[column]
        threshold[tests] = values[values.searchsorted(threshold[tests], "right") - 1]
