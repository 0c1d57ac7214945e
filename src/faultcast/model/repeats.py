"""Rows that repeat one module. A model that has seen one of them has as good as seen them all."""

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.stats.splits import Rows, Split

CHANCE = 0.01


def fingerprints(X: Floats) -> NDArray[np.uint64]:
    """A hash of each row's metrics."""
    mixed = np.zeros(len(X), np.uint64)
    for column in X.T:
        bits = np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        mixed = (mixed ^ bits ^ (bits >> 32)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> 29
    return mixed


def tells_modules_apart(X: Floats) -> bool:
    """Whether equal metrics mean a copy. With a few coarse columns, they are mere chance."""
    expected_matches = float(len(X))
    for column in X.T:
        counts = np.unique(column, return_counts=True)[1]
        expected_matches *= float(counts @ counts) / len(X) ** 2
        if expected_matches < CHANCE:
            return True
    return False


def find_modules(*keys: NDArray[np.generic] | None) -> Rows | None:
    """A number for each row, shared by rows that any key links. ``None`` if no two are linked."""
    codes = [np.unique(key, return_inverse=True)[1] for key in keys if key is not None]
    codes = [code for code in codes if code.max() + 1 < len(code)]
    if len(codes) < 2:
        return codes[0] if codes else None
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n = len(codes[0])
    rows = np.tile(np.arange(n), len(codes))
    firsts = np.concatenate([np.unique(code, return_index=True)[1][code] for code in codes])
    links = coo_array((np.ones(len(rows)), (rows, firsts)), shape=(n, n))
    return connected_components(links, directed=False)[1].astype(np.intp)


def without_seen(splits: list[Split], hashes: NDArray[np.uint64] | None) -> list[Split]:
    """The splits without test rows that repeat a training row, as unchanged modules do."""
    if hashes is not None:
        splits = [Split(a, b[~np.isin(hashes[b], hashes[a])]) for a, b in splits]
    return [split for split in splits if len(split.test)]
