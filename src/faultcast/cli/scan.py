"""``faultcast scan``."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.output import check_outputs, deliver, format_for
from faultcast.cli.settings import path_argument
from faultcast.files import expand_home

if TYPE_CHECKING:
    from faultcast.service.client import Client


@click.command(short_help="Rank a repository's files and functions, and plan what to review.")
@path_argument
@click.option("--rev", metavar="REV", help="Scan this revision, and see nothing after it.")
@click.option(
    "--budget",
    default="20%",
    metavar="LINES|PERCENT",
    help="How much there is time to read, such as 2000 or 5%.",
)
@options.top_option(
    "entries", "5 in a table, 10 in Markdown, 1000 in HTML, 5000 in SARIF, all in JSON and CSV"
)
@click.option(
    "--level",
    type=options.Level(["files", "functions", "plan"]),
    help="The list for a table, Markdown or CSV.  [default: files and plan; files in CSV]",
)
@options.output_option
@options.html_option
@options.format_option("markdown", "sarif", "html")
@click.option("--publish", metavar="URL", help="Also send it to a service, with FAULTCAST_TOKEN.")
@click.option(
    "--name", metavar="NAME", help="What to publish it as.  [default: the repository's name]"
)
@options.method_option("The method that learns from this repository's own past.")
@options.set_option
@options.seed_option
@options.selection_options
@options.fix_options
@options.jobs_option
def scan(
    path: str,
    top: int | None,
    level: str | None,
    output: Path | None,
    html: Path | None,
    format: str,
    publish: str | None,
    name: str | None,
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
    from faultcast.report import scan as report
    from faultcast.risk.forecast import scanning

    check_outputs([output, html], [str(flags["fix_list"] or path)])
    format = format_for(output, format)
    client = None if publish is None else _client(publish, name)
    settings = options.recipe_keywords({"set": set}, method)["settings"]
    document = scanning.scan(
        path, method=list(method), settings=settings, random_state=seed, n_jobs=jobs or -1, **flags
    ).to_dict()

    locate = str if output else _locator(path, document)
    colour = not output and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    shown = partial(report.render, document, top=top, level=level, locate=locate, colour=colour)
    deliver(shown, format, output, html)
    if format == "csv":  # the other formats hold these themselves
        for note in report.notes(document):
            progress.note(note)
    if client:
        from faultcast.service.client import as_repository_name

        name = name or as_repository_name(document["repository"])
        client.publish_scan(name, document)
        progress.note(f"Published as {name} to {client.url}.")


def _client(url: str, name: str | None) -> Client:
    """Refuse before the scan, not after it, whatever is sure to fail."""
    from faultcast.service.client import Client, check_repository_name

    if name:
        check_repository_name(name)
    return Client(url)


def _locator(path: str, document: dict[str, Any]) -> Callable[[str], str]:
    """Restates a scan's paths so that a terminal finds them from here."""
    start, file = expand_home(path).resolve(), document["files"][0]["path"]
    checkouts = (up for up in (start, *start.parents) if os.path.lexists(up / ".git"))
    roots = checkouts if document["revision"] else [start]
    root = next((up for up in roots if os.path.lexists(up / file)), None)
    if root is None:  # a bare repository has no files to find
        return str
    if root.drive != Path.cwd().drive:
        return lambda each: str(root / each)
    return lambda each: min(os.path.relpath(root / each), str(root / each), key=len)
