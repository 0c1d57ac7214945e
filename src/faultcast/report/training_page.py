"""The HTML report of a training run."""

from typing import Any

import numpy as np

from faultcast.model.training import Training
from faultcast.report import model_plots
from faultcast.report import training as words
from faultcast.report.model_page import MOST_MODULES, model_page
from faultcast.report.text import decimal

N_SAMPLE_PLOTS = 8


def training_page(training: Training) -> str:
    fitted = training.fitted
    losses = fitted.fit.loss_curve
    return model_page(
        training.model,
        training.quality,
        title=f"Model of {training.table.name}",
        headline=training.quality.verdict,
        lead=f"Measured by {training.quality.how}. No row was scored by a model that had seen it.",
        records=training.records(MOST_MODULES),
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
