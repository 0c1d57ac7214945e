"""``faultcast reproduce``."""

from pathlib import Path
from typing import Any

import click

from faultcast import progress
from faultcast.cli import options


@click.command(short_help="Rerun a paper's study, beside its published figures.")
@click.argument("paper", type=click.Choice(["gan-boost", "smote-ensembles", "fused-network"]))
@click.option("--quick", is_flag=True, help="A small version, which ends within three minutes.")
@click.option(
    "--data", multiple=True, metavar="NAME", help="Only this data set of the paper's, such as MC2."
)
@click.option(
    "--part",
    "parts",
    multiple=True,
    metavar="NAME",
    help="Run only this part: default, rivals or tuned of gan-boost; honest or leaking of "
    "smote-ensembles.",
)
@click.option(
    "--repeats",
    type=click.IntRange(1),
    metavar="N",
    help="Repeats.  [default: 10 for gan-boost, 5 for smote-ensembles, 20 for fused-network]",
)
@click.option(
    "--trials",
    type=click.IntRange(1),
    metavar="N",
    help="The settings that each search of gan-boost scores.  [default: 15]",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="Another seed gives other splits.  [default: 0]",
)
@click.option("-o", "--output", type=options.OUTPUT_FILE, help="Write the result here.")
@options.html_option
@options.format_option("markdown")
@click.option(
    "--store", type=options.OUTPUT_FILE, help="The file of finished fits, as for compare."
)
@click.option(
    "--so-far", is_flag=True, help="Run nothing. Report what is stored, and the cost left."
)
@options.jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, if you trust it.")
def reproduce(
    paper: str,
    output: Path | None,
    html: Path | None,
    format: str,
    so_far: bool,
    jobs: int | None,
    scheduler: str | None,
    **flags: Any,
) -> None:
    """Rerun a paper's study with its methods as published, and test its claims.

    Where a paper's protocol leaks, it is run both that way and honestly. A run first says what it
    will cost. Each fit is stored as it finishes, so running the command again goes on from there.
    """
    from faultcast.report.reproduction import cost, render
    from faultcast.study.papers import Reproduction

    options.check_outputs([output, html, flags["store"]], ())
    format = options.format_for(output, format, md="markdown")
    study = Reproduction(paper, **flags)
    if any((seconds := study.cost()).values()):
        progress.note(cost(seconds))
    findings = study.stored() if so_far else study.run(jobs or -1, scheduler)
    options.emit(render(findings, format), output)
    if html:
        options.emit(render(findings, "html"), html)
        progress.note(f"Saved the report to {html}.")
