"""The HTML report of a ranking, and what that of a training run shares with it."""

from typing import Any

import numpy as np

from faultcast.model.quality import Quality
from faultcast.model.ranking import Ranking
from faultcast.model.reasons import column_titles
from faultcast.model.trained import Model
from faultcast.report import model_plots
from faultcast.report.pages import render_page
from faultcast.report.quality import score_rows, threshold
from faultcast.report.ranking import headline, trust

MOST_MODULES = 500
N_DRIVERS = 12


def ranking_page(ranking: Ranking, top: int | None, reasons: int) -> str:
    model, quality = ranking.model, ranking.quality
    return model_page(
        model,
        quality,
        title=f"Modules to test in {ranking.table.name}",
        headline=headline(ranking),
        lead=trust(ranking),
        records=ranking.records(top or MOST_MODULES, reasons),
        total=len(ranking),
        facts=[
            ("Method", model.method),
            ("Threshold", threshold(model)),
            *(("Note", note) for note in ranking.notes),
        ],
    )


def model_page(model: Model, quality: Quality | None, **content: Any) -> str:
    return render_page(
        "model.html",
        model=model,
        quality=quality,
        scores=quality and score_rows(quality),
        curves=quality and model_plots.curves(quality),
        drivers=drivers(model),
        **content,
    )


def drivers(model: Model) -> list[dict[str, Any]]:
    profile, roles = model.profile, model.roles
    titles = column_titles(roles)

    def trend(index: int) -> str:
        if roles.features[index] in roles.categories:
            return "depends on the category"
        if abs(profile.direction[index]) < 0.3:
            return "no steady direction"
        return "more is riskier" if profile.direction[index] > 0 else "less is riskier"

    return [
        {
            "title": titles[index],
            "column": roles.features[index],
            "share": profile.influence[index],
            "length": profile.influence[index] / profile.influence.max(),
            "trend": trend(index),
        }
        for index in np.argsort(-profile.influence)[:N_DRIVERS]
        if profile.influence[index] > 0
    ]
