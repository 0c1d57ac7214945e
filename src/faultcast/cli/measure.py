"""``faultcast measure``."""

from pathlib import Path

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.selecting import selection_options
from faultcast.cli.settings import path_argument
from faultcast.errors import SettingsError


@click.command(short_help="Measure the size and complexity of source code.")
@path_argument
@click.option(
    "--level",
    type=click.Choice(["file", "function"]),
    default="file",
    help="What a row stands for.  [default: file]",
)
@selection_options
@click.option(
    "-o", "--output", type=options.OUTPUT_FILE, help="Write a .csv, .json or .parquet file."
)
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

    options.check_outputs([output], [path])
    format = options.format_for(output, format, parquet="parquet")
    if format == "html":
        raise SettingsError(f"Metrics have no HTML form. End {output} in .csv, .json or .parquet.")
    measures = mining.measure(path, include=include, exclude=exclude, n_jobs=jobs or -1)
    options.emit(report.render(measures, level, format), output)
    if format in ("csv", "parquet"):  # the other formats hold these themselves
        for note in report.notes(measures):
            progress.note(note)
