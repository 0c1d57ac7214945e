"""Fitting a recipe: tune, score on inner folds, choose, calibrate and set the threshold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import ThreadpoolController

from faultcast import progress
from faultcast.errors import DataError, FitError
from faultcast.forms import Trees
from faultcast.model.calibration import HeldOut, decide, judge, needs_held_out
from faultcast.model.choice import Choice, choose
from faultcast.model.decision import Predictor, raw_scores
from faultcast.model.examples import Examples
from faultcast.model.methods import Method
from faultcast.model.pipeline import Fit, Pipeline, SharedSamples, digest, scores_itself
from faultcast.model.recipe import Recipe
from faultcast.stats.splits import Rows, Split, rarer_count
from faultcast.threads import count_threads, in_threads

if TYPE_CHECKING:
    from faultcast.model.tuning import Search

Job = tuple[Method, Rows]
Key = tuple[str, bytes]
FEW_REPEATS = 0.1
FEWEST_FOR_FOLDS = 3  # of each class, so that every inner fit has two


@dataclass(frozen=True, eq=False)
class Fitted:
    """A recipe fitted to some rows.

    Attributes
    ----------
    method
        The winning candidate, with any settings that a search chose.
    candidate_fits
        The winner's final fit, and one inner fit of each other candidate.
    """

    predictor: Predictor
    method: Method
    rows: Rows
    fit: Fit
    candidate_fits: dict[str, Fit]
    choices: tuple[Choice, ...]
    searches: tuple[Search, ...]


@dataclass(frozen=True, eq=False)
class _Plan:
    rows: Rows
    inner: list[Split]
    groups: list[list[Method]]  # the candidates of each of the recipe's methods
    searches: tuple[Search, ...] = ()

    @property
    def candidates(self) -> list[Method]:
        return [candidate for group in self.groups for candidate in group]

    def jobs(self) -> list[Job]:
        """All the fits that are certain before the choice is made."""
        final = [(self.candidates[0], self.rows)] if len(self.candidates) == 1 else []
        return final + [(each, split.train) for each in self.candidates for split in self.inner]


class Fitter:
    """Fits a recipe to sets of rows from one table, running no fit twice.

    ``within`` is the ascending set of rows whose folds the others share; by default, all.
    """

    def __init__(
        self,
        examples: Examples,
        recipe: Recipe,
        *,
        within: Rows | None = None,
        n_jobs: int | None = None,
        samples: SharedSamples | None = None,
    ) -> None:
        self.examples, self.recipe, self.n_jobs = examples, recipe, n_jobs
        self.within = np.arange(len(examples.X)) if within is None else within
        self.folds = examples.folds(4 if recipe.slow else 5, recipe.seed)
        self._samples = samples or (SharedSamples() if len(recipe.candidates) > 1 else None)
        self._fits: dict[Key, Fit] = {}
        self._failures: dict[Key, str] = {}

    def count(self, row_sets: Sequence[Rows]) -> int:
        """The most pipelines that `fit` will train, apart from any search."""
        plans = [self._plan(rows) for rows in row_sets]
        if self.recipe.tunes:  # each set of rows may get its own settings
            return sum(len(plan.candidates) * len(plan.inner) + 1 for plan in plans)
        certain = self._pending(job for plan in plans for job in plan.jobs())
        return len(certain) + sum(
            bool(self._pending([(p.candidates[0], p.rows)], certain)) for p in plans
        )

    def fit(self, row_sets: Sequence[Rows]) -> list[Fitted]:
        """The recipe fitted to each set of rows, each from its own rows alone."""
        # One thread per BLAS call is faster for many small fits, and gives the same bits anywhere.
        with _thread_pools().limit(limits=1):
            plans = [self._plan(rows) for rows in row_sets]
            if self.recipe.tunes:
                plans = [self._tuned(plan) for plan in plans]
            self._run(job for plan in plans for job in plan.jobs())
            while True:  # a winner's last fit can fail too, and then the rest choose again
                plans = [self._without_failures(plan) for plan in plans]
                chosen = list(zip(plans, in_threads(self._choose, plans, self.n_jobs), strict=True))
                finals = [(winner, plan.rows) for plan, (winner, *_) in chosen]
                self._run(finals)
                if all(_key(*job) in self._fits for job in finals):
                    break
            for name, why in {name: why for (name, _), why in self._failures.items()}.items():
                progress.note(f"{name} was left out of the choice wherever it failed. {why}")
            return [self._finish(plan, *each) for plan, each in chosen]

    def _plan(self, rows: Rows) -> _Plan:
        recipe, defective = self.recipe, self.examples.defective
        if recipe.missing == "drop":
            gaps = np.isnan(self.examples.X[rows])
            rows = rows[~gaps[:, ~gaps.all(axis=0)].any(axis=1)]
        candidates = recipe.candidates
        # Out-of-bag scores would mix dates, groups and repeats, which folds keep apart.
        is_free = (
            len(rows) > 0
            and self.folds.scheme(rows) == "random"
            and self.examples.repeated_share(rows) < FEW_REPEATS
            and scores_itself(candidates[0])
        )
        needs_folds = len(candidates) > 1 or (needs_held_out(recipe) and not is_free)
        least = FEWEST_FOR_FOLDS if needs_folds or recipe.tunes else 1
        if rarer_count(defective[rows]) < least:
            dropped = " without missing values" if recipe.missing == "drop" else ""
            raise DataError(
                f"The training rows{dropped} are {defective[rows].sum()} defective and "
                f"{(~defective[rows]).sum()} clean, but {recipe.methods[0]} needs at least {least} "
                f"of each class. Add data{', or keep incomplete rows' if dropped else ''}."
            )
        inner = self.folds.inner(rows, self.within) if needs_folds else []
        return _Plan(rows, inner, [method.candidates() for method in recipe.methods])

    def _tuned(self, plan: _Plan) -> _Plan:
        from faultcast.model.tuning import tune  # Optuna is slow to import

        groups = [
            [tune(each, self.examples, plan.rows, self.recipe, self.n_jobs) for each in group]
            for group in plan.groups
        ]
        return _Plan(
            plan.rows,
            plan.inner,
            [[search.best for search in group] for group in groups],
            tuple(search for group in groups for search in group),
        )

    def _without_failures(self, plan: _Plan) -> _Plan:
        """Drop the candidates that failed on these rows or their folds, unless none is left."""
        if not self._failures:
            return plan
        row_sets = [plan.rows, *(split.train for split in plan.inner)]
        failed = {
            each: why
            for each in plan.candidates
            for rows in row_sets
            if (why := self._failures.get(_key(each, rows)))
        }
        groups = [[each for each in group if each not in failed] for group in plan.groups]
        if not any(groups):
            raise FitError(f"Every method failed. {failed[plan.candidates[0]]}")
        return replace(plan, groups=[group for group in groups if group])

    def _pending(self, jobs: Iterable[Job], done: Iterable[Key] = ()) -> dict[Key, Job]:
        known = {*self._fits, *self._failures, *done}
        keyed = {_key(*job): job for job in jobs}
        return {key: job for key, job in keyed.items() if key not in known}

    def _run(self, jobs: Iterable[Job]) -> None:
        if not (pending := self._pending(jobs)):
            return
        threads_each = max(count_threads(self.n_jobs) // len(pending), 1)

        def fit(job: Job) -> Fit | FitError:
            method, rows = job
            pipeline = Pipeline(method, self.examples, rows, self.recipe.seed, threads_each)
            try:
                return pipeline.fit(method, self._samples)
            except FitError as error:
                if len(self.recipe.candidates) == 1:
                    raise
                return error
            finally:
                advance(1)

        with progress.task(
            f"Fitting {', '.join(map(str, self.recipe.methods))}", len(pending)
        ) as advance:
            fits = in_threads(fit, list(pending.values()), self.n_jobs)
            for key, outcome in zip(pending, fits, strict=True):
                if isinstance(outcome, Fit):
                    self._fits[key] = outcome
                else:
                    self._failures[key] = str(outcome)

    def _fit_of(self, method: Method, rows: Rows) -> Fit:
        return self._fits[_key(method, rows)]

    def _held_out(self, method: Method, plan: _Plan) -> HeldOut:
        X, defective = self.examples.X, self.examples.defective
        if not plan.inner:
            free = self._fit_of(method, plan.rows).held_out
            return HeldOut(np.empty(0) if free is None else free, defective[plan.rows])
        scores = [
            raw_scores(self._fit_of(method, train).form, X[test]) for train, test in plan.inner
        ]
        return HeldOut.of(scores, plan.inner, self.folds)

    def _choose(self, plan: _Plan) -> tuple[Method, HeldOut, tuple[Choice, ...]]:
        """Within each method that is itself a choice, and then between the methods."""
        by_name = {str(candidate): candidate for candidate in plan.candidates}
        held_out = {name: self._held_out(candidate, plan) for name, candidate in by_name.items()}
        choices = []

        def best(names: list[str], rule: str) -> str:
            if len(set(names)) == 1:
                return names[0]
            scores = {name: judge(self.recipe, held_out[name]) for name in names}
            choices.append(choose(scores, rule, float(held_out[names[0]].defective.mean())))
            return choices[-1].winner

        finalists = [best([str(each) for each in group], "fuzzy") for group in plan.groups]
        winner = best(finalists, self.recipe.choose)
        return by_name[winner], held_out[winner], tuple(choices)

    def _finish(
        self,
        plan: _Plan,
        winner: Method,
        held_out: HeldOut,
        choices: tuple[Choice, ...],
    ) -> Fitted:
        fit = self._fit_of(winner, plan.rows)
        own = None
        if plan.inner and isinstance(tree := fit.form.form, Trees) and tree.is_single:
            own = raw_scores(fit.form, self.examples.X[plan.rows])
        shown = plan.inner[0].train if choices else plan.rows
        return Fitted(
            Predictor(fit.form, decide(self.recipe, held_out, own)),
            winner,
            plan.rows,
            fit,
            {str(each): self._fit_of(each, shown) for each in plan.candidates} | {str(winner): fit},
            choices,
            plan.searches,
        )


def _key(method: Method, rows: Rows) -> Key:
    return str(method), digest(rows)


@cache
def _thread_pools() -> ThreadpoolController:
    """Looking for the libraries takes longer than a small fit, so it is done once."""
    return ThreadpoolController()
