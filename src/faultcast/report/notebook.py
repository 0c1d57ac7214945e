"""Results in a notebook: plain HTML without a style sheet, so it takes the notebook's own theme."""

from collections.abc import Iterable, Mapping, Sequence
from functools import singledispatch
from typing import Any

import pandas as pd
from markupsafe import Markup

from faultcast.mining.measures import Measures
from faultcast.model.quality import Quality
from faultcast.model.ranking import Ranking
from faultcast.model.trained import Model
from faultcast.model.training import Training
from faultcast.report import (
    comparison_page,
    comparison_tables,
    measures,
    model_page,
    model_plots,
    quality,
    ranking,
    reproduction,
    training,
)
from faultcast.report.grids import Grid
from faultcast.report.pages import render_page
from faultcast.report.text import percent, printable
from faultcast.study.papers.findings import Findings
from faultcast.study.papers.reproduction import Reproduction
from faultcast.study.results import Comparison
from faultcast.tables import Table
from faultcast.tables.words import count

TOP = 10
N_ROWS, N_COLUMNS = 5, 6


@singledispatch
def show(result: object) -> str:
    """The HTML of a result: its conclusion, and the first of its rows."""
    raise TypeError(f"{type(result).__name__} has no display")


@show.register
def _table(table: Table) -> str:
    first = table.take(range(min(len(table), N_ROWS)))
    cells = first.X.iloc[:, :N_COLUMNS].map(_value).astype(object)
    cells.insert(0, "Module", first.rows if first.ids is None else first.ids, allow_duplicates=True)
    if first.y is not None:
        labels = ["defective" if each else "clean" for each in first.y]
        cells.insert(1, "Was", labels, allow_duplicates=True)
    caption = "The first rows and metrics. X has them all."
    grid = Grid.of(caption, list(cells), cells.itertuples(index=False), words=[0, 1])
    return _card(training.table_size(table), facts=training.table_facts(table), grids=[grid])


@show.register
def _model(model: Model) -> str:
    rows = [(d["title"], percent(d["share"]), d["trend"]) for d in model_page.drivers(model)[:TOP]]
    return _card(
        f"A model of {count(len(model.roles.features), 'metric')}",
        model.verdict,
        facts=[
            ("Method", model.method),
            ("Trained on", model.record.get("data")),
            ("Threshold", quality.threshold(model)),
        ],
        grids=[Grid.of("What drives it", ["Metric", "Share", "Trend"], rows, words=[0, 2])],
    )


@show.register
def _training(trained: Training) -> str:
    return _card(
        trained.quality.verdict,
        facts=training.summary(trained),
        grids=[_scores(trained.quality)],
        plots=model_plots.curves(trained.quality).values(),
    )


@show.register
def _ranking(ranked: Ranking) -> str:
    rows = [
        (
            each["id"] or f"row {each['row']}",
            percent(each["probability"]),
            "test" * each["defective"],
            "; ".join(each["reasons"]),
        )
        for each in ranked.records(TOP)
    ]
    caption = f"The first {len(rows)}. to_frame() has them all."
    return _card(
        ranking.headline(ranked),
        ranking.trust(ranked),
        grids=[Grid.of(caption, ["Module", "Risk", "Flag", "Why"], rows, words=[0, 2, 3])],
        notes=ranked.notes,
    )


@show.register
def _comparison(comparison: Comparison) -> str:
    first, *others = comparison.data_sets
    return _card(
        comparison_tables.verdict(comparison)[0],
        comparison_tables.design(comparison),
        grids=comparison_tables.main_grids(comparison),
        plots=[
            comparison_page.score_plot(comparison)
            if others
            else comparison_page.data_plot(comparison, first)
        ],
        notes=comparison_tables.cautions(comparison),
    )


@show.register
def _findings(findings: Findings) -> str:
    exhibits = findings.reading.exhibits
    return _card(
        reproduction.headline(findings),
        f"{findings.citation}.",
        facts=[*reproduction.claims(findings), *reproduction.coverage(findings)],
        grids=map(reproduction.grid, exhibits),
        notes=[
            *(each.note for each in exhibits),
            *reproduction.cautions(findings),
            *findings.notes,
        ],
    )


@show.register
def _reproduction(study: Reproduction) -> str:
    seconds = study.cost()
    return _card(
        f"The {study.paper.name} paper, to rerun",
        reproduction.cost(seconds) if any(seconds.values()) else "Every fit is stored.",
        facts=reproduction.coverage(study.stored()),
        notes=["run() gives the findings, and stored() those so far."],
    )


@show.register
def _measures(measured: Measures) -> str:
    records = measured.records("file")
    headers, rows = measures.most_complex(records, "file", TOP)
    caption = "The most complex. files and functions have every row and metric."
    return _card(
        measures.headline(measured, records, "file"),
        grids=[Grid.of(caption, headers, rows)],
        notes=measures.notes(measured),
    )


def _scores(measured: Quality) -> Grid:
    rows = [
        (row["title"], *(" ".join(row[s]) for s in ("model", "baseline", "gain")), row["standing"])
        for row in quality.score_rows(measured)
    ]
    headers = ["Score", "Model", "Size alone", "Difference", ""]
    return Grid.of("Scores, with 95% intervals", headers, rows)


def _value(cell: Any) -> str:
    return "" if pd.isna(cell) else cell if isinstance(cell, str) else f"{cell:,.6g}"


def _card(
    headline: str,
    lead: str | None = None,
    *,
    facts: Sequence[tuple[str, Any]] = (),
    grids: Iterable[Grid] = (),
    plots: Iterable[Markup] = (),
    notes: Iterable[str] = (),
) -> str:
    content: Mapping[str, Any] = {
        "facts": [(label, value) for label, value in facts if value],
        "grids": [grid for grid in grids if grid.rows],
        "plots": list(plots),
        "notes": list(filter(None, notes)),
    }
    page = render_page("notebook.html", headline=headline, lead=lead, **content)
    return "\n".join(map(printable, page.split("\n")))
