"""The data sets that can be named in place of a path."""

import csv
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from faultcast.errors import DataError
from faultcast.files import expand_home

_DATA = Path(__file__).with_name("data")
_ALIAS, _ALIASED = "nasa/", "nasa-dpp/"


@dataclass(frozen=True)
class Dataset:
    """A table of metrics, with whom to credit and the terms that its source states.

    ``file`` is its place under ``FAULTCAST_DATA``. A shipped example was mined from its
    ``repository``, and any other table is kept there at ``upstream_path``.
    """

    name: str
    rows: int
    features: int
    defective: int
    credit: str
    terms: str
    file: str
    repository: str
    commit: str
    upstream_path: str
    sha256: str

    @property
    def shipped(self) -> bool:
        return not self.upstream_path

    @property
    def source(self) -> str:
        """Where the table comes from, for people."""
        return f"https://github.com/{self.repository}/tree/{self.commit}"

    def fetch(self) -> Path:
        """The table's file, downloaded if this is its first use."""
        if self.shipped:
            return _DATA / self.file
        if folder := os.environ.get("FAULTCAST_DATA"):
            path = expand_home(folder) / self.file
            if not path.is_file():
                raise DataError(
                    f"FAULTCAST_DATA is set, but there is no {path}. Put {self.name} there, or "
                    "unset the variable to download it."
                )
            return path
        from faultcast.tables.download import download

        return download(self)


@cache
def _catalogue() -> dict[str, Dataset]:
    with (_DATA / "catalogue.tsv").open(encoding="utf-8", newline="") as file:
        entries: list[dict[str, Any]] = list(csv.DictReader(file, delimiter="\t"))
    for entry in entries:
        entry.update({count: int(entry[count]) for count in ("rows", "features", "defective")})
    return {entry["name"].casefold(): Dataset(**entry) for entry in entries}


def datasets() -> list[Dataset]:
    """Every table that can be named, the shipped examples first."""
    return list(_catalogue().values())


def names() -> list[str]:
    """Every name that `find` knows."""
    spelt = [dataset.name for dataset in datasets()]
    return spelt + [name.replace(_ALIASED, _ALIAS) for name in spelt if name.startswith(_ALIASED)]


def find(name: str) -> Dataset | None:
    """The data set of this name, in any case."""
    name = name.casefold().replace(os.sep, "/")
    return _catalogue().get(name.replace(_ALIAS, _ALIASED) if name.startswith(_ALIAS) else name)
