"""The command line: parse a request, call the library, hand the result to `report`.

Commands import the library inside their functions, so that ``--help`` is instant.
"""

import atexit
import gc
import io
import logging
import os
import sys
from contextlib import suppress
from traceback import format_exc
from typing import Any, NoReturn

import click

from faultcast import progress
from faultcast._version import __version__
from faultcast.cli.compare import compare
from faultcast.cli.fixes import fixes
from faultcast.cli.listings import datasets, methods
from faultcast.cli.measure import measure
from faultcast.cli.mine import mine
from faultcast.cli.models import models
from faultcast.cli.predict import predict
from faultcast.cli.reproduce import reproduce
from faultcast.cli.review import review
from faultcast.cli.scan import scan
from faultcast.cli.serve import serve, worker
from faultcast.cli.settings import apply_settings
from faultcast.cli.tokens import tokens
from faultcast.cli.train import train
from faultcast.errors import FaultcastError
from faultcast.report.text import printable

UNABLE, INTERRUPTED = 2, 130
SECTIONS: dict[str, list[click.Command]] = {
    "With a git repository": [scan, review, fixes, mine, measure],
    "With a table of metrics": [train, predict, datasets, methods],
    "For research": [compare, reproduce],
    "For a shared service": [serve, worker, models, tokens],
}


class _Commands(click.Group):
    """Shows progress, and turns what a user can act on into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:{width}}", c.short_help or "") for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        from faultcast.report.progress_bars import StderrListener

        try:
            with progress.reporting_to(StderrListener()):
                return super().invoke(ctx)
        except FaultcastError as error:
            _fail(str(error))
        except OSError as error:
            _fail(_explained(error))
        except MemoryError:
            _fail(_out_of_memory(self.commands.get(ctx.invoked_subcommand or "", self)))
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            raise click.exceptions.Exit(INTERRUPTED) from None


def _explained(error: OSError) -> str:
    return (
        f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    )


def _out_of_memory(command: click.Command) -> str:
    """Advice that the command's user can take."""
    flags = {param.name for param in command.params}
    less = "less code or history" if "exclude" in flags else "fewer rows or columns"
    return f"Out of memory. Use {less}{', or --jobs 1' * ('jobs' in flags)}."


def _fail(message: str) -> NoReturn:
    click.echo(f"Error: {printable(message)}", err=True)
    raise click.exceptions.Exit(UNABLE)


@click.group(
    cls=_Commands,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
        "show_default": True,
    },
)
@click.version_option(__version__, prog_name="faultcast")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Find the modules most likely to hold defects, why, and how far to trust that.

    \b
    Try it in a repository, or on the shipped tables:
      faultcast scan
      faultcast train example/release-1 -o model.faultcast
      faultcast predict model.faultcast example/release-2
    """
    apply_settings(ctx)


def main() -> None:
    gc.set_threshold(100_000)  # imports and mining make millions of objects, and few cycles
    atexit.register(gc.freeze)  # nor is it worth looking for them on the way out
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # idle threads spin for 2**20 cycles
    logging.captureWarnings(True)  # other libraries' warnings are nothing that a user can act on
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # nor is where it keeps its fonts
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed, as by >&-
            setattr(sys, name, io.StringIO())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        cli(prog_name="faultcast")
    except SystemExit as end:
        if end.code in (UNABLE, INTERRUPTED):
            _leave(end.code)
        raise
    except Exception as error:  # Python's own exit code, 1, would read as a failed gate
        told = f"Error: {_explained(error)}\n" if isinstance(error, OSError) else format_exc()
        _leave(UNABLE, told)


def _leave(code: int, last_words: str = "") -> NoReturn:
    """Exit without waiting for fits that other threads have begun."""
    with suppress(OSError):
        print(last_words, end="", file=sys.stderr, flush=True)
    os._exit(code)
