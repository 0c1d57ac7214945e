"""How well probabilities and flags match the labels. An undefined score is NaN, but MCC is 0."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

TITLES = {
    "mcc": "MCC",
    "auc": "AUC",
    "average_precision": "Average precision",
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
    "weighted_f1": "Class-weighted F",
    "accuracy": "Accuracy",
    "brier": "Brier score",
    "mse": "MSE",
    "r2": "R²",
    "found_in_20": "Found in 20% of lines",
}
LOWER_IS_BETTER = frozenset({"brier", "mse"})
EFFORT = 0.2


@dataclass(frozen=True, eq=False)
class Outcome:
    """A model's answers on rows that it never saw, beside the truth.

    Where several models answered, ``fold`` says which. Their probabilities are on different
    scales, so rows are only ever ranked against, or correlated with, rows of their own fold.
    """

    defective: Flags
    probability: Floats
    flagged: Flags
    lines: Floats | None = None
    fold: NDArray[np.intp] | None = None

    @cached_property
    def parts(self) -> list[tuple[Any, Outcome]]:
        """The rows of each fold, and their outcome alone."""
        if self.fold is None:
            return [(slice(None), self)]
        folds = (np.flatnonzero(self.fold == fold) for fold in np.unique(self.fold))
        return [(rows, self._take(rows)) for rows in folds]

    def _take(self, rows: NDArray[np.intp]) -> Outcome:
        lines = None if self.lines is None else self.lines[rows]
        return Outcome(self.defective[rows], self.probability[rows], self.flagged[rows], lines)

    def scores(self) -> dict[str, float]:
        """Every score in `TITLES`."""
        ones = np.ones((1, len(self.defective)))
        return {name: float(values[0]) for name, values in self.weighted_scores(ones).items()}

    @np.errstate(invalid="ignore", divide="ignore")
    def weighted_scores(self, weights: Floats) -> dict[str, Floats]:
        """The scores under each row of ``weights``, which count copies of the modules."""
        parts = [(part, weights[:, rows]) for rows, part in self.parts]
        by_fold = np.array([(own @ part._cells).T for part, own in parts])
        tp, fp, fn, tn = by_fold.sum(axis=0)
        n = tp + fp + fn + tn
        rate = (tp + fn) / n
        f1, clean_f1 = 2 * tp / (2 * tp + fp + fn), 2 * tn / (2 * tn + fp + fn)
        mse = weights @ self._squared_errors / n

        ranking = np.array([part._ranking_scores(own) for part, own in parts])
        counted = by_fold.sum(axis=1, keepdims=True) * ~np.isnan(ranking)
        auc, average_precision, found = np.nansum(ranking * (counted / counted.sum(axis=0)), axis=0)
        undefined = np.where(counted.any(axis=0), 0, np.nan)
        return {
            "mcc": _mcc_within(by_fold),
            "auc": auc + undefined[0],
            "average_precision": average_precision + undefined[1],
            "precision": tp / (tp + fp),
            "recall": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "f1": f1,
            "weighted_f1": np.nansum([rate * f1, (1 - rate) * clean_f1], axis=0),
            "accuracy": (tp + tn) / n,
            "brier": mse,
            "mse": mse,
            "r2": 1 - mse / np.where((rate > 0) & (rate < 1), rate * (1 - rate), np.nan),
            "found_in_20": found + undefined[2],
        }

    # What no weight alters is worked out once, since a bootstrap scores hundreds of weightings.

    @cached_property
    def _squared_errors(self) -> Floats:
        return (self.probability - self.defective) ** 2

    @cached_property
    def _cells(self) -> Floats:
        truth, flagged = self.defective, self.flagged
        cells = [truth & flagged, ~truth & flagged, truth & ~flagged, ~truth & ~flagged]
        return np.column_stack(cells).astype(float)

    @cached_property
    def _by_risk(self) -> _Order:
        return _Order(self.probability, self.defective, np.ones(len(self.defective)))

    @cached_property
    def _by_risk_per_line(self) -> _Order:
        cost = np.ones(len(self.defective)) if self.lines is None else reading_cost(self.lines)
        return _Order(self.probability / cost, cost, self.defective)

    def _ranking_scores(self, weights: Floats) -> list[Floats]:
        """AUC, average precision and the share of defective modules found within `EFFORT`."""
        hits, seen = self._by_risk.running_totals(weights)
        new_hits, new_alarms = np.diff(hits), np.diff(seen - hits)
        defective, clean = hits[:, -1], seen[:, -1] - hits[:, -1]
        found = np.full(len(weights), np.nan)
        if self.lines is not None:
            curves = zip(*self.gain_curves(weights), strict=True)
            found = np.array([np.interp(EFFORT, *curve) for curve in curves])
        return [
            (new_alarms * (hits[:, 1:] - new_hits / 2)).sum(axis=1) / defective / clean,
            np.nansum(new_hits * (hits / seen)[:, 1:], axis=1) / defective,
            found,
        ]

    @np.errstate(invalid="ignore", divide="ignore")
    def gain_curves(self, weights: Floats) -> tuple[Floats, Floats]:
        """Shares of lines read and of defective modules found, most risk per line first.

        Without sizes, every module costs the same to read.
        """
        read, found = self._by_risk_per_line.running_totals(weights)
        return read / read[:, -1:], found / found[:, -1:]

    def gain_curve(self, read: Floats) -> Floats:
        """The share of defective modules found at each share ``read``, as a mean over folds."""

        def found(part: Outcome, ones: Floats) -> Floats:
            return np.interp(read, *(curve[0] for curve in part.gain_curves(ones)))

        return self._mean_curve(found)

    def precision_curve(self, recall: Floats) -> Floats:
        """The precision on first reaching each ``recall`` above zero, as a mean over folds."""

        def precision(part: Outcome, ones: Floats) -> Floats:
            [hits], [seen] = part._by_risk.running_totals(ones)
            reached = hits.searchsorted(recall * hits[-1])
            return hits[reached] / seen[reached]

        return self._mean_curve(precision)

    def _mean_curve(self, curve: Callable[[Outcome, Floats], Floats]) -> Floats:
        parts = [part for _, part in self.parts if part.defective.any()]
        sizes = [len(part.defective) for part in parts]
        curves = [curve(part, np.ones((1, n))) for part, n in zip(parts, sizes, strict=True)]
        return np.average(curves, axis=0, weights=sizes)

    def calibration_curve(self) -> tuple[Floats, Floats]:
        """Mean probability and defect rate in up to ten equal groups, by rank."""
        n_groups = int(np.clip(len(self.defective) // 30, 1, 10))
        edges = np.quantile(self.probability, np.linspace(0, 1, n_groups + 1)[1:-1])
        _, group, size = np.unique(
            edges.searchsorted(self.probability), return_inverse=True, return_counts=True
        )
        return np.bincount(group, self.probability) / size, np.bincount(
            group, self.defective
        ) / size


def reading_cost(lines: Floats) -> Floats:
    """Lines to read: at least one, and the median where the size is unknown."""
    known = lines[~np.isnan(lines)]
    return np.maximum(np.nan_to_num(lines, nan=np.median(known) if len(known) else 1), 1)


def mcc(hits: Any, flagged: Any, defective: Any, n: Any) -> Floats:
    """Matthews' correlation from counts, which may be expected counts. It is 0 if undefined."""
    spread = np.sqrt(1.0 * flagged * (n - flagged) * defective * (n - defective))
    return (1.0 * hits * n - 1.0 * flagged * defective) / np.where(spread > 0, spread, np.inf)


