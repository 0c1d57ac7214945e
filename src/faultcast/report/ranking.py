"""What ``predict`` shows."""

from collections.abc import Sequence
from typing import Any

from rich.table import Table
from rich.text import Text

from faultcast.model.ranking import Ranking
from faultcast.report import quality, terminal
from faultcast.report.exports import as_csv, as_json
from faultcast.report.text import percent

TOP_IN_TERMINAL = 20


def render(ranking: Ranking, format: str, top: int | None = None, reasons: int = 3) -> str:
    if format == "json":
        return as_json(ranking.to_json(top, reasons))
    if format == "csv":
        return as_csv(ranking.records(top, reasons))
    if format == "html":
        from faultcast.report.model_page import ranking_page

        return ranking_page(ranking, top, reasons)

    records = ranking.records(top or TOP_IN_TERMINAL, reasons)
    rest = f"{len(records)} of {len(ranking):,} modules. --top N or --format csv gives more."
    notes = [rest] * (len(records) < len(ranking)) + ranking.notes
    return terminal.page(
        terminal.text(headline(ranking), "bold"),
        module_table(records),
        terminal.lines(notes, "dim") if notes else None,
        *_scores(ranking),
    )


def headline(ranking: Ranking) -> str:
    order = " Most risk per line comes first." * ranking.per_line
    return (
        f"Flagged {ranking.flagged.sum():,} of {len(ranking):,} modules in {ranking.table.name}, "
        f"at a risk of {percent(ranking.threshold)} or more.{order}"
    )


def trust(ranking: Ranking) -> str | None:
    """How the model did on this table's labels or, without any, in training."""
    scored = ranking.quality
    return f"Scored against {scored.how}. {scored.verdict}" if scored else ranking.model.verdict


def module_table(records: Sequence[dict[str, Any]]) -> Table:
    def cells(record: dict[str, Any]) -> dict[str, Any]:
        flagged = record["defective"]
        name = terminal.text(record["id"] or f"row {record['row']}")
        reasons = (terminal.text(f"  {reason}", "dim") for reason in record["reasons"])
        return {
            "#": str(record["rank"]),
            "Risk": terminal.text(percent(record["probability"]), "bold red" * flagged),
            "Flag": terminal.text("test" * flagged, "red"),
            "Module, and why": Text("\n").join([name, *reasons]),
            "Lines": "" if record["lines"] is None else f"{record['lines']:,}",
            "Was": {True: "defective", False: "clean"}.get(record["actual"], ""),
        }

    rows = [cells(record) for record in records]
    headers = [name for name in rows[0] if any(row[name] for row in rows)]
    numeric = [index for index, name in enumerate(headers) if name in ("#", "Risk", "Lines")]
    return terminal.table(headers, ([row[name] for name in headers] for row in rows), right=numeric)


def _scores(ranking: Ranking) -> list[Any]:
    """Scores on this table's labels or, without any, what training measured."""
    if ranking.quality:
        scored = terminal.text(f"Scored against {ranking.quality.how}:")
        return [scored, quality.score_table(ranking.quality), quality.verdict(ranking.quality)]
    if verdict := ranking.model.verdict:
        return [terminal.text(verdict)]
    return []
