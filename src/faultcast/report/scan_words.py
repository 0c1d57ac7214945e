"""What every format of a scan says, from its JSON document.

A service may hold documents with only the keys that it requires, so the others are optional here.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from faultcast.report.text import percent
from faultcast.tables.words import count

Document = Mapping[str, Any]
Row = Mapping[str, Any]

TITLES = {"files": "Riskiest files", "functions": "Riskiest functions", "plan": "Review plan"}
_MOST_SKIPPED = 5


def title(scan: Document) -> str:
    revision = f" at {scan['revision'][:10]}" if scan.get("revision") else ""
    date = f" ({scan['date'][:10]})" if scan.get("date") else ""
    return f"Scan of {scan['repository']}{revision}{date}"


def knows_the_past(scan: Document) -> bool:
    """If not, its number of fixes is that of typical code, and must not lead."""
    basis = scan.get("basis")
    if not basis:
        return True
    return bool(basis["fixes"] and basis["days"] >= 90)


def headline(scan: Document) -> str:
    expected, size = scan["expected_fixes"], scan.get("plan_size")
    if not knows_the_past(scan):
        return f"Ranked {count(len(scan['files']), 'file')}, with little or no history of fixes."
    whole = round(expected)
    fixes = f"about {whole:,} {'fix' if whole == 1 else 'fixes'}" if whole else "less than one fix"
    said = f"Expect {fixes} in the next 180 days"
    if not (size and expected and 0 < size["lines"] < size["total_lines"]):
        return f"{said}."
    held, read = size["expected_fixes"] / expected, size["lines"] / size["total_lines"]
    return f"{said}, with {percent(held)} of the risk in {percent(read)} of the lines."


def plan_size(scan: Document) -> str:
    if not (size := scan.get("plan_size")):
        return ""
    if not size["total_lines"]:
        return "The plan is empty: this code has no functions."
    if not size["places"]:
        return f"The plan is empty: nothing fits in {count(size['budget'], 'line')}."
    return (
        f"The plan opens {count(size['places'], 'place')} in {count(size['files'], 'file')}: "
        f"{size['lines']:,} of the {size['total_lines']:,} lines in functions."
    )


def backtest_window(scan: Document) -> str:
    backtest = scan["backtest"]
    if not backtest.get("date"):
        return ""
    elsewhere = backtest["fixes_elsewhere"]
    return f"Tested on the fixes from {backtest['date']} to {backtest['until']}." + (
        f" Another {elsewhere:,} touched no function that existed then." if elsewhere else ""
    )


def basis(scan: Document) -> list[str]:
    """What the forecast rests on, and which files it leaves out by design."""
    roles = ", ".join(f"{number:,} {role}" for role, number in scan.get("left_out", {}).items())
    return [
        *scan.get("basis", {}).get("sentences", []),
        *[f"Files left out: {roles}."] * bool(roles),
    ]


def skipped(scan: Document, most: int = _MOST_SKIPPED) -> list[str]:
    said = [f"Skipped {path}: {why}." for path, why in scan.get("skipped", {}).items()]
    more = len(said) - most
    return said[:most] + [f"The JSON lists {count(more, 'more skipped file')}."] * (more > 0)


def heading(scan: Document, level: str, rows: Sequence[Row]) -> str:
    total = len(scan[level])
    return TITLES[level] + f" ({len(rows):,} of {total:,})" * (len(rows) < total)


def place_name(place: Row) -> str:
    """The function, if the place is not a whole file in a language that is not parsed."""
    return "" if place["name"] == place["path"].rpartition("/")[2] else place["name"] or ""


def extent(row: Row) -> str:
    return count(row["lines"], "line") + " (a part)" * bool(row.get("partial"))
