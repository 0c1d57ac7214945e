"""What ``compare`` shows."""

import re
import shutil
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Group, RenderableType

from faultcast.report import comparison_tables as tables
from faultcast.report import terminal
from faultcast.report.comparison_tables import Cell, Grid
from faultcast.report.exports import as_csv, as_json
from faultcast.report.markdown import escape_markdown
from faultcast.report.text import printable
from faultcast.study.results import Comparison, records

MOST_NOTES = 6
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


def render(comparison: Comparison, format: str) -> str:
    if format == "json":
        return as_json(comparison.to_json())
    if format == "csv":
        return as_csv(records(comparison.fits))
    if format == "html":
        from faultcast.report import comparison_page

        return comparison_page.of(comparison)

    grids = [tables.overall_grid(comparison)]
    if len(comparison.data_sets) > 1:
        grids.insert(0, tables.means_grid(comparison))
        if format != "table":
            grids += tables.data_grids(comparison).values()
    design, cautions = tables.design(comparison), tables.cautions(comparison)
    verdict, _ = tables.verdict(comparison)
    if format == "markdown":
        closing = [*cautions, *_provenance(comparison)]
        blocks = [
            f"**{escape_markdown(verdict)}** {escape_markdown(design)}",
            *map(as_markdown, grids),
        ]
        return (
            "\n\n".join([*blocks, "\n".join(f"- {escape_markdown(line)}" for line in closing)])
            + "\n"
        )
    if format == "latex":
        comments = ["Needs \\usepackage{booktabs}.", *_provenance(comparison)]
        floats = [as_latex(grid, " ".join([design, *cautions])) for grid in grids]
        return "\n\n".join(["\n".join(f"% {printable(line)}" for line in comments), *floats]) + "\n"

    notes = tables.data_notes(comparison)
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"... and {len(notes) - MOST_NOTES} more, in --html or --format json"]
    return terminal.page(
        terminal.facts([("Study", design), *(("Note", note) for note in notes)]),
        *(block for grid in grids for block in as_terminal(grid)),
        terminal.lines(cautions, "yellow") if cautions else None,
        terminal.text(verdict, "bold"),
    )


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
    def spell(cell: Cell) -> str:
        text = re.sub(r"^-(?=\d)", "$-$", _latex(cell.text))
        return f"\\textbf{{{text}}}" if cell.best else text

    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            f"\\caption{{{_latex(f'{grid.caption}. {remarks}')}}}",
            f"\\begin{{tabular}}{{l{'r' * (len(grid.headers) - 1)}}}",
            r"\toprule",
            " & ".join(map(_latex, grid.headers)) + r" \\",
            r"\midrule",
            *(" & ".join(map(spell, row)) + r" \\" for row in grid.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _provenance(comparison: Comparison) -> list[str]:
    return [
        *tables.data_notes(comparison),
        *(f"SHA-256 of {data['name']}: {data['checksum']}" for data in comparison.record["data"]),
        tables.provenance(comparison),
    ]


def _latex(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))
