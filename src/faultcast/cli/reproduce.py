"""``faultcast reproduce``."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.output import check_outputs, deliver, format_for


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
    type=options.Whole(),
    help="Repeats.  [default: 10 for gan-boost, 5 for smote-ensembles, 20 for fused-network]",
)
@click.option(
    "--trials",
    type=options.Whole(),
    help="The settings that each search of gan-boost scores.  [default: 15]",
)
@options.seed_option
@options.output_option
@options.html_option
@options.format_option("markdown")
@options.study_options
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

    check_outputs([output, html, flags["store"]], ())
    format = format_for(output, format)
    study = Reproduction(paper, **flags)
    if any((seconds := study.cost()).values()):
        progress.note(cost(seconds))
    findings = study.stored() if so_far else study.run(jobs or -1, scheduler)
    deliver(partial(render, findings), format, output, html)
