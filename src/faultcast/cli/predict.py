"""``faultcast predict``."""

from pathlib import Path

import click

from faultcast import progress
from faultcast.cli import options


@click.command(short_help="Rank modules by their risk of defects, with reasons.")
@click.argument("model")
@click.argument("data")
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="How many modules to list.  [default: 20 in a table, otherwise all]",
)
@click.option(
    "--reasons",
    type=click.IntRange(0, 20),
    default=3,
    metavar="N",
    help="The most reasons for a module. 0 is much faster on large tables.  [default: 3]",
)
@click.option(
    "--per-line",
    is_flag=True,
    help="Order by risk per line, to find the most for the least reading.",
)
@click.option("-o", "--output", type=options.OUTPUT_FILE, help="Write the result to this file.")
@options.html_option
@options.format_option()
@options.label_option
@options.id_option
def predict(
    model: str,
    data: str,
    top: int | None,
    reasons: int,
    per_line: bool,
    output: Path | None,
    html: Path | None,
    format: str,
    label: str | None,
    id: tuple[str, ...],
) -> None:
    """Rank the modules of DATA with a MODEL from `faultcast train`.

    Columns are matched by name. If DATA has labels, the predictions are scored against them.
    """
    from faultcast.model.storage import load_model
    from faultcast.report import ranking as report

    options.check_outputs([output, html], [model, data])
    format = options.format_for(output, format)
    ranking = load_model(model).rank(data, per_line=per_line, label=label, id=id)
    options.emit(report.render(ranking, format, top, reasons), output)
    if format == "csv":  # the other formats hold these themselves
        for note in [*ranking.notes, *([ranking.quality.verdict] if ranking.quality else [])]:
            progress.note(note)
    if html:
        options.emit(report.render(ranking, "html", top, reasons), html)
        progress.note(f"Saved the report to {html}.")
