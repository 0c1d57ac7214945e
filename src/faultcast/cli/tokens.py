"""``faultcast tokens``."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Literal

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.output import emit
from faultcast.cli.serve import database_option, open_database

if TYPE_CHECKING:
    from faultcast.service.tokens import Tokens


@click.group(short_help="Make, list and revoke the service's tokens.")
def tokens() -> None:
    """Manage the tokens in the database of `faultcast serve`, whether or not it is running."""


@tokens.command()
@click.argument("name")
@click.option(
    "--scope",
    type=click.Choice(["predict", "full"]),
    default="predict",
    help="Whether it can only predict, or do everything.",
)
@database_option
def create(name: str, scope: Literal["predict", "full"], database: str | None) -> None:
    """Print a new token. NAME says who or what will hold it."""
    with _tokens(database) as known:
        token = known.create(name, scope)
    emit(f"{token.secret}\n")
    progress.note(f"It is shown this once. To revoke it: faultcast tokens revoke {token.id}")


@tokens.command("list")
@database_option
@options.format_option()
def list_(database: str | None, format: str) -> None:
    """List the tokens, without their secrets."""
    from faultcast.report.records import render_records

    with _tokens(database) as known:
        records = [token.model_dump(mode="json") for token in known.all()]
    shown, empty = ["id", "name", "scope", "created", "revoked"], "There are no tokens yet."
    emit(render_records("tokens", records, format, shown, empty))


@tokens.command()
@click.argument("id")
@database_option
def revoke(id: str, database: str | None) -> None:
    """Revoke the token with this ID. Running servers follow within about a second."""
    with _tokens(database) as known:
        known.revoke(id)
    progress.note(f"Revoked {id}.")


@contextmanager
def _tokens(location: str | None) -> Iterator[Tokens]:
    with closing(open_database(location)) as database:
        from faultcast.service.tokens import Tokens

        database.migrate()
        yield Tokens(database)
