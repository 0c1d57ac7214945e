"""The HTML report of a rerun paper."""

from faultcast.report import comparison_page, reproduction
from faultcast.report.pages import render_page
from faultcast.study.papers.findings import Findings

_STANDINGS: dict[frozenset, str] = {frozenset([True]): "better", frozenset([False]): "worse"}


def of(findings: Findings) -> str:
    reading = findings.reading
    return render_page(
        "reproduction.html",
        title=f"The {findings.paper} paper, rerun",
        findings=findings,
        headline=reproduction.headline(findings),
        standing=_STANDINGS.get(frozenset(claim.held for claim in reading.claims), "mixed"),
        verdicts=reproduction.VERDICTS,
        spell=reproduction.spell,
        rankings={
            caption: {
                "overall": comparison_page.overall(each) if len(each.data_sets) > 1 else None,
                "plots": {name: comparison_page.data_plot(each, name) for name in each.data_sets},
            }
            for caption, each in reading.rankings.items()
        },
        coverage=reproduction.coverage(findings),
        cautions=reproduction.cautions(findings),
        data_sets=next(iter(findings.parts.values())).record["data"],
        made=reproduction.provenance(findings),
    )