def _mcc_within(by_fold: Floats) -> Floats:
    """The correlation of flags and labels about each fold's own means. For one fold it is `mcc`."""
    tp, fp, fn, tn = by_fold.swapaxes(0, 1)
    n = (tp + fp + fn + tn).clip(1e-12)
    covariance, of_flags, of_labels = (
        (moment / n).sum(axis=0)
        for moment in (tp * tn - fp * fn, (tp + fp) * (fn + tn), (tp + fn) * (fp + tn))
    )
    return covariance / np.where(of_flags * of_labels > 0, np.sqrt(of_flags * of_labels), np.inf)


class _Order:
    """Rows by descending key. Tied rows enter together: their order never counts."""

    def __init__(self, key: Floats, *amounts: NDArray[Any]) -> None:
        self.rows = np.argsort(-key, kind="stable")
        self.ends = np.append(np.flatnonzero(np.diff(key[self.rows])), len(key) - 1)
        self.amounts = [amount[self.rows] for amount in amounts]

    def running_totals(self, weights: Floats) -> list[Floats]:
        """Each amount's weighted totals, from zero."""
        weights, zero = weights[:, self.rows], np.zeros((len(weights), 1))
        totals = ((weights * amount).cumsum(axis=1) for amount in self.amounts)
        return [np.hstack([zero, total[:, self.ends]]) for total in totals]


def defined(scores: Mapping[str, float]) -> dict[str, float | None]:
    """Scores fit for JSON, which has no NaN."""
    return {name: None if np.isnan(value) else float(value) for name, value in scores.items()}
