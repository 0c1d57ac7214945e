"""``faultcast serve`` and ``faultcast worker``."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.models import registry_option
from faultcast.errors import import_extra

if TYPE_CHECKING:
    from faultcast.service.database import Database

database_option = click.option(
    "--database",
    metavar="URL",
    help="A postgresql:// URL or an SQLite file.  "
    "[default: FAULTCAST_DATABASE, or a file in your user data]",
)


def open_database(location: str | None) -> Database:
    for module in ("fastapi", "dbos"):
        import_extra(module, extra="serve", feature="The service")
    from faultcast.service.database import Database

    return Database(location)


@click.command(short_help="Run the HTTP API and the web app.")
@registry_option
@database_option
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option(
    "--port",
    type=options.Whole(0, 65535),
    default=8000,
    help="0 takes any free one.",
)
@click.option(
    "--workers",
    type=options.Whole(0, 64),
    default=1,
    help="Jobs to run at once, on a core each. 0 leaves them to others.",
)
@click.option(
    "--limit", multiple=True, metavar="NAME=N", help="Change a limit, such as body-mb=100."
)
def serve(
    registry: str | None,
    database: str | None,
    host: str,
    port: int,
    workers: int,
    limit: tuple[str, ...],
) -> None:
    """Serve the models of a store, and train and compare methods on uploaded tables.

    It needs no set-up. The first start prints a token and a link to sign in with, unless
    FAULTCAST_TOKEN gives the token. Replicas with one store and one database act as one server.
    """
    opened = open_database(database)
    server = import_extra("faultcast.service.server", extra="serve", feature="The service")
    from faultcast.model.store import ModelStore
    from faultcast.service.limits import Limits

    server.serve(ModelStore(registry), opened, Limits.parse(limit), host, port, workers)


@click.command(short_help="Run a service's jobs, without serving.")
@database_option
@click.option(
    "--workers",
    type=options.Whole(1, 64),
    default=1,
    help="Jobs to run at once, on a core each.",
)
def worker(database: str | None, workers: int) -> None:
    """Take training and comparison jobs from the database of `faultcast serve`."""
    opened = open_database(database)
    from faultcast.service.jobs.supervisor import run_as_daemon, running_workers

    run_as_daemon()
    opened.migrate()
    progress.note(f"Taking jobs from {opened.location}. Stop with Ctrl-C.")
    with running_workers(opened, workers), suppress(KeyboardInterrupt):
        while True:
            time.sleep(3600)
