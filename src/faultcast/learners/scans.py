"""Compiled passes over sorted columns, shared by the trees and the discretiser.

Row weights arrive signed: positive for defective rows, negative for clean ones. The loops avoid
branches that depend on the data, and index with unsigned integers, which Numba need not wrap.
"""

import math

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.jit import kernel
from faultcast.learners.base import Flags

Rows = NDArray[np.uint32]

TOLERANCE = 1e-6  # WEKA's, in comparing weights and gains
ONE = np.uint64(1)
SQRT_HALF_BITS = np.float64(math.sqrt(0.5)).view(np.int64)
LOG2_SERIES = tuple(2 / math.log(2) / power for power in range(19, 0, -2))


@kernel
def keep_rows(values: Floats, rows: Rows, wanted: Flags, to_values: Floats, to_rows: Rows) -> None:
    """Fill a column with the wanted rows of another, in order. It may overwrite its source."""
    source = target = np.uint64(0)
    while target < np.uint64(len(to_rows)):
        row = rows[source]
        to_values[target], to_rows[target] = values[source], row
        source += ONE
        target += np.uint64(wanted[row])


@kernel
def subset(values: Floats, rows: Rows, wanted: Flags, n: int) -> tuple[Floats, Rows]:
    """New sorted columns of the ``n`` wanted rows."""
    to_values, to_rows = np.empty((len(values), n)), np.empty((len(values), n), np.uint32)
    for f in range(len(values)):
        keep_rows(values[f], rows[f], wanted, to_values[f], to_rows[f])
    return to_values, to_rows


@kernel
def count_known(values: Floats, n: int) -> int:
    """How many of a sorted column's first ``n`` values are not missing."""
    while n > 0 and math.isnan(values[n - 1]):
        n -= 1
    return n


@kernel
def class_weights(rows: Rows, signed: Floats) -> tuple[float, float]:
    """The clean and the defective weight of some rows."""
    clean = defective = 0.0
    for row in rows:
        positive = max(signed[row], 0.0)
        clean += positive - signed[row]
        defective += positive
    return clean, defective


@kernel
def accumulate(
    values: Floats,
    rows: Rows,
    signed: Floats,
    gap: float,
    clean: Floats,
    defective: Floats,
    ends: Rows,
) -> int:
    """Find the places to cut a sorted column: between neighbours more than ``gap`` apart.

    Returns their number. Below place ``k`` lie ``ends[k]`` rows, of weights ``clean[k]`` and
    ``defective[k]``. The entry after the last place holds the totals.
    """
    clean_sum = defective_sum = 0.0
    place, previous = np.uint64(0), np.inf
    for i in range(np.uint64(len(rows))):
        clean[place], defective[place], ends[place] = clean_sum, defective_sum, i
        value, weight = values[i], signed[rows[i]]
        place += np.uint64(previous + gap < value)
        previous = value
        positive = max(weight, 0.0)
        clean_sum += positive - weight
        defective_sum += positive
    clean[place], defective[place], ends[place] = clean_sum, defective_sum, len(rows)
    return np.int64(place)  # type: ignore[return-value]


@kernel
def xlog2x(x: float) -> float:
    """``x * log2(x)``, or zero for a negligible ``x``.

    The logarithm is spelt out, to full precision, so that loops over it compile to vector code:
    ``x = m * 2**exponent`` with ``m`` near one, and ``ln(m) = 2 * atanh((m - 1) / (m + 1))``.
    """
    bits = np.float64(x).view(np.int64)
    exponent = (bits - SQRT_HALF_BITS) >> 52
    m = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (m - 1.0) / (m + 1.0)
    series = 0.0
    for coefficient in LOG2_SERIES:
        series = series * (s * s) + coefficient
    product = x * (np.int32(exponent) + s * series)
    return product if x >= TOLERANCE else 0.0


@kernel(forceinline=True)
def information(a: float, b: float) -> float:
    """The entropy of two weights in bits, times their sum."""
    return xlog2x(a + b) - (xlog2x(a) + xlog2x(b))


@kernel
def cut_information(
    clean: Floats,
    defective: Floats,
    start: tuple[float, float],
    stop: tuple[float, float],
    out: Floats,
) -> None:
    """The information left after each cut of the rows between two running class totals."""
    for k in range(len(clean)):
        below = information(clean[k] - start[0], defective[k] - start[1])
        out[k] = below + information(stop[0] - clean[k], stop[1] - defective[k])


@kernel
def lowest(costs: Floats, to_beat: float, margin: float) -> int:
    """Scan upwards, taking each cost that beats the best by over ``margin``. -1 if none does."""
    best = -1
    for k in range(len(costs)):
        if costs[k] < to_beat - margin:
            best, to_beat = k, costs[k]
    return best


@kernel
def midpoint(low: float, high: float) -> float:
    """A threshold that parts two neighbours, even if they are huge or adjacent floats."""
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low
