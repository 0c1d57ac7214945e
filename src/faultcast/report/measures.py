"""What ``measure`` shows."""

from typing import Any

from faultcast.errors import DataError
from faultcast.mining.measures import Measures
from faultcast.report import terminal
from faultcast.report.exports import as_csv, as_json
from faultcast.tables.words import count

TOP_IN_TERMINAL = 20
_HEADERS = {
    "LOC_TOTAL": "Code lines",
    "CYCLOMATIC_COMPLEXITY": "Complexity",
    "nesting": "Nesting",
    "PARAMETER_COUNT": "Parameters",
    "calls": "Calls",
}


def render(measures: Measures, level: str, format: str) -> str | bytes:
    if not (records := measures.records(level)):
        raise DataError(f"No function was found in {measures.name}. Try --level file.")
    if format == "parquet":
        return measures.frame(level).to_parquet(index=False)
    if format == "csv":
        return as_csv(records)
    if format == "json":
        skipped = [{"path": path, "why": why} for path, why in measures.skipped.items()]
        left_out, errors = measures.left_out, _with_errors(measures)
        return as_json(
            {f"{level}s": records, "skipped": skipped, "left_out": left_out, "partial": errors}
        )

    headers, rows = most_complex(records, level, TOP_IN_TERMINAL)
    rest = f"The {len(rows)} most complex. " * (len(rows) < len(records))
    return terminal.page(
        terminal.text(headline(measures, records, level), "bold"),
        terminal.table(headers, rows, right=range(1, len(headers))),
        terminal.lines(
            [f"{rest}--format csv gives every row and metric.", *notes(measures)], "dim"
        ),
    )


def headline(measures: Measures, records: list[dict[str, Any]], level: str) -> str:
    lines = count(sum(record["LOC_TOTAL"] for record in records), "line")
    return f"Measured {count(len(records), level)} with {lines} of code in {measures.name}."


def most_complex(
    records: list[dict[str, Any]], level: str, top: int
) -> tuple[list[str], list[list[str]]]:
    """The headers and rows of a short table."""
    first = sorted(records, key=_weight, reverse=True)[:top]
    return [level.capitalize(), *_HEADERS.values()], list(map(_cells, first))


def notes(measures: Measures, most: int = 10) -> list[str]:
    """What the tables leave out."""
    said = []
    if measures.left_out:
        kinds = ", ".join(f"{n:,} {role}" for role, n in measures.left_out.most_common())
        files = count(measures.left_out.total(), "file")
        said.append(f"Left out {files}: {kinds}. --include PATTERN brings some back.")
    skipped = sorted(measures.skipped.items(), key=lambda pair: "unreadable" not in pair[1])
    said += [f"Skipped {path}: it is {why}." for path, why in skipped[:most]]
    if len(skipped) > most:
        said.append(f"Skipped {len(skipped) - most:,} more, which --format json lists.")
    if partial := _with_errors(measures):
        files = partial[0] if len(partial) == 1 else f"{len(partial):,} files, such as {partial[0]}"
        said.append(f"The parser had to pass over macros or syntax errors in {files}.")
    return said


def _with_errors(measures: Measures) -> list[str]:
    return [path for path, source in measures.sources.items() if source.has_errors]


def _weight(record: dict[str, Any]) -> tuple[float, float]:
    return record["CYCLOMATIC_COMPLEXITY"] or 0, record["LOC_TOTAL"]


def _cells(record: dict[str, Any]) -> list[str]:
    place = record["path"]
    if "name" in record:
        place = f"{place}:{record['start_line']} {record['name']}"
    return [place, *("" if record[name] is None else f"{record[name]:,}" for name in _HEADERS)]
