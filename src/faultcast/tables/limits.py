"""The largest table that is read. Each limit lies well above real use."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from faultcast.errors import DataError

MAX_COLUMNS = 10_000
MAX_NESTING = 8  # of objects within a JSON record


class TableTooLargeError(DataError):
    """A table is past a limit of size."""


class Most(NamedTuple):
    bytes: int  # once unpacked
    cells: int


_USUAL = Most(bytes=2 * 1024**3, cells=200_000_000)
_most = ContextVar("most", default=_USUAL)


@contextmanager
def at_most(bytes: int = _USUAL.bytes, cells: int = _USUAL.cells) -> Iterator[None]:
    """Other limits for the tables that this thread or task reads meanwhile."""
    before = _most.set(Most(bytes, cells))
    try:
        yield
    finally:
        _most.reset(before)


def most() -> Most:
    return _most.get()


def check_bytes(name: str, size: int) -> None:
    if size > (limit := most().bytes):
        raise TableTooLargeError(
            f"{name} holds more than {limit / 1024**2:,g} MB once unpacked, which is the limit. "
            "Split it, or keep fewer rows or columns."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    limit = most().cells
    if columns > MAX_COLUMNS or rows * columns > limit:
        raise TableTooLargeError(
            f"{name} spans {rows:,} rows by {columns:,} columns, and the limits are "
            f"{MAX_COLUMNS:,} columns and {limit:,} cells. It needs one row for each module; "
            "remove any stray cells, or keep fewer rows or columns."
        )
