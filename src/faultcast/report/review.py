"""A review as terminal text, JSON, CSV, Markdown, SARIF or GitHub's annotations."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

from rich.console import Group

from faultcast.report import terminal
from faultcast.report.exports import as_csv, as_json
from faultcast.report.markdown import code_span, inert
from faultcast.report.sarif import Finding, Rule, as_sarif
from faultcast.report.text import percent, printable

if TYPE_CHECKING:
    from faultcast.risk.changes.result import Hunk, Review

TOP = 5
_MOST_NOTES = 20
_RULE = Rule(
    "risky-change",
    "Read this part of the change first",
    "Of the lines in this change, these are the likeliest to need a fix, judging by what they do "
    "and by the history of the code around them.",
)
_NO_BACKTEST = "Too few changes here were later fixed to tell what a gate would catch."
_STYLES = {"passed": "bold green", "failed": "bold red", "waived": "bold yellow"}
_IN_MESSAGE = str.maketrans({"%": "%25"})  # `printable` has spelt out the line breaks
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(review: Review, format: str, top: int | None = None) -> str:
    """JSON and CSV list every hunk unless told otherwise, and the rest the first `TOP`."""
    hunks = review.hunks[: top or (None if format in ("json", "csv") else TOP)]
    if format == "json":
        return as_json(review.to_dict() | {"hunks": list(map(asdict, hunks))})
    if format == "csv":
        return as_csv(_records(review, hunks))
    if format == "sarif":
        return _sarif(review, hunks)
    if format == "github":
        return "".join(_annotations(review, hunks))
    return (_markdown if format == "markdown" else _terminal)(review, hunks)


def _risk(review: Review) -> str:
    if not review.probability:
        return "No risk to the code."
    riskiest = ""
    if review.commits and review.commits[0].probability == review.probability:
        riskiest = f" That is for its riskiest commit, {review.commits[0].commit[:10]}."
    return (
        f"Riskier than {review.percentile:g}% of changes. The chance that a fix repairs it within "
        f"a year is {percent(review.probability)}.{riskiest}"
    )


def _verdict(review: Review) -> str:
    if (gate := review.gate) is None:
        return ""
    limit = f"the gate at percentile {gate.fail_above:g}"
    if gate.status == "waived":
        return f"Waived by the label '{gate.waiver}': it is above {limit}."
    if gate.status == "failed":
        return f"Failed: it is above {limit}."
    return f"Passed {limit}{f', without need of the label {gate.waiver!r}' if gate.waiver else ''}."


def _small_print(review: Review) -> list[str]:
    more = len(review.notes) - _MOST_NOTES
    notes = review.notes[:_MOST_NOTES] + [f"And {more:,} more notes, in JSON."] * (more > 0)
    return [*notes, str(review.backtest or _NO_BACKTEST), review.basis]


def _place(hunk: Hunk) -> list[str]:
    """The lines, and the function if there is one."""
    if hunk.deleted:
        return [f"{hunk.path} (deleted)"]
    lines = f"{hunk.start_line}" + f"-{hunk.end_line}" * (hunk.end_line > hunk.start_line)
    return [f"{hunk.path}:{lines}", *filter(None, [hunk.function])]


def _why(hunk: Hunk) -> str:
    return ". ".join(hunk.reasons)


def _heading(review: Review, hunks: Sequence[Hunk]) -> str:
    return "Read first" + f" ({len(hunks)} of {len(review.hunks):,})" * (hunks != review.hunks)


def _title(review: Review, rank: int) -> str:
    return f"Hunk {rank} of {len(review.hunks):,} to read"


def _terminal(review: Review, hunks: Sequence[Hunk]) -> str:
    places = terminal.facts(
        (f"{rank}.", terminal.lines([" in ".join(_place(hunk)), _why(hunk)]))
        for rank, hunk in enumerate(hunks, 1)
    )
    commits = [
        (each.commit[:10], f"{each.percentile:g}", percent(each.probability), each.subject)
        for each in review.commits[:TOP]
    ]
    headers = "Commit", "Percentile", "Chance", "Subject"
    return terminal.page(
        terminal.lines([f"Review of {review.change}", _risk(review)], "bold"),
        terminal.lines(f"- {reason}" for reason in review.reasons),
        Group(terminal.text(_heading(review, hunks), "bold"), places) if hunks else None,
        terminal.table(headers, commits, right=(1, 2)) if commits else None,
        terminal.text(_verdict(review), _STYLES[review.gate.status]) if review.gate else None,
        terminal.lines(_small_print(review), "dim"),
    )


def _markdown(review: Review, hunks: Sequence[Hunk]) -> str:
    places = (
        f"{rank}. {' in '.join(map(code_span, _place(hunk)))}: {inert(_why(hunk))}"
        for rank, hunk in enumerate(hunks, 1)
    )
    blocks = [
        f"### faultcast review of {inert(review.change)}",
        f"**{inert(_verdict(review))}**" if review.gate else "",
        inert(_risk(review)),
        "\n".join(f"- {inert(reason)}" for reason in review.reasons),
        f"**{_heading(review, hunks)}**" if hunks else "",
        "\n".join(places),
        "\n".join(f"<sub>{inert(line)}</sub><br>" for line in _small_print(review)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _records(review: Review, hunks: Sequence[Hunk]) -> list[dict[str, Any]]:
    """A change with no hunk still gets a row."""
    whole = {"probability": review.probability, "percentile": review.percentile}
    whole_gate = whole | {"gate": review.gate and review.gate.status}
    columns = "path", "start_line", "end_line", "function", "deleted", "reasons"
    return [whole_gate | place for place in list(map(asdict, hunks)) or [dict.fromkeys(columns)]]


def _level(review: Review) -> Literal["note", "warning"]:
    return "warning" if review.gate and review.gate.status != "passed" else "note"


def _sarif(review: Review, hunks: Sequence[Hunk]) -> str:
    findings = (
        Finding(
            _RULE,
            f"{_title(review, rank)}. {_why(hunk)}",
            *(hunk.path, hunk.start_line, hunk.end_line, hunk.function, _level(review)),
        )
        for rank, hunk in enumerate(hunks, 1)
    )
    whole = {key: value for key, value in review.to_dict().items() if key != "hunks"}
    return as_sarif([_RULE], findings, whole)


def _annotations(review: Review, hunks: Sequence[Hunk]) -> Iterator[str]:
    """GitHub's workflow commands."""

    def command(kind: str, message: str, **properties: object) -> str:
        pairs = (f"{k}={printable(str(v)).translate(_IN_PROPERTY)}" for k, v in properties.items())
        return f"::{kind} {','.join(pairs)}::{printable(message).translate(_IN_MESSAGE)}\n"

    level = "warning" if _level(review) == "warning" else "notice"
    said = [_verdict(review), _risk(review), *(f"{reason}." for reason in review.reasons)]
    summary = " ".join(filter(None, [*said, *_small_print(review)]))
    yield command("error" if review.failed else level, summary, title="faultcast review")
    for rank, hunk in enumerate(hunks, 1):
        lines = {"line": hunk.start_line, "endLine": hunk.end_line}
        yield command(level, _why(hunk), file=hunk.path, **lines, title=_title(review, rank))
