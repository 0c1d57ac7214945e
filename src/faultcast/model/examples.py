"""A table as the numbers that pipelines work on."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from faultcast.errors import DataError
from faultcast.forms.base import Floats
from faultcast.model.repeats import find_modules, fingerprints, tells_modules_apart
from faultcast.stats.scores import Flags
from faultcast.stats.splits import Folds, Rows
from faultcast.tables import Roles, Table

if TYPE_CHECKING:
    import pandas as pd

MOST_INPUTS = 2000
LARGEST = 1e100  # far beyond any metric, and small enough to square


def encode(X: pd.DataFrame, roles: Roles) -> Floats:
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
    names: Rows | None = None
    label_known: Floats | None = None

    def __post_init__(self) -> None:
        if (width := np.maximum(self.n_levels, 1).sum()) > MOST_INPUTS:
            raise DataError(
                f"The table has {width:,} metrics, counting each category as one, and a model "
                f"takes at most {MOST_INPUTS:,}. Leave some out with --drop."
            )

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
            None if table.ids is None else _numbered(table.ids),
            table.label_known,
        )

    @property
    def n_levels(self) -> NDArray[np.int32]:
        """How many categories each column has, which is 0 for a numeric one."""
        levels = self.roles.levels
        return np.array([len(levels.get(name, ())) for name in self.roles.features], np.int32)

    @cached_property
    def hashes(self) -> NDArray[np.uint64] | None:
        """A fingerprint of each row, if the metrics are fine enough to know a module by."""
        return fingerprints(self.X) if tells_modules_apart(self.X) else None

    @cached_property
    def modules(self) -> Rows | None:
        """A number for each row, shared by those with the same name or metrics, if any are."""
        return find_modules(self.hashes, self.names)

    def folds(self, n_folds: int, seed: int) -> Folds:
        return Folds(
            self.defective, n_folds, seed, self.times, self.groups, self.modules, self.label_known
        )

    def repeated_share(self, rows: Rows) -> float:
        """The share of the rarer class among ``rows`` that repeats another of its rows."""
        if self.modules is None:
            return 0.0
        defective = self.defective[rows]
        rare = self.modules[rows[defective == (defective.mean() <= 0.5)]]
        return 1 - len(np.unique(rare)) / len(rare) if len(rare) else 0.0


def _numbered(ids: NDArray[np.object_]) -> Rows:
    """A number for each name. Rows without one get numbers of their own."""
    import pandas as pd

    return np.where(ids == "", -1 - np.arange(len(ids)), pd.factorize(ids)[0])
