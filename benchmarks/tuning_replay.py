"""Whether `--tune` chooses as well as the same search done fit by fit, over many seeds.

    python benchmarks/tuning_replay.py [--data NAME] [--trials 15] [--searches 200]

Real searches are too slow to repeat that often. So the paper's whole grid is scored once on each of
two sets of folds, and the searches look their scores up. A setting chosen on one set is judged on
the other. The grids take minutes, and are kept in the cache of `--tune`.
"""

import argparse
import itertools
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import optuna
import pandas as pd
import tuning
from scipy import stats

import faultcast
from faultcast.model.examples import Examples
from faultcast.model.methods import as_method
from faultcast.model.recipe import Recipe
from faultcast.model.tuning import _Scorer, search_space


def whole_grid(method, examples, recipe):
    space = search_space(method)
    scorer = _Scorer(method, space, examples, np.arange(len(examples.X)), recipe, 1)
    points = itertools.product(*(range(len(values)) for values in space.values()))
    by_run = sorted(points, key=lambda point: point[::-1])
    return {str(scorer.method_at(point)): scorer.score(point) for point in by_run}


def replay(search, method, examples, recipe, seen, unseen):
    with (
        patch.object(_Scorer, "score", lambda self, point: seen[str(self.method_at(point))]),
        patch.object(tuning, "three_fold_mcc", lambda setting, *_: seen[str(setting)]),
    ):
        best, score = search(method, examples, recipe)
    return {"best MCC": score, "on the other folds": unseen[str(best)]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="nasa/KC3")
    parser.add_argument("--trials", type=int, default=15)
    parser.add_argument("--searches", type=int, default=200)
    options = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    examples, method = Examples.of(faultcast.load_table(options.data)), as_method("ctgan+adaboost")
    recipe = Recipe.of(method, trials=options.trials, calibrate=False, threshold=0.5)
    grids = [whole_grid(method, examples, replace(recipe, seed=seed)) for seed in (0, 1)]
    both = pd.DataFrame(grids).T
    print(f"Mean MCC {both.mean(axis=None):.3f}; the grids correlate at {both.corr()[0][1]:.2f}")

    ours, plain = (
        pd.DataFrame(
            replay(search, method, examples, replace(recipe, seed=seed), *grids[:: (-1) ** seed])
            for seed in range(options.searches)
        )
        for search in (tuning.staged, tuning.fit_by_fit)
    )
    gaps = ours - plain
    margins = gaps.sem() * stats.t.ppf(0.975, len(gaps) - 1)
    table = {"--tune": ours.mean(), "fit by fit": plain.mean(), "gap": gaps.mean(), "±": margins}
    print(pd.DataFrame(table).round(3).to_string())
