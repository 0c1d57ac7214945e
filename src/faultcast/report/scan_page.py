"""The HTML page of a scan, from its JSON document."""

from collections.abc import Mapping
from typing import Any

from jinja2 import TemplateError
from markupsafe import Markup

from faultcast.errors import DataError
from faultcast.report import scan_words as words
from faultcast.report import treemap
from faultcast.report.pages import render_page
from faultcast.report.scan_words import Document, Row
from faultcast.report.text import printable

MOST_ROWS, MOST_ROWS_IN_NOTEBOOK = 1000, 100
_MOST_SKIPPED = 200
_ORDERS = {"plan": "This plan", "largest_first": "Largest first", "hotspots": "Hotspots"}
_OPTIONAL = "probability", "expected_fixes", "complexity", "changes_last_year", "earlier_fixes"


def scan_page(scan: Document, top: int | None = None) -> str:
    """One file that opens offline."""
    return render_page("scan.html", title=printable(words.title(scan)), body=scan_body(scan, top))


def scan_frame(scan: Document) -> str:
    """The page for a notebook, whose styles and scripts it neither sees nor disturbs."""
    frame = Markup(
        '<iframe title="{}" sandbox="allow-scripts" srcdoc="{}" '
        'style="width:100%;height:52rem;border:0"></iframe>'
    )
    return str(frame.format(printable(words.title(scan)), scan_page(scan, MOST_ROWS_IN_NOTEBOOK)))


def scan_body(document: Document, top: int | None = None) -> Markup:
    """The sections, for a page that has ``style.css``, ``scan.css``, ``tables.js`` and ``scan.js``.

    The map has every file, and each table its first ``top`` rows.
    """
    try:
        return Markup(
            render_page(
                "scan_body.html",
                **_printable(_content(document, top or MOST_ROWS)),
                treemap=treemap.treemap_data(document),
                shade=treemap.shade,
            )
        )
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        TemplateError,
    ) as e:
        # A service keeps whatever it is sent under the keys that it does not require.
        raise DataError(
            "This scan cannot be shown, since it is not as `faultcast scan` writes it. Scan again."
        ) from e


def _content(scan: Document, top: int) -> dict[str, Any]:
    return {
        "headline": words.headline(scan),
        "caveats": [] if words.knows_the_past(scan) else scan["basis"]["sentences"],
        "plan_size": words.plan_size(scan),
        "backtest": _backtest(scan),
        "rows": {level: list(map(_row, scan[level][:top])) for level in words.TITLES},
        "totals": {level: len(scan[level]) for level in words.TITLES},
        "basis": words.basis(scan),
        "skipped": words.skipped(scan, _MOST_SKIPPED),
        "n_skipped": len(scan.get("skipped", {})),
        "revision": scan.get("revision"),
    }


def _row(row: Row) -> dict[str, Any]:
    folder, slash, file = row["path"].rpartition("/")
    shown = {key: row.get(key) for key in (*_OPTIONAL, "lines", "start_line", "partial")}
    name = words.place_name(row) if "start_line" in row else ""
    where = {"folder": folder + slash, "file": file, "name": name}
    return shown | where | {"reasons": row.get("reasons", [])}


def _backtest(scan: Document) -> dict[str, Any]:
    backtest = scan["backtest"]
    said = {"sentence": backtest.get("sentence", "No backtest."), "orders": []}
    if not backtest.get("curves"):
        return said
    auc = backtest["file_auc"] or {}
    orders = [
        {
            "title": title,
            "held": backtest[name],
            "auc": auc.get("forecast" if name == "plan" else name),
            "points": _points(backtest["curves"][name]),
        }
        for name, title in _ORDERS.items()
    ]
    return said | {
        "window": words.backtest_window(scan),
        "fixes": backtest["fixes"],
        "budget": backtest["lines"] / backtest["total_lines"],
        "revision": backtest["revision"],
        "orders": orders,
    }


def _points(curve: list[float]) -> str:
    """In a square of 100, whose y runs downwards."""
    last = len(curve) - 1
    return " ".join(f"{100 * x / last:g},{100 - 100 * y:.1f}" for x, y in enumerate(curve))


def _printable(value: Any) -> Any:
    """Escaping leaves the characters that reorder a line, or that UTF-8 cannot hold."""
    if isinstance(value, Mapping):
        return {key: _printable(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(_printable, value))
    return printable(value) if isinstance(value, str) else value
