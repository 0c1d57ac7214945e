"""The largest table that is read. Each limit lies well above real use."""

from faultcast.errors import DataError

MAX_BYTES = 2 * 1024**3  # once unpacked
MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000
MAX_NESTING = 8  # of objects within a JSON record


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(
            f"{name} holds more than {MAX_BYTES / 1024**3:g} GiB once unpacked, which is the "
            "limit. Split it, or keep fewer rows or columns."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise DataError(
            f"{name} spans {rows:,} rows by {columns:,} columns, and the limits are "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. It needs one row for each module; "
            "remove any stray cells, or keep fewer rows or columns."
        )
