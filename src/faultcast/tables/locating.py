"""Which file a table's name stands for. Sending it to a server takes no more than this."""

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
    if (path := expand_home(source)).exists():
        return Located(path.name, path)
    if (book := expand_home(file)).is_file():
        return Located(book.name, book, sheet)
    if dataset := catalogue.find(source):
        return Located(dataset.name, dataset.fetch())
    raise DataError(f"There is no file or data set {source!r}. {_nearest(source)}")


def _nearest(source: str) -> str:
    folder = Path(source).parent
    files = [str(path) for path in folder.glob("*.*")] if folder.is_dir() else []
    hint = did_you_mean(source, [*files, *catalogue.names()])
    return hint if hint.endswith("?") else "Check the path, or see 'faultcast datasets'."
