"""``faultcast mine``."""

from pathlib import Path
from typing import Any

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.fixing import fix_options
from faultcast.cli.selecting import selection_options
from faultcast.cli.settings import path_argument
from faultcast.errors import SettingsError


@click.command(short_help="Turn a repository's history into a labelled, dated table.")
@path_argument
@click.option(
    "--level",
    type=click.Choice(["file", "function", "commit"]),
    default="file",
    help="What a row stands for.  [default: file]",
)
@click.option("--rev", metavar="REV", help="See nothing after this revision.")
@click.option(
    "--periods",
    type=click.IntRange(1),
    metavar="N",
    help="How many snapshots to take, 180 days apart.  [default: 6]",
)
@click.option(
    "--at", metavar="DATE", multiple=True, help="Take one on this date, such as 2024-01-31."
)
@click.option("--unlabelled", is_flag=True, help="Write today's table, to predict on.")
@click.option(
    "-o", "--output", type=options.OUTPUT_FILE, help="Write a .csv, .json or .parquet file."
)
@click.option(
    "--format",
    type=click.Choice(["table", "json", "csv"]),
    help="How to print it; table only counts the rows.  [default: csv]",
)
@selection_options
@fix_options
@options.jobs_option
def mine(
    path: str,
    unlabelled: bool,
    output: Path | None,
    format: str | None,
    jobs: int | None,
    **flags: Any,
) -> None:
    """Measure the files, functions or commits of PATH in the past, and label them by later fixes.

    PATH is a git repository, or a folder in one. The table is ready for train and compare.
    """
    from faultcast.report import mined as report
    from faultcast.risk import mined

    options.check_outputs([output], [str(flags["fix_list"] or path)])
    ending = output.suffix[1:].lower() if output else ""
    if ending in ("csv", "json", "parquet"):
        format = ending
    elif ending and format is None:
        raise SettingsError(
            f"Cannot tell what to write to {output}. End it in .csv, .json or .parquet."
        )
    table = mined.mine(path, labelled=not unlabelled, n_jobs=jobs or -1, **flags)
    options.emit(report.render(table, format or "csv"), output)
    if output:
        progress.note(f"Wrote {output}: {report.summary(table)}.")
