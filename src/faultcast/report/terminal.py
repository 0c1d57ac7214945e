"""Building blocks of terminal output. Whatever passes through them stays plain text."""

import io
import shutil
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from faultcast.report.text import printable

Cell = str | Text
PIPED_WIDTH = 140


def text(content: str, style: str = "") -> Text:
    return Text(printable(content), style=style)


def lines(parts: Iterable[str], style: str = "") -> Text:
    return Text("\n".join(map(printable, parts)), style=style)


def table(
    headers: Sequence[str], rows: Iterable[Sequence[Cell]], *, right: Iterable[int] = ()
) -> Table:
    """Rows under a rule. The columns at ``right`` hold numbers."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    numeric = set(right)
    for index, header in enumerate(headers):
        grid.add_column(
            text(header), justify="right" if index in numeric else "left", overflow="fold"
        )
    for row in rows:
        grid.add_row(*map(_as_text, row))
    return grid


def facts(pairs: Iterable[tuple[str, Cell]]) -> Table:
    """Labelled lines."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in pairs:
        grid.add_row(text(label), _as_text(value))
    return grid


def page(*blocks: RenderableType | None) -> str:
    """The blocks that are present, a blank line apart. It is coloured only for a terminal."""
    is_terminal, out = sys.stdout.isatty(), io.StringIO()
    width = shutil.get_terminal_size((PIPED_WIDTH, 24)).columns
    console = Console(file=out, width=width, force_terminal=is_terminal, force_jupyter=False)
    for block in blocks:
        if block is not None:
            # A sentence in a log stays on one line, where grep can find it.
            console.print(block, soft_wrap=isinstance(block, Text) and not is_terminal)
            console.print()
    return "\n".join(line.rstrip() for line in out.getvalue().rstrip().splitlines()) + "\n"


def _as_text(cell: Cell) -> Text:
    return text(cell) if isinstance(cell, str) else cell
