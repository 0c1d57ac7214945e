"""All that decides how a model is fitted, checked before any work starts."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from faultcast.errors import SettingsError, check_choice, check_number, did_you_mean
from faultcast.model.methods import Method, Settings, as_method

DEFAULT_TRIALS = 40


@dataclass(frozen=True)
class Recipe:
    """Methods to choose between, and the wrappers around them. See `DefectClassifier`."""

    methods: tuple[Method, ...]
    seed: int = 0
    calibrate: bool = True
    threshold: float | None = None
    miss_cost: float | None = None
    top_share: float | None = None
    missing: str = "mean"
    choose: str = "mcc"
    tune: bool = False
    trials: int | None = None
    tune_seconds: float | None = None

    @classmethod
    def of(cls, method: Any = "auto", settings: Settings | None = None, **options: Any) -> Self:
        """``method`` is one method or a list to choose from: names, or classifiers."""
        known = [field.name for field in fields(cls)][1:]
        for name in sorted(options.keys() - known):
            hint = "It is 'seed' here." if name == "random_state" else did_you_mean(name, known)
            raise SettingsError(f"There is no option '{name}'. {hint}")
        listed = method if isinstance(method, list | tuple) else [method]
        return cls(distinct([as_method(each, settings) for each in listed]), **options)

    def __post_init__(self) -> None:
        if not self.methods:
            raise SettingsError("Name at least one method.")
        check_number("seed", self.seed, 0, 2**32 - 1, whole=True)
        check_choice("calibrate", self.calibrate, (True, False))
        check_choice("tune", self.tune, (True, False))
        check_choice("missing", self.missing, ("mean", "drop"))
        check_choice("choose", self.choose, ("mcc", "fuzzy"))
        ranges = {
            "threshold": (0, 1),
            "miss_cost": (0.001, 10_000),
            "top_share": (0, 1),
            "trials": (1, 10_000),
            "tune_seconds": (0, 10**7),
        }
        given = [name for name in ranges if getattr(self, name) is not None]
        for name in given:
            check_number(name, getattr(self, name), *ranges[name], whole=name == "trials")
        if len(rules := [n for n in given if n in ("threshold", "miss_cost", "top_share")]) > 1:
            raise SettingsError(f"{' and '.join(rules)} each set the threshold. Give only one.")

    @property
    def tunes(self) -> bool:
        """A limit on the search asks for one."""
        return self.tune or self.trials is not None or self.tune_seconds is not None

    @property
    def most_trials(self) -> int:
        return self.trials or (DEFAULT_TRIALS if self.tune_seconds is None else 10_000)

    @property
    def slow(self) -> bool:
        return self.tunes or any(method.slow for method in self.methods)

    @property
    def candidates(self) -> list[Method]:
        return [candidate for method in self.methods for candidate in method.candidates()]

    def to_json(self) -> dict[str, Any]:
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        return options | {"methods": [str(method) for method in self.methods]}


def distinct(methods: Sequence[Method]) -> tuple[Method, ...]:
    """Named methods once each, and the user's estimators under names that differ."""
    by_name: dict[str, Method] = {}
    for method in methods:
        name, copies = str(method), 1
        while method.estimator is not None and name in by_name:
            copies += 1
            name = f"{method} #{copies}"
        by_name[name] = Method((), method.estimator, name) if copies > 1 else method
    return tuple(by_name.values())
