"""`--tune` beside the same Bayesian search done fit by fit, in CPU seconds on one core.

    python benchmarks/tuning.py [--data NAME] [--sampler ctgan] [--trials 15] [--seeds 0 1 2]

Both sides use Optuna's TPE on the paper's grid, the same folds, the same samplers and a warm
compile cache, and score the same number of settings. The plain search trains each one from scratch.
"""

import argparse
import os
import tempfile
import time

import numpy as np
import optuna

import faultcast
from faultcast.model.calibration import HeldOut, judge
from faultcast.model.examples import Examples
from faultcast.model.methods import as_method
from faultcast.model.pipeline import Pipeline
from faultcast.model.recipe import Recipe
from faultcast.model.tuning import tune
from faultcast.sampling.gans import PAPER_GRID


def three_fold_mcc(method, examples, recipe, seed):
    rows = np.arange(len(examples.X))
    folds = examples.folds(3, seed)
    splits = folds.inner(rows, rows)
    scores = [
        Pipeline(method, examples, train, seed).fit(method).form.probability(examples.X[test])
        for train, test in splits
    ]
    return judge(recipe, HeldOut.of(scores, splits, folds))["mcc"]


def fit_by_fit(method, examples, recipe):
    def method_of(trial):
        settings = {k: v[trial.suggest_int(k, 0, len(v) - 1)] for k, v in PAPER_GRID.items()}
        return method.with_settings({method.step("oversample").entry.name: settings})

    study = optuna.create_study(
        direction="maximize", sampler=optuna.samplers.TPESampler(seed=recipe.seed)
    )
    study.optimize(
        lambda trial: three_fold_mcc(method_of(trial), examples, recipe, recipe.seed), recipe.trials
    )
    return method_of(study.best_trial), study.best_value


def staged(method, examples, recipe):
    search = tune(method, examples, np.arange(len(examples.X)), recipe, n_jobs=1)
    return search.best, max(score for _, score in search.trials)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="nasa/KC3")
    parser.add_argument("--sampler", default="ctgan")
    parser.add_argument("--trials", type=int, default=15)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    examples = Examples.of(faultcast.load_table(options.data))
    method = as_method(f"{options.sampler}+adaboost")

    with tempfile.TemporaryDirectory() as os.environ["FAULTCAST_CACHE"]:
        for size in PAPER_GRID["batch_size"]:
            brief = method.with_settings({options.sampler: {"epochs": 1, "batch_size": size}})
            three_fold_mcc(brief, examples, Recipe.of(brief), 0)
        for seed in options.seeds:
            recipe = Recipe.of(
                method, seed=seed, trials=options.trials, calibrate=False, threshold=0.5
            )
            for search in (staged, fit_by_fit):
                started = time.process_time()
                best, score = search(method, examples, recipe)
                seconds = time.process_time() - started
                # The best of many scores flatters itself, so it is scored again on other folds.
                again = three_fold_mcc(best, examples, recipe, seed + 100)
                scores = f"best MCC {score:.3f}  on new folds {again:.3f}"
                print(f"seed {seed} {search.__name__:10} {seconds:6.1f} s  {scores}  {best}")
