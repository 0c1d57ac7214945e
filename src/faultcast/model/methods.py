"""Methods: steps joined by ``+``, each with its settings, as in ``smote(ratio=0.5)+c45``."""

import pkgutil
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

from faultcast.errors import SettingsError, check_number, did_you_mean
from faultcast.model.registry import ROLES, STEPS, Entry

Settings = Mapping[str, Mapping[str, Any]]  # by step, then by setting

_STEP = re.compile(r"\s*([^+()]*?)\s*(?:\(([^()]*)\)\s*)?(\+|\Z)")
_LONGEST = 1000
# Parameters that the pipeline sets itself.
_SUPPLIED = {"random_state", "n_jobs", "categorical_features", "column", "estimator"}


@dataclass(frozen=True)
class Step:
    """A registry entry with the settings that the user or a search has given it."""

    entry: Entry
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        given = ",".join(f"{key}={_spell(value)}" for key, value in sorted(self.settings.items()))
        return f"{self.entry.name}({given})" if given else self.entry.name

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """This step with ``settings`` wherever it has none of its own."""
        for key in settings:
            if key not in (known := default_settings(self.entry.name)):
                hint = did_you_mean(key, known) if known else "It has none."
                raise SettingsError(f"{self.entry.name} has no setting '{key}'. {hint}")
        check_number("ratio", settings.get("ratio", 1), 0.001, 1)
        return replace(self, settings={**settings, **self.settings})

    def build(self, **supplied: Any) -> Any:
        """A fresh estimator, given those of the ``supplied`` parameters that it takes."""
        estimator = pkgutil.resolve_name(self.entry.estimator)(**self.entry.fixed)
        own = estimator.get_params(deep=False)
        settings = {"sampling_strategy" if k == "ratio" else k: v for k, v in self.settings.items()}
        if "sampling_strategy" in settings:
            settings["sampling_strategy"] = float(settings["sampling_strategy"])
        if self.entry.member:
            rest = {key: value for key, value in settings.items() if key not in own}
            settings["estimator"] = Step(STEPS[self.entry.member], rest).build()
        return estimator.set_params(**{k: v for k, v in (settings | supplied).items() if k in own})


@dataclass(frozen=True, eq=False)
class Method:
    """Steps in the order that they run, or one estimator of the user's under a name."""

    steps: tuple[Step, ...]
    estimator: Any = None
    name: str | None = None

    def __str__(self) -> str:
        return self.name or "+".join(map(str, self.steps))

    def step(self, role: str) -> Step | None:
        return next((step for step in self.steps if step.entry.role == role), None)

    @property
    def slow(self) -> bool:
        return any(step.entry.slow for step in self.steps)

    def candidates(self) -> list[Method]:
        """The methods that this one chooses between, or else itself."""
        if not self.steps or not (names := self.steps[-1].entry.candidates):
            return [self]
        *front, last = self.steps
        return [Method((*front, Step(STEPS[name], last.settings))) for name in names]

    def with_settings(self, settings: Settings) -> Self:
        """This method with ``settings`` wherever a step has none of its own."""
        steps = (step.with_settings(settings.get(step.entry.name, {})) for step in self.steps)
        return replace(self, steps=tuple(steps))


def as_method(method: Any, settings: Settings | None = None) -> Method:
    """A `Method` from its text, or from a scikit-learn classifier or pipeline."""
    if isinstance(method, str):
        method = _parse(method)
    elif not isinstance(method, Method):
        if isinstance(method, type) or not (hasattr(method, "fit") and hasattr(method, "predict")):
            raise SettingsError(
                f"A method is a name, such as 'smote+c45', or a classifier, not {method!r}."
            )
        parts = [part for _, part in getattr(method, "steps", [("", method)])]
        method = Method((), method, "+".join(type(part).__name__ for part in parts))
    # Checked even for steps that this method lacks, so that no misspelling goes unnoticed.
    steps = [Step(find_step(name)).with_settings(given) for name, given in (settings or {}).items()]
    return method.with_settings({step.entry.name: step.settings for step in steps})


def find_step(name: str) -> Entry:
    """The entry of this name, in any case."""
    if entry := STEPS.get(name.lower().replace("_", "-")):
        return entry
    raise SettingsError(f"There is no method step '{name}'. {did_you_mean(name, STEPS)}")


@cache
def default_settings(name: str) -> dict[str, Any]:
    """What can be set on a step, with the defaults. An ensemble takes its member's too."""
    entry = STEPS[name]
    settings = pkgutil.resolve_name(entry.estimator)().get_params(deep=False)
    if settings.pop("sampling_strategy", None):
        settings["ratio"] = 1.0
    own = {k: v for k, v in settings.items() if k not in _SUPPLIED and k not in entry.fixed}
    return own | (default_settings(entry.member) if entry.member else {})


def parse_setting(text: str) -> tuple[str, Any]:
    """The name and value in ``name=value``: a number, true, false, none or a word."""
    key, equals, value = (part.strip() for part in text.partition("="))
    value = re.sub(r"^[\s'\"]+|[\s'\"]+$", "", value)
    if not (key and equals and value):
        raise SettingsError(f"A setting is written name=value, not '{text.strip()}'.")
    key = key.replace("-", "_")
    for number in (int, float):
        with suppress(ValueError):
            return key, number(value)
    return key, {"true": True, "false": False, "none": None}.get(value.lower(), value)


def _parse(text: str) -> Method:
    if len(text) > _LONGEST:
        raise SettingsError(f"A method may be at most {_LONGEST:,} characters long.")
    steps, at, joined = [], 0, "+"
    while joined:
        if not (match := _STEP.match(text, at)) or not match[1]:
            raise SettingsError(
                f"Cannot read the method '{text}'. Join steps with +, and put any settings in "
                "brackets: smote(ratio=0.5)+forest."
            )
        name, given, joined = match.groups("")
        settings = dict(parse_setting(part) for part in given.split(",") if part.strip())
        steps.append(Step(find_step(name)).with_settings(settings))
        at = match.end()
    places = [ROLES.index(step.entry.role) for step in steps]
    if places != sorted(set(places)):
        raise SettingsError(
            f"The steps of '{text}' do not fit together. A method has at most one each of: "
            "selector, oversampler, rus and learner, in that order."
        )
    if steps[-1].entry.role != "learn":
        raise SettingsError(f"'{text}' lacks a learner at its end. Try '{text}+auto'.")
    return Method(tuple(steps))


def _spell(value: Any) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
