"""The JSON document of a scan as terminal text, JSON, CSV, Markdown, SARIF or HTML."""

from collections.abc import Callable, Mapping, Sequence

from faultcast.report import scan_words as words
from faultcast.report.exports import as_csv, as_json
from faultcast.report.markdown import code_span, inert
from faultcast.report.scan_words import Document, Row
from faultcast.report.text import percent

# Unless told otherwise. GitHub's code scanning keeps 5,000 results of a run.
TOP = {"table": 5, "markdown": 10, "sarif": 5000}
_PLACE_COLUMNS = (
    *("rank", "path", "name", "start_line", "end_line", "lines", "partial", "probability"),
    *("expected_fixes", "complexity", "reasons"),
)
_FILE_COLUMNS = (
    *("rank", "path", "language", "lines", "probability", "complexity", "changes_last_year"),
    *("earlier_fixes", "reasons"),
)


def render(
    scan: Document,
    format: str,
    top: int | None = None,
    level: str | None = None,
    *,
    locate: Callable[[str], str] = str,
    colour: bool = False,
) -> str:
    """``level`` picks the one list that a table, Markdown or CSV shows.

    ``locate`` and ``colour`` are for `scan_terminal.scan_text`.
    """
    top = top or TOP.get(format)
    if format == "json":
        return as_json({**scan, **{name: scan[name][:top] for name in words.TITLES}})
    if format == "csv":
        return _csv(scan, level or "files", top)
    if format == "sarif":
        return _sarif(scan, scan["plan"][:top])
    if format == "html":
        from faultcast.report.scan_page import scan_page

        return scan_page(scan, top)
    lists = {name: scan[name][:top] for name in ([level] if level else ["files", "plan"])}
    if format == "markdown":
        return _markdown(scan, lists)
    from faultcast.report.scan_terminal import scan_text

    return scan_text(scan, lists, locate, colour)


def notes(scan: Document) -> list[str]:
    """How far to trust the lists, for which a CSV has no room."""
    return [scan["backtest"]["sentence"], *words.basis(scan), *words.skipped(scan)]


def _csv(scan: Document, level: str, top: int | None) -> str:
    columns = _FILE_COLUMNS if level == "files" else _PLACE_COLUMNS
    records = ({column: row[column] for column in columns} for row in scan[level][:top])
    return as_csv(records) or ",".join(columns) + "\n"


def _markdown(scan: Document, lists: Mapping[str, Sequence[Row]]) -> str:
    blocks = [
        f"### {inert(words.title(scan))}",
        f"**{inert(words.headline(scan))}** {inert(words.plan_size(scan))}",
        inert(f"{scan['backtest']['sentence']} {words.backtest_window(scan)}".strip()),
    ]
    for level, rows in lists.items():
        if rows:
            items = (f"{rank}. {_markdown_item(row)}" for rank, row in enumerate(rows, 1))
            blocks += [f"**{words.heading(scan, level, rows)}**", "\n".join(items)]
    small_print = [*words.basis(scan), *words.skipped(scan)]
    blocks.append("\n".join(f"<sub>{inert(line)}</sub><br>" for line in small_print))
    return "\n\n".join(blocks) + "\n"


def _markdown_item(row: Row) -> str:
    names = [row["path"]]
    if "start_line" in row:
        names = [f"{row['path']}:{row['start_line']}-{row['end_line']}", words.place_name(row)]
    where = " in ".join(map(code_span, filter(None, names)))
    why = inert("; ".join(row["reasons"]))
    return f"**{inert(percent(row['probability']))}** {where}, {words.extent(row)}: {why}"


def _sarif(scan: Document, plan: Sequence[Row]) -> str:
    from faultcast.report.sarif import Finding, Rule, as_sarif

    rule = Rule(
        "likely-to-need-a-fix",
        "Review this code first",
        "For its length, this code is among the likeliest in the repository to need a fix in the "
        "next 180 days, judging by its history and complexity. It is a forecast, not a known bug.",
    )
    findings = (
        Finding(
            rule,
            f"Place {place['rank']:,} of {len(scan['plan']):,} to read. Its chance of a fix in "
            f"180 days is {percent(place['probability'])}: {'; '.join(place['reasons'])}.",
            *(place["path"], place["start_line"], place["end_line"], words.place_name(place)),
            properties={key: place[key] for key in ("rank", "probability", "expected_fixes")},
        )
        for place in plan
    )
    return as_sarif([rule], findings, {k: v for k, v in scan.items() if k not in words.TITLES})
