"""The test for columns that determine the label, whatever they are called.

A column is only removed on evidence that an honest, strong predictor would hardly ever give.
A metric of AUC 0.95 parts 20 clean rows from 20 defective ones by chance a few times in a hundred.
"""

import numpy as np
from numpy.typing import NDArray

_BLANK = -np.inf
_CHANCE = 1e-3


def gives_away(values: NDArray[np.float64], y: NDArray[np.bool_], *, ordered: bool) -> str | None:
    """How a column of numbers or category codes restates the label, if it does."""
    values = np.where(np.isnan(values), _BLANK, values)
    clean, defective = values.compress(~y), values.compress(y)
    fewer = min(len(clean), len(defective))
    if _restates(clean, defective):
        return "restates the label"
    if _only_defective_rows_differ(clean, defective):
        return "is set only on defective rows"
    if fewer >= 10 and len(clean) * len(defective) >= 2000:
        slips = fewer // 50
        if _parts(clean, defective, slips) if ordered else _sorts(values, y, slips):
            return "determines the label"
    return None


def _restates(clean: NDArray[np.float64], defective: NDArray[np.float64]) -> bool:
    rows, fewer = len(clean) + len(defective), min(len(clean), len(defective))
    if rows < 20 or fewer < 2:
        return False
    if rows < 30:  # only an exact copy is convincing
        return _marks(clean, defective, 0) and _marks(defective, clean, 0)
    slips = fewer // 20
    return _marks(clean, defective, slips) or (fewer >= 8 and _marks(defective, clean, slips))


def _marks(one: NDArray[np.float64], other: NDArray[np.float64], slips: int) -> bool:
    """Whether one class, and only it, has a single value, but for ``slips`` rows."""
    mark = _nth(one, len(one) // 2)
    return bool((one != mark).sum() + (other == mark).sum() <= slips)


def splits(values: NDArray[np.float64], y: NDArray[np.bool_]) -> bool:
    """Whether one threshold parts the classes."""
    return _parts(values.compress(~y), values.compress(y), 0)


def _parts(clean: NDArray[np.float64], defective: NDArray[np.float64], slips: int) -> bool:
    spare = slips // 2
    return any(
        _nth(low, len(low) - 1 - spare) < _nth(high, spare)
        for low, high in ((clean, defective), (defective, clean))
    )


def _sorts(codes: NDArray[np.float64], y: NDArray[np.bool_], slips: int) -> bool:
    """Whether each category holds one class, but for ``slips`` rows."""
    levels, level = np.unique(codes, return_inverse=True)
    defective = np.bincount(level, weights=y)
    mixed = np.minimum(defective, np.bincount(level) - defective).sum()
    return bool(mixed <= slips and 5 * len(levels) <= len(y))


def _only_defective_rows_differ(clean: NDArray[np.float64], defective: NDArray[np.float64]) -> bool:
    """True of a severity, or of a count of one kind of defect."""
    if (clean != clean[0]).any():
        return False
    # An honest rare signal is taken to mark clean rows at a quarter of their share. Whether a
    # cell was filled in at all is a weaker signal, and gets less benefit of the doubt.
    share = len(clean) / (len(clean) + len(defective))
    precision = 1 - share * (0.75 if clean[0] == _BLANK else 0.25)
    return bool(precision ** (defective != clean[0]).sum() < _CHANCE)


def _nth(values: NDArray[np.float64], rank: int) -> float:
    return float(np.partition(values, rank)[rank])
