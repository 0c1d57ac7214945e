"""``faultcast train``."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.output import check_outputs, deliver


@click.command(short_help="Fit a model, with an honest estimate of its quality.")
@options.data_argument
@options.method_option(
    "Steps joined by +, from `faultcast methods`. Give several to train the best."
)
@click.option(
    "--choose",
    type=click.Choice(["mcc", "fuzzy"]),
    default="mcc",
    help="How to choose between several methods.",
)
@click.option(
    "--test-share",
    type=options.Share(),
    help="Test on one hold-out of this share of the rows.  [default: five folds]",
)
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT_FILE,
    default="model.faultcast",
    help="Where to save the model.",
)
@options.html_option
@options.format_option()
@options.column_options
@options.recipe_options
@options.jobs_option
def train(
    data: tuple[str, ...],
    method: tuple[str, ...],
    test_share: float | None,
    output: Path,
    html: Path | None,
    format: str,
    jobs: int | None,
    **flags: Any,
) -> None:
    """Fit a model to labelled module metrics, and measure it on rows that it never saw.

    DATA is a CSV, ARFF, Excel, Parquet or JSON file, - for standard input, or a name from
    `faultcast datasets`. Several are stacked.
    """
    import faultcast
    from faultcast.report import training as report

    check_outputs([output, html], data)
    columns = options.take_columns(flags)
    keywords = options.recipe_keywords(flags, method)
    table = faultcast.load_table(*data, **columns)
    training = faultcast.train(table, method, test_share=test_share, n_jobs=jobs or -1, **keywords)
    training.save(output)
    progress.note(f"Saved the model to {output}.")
    deliver(partial(report.render, training), format, html=html)
