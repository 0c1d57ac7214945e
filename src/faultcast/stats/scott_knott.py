"""Scott-Knott ESD: ranks that part methods only where they differ by more than a trifle.

After Tantithamthavorn et al. (2018), as in versions 2 and 3 of their R package. That package
hands out its non-parametric groups in the order of the means; here each method keeps its own.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from faultcast.errors import DataError
from faultcast.stats.effects import as_sample, cliffs_band, cliffs_delta, cohens_d
from faultcast.stats.scores import Floats

type Scores = pd.DataFrame | Mapping[Any, ArrayLike]
NEGLIGIBLE_D = 0.2


def scott_knott_esd(scores: Scores, *, parametric: bool = True) -> dict[Any, int]:
    """Each method's rank, best first, from a column of scores for each. Higher scores are better.

    The parametric form orders by mean and merges by Cohen's d. The other orders by median, merges
    by Cliff's delta and splits by the Kruskal-Wallis statistic.
    """
    names, samples = _columns(scores)
    if parametric:
        centres = samples.mean(axis=1)
        order = np.argsort(-centres, kind="stable")
    else:
        # With all other groups fixed, Kruskal-Wallis peaks where the mean ranks' squares do.
        centres = rankdata(samples).reshape(samples.shape).mean(axis=1)
        order = np.argsort(np.median(samples, axis=1), kind="stable")[::-1]

    def negligible(x: Floats, y: Floats) -> bool:
        if parametric:
            return abs(cohens_d(x, y)) < NEGLIGIBLE_D
        return cliffs_band(cliffs_delta(x, y)) == "negligible"

    groups, runs = [], [order]
    while runs:
        run = runs.pop()
        if negligible(samples[run[0]], samples[run[-1]]):
            groups.append(run)
        else:
            cut = _best_cut(centres[run])
            runs += [run[cut:], run[:cut]]
    return {names[index]: rank for rank, group in enumerate(groups, 1) for index in group}


def double_scott_knott_esd(
    scores_by_data_set: Iterable[Scores] | Mapping[Any, Scores], *, parametric: bool = True
) -> dict[Any, int]:
    """Rank within each data set, and then rank those ranks."""
    each = scores_by_data_set
    ranks = [
        scott_knott_esd(scores, parametric=parametric)
        for scores in (each.values() if isinstance(each, Mapping) else each)
    ]
    return rank_of_ranks(pd.DataFrame(ranks), parametric=parametric)


def rank_of_ranks(ranks: pd.DataFrame, *, parametric: bool = True) -> dict[Any, int]:
    """The second pass of the double test, on a row of ranks for each data set."""
    return scott_knott_esd(-ranks, parametric=parametric)


def _columns(scores: Scores) -> tuple[list[Hashable], Floats]:
    columns = [(name, as_sample(values)) for name, values in scores.items()]
    if len({len(sample) for _, sample in columns}) != 1 or len(dict(columns)) < len(columns):
        raise DataError("Give one column of scores for each method, all of the same length.")
    return [name for name, _ in columns], np.array([sample for _, sample in columns])


def _best_cut(centres: Floats) -> int:
    """Where to part a run so that the sum of squares between its parts is greatest."""
    size = np.arange(1, len(centres))
    head = (centres - centres.mean()).cumsum()[:-1]
    between = head**2 / (size * size[::-1])
    return int(np.argmax(between >= between.max() * (1 - 1e-12))) + 1  # the first of equals
