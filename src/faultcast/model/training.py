"""`train`: a model, and an estimate of its quality that covers the whole pipeline."""

import os
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from faultcast import progress
from faultcast.display import Displayed
from faultcast.errors import SettingsError, check_number
from faultcast.forms import Trees
from faultcast.forms.rules import tree_rules
from faultcast.model import estimate
from faultcast.model.assembly import assemble, baseline_recipe
from faultcast.model.examples import Examples
from faultcast.model.fitting import Fitted, Fitter
from faultcast.model.pipeline import input_names
from faultcast.model.quality import Quality
from faultcast.model.ranking import module_records
from faultcast.model.reasons import explain
from faultcast.model.recipe import Recipe
from faultcast.model.trained import Model
from faultcast.stats.splits import Rows
from faultcast.tables import COLUMN_OPTIONS, Table, load_table

if TYPE_CHECKING:
    from faultcast.sampling.quality import SampleQuality


@dataclass(frozen=True, eq=False, repr=False)
class Training(Displayed):
    """A model fitted to all of a table, and what was measured on the way.

    Attributes
    ----------
    tests : list
        For each split behind ``quality``, the predictor fitted without its test rows, and those.
    sample_quality : SampleQuality or None
        How like held-out real rows the oversampler's are, if the method has one.
    """

    table: Table
    model: Model
    quality: Quality
    tests: list[estimate.Test]
    fitted: Fitted
    sample_quality: SampleQuality | None

    def __repr__(self) -> str:
        return f"<Training {self.model.method} on {self.table.name}. {self.quality.verdict}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        self.model.save(path)

    @property
    def tested(self) -> Rows:
        """The table's rows behind ``quality``, in the order of its outcome."""
        return np.concatenate([rows for _, rows in self.tests])

    def records(self, top: int | None = None, reasons: int = 3) -> list[dict[str, Any]]:
        """The riskiest tested modules, each scored and explained by a model that never saw it."""
        model, outcome = self.model, self.quality.outcome
        order = np.argsort(-outcome.probability, kind="stable")[:top]
        shown = self.tested[order]
        why: dict[int, list[str]] = {}
        for predictor, test in self.tests:
            rows = np.intersect1d(shown, test)
            X = model.encode(self.table.take(rows))
            found = explain(predictor.form, model.profile, model.roles, X, reasons)
            why.update(zip(rows, found, strict=True))
        return module_records(
            self.table,
            shown,
            outcome.probability[order],
            outcome.flagged[order],
            [why[row] for row in shown],
        )

    @property
    def rules(self) -> str | None:
        """The model as readable rules, if it is a single tree."""
        inputs = self.model.predictor.form
        tree = inputs.form
        if not (isinstance(tree, Trees) and tree.is_single):
            return None
        return tree_rules(tree, input_names(self.model.roles, inputs.column, inputs.level))

    def to_json(self) -> dict[str, Any]:
        model = self.model
        return {
            "method": model.method,
            "threshold": model.threshold,
            "columns": model.roles.to_json(),
            "notes": list(self.table.notes),
            **model.record,
            "influence": dict(
                zip(model.roles.features, model.profile.influence.tolist(), strict=True)
            ),
            "networks": self.networks(),
            "sample_quality": self.sample_quality and self.sample_quality.to_json(),
            "rules": self.rules,
        }

    def networks(self) -> dict[str, dict[str, Any]]:
        """How long each network among the candidates trained, and why it stopped."""
        return {
            name: {"epochs": int(fit.learner.n_iter_), "stopped": fit.learner.stop_reason_}
            for name, fit in self.fitted.candidate_fits.items()
            if hasattr(fit.learner, "learning_curve_")
        }


def train(
    data: Any,
    method: Any = "auto",
    *,
    test_share: float | None = None,
    n_jobs: int | None = -1,
    **options: Any,
) -> Training:
    """Fit a model to a `Table`, file, data set or DataFrame, and estimate its quality.

    Each test row is scored by the same recipe, choice, search, calibration and threshold
    included, fitted without that row. ``method`` and ``options`` are those of `DefectClassifier`,
    with ``seed`` for its ``random_state``, and those of `load_table`. A ``test_share`` puts one
    hold-out of that share in place of the folds. The model still learns from every row.
    """
    if test_share is not None:
        check_number("test_share", test_share, 0.01, 0.99)
    columns = {key: options.pop(key) for key in COLUMN_OPTIONS if key in options}
    if columns and isinstance(data, Table):
        raise SettingsError(
            f"A Table's columns have their roles. Give {min(columns)} to load_table."
        )
    recipe = Recipe.of(method, **options)
    table = data if isinstance(data, Table) else load_table(data, **columns)
    examples = Examples.of(table)
    fitter = Fitter(examples, recipe, n_jobs=n_jobs)
    splits, how = estimate.plan_splits(table, fitter, test_share)
    row_sets = [fitter.within, *(split.train for split in splits)]
    progress.note(_announce(fitter, row_sets, how))

    fitted, *by_split = fitter.fit(row_sets)
    baseline, *baselines = Fitter(examples, baseline_recipe(recipe)).fit(row_sets)
    tests, baseline_tests = (
        [(each.predictor, split.test) for each, split in zip(models, splits, strict=True)]
        for models in (by_split, baselines)
    )
    quality = estimate.measure(how, examples, table.lines, tests, baseline_tests, n_jobs)
    model = assemble(examples, recipe, fitted, baseline)
    provenance = {
        "data": table.name,
        "checksum": table.checksum,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "quality": quality.to_json(),
    }
    model = replace(model, record=model.record | provenance)
    samples = None
    if fitted.method.step("oversample"):
        samples = estimate.judge_samples(examples, by_split[0], splits[0].test)
    return Training(table, model, quality, tests, fitted, samples)


def _announce(fitter: Fitter, row_sets: list[Rows], how: str) -> str:
    recipe = fitter.recipe
    message = f"Running up to {fitter.count(row_sets)} fits: the model, and {how} to test it."
    if not recipe.tunes:
        return message
    seconds = "" if recipe.tune_seconds is None else f" or {recipe.tune_seconds:g} s"
    return (
        f"{message} Before them come {len(row_sets) * len(recipe.candidates)} searches of at most "
        f"{recipe.most_trials:,} settings{seconds} each, at 3 fits a setting."
    )
