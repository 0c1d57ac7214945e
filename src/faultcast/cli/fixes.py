"""``faultcast fixes``."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from faultcast.cli import options
from faultcast.cli.output import check_outputs, deliver, format_for
from faultcast.cli.settings import path_argument


@click.command(short_help="List the commits that count as fixes, and why.")
@path_argument
@click.option("--rev", metavar="REV", help="List the fixes up to this revision.")
@click.option(
    "--rejected", is_flag=True, help="List those whose message says fix and whose diff does not."
)
@options.top_option("fixes")
@options.output_option
@options.format_option()
@options.selection_options
@options.fix_options
def fixes(
    path: str, rejected: bool, top: int | None, output: Path | None, format: str, **flags: Any
) -> None:
    """List the fixes that scan, review and mine learn from, newest first, each with its reason.

    PATH is a git repository, or a folder in one whose fixes alone are listed.
    """
    from faultcast.mining import audit
    from faultcast.report.fixes import render

    check_outputs([output], [str(flags["fix_list"] or path)])
    format = format_for(output, format)
    deliver(partial(render, audit.fixes(path, **flags), top=top, rejected=rejected), format, output)
