"""The tables of a study, under the names that its results go by."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from faultcast.errors import DataError
from faultcast.model.examples import Examples
from faultcast.stats.scores import Flags
from faultcast.stats.splits import Rows
from faultcast.study.releases import release_of
from faultcast.tables import Source, Table, catalogue, load_table, words


class Repeats(NamedTuple):
    """As on `Examples`, and both ``None`` if no row repeats another."""

    hashes: NDArray[np.uint64] | None
    modules: Rows | None


_repeats: WeakKeyDictionary[Table, Repeats] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class DataSet:
    """What methods are ranked on. ``tested`` marks the test rows, if the data settle them."""

    name: str
    table: Table
    tested: Flags | None = None

    @property
    def defective(self) -> Flags:
        if self.table.y is None:
            raise DataError(f"{self.name} has no labels, so methods cannot be scored on it.")
        return self.table.y

    @property
    def repeats(self) -> Repeats:
        """Which rows repeat a module. Data sets that share a table share the work."""
        if self.table not in _repeats:
            examples = Examples.of(self.table)
            modules = examples.modules
            _repeats[self.table] = Repeats(None if modules is None else examples.hashes, modules)
        return _repeats[self.table]

    def to_json(self) -> dict[str, Any]:
        scored = self.defective if self.tested is None else self.defective[self.tested]
        return {
            "name": self.name,
            "rows": len(scored),
            "defective": int(scored.sum()),
            "features": self.table.X.shape[1],
            "label": self.table.roles.positive,
            "checksum": self.table.checksum,
            "notes": list(self.table.notes),
        }


class Sources:
    """The user's tables by name, in the order given, read when a protocol asks for them."""

    def __init__(self, data: Any, columns: Mapping[str, Any]) -> None:
        listed = data if isinstance(data, Mapping | list | tuple) else [data]
        if not listed:
            raise DataError("Name at least one table to compare methods on.")
        self._sources = (
            {str(name): source for name, source in listed.items()}
            if isinstance(listed, Mapping)
            else _by_name(list(listed))
        )
        self._columns = columns
        self._alone: dict[str, Table] = {}

    @property
    def names(self) -> list[str]:
        return list(self._sources)

    def table(self, name: str) -> Table:
        if name not in self._alone:
            source = self._sources[name]
            is_read = isinstance(source, Table)
            self._alone[name] = source if is_read else load_table(source, **self._columns)
        return self._alone[name]

    def stack(self, names: list[str]) -> Table:
        """One table of the columns that these share. Its ``sources`` count along ``names``."""
        if len(names) == 1:
            return self.table(names[0])
        sources = [self._sources[name] for name in names]
        columns = dict(self._columns)
        if all(isinstance(source, Table) for source in sources):  # their roles are settled
            shared = set.intersection(*(set(table.X) for table in sources))
            size = sources[0].roles.size
            columns = {"label": sources[0].roles.label, "keep": sorted(shared)}
            columns["size"] = size if size in shared else None
        table = load_table(*map(_readable, sources), **columns)
        if not words.means_release(group := table.roles.group or "") or columns.get("group"):
            return table
        # Version numbers recur across projects, and the files tell the releases apart anyway.
        notes = tuple(note for note in table.notes if repr(group) not in note)
        return replace(table, groups=None, notes=notes)


def _readable(source: Source | Table) -> Source:
    if isinstance(source, Table):
        return source.X.assign(**{source.roles.label or "defective": source.y})
    return source


def _by_name(sources: list[Any]) -> dict[str, Any]:
    """Short names, unless they clash."""
    short = [_name(source, place) for place, source in enumerate(sources, 1)]
    uses = Counter(short)
    named = {}
    for name, source in zip(short, sources, strict=True):
        if uses[name] > 1 and isinstance(source, str | os.PathLike):
            name = os.path.normpath(source)
        if name in named:
            raise DataError(f"{name} is given twice, and would count double. Name it once.")
        named[name] = source
    return named


def _name(source: Any, place: int) -> str:
    if isinstance(source, Table) and source.name != "the DataFrame":
        return source.name
    if isinstance(source, Table | pd.DataFrame) or not isinstance(source, str | os.PathLike):
        return f"table{place}"
    path = Path(source)
    if not path.exists() and (known := catalogue.find(str(path))):
        return known.name
    # In ant/1.7.csv, the folder names the project.
    return path.name if release_of(path.name).project else str(Path(*path.parts[-2:]))
