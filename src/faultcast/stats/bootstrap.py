"""Intervals for a model's scores, a baseline's and the gap between them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faultcast.stats.scores import Floats, Outcome

CELLS = 2_000_000  # weights held at once
FEWEST_GROUPS = 10  # with fewer, resampling whole groups says little


@dataclass(frozen=True)
class Interval:
    """A score and its 95% interval. Each is ``None`` where undefined."""

    value: float | None
    low: float | None
    high: float | None


def paired_intervals(
    model: Outcome, baseline: Outcome, seed: int, groups: NDArray[Any] | None = None
) -> tuple[dict[str, Interval], dict[str, Interval], dict[str, Interval]]:
    """Percentile intervals of the model, the baseline and their difference, on shared resamples.

    Rows are resampled, or whole groups if there are enough of them.
    """
    n = len(model.defective)
    unit = np.arange(n)
    if groups is not None and len(np.unique(groups)) >= FEWEST_GROUPS:
        unit = np.unique(groups, return_inverse=True)[1]
    n_units = unit.max() + 1
    n_draws = int(np.clip(CELLS // n, 200, 1000))
    random = np.random.default_rng(seed)

    def draw(count: int) -> Floats:
        picks = random.integers(n_units, size=(count, n_units))
        return np.array([np.bincount(row, minlength=n_units)[unit] for row in picks], dtype=float)

    ours, theirs = [], []
    at_once = max(CELLS // 4 // n, 1)
    for done in range(0, n_draws, at_once):
        weights = draw(min(at_once, n_draws - done))
        ours.append(model.weighted_scores(weights))
        theirs.append(baseline.weighted_scores(weights))

    a, b = _with_draws(model, ours), _with_draws(baseline, theirs)
    return (
        {name: _interval(a[name]) for name in a},
        {name: _interval(b[name]) for name in a},
        {name: _interval(a[name] - b[name]) for name in a},
    )


def _with_draws(outcome: Outcome, draws: list[dict[str, Floats]]) -> dict[str, Floats]:
    """Each score as measured, followed by its resampled values."""
    return {
        name: np.concatenate([[value], *(part[name] for part in draws)])
        for name, value in outcome.scores().items()
    }


def _interval(values: Floats) -> Interval:
    if np.isnan(values[0]):
        return Interval(None, None, None)
    low, high = np.nanquantile(values, [0.025, 0.975])
    return Interval(float(values[0]), float(low), float(high))
