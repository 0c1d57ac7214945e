"""A variational Gaussian mixture for each column, all fitted at once.

The updates are those of Bishop, "Pattern Recognition and Machine Learning", section 10.2, in one
dimension, with the stick-breaking weights of Blei and Jordan (2006). The priors are centred on the
column's own mean and variance, and each counts as one observation.

Metrics repeat a lot, so each distinct value is visited once, with its count. The distinct values
of all columns lie end to end in one array, and a sum over a column is a sum over its stretch.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from faultcast.forms.base import Floats

MAX_MODES = 10
CONCENTRATION = 0.001
MIN_WEIGHT = 0.005
MAX_VALUES = 5000  # order statistics that stand in for a longer column
CLUSTERING_ROUNDS = 10
VARIATIONAL_ROUNDS = 100


@dataclass(frozen=True)
class Mixture:
    """The modes of one column."""

    weights: Floats
    means: Floats
    deviations: Floats

    def draw_modes(self, values: Floats, rng: np.random.Generator) -> np.ndarray:
        """A mode for each value, drawn in proportion to the mode's responsibility for it."""
        standardised = (values[:, None] - self.means) / self.deviations
        log_odds = np.log(self.weights / self.deviations) - standardised**2 / 2
        return np.argmax(log_odds + rng.gumbel(size=log_odds.shape), axis=1)


def fit_mixtures(rows: Floats) -> list[Mixture]:
    """One mixture per column of ``rows``, none of which may be constant. Nothing is random."""
    if not rows.size:
        return []
    centre, spread = rows.mean(axis=0), rows.std(axis=0, ddof=1)
    kept = np.linspace(0, len(rows) - 1, min(len(rows), MAX_VALUES)).round().astype(int)
    columns = _Columns(((np.sort(rows, axis=0)[kept] - centre) / spread).T)

    shares = columns.cluster(min(len(rows), MAX_MODES))
    for _ in range(VARIATIONAL_ROUNDS):
        shares = columns.responsibilities(_Posterior(*columns.moments(shares)))
    posterior = _Posterior(*columns.moments(shares))

    weights = posterior.weights()
    means, deviations = centre + spread * posterior.mean, spread * np.sqrt(posterior.variance)
    return [
        Mixture(weights[live, column], means[live, column], deviations[live, column])
        for column, live in enumerate(weights.T > MIN_WEIGHT)
    ]


class _Posterior:
    """What is believed of each mode, given its moments. Arrays are modes by columns."""

    def __init__(self, count: Floats, total: Floats, squares: Floats) -> None:
        self.evidence = 1 + count
        self.mean = total / self.evidence
        self.variance = (1 + squares - total * self.mean) / self.evidence
        # Each mode breaks off a Beta(evidence, later) share of what the earlier ones left.
        self.later = CONCENTRATION + np.cumsum(count[::-1], axis=0)[::-1] - count

    def weights(self) -> Floats:
        whole = self.evidence + self.later
        weights = self.evidence / whole * np.exp(_sum_of_earlier(np.log(self.later / whole)))
        return weights / weights.sum(axis=0)

    def log_peak(self) -> Floats:
        """The expected log of weight times density at each mode's mean, up to a constant."""
        whole = digamma(self.evidence + self.later)
        log_weight = digamma(self.evidence) - whole + _sum_of_earlier(digamma(self.later) - whole)
        log_precision = digamma(self.evidence / 2) - np.log(self.evidence * self.variance)
        return log_weight + (log_precision - 1 / self.evidence) / 2


def _sum_of_earlier(terms: Floats) -> Floats:
    return np.cumsum(terms, axis=0) - terms


class _Columns:
    """The distinct values of every column, end to end. Shares are modes by values."""

    def __init__(self, columns: Floats) -> None:
        values, counts = zip(*map(np.unique_counts, columns), strict=True)
        self.values, self.counts = np.concatenate(values), np.concatenate(counts)
        self.lengths = np.array([len(distinct) for distinct in values])
        self.starts = np.cumsum(self.lengths) - self.lengths

    def moments(self, shares: Floats) -> list[Floats]:
        """Each mode's count, sum and sum of squares."""
        return [
            np.add.reduceat(shares * (self.counts * self.values**power), self.starts, axis=1)
            for power in range(3)
        ]

    def cluster(self, n_modes: int) -> Floats:
        """Hard shares by k-means, started from centres spaced evenly in rank."""
        modes = np.arange(n_modes)[:, None]
        centres = self.values[self.starts + (2 * modes + 1) * self.lengths // (2 * n_modes)]
        for _ in range(CLUSTERING_ROUNDS):
            nearest = np.abs(self.values - self._per_value(centres)).argmin(axis=0)
            shares = (nearest == modes).astype(float)
            count, total, _ = self.moments(shares)
            centres = np.where(count > 0, total / np.maximum(count, 1), centres)
        # Stick-breaking favours early modes, so the fullest go first.
        order = np.argsort(-count, axis=0, kind="stable")
        return np.take_along_axis(shares, self._per_value(order), axis=0)

    def responsibilities(self, posterior: _Posterior) -> Floats:
        shares = np.square(self.values - self._per_value(posterior.mean))
        shares *= self._per_value(-0.5 / posterior.variance)
        shares += self._per_value(posterior.log_peak())
        shares -= shares.max(axis=0)
        # The floor is far below rounding error, and spares exp its slow path near underflow.
        np.exp(np.maximum(shares, -60, out=shares), out=shares)
        return shares / shares.sum(axis=0)

    def _per_value(self, per_column: np.ndarray) -> np.ndarray:
        return np.repeat(per_column, self.lengths, axis=1)
