"""`train`: a model, and an estimate of its quality that covers the whole pipeline."""

import os
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from faultcast import progress
from faultcast.errors import DataError
from faultcast.forms import Trees
from faultcast.forms.base import Floats
from faultcast.forms.inputs import filled
from faultcast.forms.rules import tree_rules
from faultcast.model.assembly import assemble, baseline_recipe
from faultcast.model.decision import Predictor
from faultcast.model.examples import Examples
from faultcast.model.fitting import Fitted, Fitter
from faultcast.model.pipeline import input_names
from faultcast.model.quality import Quality
from faultcast.model.ranking import module_records
from faultcast.model.reasons import explain
from faultcast.model.recipe import Recipe
from faultcast.model.trained import Model
from faultcast.stats.scores import Outcome
from faultcast.stats.splits import Rows, Split, rarer_count
from faultcast.tables import Table, load_table

if TYPE_CHECKING:
    from faultcast.sampling.quality import SampleQuality

FEWEST = 5  # of each class
MANY_ROWS = 100_000  # from here on, one hold-out is precise enough


@dataclass(frozen=True, eq=False, repr=False)
class Training:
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
    tests: list[tuple[Predictor, Rows]]
    fitted: Fitted
    sample_quality: "SampleQuality | None"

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
        shown, why = self.tested[order], {}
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
        if not (isinstance(tree, Trees) and len(tree.roots) == 1 and tree.leaves == "probability"):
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


def train(data: Any, method: Any = "auto", *, n_jobs: int | None = -1, **options: Any) -> Training:
    """Fit a model to a `Table`, file, data set or DataFrame, and estimate its quality.

    Each test row is scored by the same recipe, choice, search, calibration and threshold
    included, fitted without that row. ``method`` and ``options`` are those of `DefectClassifier`,
    with ``seed`` for its ``random_state``.
    """
    recipe = Recipe.of(method, **options)
    table = data if isinstance(data, Table) else load_table(data)
    examples = Examples.of(table)
    fitter = Fitter(examples, recipe, n_jobs=n_jobs)
    splits, how = _test_splits(table, fitter)
    row_sets = [fitter.within, *(split.train for split in splits)]
    progress.note(_announce(fitter, row_sets, how))

    fitted, *by_split = fitter.fit(row_sets)
    baseline, *baseline_by_split = Fitter(examples, baseline_recipe(recipe)).fit(row_sets)
    tested = np.concatenate([split.test for split in splits])

    def outcome(models: list[Fitted]) -> Outcome:
        predictors = [each.predictor for each in models]
        chances = [
            p.probability(examples.X[s.test], n_jobs)
            for p, s in zip(predictors, splits, strict=True)
        ]
        flags = [p.flags(chance) for p, chance in zip(predictors, chances, strict=True)]
        lines = None if table.lines is None else table.lines[tested]
        return Outcome(
            examples.defective[tested], np.concatenate(chances), np.concatenate(flags), lines
        )

    groups = None if examples.groups is None else examples.groups[tested]
    quality = Quality.of(how, outcome(by_split), outcome(baseline_by_split), groups)
    model = assemble(examples, recipe, fitted, baseline)
    provenance = {
        "data": table.name,
        "checksum": table.checksum,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "quality": quality.to_json(),
    }
    model = replace(model, record=model.record | provenance)
    samples = (
        _sample_quality(examples, by_split[0], splits[0].test)
        if fitted.fit.synthetic is not None
        else None
    )
    tests = [(each.predictor, split.test) for each, split in zip(by_split, splits, strict=True)]
    return Training(table, model, quality, tests, fitted, samples)


def _test_splits(table: Table, fitter: Fitter) -> tuple[list[Split], str]:
    """The splits for the estimate, and a description of them."""
    defective, folds, rows = fitter.examples.defective, fitter.folds, fitter.within
    if rarer_count(defective) < FEWEST:
        raise DataError(
            f"{table.name} has {defective.sum():,} defective and {(~defective).sum():,} clean "
            f"modules. Learning and testing need at least {FEWEST} of each: add another release."
        )
    scheme = folds.scheme(rows)
    by = {"time": table.roles.time, "group": table.roles.group or "file", "random": ""}[scheme]
    splits = [split for split in folds.outer(rows) if rarer_count(defective[split.train]) >= 3]
    if not folds.tests_both_classes(splits):
        raise DataError(
            f"Split by {by}, {table.name} leaves too few defective or clean modules to both learn "
            f"and test. Add data{'' if by == 'file' else f', or ignore that column: --drop {by}'}."
        )
    if fitter.recipe.slow or len(rows) >= MANY_ROWS:
        if scheme == "time":  # all that follows the middle split's training rows
            first = next(
                s
                for s in splits[len(splits) // 2 :: -1]
                if s is splits[0] or _tests_both(defective, np.setdiff1d(rows, s.train))
            )
            splits = [Split(first.train, np.setdiff1d(rows, first.train))]
        else:
            splits = [s for s in splits if _tests_both(defective, s.test)][:1] or splits
    kind = f"{len(splits)}-fold cross-validation"
    if len(splits) == 1:
        kind = f"one hold-out of {len(splits[0].test) / len(rows):.0%} of the rows"
    return splits, kind + {
        "time": f", forward in time by {by}",
        "group": f", by {by}",
        "random": "",
    }[scheme]


def _tests_both(defective: np.ndarray, rows: Rows) -> bool:
    return rarer_count(defective[rows]) > 0


def _announce(fitter: Fitter, row_sets: list[Rows], how: str) -> str:
    recipe = fitter.recipe
    message = f"Running {fitter.count(row_sets)} fits: the model, and {how} to test it."
    if recipe.tunes:
        limits = [f"{recipe.most_trials} settings"] * (
            recipe.trials is not None or recipe.tune_seconds is None
        )
        limits += [f"{recipe.tune_seconds:g} s"] if recipe.tune_seconds is not None else []
        message += (
            f" Before them come {len(row_sets) * len(recipe.candidates)} searches of up to "
            f"{' or '.join(limits)}, at 3 fits a setting."
        )
    return message


def _sample_quality(examples: Examples, fitted: Fitted, test: Rows) -> "SampleQuality | None":
    from faultcast.sampling import sample_quality

    if fitted.fit.synthetic is None:
        return None
    inputs, defective = fitted.fit.form, examples.defective
    kept, rare = np.unique(inputs.column), defective[fitted.rows].mean() <= 0.5

    def real(rows: Rows) -> Floats:
        return np.nan_to_num(
            filled(examples.X[rows[defective[rows] == rare]], inputs.fill)[:, kept]
        )

    return sample_quality(
        real(fitted.rows),
        np.nan_to_num(fitted.fit.synthetic),
        real(test),
        names=[examples.roles.features[index] for index in kept],
        categorical_features=np.flatnonzero(examples.n_levels[kept]).tolist(),
    )
