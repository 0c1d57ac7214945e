"""What ``fixes`` shows."""

from faultcast.mining.audit import Audit, Verdict
from faultcast.report import terminal
from faultcast.report.exports import as_csv, as_json

TOP_IN_TERMINAL = 20


def render(audit: Audit, format: str, top: int | None = None, *, rejected: bool = False) -> str:
    verdicts = audit.rejected if rejected else audit.fixes
    if format == "table":
        return _page(audit, verdicts, top or TOP_IN_TERMINAL, rejected)
    records = [verdict._asdict() for verdict in verdicts[:top]]
    if format == "csv":
        return as_csv(records) or ",".join(Verdict._fields) + "\n"
    return as_json({"rejected" if rejected else "fixes": records, "unmatched": audit.unmatched})


def _page(audit: Audit, verdicts: list[Verdict], top: int, rejected: bool) -> str:
    n_fixes, n_rejected = len(audit.fixes), len(audit.rejected)
    headline = f"{audit.name} has {n_fixes:,} fix{'es' * (n_fixes != 1)}."
    hints = [f"The newest {top:,}. --top N lists more."] * (len(verdicts) > top)
    if rejected:
        headline += f" Commits whose message says fix and whose diff does not: {n_rejected:,}."
    elif n_rejected:
        hints.append(f"--rejected lists {n_rejected:,} more where only the message says fix.")
    if not n_fixes:
        hints.append("--fix-pattern or --fix-list tells fixes by your own conventions.")
    rows = [
        (each.commit[:10], each.date, each.subject, each.why, _files(each.files))
        for each in verdicts[:top]
    ]
    table = terminal.table(["Commit", "Date", "Subject", "Why", "Files"], rows)
    for column in table.columns[:2]:
        column.no_wrap = True
    return terminal.page(
        terminal.text(headline, "bold"),
        table if rows else None,
        terminal.lines(hints, "dim") if hints else None,
    )


def _files(files: list[str]) -> str:
    return ", ".join(files) if len(files) <= 2 else f"{files[0]} and {len(files) - 1:,} more"
