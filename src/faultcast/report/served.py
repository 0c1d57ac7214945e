"""What ``predict --server`` shows: a service's JSON answer, in the forms of a local ranking."""

from typing import Any

from faultcast.report import terminal
from faultcast.report.exports import as_csv, as_json
from faultcast.report.ranking import module_table
from faultcast.report.text import percent


def render(answer: dict[str, Any], format: str) -> str:
    records = answer["predictions"]
    if format != "table":
        return as_json(answer) if format == "json" else as_csv(records)
    rest = f"{len(records)} of {answer['rows']:,} modules. --top N or --format csv gives more."
    notes = [rest] * (len(records) < answer["rows"]) + answer["notes"]
    headline = (
        f"{answer['model']}@{answer['version']} flagged {answer['flagged']:,} of "
        f"{answer['rows']:,} modules in {answer['data']}, at a risk of "
        f"{percent(answer['threshold'])} or more."
    )
    quality = answer["quality"]
    trust = (
        f"Scored against {quality['how']}. {quality['verdict']}" if quality else answer["verdict"]
    )
    return terminal.page(
        terminal.text(headline, "bold"),
        module_table(records),
        terminal.lines(notes, "dim") if notes else None,
        terminal.text(trust) if trust else None,
    )
