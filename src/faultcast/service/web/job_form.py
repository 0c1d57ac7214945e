"""The form that asks for a job: from its fields to a request, and back again."""

import re
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from faultcast.errors import MissingExtraError, SettingsError
from faultcast.model.methods import as_method, default_settings, parse_setting
from faultcast.model.registry import STEPS, Entry
from faultcast.service.jobs.requests import CompareRequest, TrainRequest
from faultcast.service.web.forms import Fields, checked

NETWORK = "fused-network"  # the networks share its settings
NO_SAMPLER = "none"
_NETWORKS = (NETWORK, *STEPS[NETWORK].candidates)
_REQUESTS = {"train": TrainRequest, "compare": CompareRequest}
_OPTIONS = ("seed", "missing", "trials", "choose", "protocol", "repeats", "metric", "ranking")
_THRESHOLDS = ("threshold", "top_share", "miss_cost")
_SHAPES = {"": "test_share", "holdout": "test_share", "kfold": "folds", "time": "folds"}
_TITLES = {
    "hidden": "Neurons",
    "n_estimators": "Members",
    "k_neighbors": "Neighbours",
    "k": "Columns to keep",
    "ratio": "Class ratio",
}
_WORDS = {"outputs": ("logistic", "two-linear"), "scaling": ("log", "linear")}


class Setting(NamedTuple):
    field: str
    title: str
    usual: str
    options: tuple[str, ...]  # if it is not a number


class Offer(NamedTuple):
    entry: Entry
    settings: dict[str, Setting]


def offers() -> dict[str, list[Offer]]:
    """The steps that this installation has, by their place in the form."""
    groups: dict[str, list[Offer]] = {"learn": [], "network": [], "sample": [], "select": []}
    for name, entry in STEPS.items():
        group = "network" if name in _NETWORKS else re.sub("^(over|under)", "", entry.role)
        with suppress(MissingExtraError):
            settings = {key: _setting(name, key) for key in default_settings(name)}
            groups[group].append(Offer(entry, settings))
    return groups


def _setting(step: str, key: str) -> Setting:
    usual = default_settings(step)[key]
    return Setting(
        f"{NETWORK if step in _NETWORKS else step}.{key}",
        _TITLES.get(key, key.replace("_", " ").capitalize()),
        _spell(usual),
        ("true", "false") if isinstance(usual, bool) else _WORDS.get(key, ()),
    )


def _spell(value: Any) -> str:
    return "" if value is None else str(value).lower().removesuffix(".0")


def read_form(form: Fields) -> TrainRequest | CompareRequest:
    """Each ticked learner behind each ticked sampler, and then the methods that were typed."""
    samplers = form.all("sample")[: len(STEPS)] or [NO_SAMPLER]
    methods = [
        "+".join(
            step for step in (form["select"], sampler, learner) if step not in ("", NO_SAMPLER)
        )
        for learner, sampler in product(form.all("learn")[: len(STEPS)], samplers)
    ]
    methods += filter(None, map(str.strip, form["typed"].splitlines()))
    if not form.all("table"):
        raise SettingsError("No table is ticked. Tick the one to learn from.")
    if not methods:
        raise SettingsError("No method is ticked. Tick a learner: auto suits most tables.")
    shape: Any = _REQUESTS.get(form["kind"], TrainRequest)
    protocol = form["protocol"] if shape is CompareRequest else ""
    options = [*_OPTIONS, *_THRESHOLDS, _SHAPES.get(protocol, "")]
    values = {name: form[name] for name in options if name in shape.model_fields and form[name]}
    request = checked(
        shape,
        values
        | {"kind": form["kind"], "data": form.all("table"), "methods": methods}
        | {"calibrate": not form["uncalibrated"]},
    )
    used = {step.entry.name for method in methods for step in as_method(method).steps}
    changed = {step: settings for step in sorted(used) if (settings := _changes(form, step))}
    return checked(shape, request.model_dump() | {"settings": changed})


def _changes(form: Fields, step: str) -> dict[str, Any]:
    typed = {key: form[_setting(step, key).field] for key in default_settings(step)}
    given = dict(parse_setting(f"{key}={text}") for key, text in typed.items() if text)
    return {key: value for key, value in given.items() if value != default_settings(step)[key]}


def fill_form(request: TrainRequest | CompareRequest) -> Fields:
    """The fields from which `read_form` makes this request."""
    values = request.model_dump() | {"table": request.data}
    values["uncalibrated"] = None if request.calibrate else "on"
    if isinstance(request, CompareRequest) and not request.protocol:
        values["protocol"] = "kfold" if request.folds else request.test_share and "holdout"
    for step, settings in request.settings.items():
        for key in settings.keys() & default_settings(step) if step in STEPS else ():
            values[_setting(step, key).field] = _spell(settings[key])
    return Fields.of(values | _ticks(request.methods))


def _ticks(methods: list[str]) -> dict[str, Any]:
    """The boxes that give exactly these methods, or else the methods as text."""
    pairs = [re.fullmatch(r"(gain-ratio\+)?(?:([\w-]+)\+)?([\w-]+)", each) for each in methods]
    found = [pair.groups("") for pair in pairs if pair and pair[3] in STEPS]
    if len(found) == len(methods):
        selectors, samplers, learners = (set(part) for part in zip(*found, strict=True))
        if len(selectors) == 1 and len(samplers) * len(learners) == len(set(found)):
            return {
                "select": selectors.pop().rstrip("+"),
                "sample": [each or NO_SAMPLER for each in samplers],
                "learn": list(learners),
            }
    return {"typed": "\n".join(methods), "sample": NO_SAMPLER}
