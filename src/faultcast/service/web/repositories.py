"""Published scans: each repository's trend, and each scan's report."""

from functools import partial
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from faultcast.errors import DataError
from faultcast.report.scan_page import scan_body
from faultcast.service.answers import TheService, page
from faultcast.service.api.common import Id
from faultcast.service.api.scans import Name
from faultcast.service.scans import Scan
from faultcast.service.web.forms import go_to

router = APIRouter(prefix="/repositories", include_in_schema=False)


@router.get("")
def repositories_page(request: Request, service: TheService) -> Response:
    return page(request, "repositories.html", repositories=service.scans.repositories())


@router.get("/{name}")
def trend_page(name: Name, request: Request, service: TheService) -> Response:
    scans = service.scans.of(name)
    return page(request, "repository.html", scans=scans, plots=len(scans) > 1 and _trends(scans))


@router.get("/{name}/scans/{id}")
def scan_page(name: Name, id: Id, request: Request, service: TheService) -> Response:
    scan = service.scans.get(name, id)
    try:
        report = scan_body(service.scans.document(name, id))
    except DataError as error:  # it can still be downloaded or deleted
        return page(request, "scan.html", error, scan=scan, report="")
    return page(request, "scan.html", scan=scan, report=report)


@router.post("/{name}/scans/{id}/delete")
def forget_scan(name: Name, id: Id, service: TheService) -> Response:
    was_last = len(service.scans.of(name)) == 1
    service.scans.delete(name, id)
    return go_to("/repositories" if was_last else f"/repositories/{quote(name)}")


def _trends(scans: list[Scan]) -> dict[str, Markup]:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    from faultcast.report.plots import SERIES, svg

    def draw(values: list[float], axes: Any) -> None:
        dates = [scan.date for scan in scans]
        axes.plot(dates, values, marker="o" * (len(scans) <= 40), markersize=4, clip_on=False)
        axes.fill_between(dates, values, color=SERIES[0], alpha=0.1, linewidth=0)
        axes.set_ylim(0, 1.1 * max(values) or 1)
        axes.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=2, maxticks=6))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(ticks))

    series = {
        "Expected fixes": [scan.expected_fixes for scan in scans],
        "Per 10,000 lines": [1e4 * scan.expected_fixes / max(scan.lines, 1) for scan in scans],
        "Riskiest file, in %": [100 * scan.highest_risk for scan in scans],
    }
    return {
        title: svg(
            partial(draw, values), f"{title}, from {values[0]:.1f} to {values[-1]:.1f}", (4, 2.6)
        )
        for title, values in series.items()
    }
