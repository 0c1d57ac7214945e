"""A Bayesian network over discretised metrics, by the rules of WEKA's BayesNet."""

import numpy as np
from sklearn.utils import Tags

from faultcast.errors import check_number
from faultcast.forms.binned import MAX_PARENTS, NO_PARENT, BinnedTable, Indices, bin_rows
from faultcast.learners.k2 import find_parents
from faultcast.learners.mdl import Bins, discretise
from faultcast.learners.sorting import SortedLearner, SortedTable


class BayesNetClassifier(SortedLearner):
    """MDL discretisation (Fayyad and Irani, 1993), then K2 (Cooper and Herskovits, 1992).

    The class is a parent of every feature, and a missing value takes its feature's heaviest
    bin. Unlike WEKA, it ignores rows of weight zero, reads whole-number weights as repeated
    rows, and adds no parent that would take a table past 65,536 cells.

    Parameters
    ----------
    max_parents : int, default=1
        The most parents of a feature, the class included. One is naive Bayes. With more, each
        feature chooses its other parents among the columns before it.
    alpha : float, default=0.5
        Added to every count, in the search and in the estimates.

    Attributes
    ----------
    cuts_ : list of ndarray
        Each feature's cuts.
    parents_ : list of list of int
        Each feature's parents other than the class, in the order in which they were added.
    """

    form_: BinnedTable

    def __init__(self, max_parents: int = 1, alpha: float = 0.5) -> None:
        self.max_parents = max_parents
        self.alpha = alpha

    def _check_settings(self) -> None:
        check_number("max_parents", self.max_parents, 1, whole=True)
        check_number("alpha", self.alpha, 1e-9, 1e9)

    def _learn(self, table: SortedTable) -> None:
        bins = discretise(table)
        n_bins, alpha = bins.n_bins, float(self.alpha)
        usual_bin = _heaviest_bins(bins)
        counts = bins.weights.copy()
        counts[bins.starts + usual_bin] += bins.missing
        n_states = np.ones(len(n_bins), np.intp)  # of each feature's parents

        self.parents_: list[list[int]] = [[] for _ in n_bins]
        if limit := min(self.max_parents - 1, MAX_PARENTS):
            binned, tables = bin_rows(table.X, n_bins, bins.cuts, usual_bin), []
            for column in range(len(n_bins)):
                found, weights = find_parents(table, binned, n_bins, column, limit, alpha)
                self.parents_[column], n_states[column] = found[::-1], n_bins[found].prod()
                tables.append(weights)
            counts = np.concatenate(tables)
        parents = np.full((len(n_bins), max(map(len, self.parents_))), NO_PARENT, np.int32)
        for row, found in zip(parents, self.parents_, strict=True):
            row[: len(found)] = found[::-1]

        counts += alpha
        lengths = n_bins.repeat(n_states)  # of the runs of cells that make one distribution
        totals = np.add.reduceat(counts, lengths.cumsum() - lengths).repeat(lengths, axis=0)
        likelihood = np.log(counts / totals)
        prior = np.log(np.bincount(table.defective, table.weights, minlength=2) + alpha)

        self.cuts_ = np.split(bins.cuts, (n_bins - 1).cumsum()[:-1])
        self.form_ = BinnedTable(
            n_bins=n_bins,
            cuts=bins.cuts,
            usual_bin=usual_bin,
            parents=parents,
            log_odds=likelihood[:, 1] - likelihood[:, 0],
            intercept=float(prior[1] - prior[0]),
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _heaviest_bins(bins: Bins) -> Indices:
    """Each column's bin of most weight, the first on ties."""
    column = np.arange(len(bins.n_bins)).repeat(bins.n_bins)
    order = np.lexsort((-bins.weights.sum(axis=1), column))
    return (order[bins.starts] - bins.starts).astype(np.int32)
