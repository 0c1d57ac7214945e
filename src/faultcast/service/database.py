"""SQLite or PostgreSQL: all that replicas and workers share, apart from the models."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from faultcast.errors import SettingsError
from faultcast.files import expand_home
from faultcast.model.store import home_folder
from faultcast.service.errors import UnavailableError

ID = r"^[0-9a-f]{16}$"
_LOCK = int.from_bytes(b"fcst")  # the number of PostgreSQL's advisory lock


def new_id() -> str:
    return secrets.token_hex(8)


class Database:
    """``location`` is a PostgreSQL URL, or an SQLite file by its path or URL."""

    def __init__(self, location: str | None = None) -> None:
        url = _as_url(location or os.environ.get("FAULTCAST_DATABASE"))
        self.url = url.render_as_string(hide_password=False)
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        self.location = str(self.file or url.set(drivername="postgresql", query={}))
        self.engine = sa.create_engine(
            url,
            pool_pre_ping=self.file is None,
            hide_parameters=True,
            connect_args={"timeout": 60} if self.file else {"connect_timeout": 5},
        )

    @contextmanager
    def begin(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except (sa.exc.OperationalError, sa.exc.TimeoutError) as error:
            reason = str(getattr(error, "orig", error)).partition("\n")[0]
            raise UnavailableError(
                f"Cannot use the database at {self.location} ({reason})."
            ) from error

    @contextmanager
    def exclusively(self) -> Iterator[sa.Connection]:
        """A transaction that runs beside no other of its kind, on any replica."""
        with self.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if self.file else f"SELECT pg_advisory_xact_lock({_LOCK})"
            )
            yield connection

    def rows(self, query: sa.Executable) -> list[Any]:
        with self.begin() as connection:
            return list(connection.execute(query).mappings())

    def row(self, query: sa.Executable) -> Any:
        """The first row by column name, or ``None``."""
        return next(iter(self.rows(query)), None)

    def change(self, statement: sa.Executable) -> bool:
        """Run a statement, and say whether it found a row."""
        with self.begin() as connection:
            return connection.execute(statement).rowcount > 0

    @property
    def now(self) -> Any:
        """The time for a statement, by the database's clock: those of replicas may differ."""
        return time.time() if self.file else sa.extract("epoch", sa.func.now())

    def migrate(self) -> None:
        """Bring the schema up to date. Any number of processes may do so at once."""
        from alembic import command, config, util
        from dbos import DBOS

        settings = config.Config()
        folder = str(Path(__file__).with_name("migrations"))
        settings.set_main_option("script_location", folder.replace("%", "%%"))
        if self.file:
            _create_private(self.file)
        # SQLite does not wait its turn to change the journal mode.
        with FileLock(f"{self.file}.lock") if self.file else nullcontext():
            try:
                if self.file:
                    self.rows(sa.text("PRAGMA journal_mode = WAL"))
                with self.exclusively() as settings.attributes["connection"]:
                    command.upgrade(settings, "head")
            except util.CommandError as error:
                raise UnavailableError(
                    f"The database at {self.location} belongs to a newer faultcast, or to another "
                    f"program ({error}). Upgrade faultcast, or name another with --database."
                ) from error
            except sa.exc.DatabaseError as error:
                raise UnavailableError(
                    f"Cannot set up the database at {self.location} ({error.orig}). Name an "
                    "empty one, or one of faultcast's, with --database."
                ) from error
            DBOS.migrate(self.url)

    def close(self) -> None:
        self.engine.dispose()


def _create_private(file: Path) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
    except OSError as error:
        raise UnavailableError(
            f"Cannot keep the database at {file} ({error.strerror}). Set FAULTCAST_HOME to a "
            "folder that you can write to, or name another with --database."
        ) from error


def _as_url(location: str | None) -> sa.URL:
    location = location or str(home_folder() / "service.sqlite")
    scheme, is_url, _ = location.partition("://")
    if is_url and scheme in ("postgres", "postgresql", "postgresql+psycopg"):
        try:
            return sa.make_url(location).set(drivername="postgresql+psycopg")
        except sa.exc.ArgumentError, ValueError:
            pass
    elif not is_url or location.startswith("sqlite:///"):
        file = expand_home(location.removeprefix("sqlite:///")).absolute()
        return sa.URL.create("sqlite", database=str(file))
    raise SettingsError(
        "--database takes postgresql://USER:PASSWORD@HOST:PORT/NAME, or an SQLite file's path."
    )
