"""Roles for features and labels that come from Python, where the user has already chosen them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from faultcast.errors import DataError
from faultcast.tables import Roles, words
from faultcast.tables.columns import Column, to_cells
from faultcast.tables.labels import read_label


def roles_of_features(features: pd.DataFrame) -> Roles:
    """Every column is a feature, and the size is found by its name."""
    levels = {
        str(name): list(column.cat.categories)
        for name, column in features.select_dtypes("category").items()
    }
    numeric = [name for name in features.columns if name not in levels]
    return Roles(
        features=tuple(features.columns),
        categories=tuple(levels),
        levels=levels,
        size=words.first_named(words.SIZES, numeric),
    )


def defective_class(labels: Sequence[Any]) -> Any:
    """The one of two sorted labels that says defective, or else the second."""
    with suppress(DataError):
        says = read_label(Column("y", to_cells(pd.Series(labels)))).defective
        if says[0] and not says[1]:
            return labels[0]
    return labels[1]
