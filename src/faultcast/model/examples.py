"""A table as the numbers that pipelines work on."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from faultcast.errors import DataError
from faultcast.forms.base import Floats
from faultcast.stats.scores import Flags
from faultcast.tables import Roles, Table

if TYPE_CHECKING:
    import pandas as pd

LARGEST = 1e100  # far beyond any metric, and small enough to square


def encode(X: "pd.DataFrame", roles: Roles) -> Floats:
    """One number per cell. A category becomes its code, and an unknown one counts as missing."""
    import pandas as pd

    codes = np.empty(X.shape)
    for index, (name, column) in enumerate(X.items()):
        if name in roles.levels:
            found = pd.Index(roles.levels[name]).get_indexer(column)
            codes[:, index] = np.where(found < 0, np.nan, found)
        else:
            codes[:, index] = column
    return codes.clip(-LARGEST, LARGEST, out=codes)


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled rows, with NaN for missing cells and codes for categories."""

    X: Floats
    defective: Flags
    roles: Roles
    times: Floats | None = None
    groups: NDArray[Any] | None = None

    @classmethod
    def of(cls, table: Table) -> Self:
        """Stacked files count as groups, since releases repeat their modules."""
        if table.y is None:
            raise DataError(f"{table.name} has no labels to learn from.")
        groups = table.sources if table.groups is None else table.groups
        codes = np.unique(groups, return_inverse=True)[1]
        return cls(
            encode(table.X, table.roles),
            table.y,
            table.roles,
            table.times,
            codes if codes.any() else None,
        )

    @property
    def n_levels(self) -> NDArray[np.int32]:
        """How many categories each column has, which is 0 for a numeric one."""
        levels = self.roles.levels
        return np.array([len(levels.get(name, ())) for name in self.roles.features], np.int32)


def fingerprints(X: Floats, defective: Flags) -> NDArray[np.uint32]:
    """A short hash of each labelled row, by which a model knows its training rows again."""
    mixed = defective.astype(np.uint64)
    for column in X.T:
        bits = np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        mixed = (mixed ^ bits ^ (bits >> 32)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> 29
    return (mixed >> 32).astype(np.uint32)
