"""Flags that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from faultcast.cli import completion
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


class Whole(click.ParamType):
    """A whole number within limits, which the help spares its reader."""

    name = "n"

    def __init__(self, low: int = 1, high: int | None = None) -> None:
        self._range = click.IntRange(low, high)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return int(self._range(click.INT(value, param, ctx), param, ctx))


class Level(click.Choice):
    """Takes "file" and "files" alike."""

    def normalize_choice(self, choice: Any, ctx: click.Context | None) -> str:
        return super().normalize_choice(choice, ctx).removesuffix("s")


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
        shell_complete=completion.methods,
        help=help,
    )


def format_option(*more: str) -> Decorator:
    choice = click.Choice(["table", "json", "csv", *more])
    return click.option("--format", type=choice, default="table", help="How to print the result.")


def top_option(what: str, default: str = "20 in a table, otherwise all") -> Decorator:
    return click.option(
        "--top", type=Whole(), help=f"How many {what} to list.  [default: {default}]"
    )


data_argument = click.argument("data", nargs=-1, required=True, shell_complete=completion.tables)
output_option = click.option(
    "-o", "--output", type=OUTPUT_FILE, help="Write the result here, in the format of its ending."
)
seed_option = click.option(
    "--seed", type=Whole(0, 2**32 - 1), default=0, help="The same seed gives the same result."
)
set_option = click.option(
    "--set",
    metavar="STEP.NAME=VALUE",
    multiple=True,
    help="A setting of a step, such as smote.ratio=0.5.",
)
html_option = click.option("--html", type=OUTPUT_FILE, help="Also write a self-contained report.")
jobs_option = click.option("-j", "--jobs", type=Whole(), help="Cores to use.  [default: all]")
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
    set_option,
    seed_option,
    click.option("--missing", type=click.Choice(["mean", "drop"]), default="mean",
                 help="Fill missing cells, or drop their rows from training."),
    click.option("--calibrate/--no-calibrate", default=True,
                 help="Fit probabilities to the real defect rate."),
    click.option("--threshold", type=Share(), metavar="P",
                 help="Flag modules from this probability.  [default: the best for MCC]"),
    click.option("--miss-cost", type=float, metavar="N",
                 help="Set the threshold as if a missed defect cost N false alarms."),
    click.option("--top-share", type=Share(),
                 help="Flag this share of each table's modules, such as 20%."),
    click.option("--tune", is_flag=True, help="Search the method's settings on training rows."),
    click.option("--trials", type=Whole(),
                 help="The most settings that a search scores.  [default: 40]"),
    click.option("--tune-seconds", type=float, metavar="S",
                 help="The time after which a search stops."),
)

selection_options = _all_of(
    click.option("--include", metavar="PATTERN", multiple=True,
                 help="Count these as source though they look like tests, examples, or others' "
                      "code."),
    click.option("--exclude", metavar="PATTERN", multiple=True,
                 help="Leave these out. Patterns are as in .gitignore, such as legacy/ or "
                      "'*.sql'."),
)

fix_options = _all_of(
    click.option("--fix-pattern", metavar="REGEX",
                 help="What a fix's message matches, in place of the built-in rules."),
    click.option("--fix-list", type=click.Path(exists=True, dir_okay=False, path_type=Path),
                 help="A file of bug ticket keys or commit ids, in place of the built-in rules."),
)

study_options = _all_of(
    click.option("--store", type=OUTPUT_FILE,
                 help="The file of finished fits.  [default: one in your cache]"),
    click.option("--so-far", is_flag=True,
                 help="Run nothing, and report the fits that are stored."),
    jobs_option,
    click.option("--scheduler", metavar="ADDRESS",
                 help="Run on this Dask cluster. It needs a trusted network."),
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
