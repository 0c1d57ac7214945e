"""Where a command's result goes, and in which format."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import click
from click.core import ParameterSource

from faultcast import progress
from faultcast.errors import SettingsError
from faultcast.files import expand_home

_ENDINGS = {"table": "txt", "markdown": "md", "latex": "tex"}


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str]) -> None:
    """Refuse before the work, not after it, a file that cannot or must not be written."""
    # A source may be book#sheet.
    names = (name for source in inputs for name in (source, source.rpartition("#")[0]))
    taken = {expand_home(name).resolve() for name in names}
    for output in filter(None, outputs):
        if output.is_char_device() or output.is_fifo():
            continue
        if (target := output.resolve()) in taken:
            raise SettingsError(f"Writing {output} would overwrite another file of this command.")
        if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
            raise SettingsError(f"Cannot write {output}: its folder is missing or read-only.")
        taken.add(target)


def format_for(output: Path | None, format: str, *only_in_files: str) -> str:
    """The format that was typed, or else the one that the output's ending implies."""
    ctx = click.get_current_context()
    if not (output and output.suffix):
        return format
    if ctx.get_parameter_source("format") is ParameterSource.COMMANDLINE:
        return format
    [choice] = (param.type for param in ctx.command.params if param.name == "format")
    assert isinstance(choice, click.Choice)
    formats = [*choice.choices, *only_in_files, *["html"] * ("html" in ctx.params)]
    endings = {f".{_ENDINGS.get(name, name)}": name for name in formats}
    if output.suffix.lower() not in endings:
        raise SettingsError(
            f"Cannot tell what to write to {output}. End it in {', '.join(sorted(endings))}, "
            "or give --format."
        )
    return endings[output.suffix.lower()]


def deliver(
    render: Callable[[str], str | bytes],
    format: str,
    output: Path | None = None,
    html: Path | None = None,
) -> None:
    """Send a result where it was asked for, with its report if that was."""
    emit(render(format), output)
    if output:
        progress.note(f"Saved the result to {output}.")
    if html:
        emit(render("html"), html)
        progress.note(f"Saved the report to {html}.")


def emit(result: str | bytes, output: Path | None = None) -> None:
    """Send a result to its file or to stdout."""
    from faultcast.files import write_atomically

    if output:
        write_atomically(output, result)
        return
    try:
        click.echo(result, nl=False)
    except BrokenPipeError:  # `head` has enough, but files and the exit code are still wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
