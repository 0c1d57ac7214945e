"""Finished fits, in one SQLite file that several commands may use at once."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock

from faultcast import progress
from faultcast.errors import FaultcastError
from faultcast.files import cache_folder

FORMAT = 1
_APPLICATION = int.from_bytes(b"fcst")
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE fits (
    key BLOB PRIMARY KEY, seconds REAL, fitted TEXT, threshold REAL, error TEXT,
    scores TEXT, probabilities BLOB
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class StoreError(FaultcastError):
    """The store of results cannot be read or written."""


class Result(NamedTuple):
    """One fit, as it is stored.

    Attributes
    ----------
    fitted
        The method as it was fitted, with any settings that a search chose.
    scores
        A JSON object, with null for an undefined score.
    probabilities
        Of the test rows, as little-endian doubles. They are kept only where folds can be pooled.
    """

    key: bytes
    seconds: float | None = None
    fitted: str | None = None
    threshold: float | None = None
    error: str | None = None
    scores: str = "{}"
    probabilities: bytes | None = None

    def read_scores(self) -> dict[str, float | None]:
        return json.loads(self.scores)


def default_store() -> Path:
    """A file in the cache, which must never stand in the way: it can always be made again."""
    path = cache_folder("studies").absolute() / f"fits-{FORMAT}.sqlite"
    try:
        Store(path).close()
    except StoreError as error:
        if not _is_damage(error.__cause__):
            progress.note(f"Cannot write to {path.parent}, so this study cannot be resumed later.")
            return Path(_scratch().name, path.name)
    return path


@cache
def _scratch() -> TemporaryDirectory[str]:
    """Removed when the process ends."""
    return TemporaryDirectory(prefix="faultcast-")


def _is_damage(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


class Store:
    """Results by key. Each is committed as it is put, so a killed process loses none."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        with self._guarded():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
            try:
                self._set_up()
            except BaseException:
                self._db.close()
                raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def put(self, result: Result) -> None:
        self._ask("INSERT OR REPLACE INTO fits VALUES (?, ?, ?, ?, ?, ?, ?)", *result)

    def get(self, key: bytes) -> Result | None:
        rows = self._ask("SELECT * FROM fits WHERE key = ?", key)
        return Result(*rows[0]) if rows else None

    def has(self, key: bytes) -> bool:
        """Whether the fit succeeded. A failed one is worth another try: memory may have run out."""
        return bool(self._ask("SELECT 1 FROM fits WHERE key = ? AND error IS NULL", key))

    def forget(self, key: bytes) -> None:
        self._ask("DELETE FROM fits WHERE key = ?", key)

    def _set_up(self) -> None:
        db = self._db
        # SQLite does not wait its turn to change the journal mode.
        with FileLock(f"{self.path}.lock"):
            if not db.execute("SELECT 1 FROM sqlite_master").fetchall():
                db.execute("PRAGMA journal_mode = WAL").fetchall()
                db.executescript(_SCHEMA)
            [found] = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if found[0] != _APPLICATION:
            raise sqlite3.DatabaseError("it is another program's database")
        if found[1] != FORMAT:
            raise sqlite3.DatabaseError(
                f"it has format {found[1]}, and this faultcast reads {FORMAT}"
            )
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -256")  # KiB: keys are random, so a cache gains little

    def _ask(self, statement: str, *values: object) -> list[tuple]:
        with self._lock, self._guarded():
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if _is_damage(error) and self.path.parent == cache_folder("studies").absolute():
                for ending in ("", "-wal", "-shm"):
                    Path(f"{self.path}{ending}").unlink(missing_ok=True)
                raise StoreError(
                    f"The cache of fits, {self.path}, was damaged and is now empty. Run this again."
                ) from error
            raise StoreError(
                f"Cannot keep results in {self.path}: {error}. Name another file with --store."
            ) from error
