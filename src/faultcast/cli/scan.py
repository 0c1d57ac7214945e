"""``faultcast scan``."""

from pathlib import Path
from typing import Any

import click

from faultcast.cli import options
from faultcast.cli.fixing import fix_options
from faultcast.cli.selecting import selection_options


@click.command(short_help="Rank a repository's files and functions, and plan what to review.")
@click.argument("path", default=".")
@click.option("--rev", metavar="REV", help="Scan this revision, and see nothing after it.")
@click.option(
    "--budget",
    default="20%",
    metavar="LINES|PERCENT",
    show_default=True,
    help="How much there is time to read, such as 2000 or 5%.",
)
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="How many to list.  [default: 10 in a table, otherwise all]",
)
@click.option("-o", "--output", type=options.OUTPUT_FILE, help="Write the result to this file.")
@options.html_option
@options.format_option("markdown", "sarif", "html")
@click.option("--publish", metavar="URL", help="Also send the result to a faultcast service.")
@options.method_option("The method that learns from this repository's own past.")
@click.option("--set", metavar="STEP.NAME=VALUE", multiple=True, help="A setting of a step.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N")
@selection_options
@fix_options
@options.jobs_option
def scan(
    path: str,
    top: int | None,
    output: Path | None,
    html: Path | None,
    format: str,
    publish: str | None,
    method: tuple[str, ...],
    set: tuple[str, ...],
    seed: int,
    jobs: int | None,
    **flags: Any,
) -> None:
    """Forecast which files and functions of PATH will need a fix in the next 180 days.

    PATH is a git repository, a folder in one, or a plain folder. The result has a plan of what to
    read within the budget, and says how such a plan would have done six months ago.
    """
    from faultcast.report.exports import as_json
    from faultcast.risk.forecast import scanning

    options.check_outputs([output, html], [])
    settings = options.recipe_keywords({"set": set}, method)["settings"]
    result = scanning.scan(
        path, method=list(method), settings=settings, random_state=seed, n_jobs=jobs or -1, **flags
    )
    options.emit(as_json(result.to_dict()), output)
