"""``faultcast compare``."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from faultcast.cli import completion, options
from faultcast.cli.output import check_outputs, deliver, format_for
from faultcast.errors import SettingsError

if TYPE_CHECKING:
    from faultcast.study.protocols import Protocol

# The protocols that each flag shapes. Given alone, it asks for the first.
_SHAPES = {"folds": ("kfold", "time"), "test_share": ("holdout",)}


@click.command(short_help="Rank methods with statistics; resumable and parallel.")
@options.data_argument
@options.method_option(
    "A method to compare, from `faultcast methods`. The size baseline is always there."
)
@click.option(
    "--protocol",
    type=click.Choice(["holdout", "kfold", "time", "release", "project"]),
    help="How to split.  [default: time if the rows have dates, or else holdout]",
)
@click.option(
    "--repeats",
    type=options.Whole(),
    help="Repeats, each with its own seed.  [default: 10 for holdout, or else 1]",
)
@click.option(
    "--folds",
    type=options.Whole(),
    help="Folds or periods.  [default: 10 for kfold, 5 for time]",
)
@click.option(
    "--test-share",
    type=options.Share(),
    help="The share of rows that holdout tests on.  [default: 20%]",
)
@click.option(
    "--metric",
    default="mcc",
    metavar="SCORE",
    shell_complete=completion.scores,
    help="The score to rank by, such as auc, f1 or found_in_20.",
)
@click.option(
    "--ranking",
    type=click.Choice(["parametric", "non-parametric"]),
    default="parametric",
    help="The form of Scott-Knott ESD.",
)
@click.option("--pooled", is_flag=True, help="Score the folds of each repeat together.")
@options.output_option
@options.html_option
@options.format_option("markdown", "latex")
@options.study_options
@click.option("--fresh", is_flag=True, help="Run every fit again, even if it is stored.")
@options.column_options
@options.recipe_options
def compare(
    data: tuple[str, ...],
    method: tuple[str, ...],
    pooled: bool,
    output: Path | None,
    html: Path | None,
    format: str,
    fresh: bool,
    so_far: bool,
    jobs: int | None,
    scheduler: str | None,
    **flags: Any,
) -> None:
    """Fit each method on the same splits of each table, and rank them with Scott-Knott ESD.

    DATA is a table file or a name from `faultcast datasets`. Each fit is stored as it finishes,
    so running the command again, or with one more method, runs only what is missing.
    """
    from faultcast.report.comparison import render
    from faultcast.study import Study

    if fresh and so_far:
        raise SettingsError("--fresh drops the fits that --so-far would report. Give only one.")
    check_outputs([output, html, flags["store"]], data)
    format = format_for(output, format)
    protocol = _take_protocol(flags)
    study = Study(data, method, protocol=protocol, **options.recipe_keywords(flags, method))
    if fresh:
        study.forget()
    comparison = study.stored() if so_far else study.run(jobs or -1, scheduler)
    comparison.require_a_fit()
    comparison = comparison.pooled() if pooled else comparison
    deliver(partial(render, comparison), format, output, html)


def _take_protocol(flags: dict[str, Any]) -> Protocol | None:
    """Remove the flags that describe the protocol, and build it."""
    from faultcast.study.protocols import PROTOCOLS

    source = click.get_current_context().get_parameter_source
    given = {flag: value for flag in _SHAPES if (value := flags.pop(flag)) is not None}
    typed = [flag for flag in given if source(flag) is ParameterSource.COMMANDLINE]
    name = flags.pop("protocol") or next((_SHAPES[flag][0] for flag in (*typed, *given)), None)
    for flag in typed:
        if name not in _SHAPES[flag]:
            raise SettingsError(
                f"--{flag.replace('_', '-')} is for --protocol {' or '.join(_SHAPES[flag])}, "
                f"not {name}."
            )
    shape = {flag: value for flag, value in given.items() if name in _SHAPES[flag]}
    return PROTOCOLS[name](**shape) if name else None
