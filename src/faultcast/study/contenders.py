"""The methods of a study: each with a label, its own options and a key for its results."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from sklearn.base import clone

from faultcast import progress
from faultcast.errors import SettingsError, did_you_mean
from faultcast.model.assembly import baseline_recipe
from faultcast.model.methods import Method
from faultcast.model.recipe import Recipe
from faultcast.model.versions import versions
from faultcast.study.identity import fingerprint, key_of

BASELINE = "size"
OPTIONS = {"settings", *(field.name for field in fields(Recipe))} - {"methods", "seed"}


class Contender:
    """A method with a label, or with options that override the study's.

    Parameters
    ----------
    method
        A name, a scikit-learn classifier or pipeline, or a list of these to choose between.
    version : str, optional
        Vouches for the files and libraries behind an estimator of your own: its stored results are
        reused until this, its parameters or its code change. Without it, it is always fitted anew.
    **options
        Those of `DefectClassifier`, such as ``calibrate``, ``threshold``, ``tune`` and ``trials``.
    """

    def __init__(
        self, method: Any, label: str | None = None, *, version: str | None = None, **options: Any
    ) -> None:
        self.method, self.label, self.version, self.options = method, label, version, options


@dataclass(frozen=True, eq=False)
class Entrant:
    """A contender ready to run. ``key`` covers all that its fits depend on but data and seed."""

    label: str
    recipe: Recipe
    key: str

    @property
    def sampling(self) -> str | None:
        """The steps before the learner. Entrants that agree on them can share their samples."""
        front = self.recipe.methods[0].steps[:-1]
        return str(Method(front)) if front and not self.recipe.tunes else None

    def to_json(self) -> dict[str, Any]:
        recipe = {name: value for name, value in self.recipe.to_json().items() if name != "seed"}
        own = [repr(m.estimator) for m in self.recipe.methods if m.estimator is not None]
        return {"label": self.label, **recipe, "estimators": own, "key": self.key}


def entrants(methods: Any, options: Mapping[str, Any]) -> list[Entrant]:
    """One entrant for each of ``methods``, in order, and then the baseline."""
    baseline = baseline_recipe(_recipe(BASELINE, options))
    by_label: dict[str, Entrant] = {}
    for contender in _contenders(methods):
        recipe = _recipe(contender.method, {**options, **contender.options})
        name = label = contender.label or _label(recipe, contender.options)
        if name == BASELINE:
            if contender.options or _label(recipe, {}) != BASELINE:
                raise SettingsError(f"'{BASELINE}' is the baseline's label. Choose another.")
            continue
        key, copies = _key(name, recipe, contender.version), 1
        while label in by_label and by_label[label].key != key:
            if contender.label:
                raise SettingsError(f"Two methods are labelled '{label}'. Give each its own label.")
            copies += 1
            label = f"{name} #{copies}"
        by_label[label] = Entrant(label, recipe, key)
    return [*by_label.values(), Entrant(BASELINE, baseline, _key(BASELINE, baseline, None))]


def unrepeatable_key(what: str, remedy: str = "") -> str:
    """A key that no earlier result can have."""
    progress.note(f"{what} may have changed since any earlier run, so it runs anew. {remedy}")
    return secrets.token_hex(16)


def _contenders(methods: Any) -> list[Contender]:
    if isinstance(methods, Mapping):
        return [
            Contender(each.method, str(label), version=each.version, **each.options)
            for label, each in zip(methods, _contenders(list(methods.values())), strict=True)
        ]
    listed = methods if isinstance(methods, list | tuple) else [methods]
    if not listed:
        raise SettingsError("Name at least one method to compare with the size baseline.")
    return [each if isinstance(each, Contender) else Contender(each) for each in listed]


def _recipe(method: Any, options: Mapping[str, Any]) -> Recipe:
    for name in options.keys() - OPTIONS:
        raise SettingsError(f"There is no option '{name}'. {did_you_mean(name, sorted(OPTIONS))}")
    return Recipe.of(method, **options)


def _label(recipe: Recipe, options: Mapping[str, Any]) -> str:
    given = ", ".join(f"{name}={value}" for name, value in options.items() if name != "settings")
    return " | ".join(map(str, recipe.methods)) + (f" ({given})" if given else "")


def _key(label: str, recipe: Recipe, version: str | None) -> str:
    try:  # a fit starts from a clone, so that is what counts
        estimators = [clone(m.estimator) for m in recipe.methods if m.estimator is not None]
    except (TypeError, RuntimeError) as error:
        raise SettingsError(f"{label} is not a scikit-learn estimator: {error}") from None
    state = fingerprint(estimators, trust_code=version is not None) or unrepeatable_key(
        f"The code in {label}",
        "To reuse its results, give it as Contender(estimator, version=...).",
    )
    libraries = versions(any(method.slow for method in recipe.methods))
    return key_of(recipe.to_json(), state, version, libraries).hex()
