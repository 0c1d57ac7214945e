"""The typed table, and the record of what each column is for."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faultcast.display import Displayed

if TYPE_CHECKING:
    import pandas as pd

COLUMN_OPTIONS = ("label", "positive", "keep", "drop", "id", "time", "label_known", "group", "size")
"""The keywords of `load_table`."""


@dataclass(frozen=True)
class Roles:
    """What each column of a training table was used for. A model stores this.

    Attributes
    ----------
    positive : str
        The labelling rule in words, such as ``bug > 0``.
    positive_value : str or None
        The label value that the user named as defective, if one was named.
    ids : tuple of str
        Columns that name rows, the most telling first.
    label_known : str or None
        The column that says when each row's label was known.
    levels : dict
        Each category's values as training spelt them.
    excluded : dict
        Why each column with no other role is not a feature.
    """

    label: str | None = None
    positive: str = ""
    ids: tuple[str, ...] = ()
    size: str | None = None
    time: str | None = None
    group: str | None = None
    features: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    excluded: dict[str, str] = field(default_factory=dict)
    positive_value: str | None = None
    levels: dict[str, list[str]] = field(default_factory=dict)
    label_known: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The roles as dictionaries, lists and strings."""
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Roles:
        """Undo `to_json`."""
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()
        }
        return cls(**fields)


@dataclass(frozen=True, eq=False, repr=False)
class Table(Displayed):
    """Modules as rows. Every array has one entry per row of ``X``.

    Attributes
    ----------
    X : DataFrame
        The features: float64 with NaN for missing cells, or categories of str.
    y : ndarray of bool, or None
        Which rows are defective.
    ids : ndarray of str, or None
        A name for each row, spelt as in the file.
    rows : ndarray of int
        Each row's position among its file's data rows, from 0.
    lines : ndarray of float, or None
        The effort of inspecting each row, in lines. Never missing or negative.
    times, groups : ndarray or None
        What to split by: sortable numbers, and names.
    sources : ndarray of int
        Which of the stacked sources each row came from.
    notes : tuple of str
        What else was chosen or skipped.
    label_known : ndarray or None
        When each row's label was known, on the scale of ``times``.
    """

    name: str
    X: pd.DataFrame
    y: NDArray[np.bool_] | None
    ids: NDArray[np.object_] | None
    rows: NDArray[np.intp]
    lines: NDArray[np.float64] | None
    times: NDArray[np.float64] | None
    groups: NDArray[Any] | None
    sources: NDArray[np.intp]
    roles: Roles
    notes: tuple[str, ...] = ()
    label_known: NDArray[np.float64] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        defective = "no labels" if self.y is None else f"{self.y.sum():,} defective"
        return f"<Table {self.name}: {len(self):,} rows, {self.X.shape[1]} features, {defective}>"

    def take(self, indices: ArrayLike) -> Table:
        """The rows at these positions, or where this mask is true."""
        chosen = np.asarray(indices)
        if chosen.dtype != bool:
            chosen = chosen.astype(np.intp)
        arrays: dict[str, Any] = {
            name: values[chosen]
            for name, values in vars(self).items()
            if isinstance(values, np.ndarray)
        }
        return replace(self, X=self.X.iloc[chosen].reset_index(drop=True), **arrays)

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of all that a model or its scores depend on, whatever the file's format."""
        digest = hashlib.sha256(json.dumps(list(self.X.columns)).encode())
        features = (column.to_numpy() for _, column in self.X.items())
        split_by = self.times, self.label_known, self.groups, self.sources
        for values in (*features, self.y, self.lines, *split_by):
            if values is None or values.dtype == object:
                digest.update(json.dumps(None if values is None else values.tolist()).encode())
            else:  # zero and NaN each have several bit patterns
                digest.update(np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8").data)
        if self.ids is not None and len(set(self.ids)) < len(self):
            digest.update(
                json.dumps(self.ids.tolist()).encode()
            )  # rows that share a name are split together
        return digest.hexdigest()
