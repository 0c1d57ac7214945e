"""How far apart two samples of scores are, and whether they look normal."""

import math
import warnings
from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata, shapiro

from faultcast.errors import DataError
from faultcast.stats.scores import Floats

BANDS = ("negligible", "small", "medium", "large")


class Wilcoxon(NamedTuple):
    """``z`` is positive if the first sample is larger, ``p`` two-sided, and ``r`` is |z|/√n."""

    z: float
    p: float
    r: float


class Normality(NamedTuple):
    w: float
    p: float


def wilcoxon(x: ArrayLike, y: ArrayLike, *, paired: bool = False) -> Wilcoxon:
    """The rank-sum test or, if ``paired``, the signed-rank test with Pratt's rule for zeros.

    Both use the normal approximation, corrected for ties but not for continuity, as R's coin does.
    """
    x, y = as_sample(x), as_sample(y)
    if paired:
        if len(x) != len(y):
            raise DataError(f"Paired samples must be equally long, not {len(x)} and {len(y)}.")
        signed = np.sign(x - y) * rankdata(np.abs(x - y))
        n, total, variance = len(x), signed.sum(), signed @ signed
    else:
        n = len(x) + len(y)
        centred = rankdata(np.concatenate([x, y])) - (n + 1) / 2
        total = centred[: len(x)].sum()
        variance = len(x) * len(y) / (n * (n - 1)) * (centred @ centred)
    z = float(total / math.sqrt(variance)) if variance else 0.0
    return Wilcoxon(z, math.erfc(abs(z) / math.sqrt(2)), abs(z) / math.sqrt(n))


def wilcoxon_effect_size(x: ArrayLike, y: ArrayLike, *, paired: bool = False) -> float:
    """r = |Z|/√n, from 0 to 1, as ``wilcox_effsize`` in R's rstatix."""
    return wilcoxon(x, y, paired=paired).r


def wilcoxon_band(r: float) -> str:
    """Cohen's (1988) word for an effect size r. The bands end at 0.1, 0.3 and 0.5, inclusive."""
    return BANDS[bisect_left((0.1, 0.3, 0.5), abs(r))]


def cliffs_delta(x: ArrayLike, y: ArrayLike) -> float:
    """How much likelier a value of ``x`` is to lie above one of ``y`` than below (Cliff 1993)."""
    x, y = as_sample(x), np.sort(as_sample(y))
    below, above = y.searchsorted(x, "left"), len(y) - y.searchsorted(x, "right")
    return float((below - above).sum() / (len(x) * len(y)))


def cliffs_band(delta: float) -> str:
    """The word of Romano et al. (2006). Their bands begin at 0.147, 0.33 and 0.474."""
    return BANDS[bisect_right((0.147, 0.33, 0.474), abs(delta))]


def cohens_d(x: ArrayLike, y: ArrayLike) -> float:
    """The gap between the means in pooled deviations. Without spread, any gap is infinite."""
    x, y = as_sample(x), as_sample(y)
    gap = float(x.mean() - y.mean())
    if squares := len(x) * x.var() + len(y) * y.var():
        return gap / math.sqrt(squares / (len(x) + len(y) - 2))
    return math.copysign(math.inf, gap) if gap else 0.0


def shapiro_wilk(x: ArrayLike) -> Normality:
    """Royston's (1995) form of the test. It is undefined (NaN) for under 3 values or equal ones."""
    x = as_sample(x)
    if len(x) < 3 or not np.ptp(x):
        return Normality(math.nan, math.nan)
    with warnings.catch_warnings(action="ignore"):  # p is approximate beyond 5,000 values
        return Normality(*map(float, shapiro(x)))


def as_sample(values: ArrayLike) -> Floats:
    """``values`` as an array, refusing what no test could use."""
    try:
        sample = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"Scores must be numbers: {error}.") from None
    if sample.ndim != 1 or not len(sample) or not np.isfinite(sample).all():
        raise DataError(
            "A sample must be a flat list of at least one finite number. Leave out or replace "
            "undefined scores first."
        )
    return sample
