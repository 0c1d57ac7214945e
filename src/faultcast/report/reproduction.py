"""What ``reproduce`` shows."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group

from faultcast.report import comparison_tables as tables
from faultcast.report import terminal
from faultcast.report.exports import as_csv, as_json
from faultcast.report.grids import Cell, Grid, as_markdown, as_terminal
from faultcast.report.markdown import escape_markdown
from faultcast.report.progress_bars import duration
from faultcast.report.text import decimal
from faultcast.study.papers.findings import Exhibit, Findings, Source
from faultcast.study.papers.views import finished
from faultcast.tables.words import count

VERDICTS = {True: "Held", False: "Did not hold", None: "Open"}
ABSENT = "–"


def render(findings: Findings, format: str) -> str:
    if format == "json":
        return as_json(findings.to_json())
    if format == "csv":
        return as_csv(findings.records())
    if format == "html":
        from faultcast.report import reproduction_page

        return reproduction_page.of(findings)

    reading, ran = findings.reading, coverage(findings)
    if format == "markdown":
        blocks = [
            f"**{escape_markdown(headline(findings))}** {escape_markdown(findings.citation)}."
        ]
        verdicts = (f"- **{word}.** {escape_markdown(text)}" for word, text in claims(findings))
        blocks.append("\n".join(verdicts))
        for exhibit in reading.exhibits:
            blocks += [as_markdown(grid(exhibit)), escape_markdown(exhibit.note)]
        closing = [*map(": ".join, ran), *cautions(findings), *findings.notes, provenance(findings)]
        blocks.append("\n".join(f"- {escape_markdown(line)}" for line in closing))
        return "\n\n".join(filter(None, blocks)) + "\n"

    return terminal.page(
        terminal.facts(
            [("Paper", findings.citation), *ran, *(("Note", n) for n in findings.notes)]
        ),
        *(
            block
            for exhibit in reading.exhibits
            for block in (*as_terminal(grid(exhibit)), _note(exhibit))
        ),
        terminal.lines(warned, "yellow") if (warned := cautions(findings)) else None,
        Group(terminal.text(headline(findings), "bold"), terminal.facts(claims(findings))),
    )


def headline(findings: Findings) -> str:
    verdicts = [claim.held for claim in findings.reading.claims]
    if not (tested := len(verdicts) - verdicts.count(None)):
        return "No claim can be tested yet."
    scope = "" if findings.is_whole else "In this part of the study, "
    return f"{scope}{verdicts.count(True)} of {count(tested, 'claim')} held on test rows."


def claims(findings: Findings) -> list[tuple[str, str]]:
    return [(VERDICTS[c.held], f"{c.claim} {c.evidence}") for c in findings.reading.claims]


def coverage(findings: Findings) -> list[tuple[str, str]]:
    """What each part has run."""
    lines = []
    for name, part in findings.parts.items():
        done, trials = finished(part).data_sets, part.record["methods"][0]["trials"]
        told = [tables.design(part)]
        if trials:
            told.append(f"A search scores {count(trials, 'setting')}.")
        if done != part.data_sets:
            told.append(
                f"Only {(part.fits['status'] == 'done').sum():,} of {len(part.fits):,} fits are "
                f"done, so it counts on {', '.join(done) or 'no data set'}."
            )
        lines.append((f"Part {name}", " ".join(told)))
    return lines


def cautions(findings: Findings) -> list[str]:
    return [line for part in findings.parts.values() for line in tables.failures(part)]


def provenance(findings: Findings) -> str:
    return tables.provenance(next(iter(findings.parts.values())))


def cost(seconds: Mapping[str, float]) -> str:
    """What the parts still need, in one line."""
    left = {name: each for name, each in seconds.items() if each}
    split = ", ".join(f"{name} {duration(each)}" for name, each in left.items())
    total = f"The fits still to run need about {duration(sum(left.values()))} of one core"
    return f"{total}: {split}." if len(left) > 1 else f"{total}."


def grid(exhibit: Exhibit) -> Grid:
    """The exhibit with its sources side by side in each cell, or else named in the headers."""
    columns, everyone = exhibit.columns, list(exhibit.sources)
    usual = max(columns.values(), key=len)
    if len(everyone) == 1:
        legend = ""
    elif len(usual) == len(everyone):
        legend = f". Each cell: {' / '.join(map(str, usual))}"
    else:
        legend, usual = "", []

    def header(column: str, sources: list[Source]) -> str:
        return column if sources == usual else f"{column}, {' / '.join(map(str, sources))}"

    def cell(row: str, column: str) -> Cell:
        return Cell(" / ".join(spell(exhibit, source, row, column) for source in columns[column]))

    return Grid(
        exhibit.caption + legend,
        [exhibit.rows.name, *(header(*each) for each in columns.items())],
        [[Cell(row), *(cell(row, column) for column in columns)] for row in exhibit.rows],
    )


def spell(exhibit: Exhibit, source: Source, row: str, column: str) -> str:
    value: Any = exhibit.figure(source, row, column)
    if value is None or isinstance(value, str):
        return value or ABSENT
    return decimal(value, 1 if column.endswith("%") else exhibit.digits)


def _note(exhibit: Exhibit) -> Any:
    return terminal.text(exhibit.note, "dim") if exhibit.note else None
