"""What ``scan.js`` draws. The browser does the layout, since only it knows the room there is."""

from bisect import bisect_right
from collections import defaultdict
from typing import Any

from faultcast.report.scan_words import Document, Row, place_name
from faultcast.report.text import printable

# Where each shade begins. The scale is fixed, so that a calm repository looks calm.
STEPS = (0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8)
MOST_EXPLAINED = 2000
_PLACES_SHOWN = 3


def shade(probability: float) -> int:
    return bisect_right(STEPS, probability) - 1


def treemap_data(scan: Document) -> dict[str, Any]:
    """Every file as ``[name, lines, probability, rank]`` under its folder.

    ``details`` explains the riskiest, by rank. All of them would make a large page slow to open.
    """
    folders, planned = defaultdict(list), defaultdict(list)
    for rank, file in enumerate(scan["files"], 1):
        folder, _, name = printable(file["path"]).rpartition("/")
        folders[folder].append([name, file["lines"], round(file["probability"], 6), rank])
    for place in scan["plan"]:
        planned[place["path"]].append(place)
    details = [_details(file, planned[file["path"]]) for file in scan["files"][:MOST_EXPLAINED]]
    return {"steps": STEPS, "folders": list(folders.items()), "details": details}


def _details(file: Row, places: list[Row]) -> dict[str, Any]:
    return {
        "reasons": list(map(printable, file["reasons"])),
        "planned": len(places),
        "places": [
            [printable(place_name(place)), place["start_line"], place["end_line"]]
            for place in places[:_PLACES_SHOWN]
        ],
    }
