"""From a table to what a trainer sees: distinct rows, scaled, with some held out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from faultcast.errors import DataError
from faultcast.forms.base import Floats
from faultcast.forms.dense import DenseNetwork, unit_scale
from faultcast.forms.linear import log_scale
from faultcast.learners.base import Flags
from faultcast.learners.logarithms import Logarithms


def merge_copies(X: Floats, defective: Flags, weights: Floats) -> tuple[Floats, Flags, Floats]:
    """The distinct rows of non-zero weight, sorted, and how many rows each counts for.

    This makes a weight of two the same as a repeated row, and the order of rows irrelevant.
    """
    used = weights > 0
    table, copy_of = np.unique(np.column_stack([X, defective])[used], axis=0, return_inverse=True)
    if np.ptp(table[:, -1]) == 0:
        raise DataError(
            "The sample weights leave only one class. "
            "Training needs both clean and defective modules."
        )
    counts = np.bincount(copy_of.ravel(), weights[used])
    # Weights that sum to one must not tell the evidence that it has seen a single row.
    return table[:, :-1], table[:, -1] > 0, counts / min(counts.mean(), 1)


def hold_out(
    X: Floats, defective: Flags, counts: Floats, share: float, random: np.random.RandomState
) -> Flags:
    """Draw a stratified ``share`` of sorted rows for validation. Equal metrics stay together.

    A group that would fill half of the validation set stays in training, so a table of very few
    distinct rows has no validation set.
    """
    group = np.cumsum(np.append(False, (X[1:] != X[:-1]).any(axis=1)))
    light = np.bincount(group, counts) <= share * counts.sum() / 2
    any_defective = np.bincount(group, defective) > 0
    held = np.zeros(len(light), dtype=bool)
    for stratum in (any_defective, ~any_defective):
        members = random.permutation(np.flatnonzero(stratum & light))
        if len(members) > 1:
            held[members[: max(round(share * len(members)), 1)]] = True
    return held[group]


@dataclass(frozen=True)
class Scaling:
    """Columns mapped to 0..1, as the form does it, and then centred and doubled for training."""

    unit: Floats | None
    low: Floats
    span: Floats
    centre: Floats
    gain: Floats  # zero for a constant column, which then has no effect on any prediction

    @classmethod
    def fit(cls, X: Floats, *, log: bool) -> Self:
        with np.errstate(over="ignore", invalid="ignore"):
            unit = Logarithms.of(X).unit if log else None
            values = X if unit is None else log_scale(X, unit)
            low, span = values.min(axis=0), np.ptp(values, axis=0)
        if not np.isfinite(span).all():
            raise DataError(
                f"The values in column {np.argmin(np.isfinite(span)) + 1} are too far apart to "
                "scale. Remove the column or its extreme values."
            )
        varies = span > 0
        span[~varies] = 1
        return cls(
            unit, low, span, unit_scale(X, unit, low, span).mean(axis=0), np.where(varies, 2.0, 0.0)
        )

    def inputs(self, X: Floats) -> Floats:
        return self.gain * (unit_scale(X, self.unit, self.low, self.span) - self.centre)

    def form(self, first: Floats, second: Floats, offset: Floats) -> DenseNetwork:
        """Restate tanh layers on `inputs` as logistic ones on 0..1: tanh(a) = 2 sigmoid(2a) - 1."""
        slopes, onward = 2 * first[:, :-1] * self.gain, second[:, :-1]
        return DenseNetwork(
            unit=self.unit,
            low=self.low,
            span=self.span,
            hidden_weights=slopes,
            hidden_biases=2 * first[:, -1] - slopes @ self.centre,
            output_weights=2 * onward,
            output_biases=second[:, -1] + offset - onward.sum(axis=1),
        )
