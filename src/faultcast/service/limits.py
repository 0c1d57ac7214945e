"""What one request or job may cost."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Self

from faultcast.errors import SettingsError, did_you_mean
from faultcast.service.errors import BusyError, TooLargeError
from faultcast.tables.limits import at_most

MEGABYTE = 1024**2


@dataclass(frozen=True)
class Limits:
    """Each is set by ``serve --limit NAME=N``. docs/service.md explains them."""

    body_mb: int = 32
    unpacked_mb: int = 256
    rows: int = 200_000
    cells: int = 20_000_000
    explained_rows: int = 20_000
    uploads_mb: int = 4096
    job_cost: int = 1000
    job_seconds: int = 3600
    queue: int = 20

    @classmethod
    def parse(cls, texts: Iterable[str]) -> Self:
        known, given = [field.name.replace("_", "-") for field in fields(cls)], {}
        for text in texts:
            name, _, number = text.replace("_", "-").partition("=")
            if name not in known:
                raise SettingsError(f"There is no limit '{name}'. {did_you_mean(name, known)}")
            if not (number.isdecimal() and int(number)):
                raise SettingsError(f"Give {name} a whole number above 0, as in {name}=100.")
            given[name.replace("-", "_")] = int(number)
        return cls(**given)

    def check_rows(self, name: str, rows: int) -> None:
        if rows > self.rows:
            raise TooLargeError(
                f"There are {rows:,} rows in {name}, and the limit is {self.rows:,}. Split it."
            )


class Turns:
    """Lets a few threads work on whole tables while some wait, and turns the rest away.

    During a turn, the table readers keep to ``limits``, which they check before spending memory.
    """

    def __init__(self, limits: Limits, working: int = 4, waiting: int = 24) -> None:
        self._most = (limits.unpacked_mb * MEGABYTE, limits.cells)
        self._working = threading.Semaphore(working)
        self._admitted = threading.Semaphore(working + waiting)

    @contextmanager
    def take(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            raise BusyError("The server has too many tables in hand. Try again in a moment.")
        try:
            with self._working, at_most(*self._most):
                yield
        finally:
            self._admitted.release()
