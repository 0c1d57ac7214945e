"""How well probabilities and flags match the labels. An undefined score is NaN, but MCC is 0."""

from collections.abc import Mapping
from dataclasses import dataclass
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
    """A model's answers on rows that it never saw, beside the truth."""

    defective: Flags
    probability: Floats
    flagged: Flags
    lines: Floats | None = None

    def scores(self) -> dict[str, float]:
        """Every score in `TITLES`."""
        ones = np.ones((1, len(self.defective)))
        return {name: float(values[0]) for name, values in self.weighted_scores(ones).items()}

    @np.errstate(invalid="ignore", divide="ignore")
    def weighted_scores(self, weights: Floats) -> dict[str, Floats]:
        """The scores under each row of ``weights``, which count copies of the modules."""
        truth, flagged = self.defective, self.flagged
        cells = [truth & flagged, ~truth & flagged, truth & ~flagged, ~truth & ~flagged]
        tp, fp, fn, tn = (weights @ np.column_stack(cells)).T
        n = tp + fp + fn + tn
        rate = (tp + fn) / n
        f1, clean_f1 = 2 * tp / (2 * tp + fp + fn), 2 * tn / (2 * tn + fp + fn)
        mse = weights @ (self.probability - truth) ** 2 / n

        hits, seen = _running_totals(self.probability, weights * truth, weights)
        new_hits, new_alarms = np.diff(hits), np.diff(seen - hits)
        return {
            "mcc": mcc(tp, tp + fp, tp + fn, n),
            "auc": (new_alarms * (hits[:, 1:] - new_hits / 2)).sum(axis=1) / (tp + fn) / (fp + tn),
            "average_precision": np.nansum(new_hits * (hits / seen)[:, 1:], axis=1) / (tp + fn),
            "precision": tp / (tp + fp),
            "recall": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "f1": f1,
            "weighted_f1": np.nansum([rate * f1, (1 - rate) * clean_f1], axis=0),
            "accuracy": (tp + tn) / n,
            "brier": mse,
            "mse": mse,
            "r2": 1 - mse / np.where((rate > 0) & (rate < 1), rate * (1 - rate), np.nan),
            "found_in_20": self._found_within(EFFORT, weights),
        }

    def _found_within(self, effort: float, weights: Floats) -> Floats:
        if self.lines is None:
            return np.full(len(weights), np.nan)
        curves = zip(*self.gain_curves(weights), strict=True)
        return np.array([np.interp(effort, read, found) for read, found in curves])

    @np.errstate(invalid="ignore", divide="ignore")
    def gain_curves(self, weights: Floats) -> tuple[Floats, Floats]:
        """Shares of lines read and of defective modules found, most risk per line first.

        Without sizes, every module costs the same to read.
        """
        cost = np.ones(len(self.defective)) if self.lines is None else reading_cost(self.lines)
        read, found = _running_totals(
            self.probability / cost, weights * cost, weights * self.defective
        )
        return read / read[:, -1:], found / found[:, -1:]

    def precision_recall_curve(self) -> tuple[Floats, Floats]:
        """Recall and precision at every threshold."""
        counts = np.ones((1, len(self.defective)))
        [hits], [seen] = _running_totals(self.probability, counts * self.defective, counts)
        return hits[1:] / max(hits[-1], 1), hits[1:] / seen[1:]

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


def _running_totals(key: Floats, *amounts: Floats) -> list[Floats]:
    """Totals from zero, by descending key. Tied rows enter together: their order never counts."""
    order = np.argsort(-key, kind="stable")
    ends = np.append(np.flatnonzero(np.diff(key[order])), len(key) - 1)
    zero = np.zeros((len(amounts[0]), 1))
    return [np.hstack([zero, amount[:, order].cumsum(axis=1)[:, ends]]) for amount in amounts]


def defined(scores: Mapping[str, float]) -> dict[str, float | None]:
    """Scores fit for JSON, which has no NaN."""
    return {name: None if np.isnan(value) else float(value) for name, value in scores.items()}
