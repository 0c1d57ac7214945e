"""``faultcast predict``."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from faultcast import progress
from faultcast.cli import completion, options
from faultcast.cli.models import registry_option
from faultcast.cli.output import check_outputs, deliver, format_for
from faultcast.errors import SettingsError

if TYPE_CHECKING:
    from faultcast.model.trained import Model


@click.command(short_help="Rank modules by their risk of defects, with reasons.")
@click.argument("model", shell_complete=completion.files)
@click.argument("data", shell_complete=completion.tables)
@options.top_option("modules")
@click.option(
    "--reasons",
    type=options.Whole(0, 20),
    default=3,
    help="The most reasons for a module. 0 is much faster on large tables.",
)
@click.option(
    "--per-line",
    is_flag=True,
    help="Order by risk per line, to find the most for the least reading.",
)
@options.output_option
@options.html_option
@options.format_option()
@options.label_option
@options.id_option
@registry_option
@click.option(
    "--server", metavar="URL", help="Send DATA to this `faultcast serve`, with FAULTCAST_TOKEN."
)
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
    registry: str | None,
    server: str | None,
) -> None:
    """Rank the modules of DATA with a MODEL from `faultcast train`.

    MODEL is a file, or NAME or NAME@VERSION in the model store or on a server. Columns are matched
    by name. If DATA has labels, the predictions are scored against them.
    """
    from faultcast.report import ranking as report

    check_outputs([output, html], [model, data])
    format = format_for(output, format)
    if server and registry:
        raise SettingsError("A server has its own store. Give --server or --registry, not both.")
    if server:
        asked = {"top": top, "reasons": reasons, "per_line": per_line, "label": label, "id": id}
        _ask_server(server, model, data, asked, format, output, html)
        return
    ranking = _load(model, registry).rank(data, per_line=per_line, label=label, id=id)
    deliver(partial(report.render, ranking, top=top, reasons=reasons), format, output, html)
    if format == "csv":  # the other formats hold these themselves
        for note in [*ranking.notes, *([ranking.quality.verdict] if ranking.quality else [])]:
            progress.note(note)


def _load(model: str, registry: str | None) -> Model:
    """A bare name is a file first, unless a store is named too."""
    from faultcast.model.storage import load_model
    from faultcast.model.store import REFERENCE, ModelStore

    may_be_stored = re.fullmatch(REFERENCE, model) and not model.endswith(".faultcast")
    if not (may_be_stored and (registry or "@" in model or not Path(model).is_file())):
        return load_model(model)
    store = ModelStore(registry)
    if not (registry or "@" in model or store.names()):
        return load_model(model)  # with no store in use, a file was meant
    version = store.find(model)
    progress.note(f"Using {version} from {store.location}.")
    return store.load(version)


def _ask_server(
    url: str,
    model: str,
    data: str,
    asked: dict[str, Any],
    format: str,
    output: Path | None,
    html: Path | None,
) -> None:
    from faultcast.report import served
    from faultcast.report.ranking import TOP_IN_TERMINAL
    from faultcast.service.client import Client

    client, table = Client(url), _read(data)

    def render(format: str) -> str:
        nonlocal model
        if format == "html":
            return client.report(model, *table, **asked)
        top = asked["top"] or (TOP_IN_TERMINAL if format == "table" else None)
        shown: dict[str, Any] = asked | {"top": top}
        answer = client.predict(model, *table, **shown)
        model = f"{answer['model']}@{answer['version']}"  # whatever is promoted meanwhile
        if format == "csv":
            verdict = [answer["quality"]["verdict"]] if answer["quality"] else []
            for note in [f"Predicted by {model}.", *answer["notes"], *verdict]:
                progress.note(note)
        return served.render(answer, format)

    deliver(render, format, output, html)


def _read(data: str) -> tuple[str, bytes, str | None]:
    """The name and bytes of a table, and any sheet. The server does the parsing."""
    from faultcast.tables.locating import locate

    if data == "-":
        return "standard input", sys.stdin.buffer.read(), None
    name, path, sheet = locate(data)
    return name, path.read_bytes(), sheet
