"""A table of cells, and how a terminal, Markdown and LaTeX each set it."""

import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from rich.cells import cell_len
from rich.console import Group, RenderableType

from faultcast.report import terminal
from faultcast.report.markdown import escape_markdown
from faultcast.report.text import printable

LATEX_PACKAGES = r"\usepackage{booktabs,graphicx}"
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # A bracket or star that opens a row would be read as an argument of the line break before it.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "→": r"$\rightarrow$",
    "δ": r"$\delta$",
    "²": r"$^2$",
    "†": r"\dag{}",
}


class Cell(NamedTuple):
    text: str
    best: bool = False


@dataclass(frozen=True)
class Grid:
    """Rows that begin with a name. The columns at ``words`` hold text, and the rest numbers."""

    caption: str
    headers: list[str]
    rows: list[list[Cell]]
    words: Collection[int] = (0,)

    @classmethod
    def of(
        cls,
        caption: str,
        headers: Iterable[str],
        rows: Iterable[Iterable[object]],
        words: Collection[int] = (0,),
    ) -> Self:
        """A grid in which no cell stands out."""
        return cls(caption, list(headers), [[Cell(str(c)) for c in row] for row in rows], words)


def as_terminal(grid: Grid) -> Iterator[RenderableType]:
    """The grid, in as many parts as the terminal's width needs. Each repeats the first column."""
    widths = [
        2 + max(cell_len(text) for text in [header, *(row[index].text for row in grid.rows)])
        for index, header in enumerate(grid.headers)
    ]
    parts, room = [[0]], shutil.get_terminal_size((terminal.PIPED_WIDTH, 24)).columns
    for index in range(1, len(widths)):
        if parts[-1][1:] and sum(widths[i] for i in [*parts[-1], index]) > room:
            parts.append([0])
        parts[-1].append(index)
    for part in parts:
        rows = [
            [terminal.text(row[i].text, "bold" * row[i].best) for i in part] for row in grid.rows
        ]
        table = terminal.table([grid.headers[i] for i in part], rows, right=range(1, len(part)))
        yield Group(terminal.text(grid.caption, "dim"), table) if part is parts[0] else table


def as_markdown(grid: Grid) -> str:
    def spell(cell: Cell) -> str:
        return f"**{escape_markdown(cell.text)}**" if cell.best else escape_markdown(cell.text)

    rule = [":--", *["--:"] * (len(grid.headers) - 1)]
    rows = [map(escape_markdown, grid.headers), rule, *(map(spell, row) for row in grid.rows)]
    return "\n".join(
        [f"{escape_markdown(grid.caption)}:", "", *(f"| {' | '.join(r)} |" for r in rows)]
    )


def as_latex(grid: Grid, remarks: str) -> str:
    """A float, which shrinks if it is wider than the text."""

    def spell(cell: Cell) -> str:
        text = re.sub(r"^-(?=\d)", "$-$", _latex(cell.text))
        return f"\\textbf{{{text}}}" if cell.best else text

    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            f"\\caption{{{_latex(f'{grid.caption}. {remarks}')}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            f"\\begin{{tabular}}{{l{'r' * (len(grid.headers) - 1)}}}",
            r"\toprule",
            " & ".join(map(_latex, grid.headers)) + r" \\",
            r"\midrule",
            *(" & ".join(map(spell, row)) + r" \\" for row in grid.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )


def _latex(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))
