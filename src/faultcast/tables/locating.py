"""Which file a table's name stands for. Sending it to a server takes no more than this."""

import os
from pathlib import Path
from typing import NamedTuple

from faultcast.errors import DataError, did_you_mean
from faultcast.files import expand_home
from faultcast.tables import catalogue


class Located(NamedTuple):
    name: str
    path: Path
    sheet: str | None = None


def locate(source: str) -> Located:
    """A file, a workbook's sheet as in ``book.xlsx#Sheet``, or a data set of the catalogue."""
    file, _, sheet = source.rpartition("#")
    if os.path.exists(path := expand_home(source)):  # noqa: PTH110 (Path's raises on a long name)
        return Located(path.name, path)
    if os.path.isfile(book := expand_home(file)):  # noqa: PTH113
        return Located(book.name, book, sheet)
    if dataset := catalogue.find(source):
        return Located(dataset.name, dataset.fetch())
    raise DataError(f"There is no file or data set {source!r}. {_nearest(source)}")


def _nearest(source: str) -> str:
    folder = Path(source).parent
    files = [str(path) for path in folder.glob("*.*")] if os.path.isdir(folder) else []  # noqa: PTH112
    hint = did_you_mean(source, [*files, *catalogue.names()])
    return hint if hint.endswith("?") else "Check the path, or see 'faultcast datasets'."
