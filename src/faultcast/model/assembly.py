"""Turning a fitted recipe into a `Model` that can stand alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from faultcast._version import __version__
from faultcast.model.examples import Examples
from faultcast.model.fitting import Fitted
from faultcast.model.methods import as_method
from faultcast.model.reasons import Profile
from faultcast.model.recipe import Recipe
from faultcast.model.trained import Model


def baseline_recipe(recipe: Recipe) -> Recipe:
    """``size`` under the same threshold rule. It is always calibrated: size is no probability."""
    return replace(
        recipe,
        methods=(as_method("size"),),
        calibrate=True,
        threshold=recipe.threshold if recipe.calibrate else None,
        tune=False,
        trials=None,
        tune_seconds=None,
    )


def assemble(examples: Examples, recipe: Recipe, fitted: Fitted, baseline: Fitted) -> Model:
    whole = len(fitted.rows) == len(examples.X)
    X, defective = examples.X if whole else examples.X[fitted.rows], examples.defective[fitted.rows]
    seen = np.empty(0) if examples.hashes is None else examples.hashes[fitted.rows]
    record: dict[str, Any] = {
        "version": __version__,
        "recipe": recipe.to_json(),
        "rows": len(X),
        "defective": int(defective.sum()),
        "choices": [choice.to_json() for choice in fitted.choices],
        "searches": [search.to_json() for search in fitted.searches],
    }
    return Model(
        str(fitted.method),
        examples.roles,
        fitted.predictor,
        baseline.predictor,
        Profile.of(fitted.predictor.form, X, defective, examples.roles),
        np.unique(seen.astype(np.uint32)),
        record=record,
    )
