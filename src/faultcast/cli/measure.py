"""``faultcast measure``."""

from functools import partial
from pathlib import Path

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.output import check_outputs, deliver, format_for
from faultcast.cli.settings import path_argument


@click.command(short_help="Measure the size and complexity of source code.")
@path_argument
@click.option(
    "--level",
    type=options.Level(["file", "function"]),
    default="file",
    help="What a row stands for.",
)
@options.selection_options
@options.output_option
@options.format_option()
@options.jobs_option
def measure(
    path: str,
    level: str,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    output: Path | None,
    format: str,
    jobs: int | None,
) -> None:
    """Measure the source files in the folder PATH, or the one file PATH.

    It needs no repository. Columns have NASA's names where the definition is the same.
    """
    from faultcast.mining import measures as mining
    from faultcast.report import measures as report

    check_outputs([output], [path])
    format = format_for(output, format, "parquet")
    measures = mining.measure(path, include=include, exclude=exclude, n_jobs=jobs or -1)
    deliver(partial(report.render, measures, level), format, output)
    if format in ("csv", "parquet"):  # the other formats hold these themselves
        for note in report.notes(measures):
            progress.note(note)
