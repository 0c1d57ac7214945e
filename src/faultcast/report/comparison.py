"""What ``compare`` shows."""

from faultcast.report import comparison_tables as tables
from faultcast.report import terminal
from faultcast.report.exports import as_csv, as_json
from faultcast.report.grids import LATEX_PACKAGES, as_latex, as_markdown, as_terminal
from faultcast.report.markdown import escape_markdown
from faultcast.report.text import printable
from faultcast.study.results import Comparison, records

MOST_NOTES = 6


def render(comparison: Comparison, format: str) -> str:
    if format == "json":
        return as_json(comparison.to_json())
    if format == "csv":
        return as_csv(records(comparison.fits))
    if format == "html":
        from faultcast.report import comparison_page

        return comparison_page.of(comparison)

    grids = tables.main_grids(comparison)
    if len(comparison.data_sets) > 1 and format != "table":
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
        comments = [f"Needs {LATEX_PACKAGES}.", *_provenance(comparison)]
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


def _provenance(comparison: Comparison) -> list[str]:
    return [
        *tables.data_notes(comparison),
        *(f"SHA-256 of {data['name']}: {data['checksum']}" for data in comparison.record["data"]),
        tables.provenance(comparison),
    ]
