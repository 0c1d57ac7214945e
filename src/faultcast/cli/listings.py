"""``faultcast datasets`` and ``faultcast methods``: what can be named."""

import click

from faultcast.cli import completion, options
from faultcast.cli.output import emit


@click.command(short_help="List the public data sets that can be named.")
@options.format_option()
def datasets(format: str) -> None:
    """List the tables that can be named in place of a path, with their credit.

    Each is downloaded and checked on first use, unless FAULTCAST_DATA names a folder of them.
    """
    from faultcast import tables
    from faultcast.report import listings

    emit(listings.render_datasets(tables.datasets(), format))


@click.command(short_help="List the steps that a method can be made of.")
@click.argument("step", required=False, shell_complete=completion.steps)
@options.format_option()
def methods(step: str | None, format: str) -> None:
    """List the steps that can be joined with + into a method, or the settings of one STEP."""
    from faultcast.model.methods import default_settings, find_step
    from faultcast.model.registry import STEPS
    from faultcast.report import listings

    if step is None:
        emit(listings.render_steps(list(STEPS.values()), format))
    else:
        entry = find_step(step)
        emit(listings.render_settings(entry, default_settings(entry.name), format))
