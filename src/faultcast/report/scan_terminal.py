"""A scan as terminal text.

It does without rich, which is slow to import and would fold a long ``path:line`` so that it
could no longer be clicked.
"""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from click import style, unstyle

from faultcast.report import scan_words as words
from faultcast.report.scan_words import Document, Row
from faultcast.report.text import percent, printable

_NARROWEST, _WIDEST = 40, 120
_ORDERS = {
    "files": "by the chance of a fix",
    "functions": "by the chance of a fix",
    "plan": "by expected fixes per line",
}
_NEXT = (
    "Next: --html scan.html draws the map and the whole plan, --budget 500 plans a shorter "
    "review, and --top 20 lists more."
)


def scan_text(
    scan: Document, lists: Mapping[str, Sequence[Row]], locate: Callable[[str], str], colour: bool
) -> str:
    """``locate`` turns a path from the repository's root into the one to show."""
    backtest = f"{scan['backtest']['sentence']} {words.backtest_window(scan)}"
    blocks: list[Iterable[str]] = [
        [
            *_wrap([words.title(scan)], dim=True),
            *_wrap([words.headline(scan)], bold=True),
            *_wrap([words.plan_size(scan), backtest]),
        ],
        *(_listing(scan, level, rows, locate) for level, rows in lists.items() if rows),
        [*_wrap(words.basis(scan), dim=True), *_wrap(words.skipped(scan), fg="yellow")],
        _wrap([_NEXT]),
    ]
    text = "\n\n".join(map("\n".join, blocks)) + "\n"
    return text if colour else unstyle(text)


def _listing(
    scan: Document, level: str, rows: Sequence[Row], locate: Callable[[str], str]
) -> Iterator[str]:
    yield f"{style(words.heading(scan, level, rows), bold=True)}, {_ORDERS[level]}"
    digits = len(str(len(rows)))
    indent = " " * (digits + 9)
    for rank, row in enumerate(rows, 1):
        chance = row["probability"]
        tone = "red" if chance >= 0.5 else "yellow" if chance >= 0.2 else None
        is_file = level == "files"
        where = printable(locate(row["path"])) + ("" if is_file else f":{row['start_line']}")
        what = ", ".join(
            filter(None, ["" if is_file else words.place_name(row), words.extent(row)])
        )
        start = f" {rank:>{digits}}. {style(f'{percent(chance):>4}', fg=tone)}  "
        if len(f"{indent}{where}  {printable(what)}") <= _width():
            yield f"{start}{style(where, fg='cyan')}  {printable(what)}"
        else:
            yield start + style(where, fg="cyan")
            yield from _wrap([what], indent)
        first, *others = row["reasons"] or [""]
        yield from _wrap([first, "; ".join(others)], indent, dim=True)


def _wrap(
    paragraphs: Iterable[str],
    indent: str = "",
    *,
    fg: str | None = None,
    bold: bool | None = None,
    dim: bool | None = None,
) -> Iterator[str]:
    for paragraph in paragraphs:
        for line in textwrap.wrap(
            printable(paragraph), _width() - len(indent), break_on_hyphens=False
        ):
            yield indent + style(line, fg=fg, bold=bold, dim=dim)


def _width() -> int:
    """A pipe has no width, so a sentence in a log stays on one line, where grep can find it."""
    columns = shutil.get_terminal_size((0, 0)).columns
    return min(max(columns, _NARROWEST), _WIDEST) if columns else sys.maxsize
