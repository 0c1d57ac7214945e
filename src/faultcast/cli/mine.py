"""``faultcast mine``."""

from pathlib import Path
from typing import Any

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.output import check_outputs, emit, format_for
from faultcast.cli.settings import path_argument


@click.command(short_help="Turn a repository's history into a labelled, dated table.")
@path_argument
@click.option(
    "--level",
    type=options.Level(["file", "function", "commit"]),
    default="file",
    help="What a row stands for.",
)
@click.option("--rev", metavar="REV", help="See nothing after this revision.")
@click.option(
    "--periods",
    type=options.Whole(),
    help="How many snapshots to take, 180 days apart.  [default: 6]",
)
@click.option(
    "--at", metavar="DATE", multiple=True, help="Take one on this date, such as 2024-01-31."
)
@click.option("--unlabelled", is_flag=True, help="Write today's table, to predict on.")
@options.output_option
@click.option(
    "--format",
    type=click.Choice(["table", "json", "csv"]),
    default="csv",
    help="How to print the result. A table only counts the rows.",
)
@options.selection_options
@options.fix_options
@options.jobs_option
def mine(
    path: str,
    unlabelled: bool,
    output: Path | None,
    format: str,
    jobs: int | None,
    **flags: Any,
) -> None:
    """Measure the files, functions or commits of PATH in the past, and label them by later fixes.

    PATH is a git repository, or a folder in one. The table is ready for train and compare.
    """
    from faultcast.report import mined as report
    from faultcast.risk import mined

    check_outputs([output], [str(flags["fix_list"] or path)])
    format = format_for(output, format, "parquet")
    table = mined.mine(path, labelled=not unlabelled, n_jobs=jobs or -1, **flags)
    emit(report.render(table, format), output)
    if output:
        progress.note(f"Saved the result to {output}: {report.summary(table)}.")
