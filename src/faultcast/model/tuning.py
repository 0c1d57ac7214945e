"""Bayesian search over a method's settings, by three-fold MCC on training rows."""

import hashlib
import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import optuna

from faultcast import progress
from faultcast.errors import FitError
from faultcast.files import cache_folder, write_atomically
from faultcast.forms.base import Floats
from faultcast.model.calibration import HeldOut, judge
from faultcast.model.decision import raw_scores
from faultcast.model.examples import Examples
from faultcast.model.methods import Method
from faultcast.model.pipeline import Pipeline, Sampled
from faultcast.model.recipe import Recipe
from faultcast.model.versions import versions
from faultcast.stats.splits import Rows
from faultcast.threads import in_threads

FORMAT = 1
N_FOLDS = 3
PAUSED_RUNS = 4  # kept in memory, in case the search asks for more of their epochs
_SHAPES_A_SCORE = ("seed", "calibrate", "threshold", "miss_cost", "top_share")
FAILED = -1.0  # the lowest MCC
Axis = tuple[str, str]  # a step and one of its settings
Point = tuple[int, ...]  # a place on each axis


@dataclass(frozen=True, eq=False)
class Search:
    """The settings that were scored, in order, and the method with the best of them."""

    method: Method
    best: Method
    trials: list[tuple[str, float]]
    file: Path | None = None

    def forget(self) -> None:
        """Drop the scores that were kept for resuming."""
        if self.file:
            with suppress(OSError):
                self.file.unlink()

    def to_json(self) -> dict[str, Any]:
        return {
            "method": str(self.method),
            "best": str(self.best),
            "mcc": dict(self.trials).get(str(self.best)),
            "trials": [{"method": name, "mcc": score} for name, score in self.trials],
        }


def search_space(method: Method) -> dict[Axis, tuple[Any, ...]]:
    """The paper's grid for a GAN, or else every step's own. Given settings stay as given."""
    steps = [step for step in method.steps if step.entry.slow] or list(method.steps)
    # Two samplers share one ratio.
    taken = {"ratio"} & {key for step in method.steps[:-1] for key in step.settings}
    space = {}
    for step in steps:
        for key, values in step.entry.space.items():
            if key not in step.settings and key not in taken:
                space[step.entry.name, key] = values
                taken |= {"ratio"} & {key}
    return space


