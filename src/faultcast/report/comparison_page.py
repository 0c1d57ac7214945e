"""The HTML report of a comparison, with box plots grouped by rank."""

from itertools import groupby
from typing import Any

import pandas as pd
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from faultcast.report import comparison_tables as tables
from faultcast.report.pages import render_page
from faultcast.report.plots import INK, MUTED, PAPER, RULE, SERIES, svg
from faultcast.report.text import printable
from faultcast.study.contenders import BASELINE
from faultcast.study.results import Comparison

LONGEST_LABEL = 28
MOST_OUTLIERS = 200  # scores, beyond which whiskers reach the extremes instead


def of(comparison: Comparison) -> str:
    headline, standing = tables.verdict(comparison)
    grids = tables.data_grids(comparison)
    return render_page(
        "comparison.html",
        title="Comparison of methods",
        headline=headline,
        standing=standing,
        design=tables.design(comparison),
        cautions=tables.cautions(comparison),
        overall=overall(comparison) if len(grids) > 1 else None,
        data_sets=[
            data | {"grid": grids[data["name"]], "plot": data_plot(comparison, data["name"])}
            for data in comparison.record["data"]
        ],
        facts=[(method["label"], _recipe(method)) for method in comparison.record["methods"]],
        notes=tables.data_notes(comparison),
        made=tables.provenance(comparison),
    )


def box_plot(samples: pd.DataFrame, ranks: pd.Series, axis: str, whole: bool = False) -> Markup:
    """A box for each column of ``samples``, in the order of ``ranks`` and banded by them."""
    ranks = ranks.dropna()

    def draw(axes: Any) -> None:
        places = range(len(ranks))
        for rank, members in groupby(places, lambda place: ranks.iloc[place]):
            band, colour = list(members), SERIES[(rank - 1) % len(SERIES)]
            if band[0]:
                axes.axhline(band[0] - 0.5, color=RULE, linewidth=1.2)
            beside = axes.get_yaxis_transform()
            middle = (band[0] + band[-1]) / 2
            axes.text(1.02, middle, f"rank {rank}", transform=beside, va="center", color=colour)
            for place in band:
                if len(values := samples[ranks.index[place]].dropna()):
                    _box(axes, values, place, colour)
                else:
                    axes.text(0.02, place, "no score", transform=beside, va="center", color=MUTED)
        axes.set_yticks(places, [_short(name) for name in ranks.index], color=INK)
        axes.set(xlabel=axis, ylim=(max(len(ranks), 1) - 0.5, -0.5))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10]))
        axes.grid(axis="y", visible=False)

    return svg(draw, f"Box plots of {axis}, grouped by rank", (5, 0.65 + 0.3 * max(len(ranks), 2)))


def _box(axes: Any, values: pd.Series, place: int, colour: str) -> None:
    line = {"color": colour, "linewidth": 1}
    dot = {"markersize": 3.5, "markeredgecolor": colour}
    axes.boxplot(
        values,
        positions=[place],
        widths=0.56,
        whis=1.5 if len(values) <= MOST_OUTLIERS else (0, 100),
        orientation="horizontal",
        manage_ticks=False,
        patch_artist=True,
        showmeans=True,
        showcaps=False,
        boxprops={"facecolor": (colour, 0.25), "edgecolor": colour},
        whiskerprops=line,
        medianprops=line | {"linewidth": 2},
        meanprops=dot | {"marker": "D", "markerfacecolor": PAPER, "markeredgecolor": INK},
        flierprops=dot,
    )


def overall(comparison: Comparison) -> dict[str, Any]:
    ranks, covered = comparison.overall["rank"], comparison.ranked_on
    return {
        "grid": tables.overall_grid(comparison),
        "means": tables.means_grid(comparison),
        "rank_plot": box_plot(
            comparison.ranks.loc[covered].astype(float), ranks, "Rank on each data set", whole=True
        ),
        "score_plot": score_plot(comparison),
    }


def score_plot(comparison: Comparison) -> Markup:
    means, ranks = comparison.means.loc[comparison.ranked_on], comparison.overall["rank"]
    return box_plot(means, ranks, f"Mean {comparison.title} on each data set")


def data_plot(comparison: Comparison, name: str) -> Markup:
    summary = tables.ranked(comparison, name)
    # The fits that survive a method's failures are no fair sample of it.
    scores = comparison.scores(name).assign(
        **dict.fromkeys(summary.index[summary["failed"] > 0], float("nan"))
    )
    return box_plot(scores, summary["rank"], comparison.title)


def _recipe(method: dict[str, Any]) -> str:
    shown = (
        "calibrate",
        "threshold",
        "miss_cost",
        "top_share",
        "missing",
        "trials",
        "tune_seconds",
    )
    options = [f"{name}={method[name]}" for name in shown if method[name] is not None]
    what = "the baseline" if method["label"] == BASELINE else " | ".join(method["methods"])
    is_tuned = method["tune"] and not method["estimators"]  # only named steps have a search space
    return ", ".join([*(method["estimators"] or [what]), *options, *["tuned"] * is_tuned])


def _short(label: str) -> str:
    label, half = printable(label), LONGEST_LABEL // 2
    return label if len(label) <= LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"
