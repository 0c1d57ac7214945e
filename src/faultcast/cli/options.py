"""Flags that several commands share."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from faultcast.cli.settings import STEPS
from faultcast.errors import SettingsError

Decorator = Callable[[Any], Any]
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
_THRESHOLD_RULES = ("threshold", "miss_cost", "top_share")


class Share(click.ParamType):
    """A number from 0 to 1, or a percentage."""

    name = "share"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).strip()
        share = click.FLOAT(text.removesuffix("%"), param, ctx)
        share /= 100 if text.endswith("%") else 1
        if not 0 <= share <= 1:
            self.fail(f"{text} is not a share, such as 0.2 or 20%.", param, ctx)
        return float(share)


def _all_of(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def method_option(help: str) -> Decorator:
    return click.option(
        "-m",
        "--method",
        multiple=True,
        default=["auto"],
        metavar="METHOD",
        help=f"{help}  [default: auto]",
    )


def format_option(*more: str) -> Decorator:
    choice = click.Choice(["table", "json", "csv", *more])
    return click.option("--format", type=choice, default="table", help="How to print the result.")


html_option = click.option("--html", type=OUTPUT_FILE, help="Also write a self-contained report.")
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Cores to use.  [default: all]"
)
label_option = click.option(
    "--label", metavar="COL", help="The column that says what was defective."
)
id_option = click.option("--id", metavar="COL", multiple=True, help="A column that names modules.")

# fmt: off
column_options = _all_of(
    label_option,
    click.option("--positive", metavar="VALUE", help="The label value that means defective."),
    id_option,
    click.option("--size", metavar="COL", help="The size in lines."),
    click.option("--time", metavar="COL", help="Test forward in time by this column."),
    click.option("--label-known", metavar="COL",
                 help="When each label was known. A row is learned from only after that."),
    click.option("--group", metavar="COL", help="Keep rows that share this value together."),
    click.option("--keep", metavar="COL", multiple=True,
                 help="Learn from this column or pattern, whatever the rules say."),
    click.option("--drop", metavar="COL", multiple=True, help="Ignore this column or pattern."),
)

recipe_options = _all_of(
    click.option("--set", metavar="STEP.NAME=VALUE", multiple=True,
                 help="A setting of a step, such as smote.ratio=0.5."),
    click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N",
                 help="The same seed gives the same result.  [default: 0]"),
    click.option("--missing", type=click.Choice(["mean", "drop"]), default="mean",
                 help="Fill missing cells, or drop their rows from training.  [default: mean]"),
    click.option("--calibrate/--no-calibrate", default=True,
                 help="Fit probabilities to the real defect rate.  [default: on]"),
    click.option("--threshold", type=Share(), metavar="P",
                 help="Flag modules from this probability.  [default: the best for MCC]"),
    click.option("--miss-cost", type=float, metavar="N",
                 help="Set the threshold as if a missed defect cost N false alarms."),
    click.option("--top-share", type=Share(),
                 help="Set the threshold to flag this share of modules, such as 20%."),
    click.option("--tune", is_flag=True, help="Search the method's settings on training rows."),
    click.option("--trials", type=click.IntRange(1), metavar="N",
                 help="The most settings that a search scores.  [default: 40]"),
    click.option("--tune-seconds", type=click.FloatRange(0), metavar="S",
                 help="The time after which a search stops."),
)
# fmt: on


def take_columns(flags: dict[str, Any]) -> dict[str, Any]:
    """Remove the values of `column_options`, as keywords for `load_table`."""
    from faultcast.tables import COLUMN_OPTIONS

    return {name: flags.pop(name) for name in COLUMN_OPTIONS}


def recipe_keywords(flags: dict[str, Any], methods: Iterable[str]) -> dict[str, Any]:
    """The values of `recipe_options`, as keywords for `Recipe.of`."""
    from faultcast.model.methods import as_method, find_step, parse_setting

    ctx, keywords = click.get_current_context(), dict(flags)
    typed = [
        k for k in _THRESHOLD_RULES if ctx.get_parameter_source(k) is ParameterSource.COMMANDLINE
    ]
    if typed:  # one rule on the command line replaces any other in the settings file
        keywords |= {rule: None for rule in _THRESHOLD_RULES if rule not in typed}

    settings = {find_step(k).name: dict(v) for k, v in ctx.meta.get(STEPS, {}).items()}
    in_use = {step.entry.name for method in methods for step in as_method(method).steps}
    for text in keywords.pop("set"):
        step, dot, setting = text.partition(".")
        if not dot or "=" in step:
            raise SettingsError(
                f"--set takes STEP.NAME=VALUE, such as smote.ratio=0.5, not '{text}'."
            )
        if (step := find_step(step).name) not in in_use:
            raise SettingsError(f"--set names {step}, which no method here uses. Add it with -m.")
        settings.setdefault(step, {}).update([parse_setting(setting)])
    return keywords | {"settings": settings}


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str]) -> None:
    """Refuse before the work, not after it, a file that cannot or must not be written."""
    names = (
        name for source in inputs for name in (source, source.rpartition("#")[0])
    )  # book#sheet
    taken = {Path(name).expanduser().resolve() for name in names}
    for output in filter(None, outputs):
        if output.is_char_device() or output.is_fifo():
            continue
        if (target := output.resolve()) in taken:
            raise SettingsError(f"Writing {output} would overwrite another file of this command.")
        if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
            raise SettingsError(f"Cannot write {output}: its folder is missing or read-only.")
        taken.add(target)


def format_for(output: Path | None, format: str, **others: str) -> str:
    """The format that was asked for, or else the one that the output's ending implies."""
    if output is None or format != "table":
        return format
    endings = {"csv": "csv", "json": "json", "html": "html", "txt": "table", **others}
    if (ending := output.suffix[1:].lower()) and ending not in endings:
        raise SettingsError(
            f"Cannot tell what to write to {output}. End it in .{', .'.join(endings)}."
        )
    return endings.get(ending, format)


def emit(result: str | bytes, output: Path | None = None) -> None:
    """Send a result to its file or to stdout."""
    from faultcast.files import write_atomically

    if output:
        write_atomically(output, result)
    else:
        click.echo(result, nl=False)