def tune(
    method: Method, examples: Examples, rows: Rows, recipe: Recipe, n_jobs: int | None = None
) -> Search:
    """Search with Optuna's tree-structured Parzen estimator. A trial is one scored setting.

    Scores are kept on disk, and the search is seeded, so after an interruption it retraces its
    steps at no cost and goes on.
    """
    if not (space := search_space(method)):
        return Search(method, method, [])
    scorer = _Scorer(method, space, examples, rows, recipe, n_jobs)
    axes: dict[str, Any] = {
        str(axis): optuna.distributions.IntDistribution(0, len(v) - 1) for axis, v in space.items()
    }
    budget = min(recipe.most_trials, math.prod(map(len, space.values())))
    deadline = time.monotonic() + (math.inf if recipe.tune_seconds is None else recipe.tune_seconds)
    scores: dict[Point, float] = {}
    random = np.random.default_rng(recipe.seed)

    with _quiet_optuna(), progress.task(f"Tuning {method}", budget) as advance:
        sampler = optuna.samplers.TPESampler(seed=recipe.seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        while len(scores) < budget and (not scores or time.monotonic() < deadline):
            asked = study.ask(axes)
            study.tell(asked, state=optuna.trial.TrialState.FAIL)  # what is scored is added below
            goal = tuple(asked.params[axis] for axis in axes)
            while goal in scores:  # nothing new to learn there
                goal = tuple(int(random.integers(len(values))) for values in space.values())
            for point in scorer.path(goal):
                if point in scores:
                    continue
                scores[point] = scorer.score(point)
                params = dict(zip(axes, point, strict=True))
                study.add_trial(
                    optuna.create_trial(params=params, distributions=axes, value=scores[point])
                )
                advance(1)
                is_spent = len(scores) == budget or time.monotonic() > deadline
                if is_spent or scorer.lags(point, scores):
                    break

    best = max(scores, key=lambda point: scores[point])
    trials = [(str(scorer.method_at(point)), score) for point, score in scores.items()]
    return Search(method, scorer.method_at(best), trials, scorer.file)


class _Scorer:
    """Scores points of a space, sharing what it can between them.

    Each fold is filled, selected and encoded once, and a GAN's epochs are read from one run.
    """

    def __init__(
        self,
        method: Method,
        space: dict[Axis, tuple[Any, ...]],
        examples: Examples,
        rows: Rows,
        recipe: Recipe,
        n_jobs: int | None,
    ) -> None:
        self.method, self.space, self.recipe, self.n_jobs = method, space, recipe, n_jobs
        self.folds = examples.folds(N_FOLDS, recipe.seed)
        self.splits = splits = self.folds.inner(rows, rows)
        self.pipelines = [Pipeline(method, examples, train, recipe.seed) for train, _ in splits]
        self.tests = [examples.X[test] for _, test in splits]
        self.is_staged = method.slow and [key for _, key in space][:1] == ["epochs"]
        self.runs: dict[Point, list[Iterator[Sampled]]] = {}

        options = {k: v for k, v in recipe.to_json().items() if k in _SHAPES_A_SCORE}
        key = hashlib.sha256(json.dumps([versions(method.slow), str(method), options]).encode())
        key.update(json.dumps(examples.roles.to_json()).encode())
        for part in (
            examples.X[rows],
            examples.defective[rows],
            *(rows.searchsorted(r) for s in splits for r in s),
        ):
            key.update(part.tobytes())
        self.file = cache_folder("tuning") / f"{key.hexdigest()}.json"
        self.stored: dict[str, float] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):  # absent or damaged: start afresh
            stored = json.loads(self.file.read_bytes())
            if stored["format"] == FORMAT:
                self.stored = {name: float(score) for name, score in dict(stored["scores"]).items()}

    def method_at(self, point: Point) -> Method:
        settings: dict[str, dict[str, Any]] = {}
        for ((step, key), values), index in zip(self.space.items(), point, strict=True):
            settings.setdefault(step, {})[key] = values[index]
        return self.method.with_settings(settings)

    def path(self, goal: Point) -> list[Point]:
        """The points that a run passes on its way to ``goal``."""
        return [(stage, *goal[1:]) for stage in range(goal[0] + 1)] if self.is_staged else [goal]

    def lags(self, point: Point, scores: dict[Point, float]) -> bool:
        """Whether this run scores below the median of the others after as many epochs."""
        others = [score for at, score in scores.items() if at[0] == point[0] and at != point]
        return scores[point] == FAILED or (bool(others) and scores[point] < median(others))

    def score(self, point: Point) -> float:
        method = self.method_at(point)
        if str(method) not in self.stored:
            self.stored[str(method)] = self._measure(method, point)
            with suppress(OSError):  # the search goes on, though it could not be resumed
                self.file.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self.file, json.dumps({"format": FORMAT, "scores": self.stored}))
        return self.stored[str(method)]

    def _measure(self, method: Method, point: Point) -> float:
        runs = self.runs.pop(point, None)
        if runs is None and self.is_staged:
            epochs = next(iter(self.space.values()))[point[0] :]
            runs = [pipeline.sample_by_epoch(method, epochs) for pipeline in self.pipelines]

        def fold_scores(fold: int) -> Floats:
            pipeline = self.pipelines[fold]
            sampled = next(runs[fold]) if runs else pipeline.sample(method)
            return raw_scores(pipeline.learn(method, sampled).form, self.tests[fold])

        try:
            scores = list(in_threads(fold_scores, range(len(self.pipelines)), self.n_jobs))
        except FitError:
            return FAILED
        if runs:
            self.runs[point[0] + 1, *point[1:]] = runs
            self.runs = dict(list(self.runs.items())[-PAUSED_RUNS:])
        return judge(self.recipe, HeldOut.of(scores, self.splits, self.folds))["mcc"]


@contextmanager
def _quiet_optuna() -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)
