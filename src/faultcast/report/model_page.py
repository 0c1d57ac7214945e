"""The HTML report of a training run or a ranking."""

from typing import Any

import numpy as np

from faultcast.model.quality import Quality
from faultcast.model.ranking import Ranking
from faultcast.model.reasons import column_titles
from faultcast.model.trained import Model
from faultcast.model.training import Training
from faultcast.report import model_plots
from faultcast.report import training as words
from faultcast.report.pages import render_page
from faultcast.report.quality import score_rows
from faultcast.report.text import decimal, percent

TOP = 500
N_DRIVERS = 12
N_SAMPLE_PLOTS = 8


def of_training(training: Training) -> str:
    fitted = training.fitted
    losses = fitted.fit.loss_curve
    return _page(
        training.model,
        training.quality,
        title=f"Model of {training.table.name}",
        headline=training.quality.verdict,
        lead=f"Measured by {training.quality.how}. No row was scored by a model that had seen it.",
        records=training.records(TOP),
        total=len(training.tested),
        facts=words.summary(training),
        rules=training.rules,
        choices=[
            {
                "choice": choice,
                "reason": words.choice_reason(choice),
                "table": words.choice_table(choice),
                "memberships": choice.fuzzy and model_plots.membership(choice.fuzzy, choice.scores),
            }
            for choice in fitted.choices
        ],
        networks=[
            {
                "name": name,
                "plot": model_plots.by_epoch(
                    fitted.candidate_fits[name].learner.learning_curve_, "Error", log=True
                ),
                **network,
            }
            for name, network in training.networks().items()
        ],
        searches=[search for search in fitted.searches if search.trials],
        samples=_samples(training),
        losses=None
        if losses is None or not len(losses)
        else model_plots.by_epoch(
            {"generator": losses[:, 0], "adversary": losses[:, 1]}, "Loss", 1
        ),
    )


def of_ranking(ranking: Ranking, headline: str, records: list[dict[str, Any]]) -> str:
    model, quality = ranking.model, ranking.quality
    return _page(
        model,
        quality,
        title=f"Modules to test in {ranking.table.name}",
        headline=headline,
        lead=f"Scored against {quality.how}. {quality.verdict}" if quality else model.verdict,
        records=records,
        total=len(ranking),
        facts=[
            ("Method", model.method),
            ("Threshold", f"{percent(model.threshold)}: {model.predictor.decision.why}"),
            *(("Note", note) for note in ranking.notes),
        ],
    )


def _page(model: Model, quality: Quality | None, **content: Any) -> str:
    return render_page(
        "model.html",
        model=model,
        quality=quality,
        scores=quality and score_rows(quality),
        curves=quality
        and {
            "gain": model_plots.gain(quality),
            "precision_recall": model_plots.precision_recall(quality),
            "calibration": model_plots.calibration(quality),
        },
        drivers=_drivers(model),
        **content,
    )


def _drivers(model: Model) -> list[dict[str, Any]]:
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


def _samples(training: Training) -> dict[str, Any] | None:
    if (samples := training.sample_quality) is None:
        return None
    worst = np.argsort([-measure.samples for measure in samples.column_distances], kind="stable")
    numeric = [index for index in worst if not samples.categorical[index]]
    return {
        "quality": samples,
        "measures": words.sample_rows(training),
        "columns": [[samples.names[i], *map(decimal, samples.column_distances[i])] for i in worst],
        "plots": {
            samples.names[index]: model_plots.real_against_synthetic(samples, index)
            for index in numeric[:N_SAMPLE_PLOTS]
        },
    }
