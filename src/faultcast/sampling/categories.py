"""The ``categorical_features`` setting."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from faultcast.errors import check_number


def category_mask(categorical_features: Sequence[int] | None, n_features: int) -> NDArray[np.bool_]:
    """Which columns hold category codes, given a list of their indices."""
    mask = np.zeros(n_features, dtype=bool)
    for index in [] if categorical_features is None else np.ravel(categorical_features).tolist():
        check_number("Each of categorical_features", index, 0, n_features - 1, whole=True)
        mask[index] = True
    return mask
