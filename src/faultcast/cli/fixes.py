"""``faultcast fixes``."""

from pathlib import Path
from typing import Any

import click

from faultcast.cli import options
from faultcast.cli.fixing import fix_options
from faultcast.cli.selecting import selection_options
from faultcast.cli.settings import path_argument
from faultcast.errors import SettingsError


@click.command(short_help="List the commits that count as fixes, and why.")
@path_argument
@click.option("--rev", metavar="REV", help="List the fixes up to this revision.")
@click.option(
    "--rejected", is_flag=True, help="List those whose message says fix and whose diff does not."
)
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="How many to list.  [default: 20 in a table, otherwise all]",
)
@click.option("-o", "--output", type=options.OUTPUT_FILE, help="Write the result to this file.")
@options.format_option()
@selection_options
@fix_options
def fixes(
    path: str, rejected: bool, top: int | None, output: Path | None, format: str, **flags: Any
) -> None:
    """List the fixes that scan, review and mine learn from, newest first, each with its reason.

    PATH is a git repository, or a folder in one whose fixes alone are listed.
    """
    from faultcast.mining import audit
    from faultcast.report.fixes import render

    options.check_outputs([output], [str(flags["fix_list"] or path)])
    if (format := options.format_for(output, format)) == "html":
        raise SettingsError(f"Fixes have no HTML form. End {output} in .csv, .json or .txt.")
    options.emit(render(audit.fixes(path, **flags), format, top, rejected=rejected), output)
