"""What a job can be asked to do, and roughly what that costs."""

import math
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, Field

from faultcast.errors import SettingsError, check_choice
from faultcast.model.methods import Method, default_settings
from faultcast.model.recipe import Recipe
from faultcast.service.database import ID
from faultcast.service.uploads import Upload
from faultcast.stats.scores import TITLES

if TYPE_CHECKING:
    from faultcast.study.protocols import Protocol

SMALLEST_FIT = 10_000  # cells, below which a fit gets no cheaper
SLOW_STEP = 30  # ordinary fits that a GAN is worth
_MULTIPLYING = ("n_estimators", "epochs", "hidden", "restarts")
_Word = Annotated[str, Field(max_length=100)]
_Share = Annotated[float, Field(ge=0, le=1)]
_TestShare = Annotated[float, Field(ge=0.01, le=0.99)]


class _Request(BaseModel, extra="forbid", allow_inf_nan=False):
    data: list[Annotated[str, Field(pattern=ID)]] = Field(
        min_length=1, max_length=50, description="The ids of uploads."
    )
    methods: list[Annotated[str, Field(max_length=300)]] = Field(
        default=["auto"],
        min_length=1,
        max_length=20,
        description="Such as smote(ratio=0.5)+forest.",
    )
    settings: dict[_Word, dict[_Word, bool | int | float | _Word | None]] = Field(
        default={}, max_length=50, description='By step, such as {"net-br": {"hidden": 20}}.'
    )
    seed: int = Field(default=0, ge=0, le=2**32 - 1)
    missing: Literal["mean", "drop"] = "mean"
    calibrate: bool = True
    threshold: _Share | None = None
    miss_cost: float | None = None
    top_share: _Share | None = None
    tune: bool = False
    trials: int | None = None
    tune_seconds: float | None = None

    def recipe_options(self) -> dict[str, Any]:
        """Keywords for `train` and `compare`. Methods stay text, which names no class or file."""
        return self.model_dump(include={*_Request.model_fields} - {"data", "methods"})

    def _cost_of_split(self, uploads: Sequence[Upload]) -> float:
        """Million cells fitted to get one model of each method from these tables."""
        recipe = Recipe.of(self.methods, **self.recipe_options())
        cells = sum(
            max(each.rows * len(each.roles.features), SMALLEST_FIT)
            for each in uploads
            if each.roles
        )
        fits = 5 + (3 * recipe.most_trials if recipe.tunes else 0)
        return fits * sum(map(_weight, recipe.candidates)) * cells / 1e6


class TrainRequest(_Request):
    """As `faultcast train`. Several uploads are stacked, with the choices of the first."""

    kind: Literal["train"]
    choose: Literal["mcc", "fuzzy"] = Field(default="mcc", description="Between several methods.")
    test_share: _TestShare | None = Field(default=None, description="One hold-out, and no folds.")

    def cost(self, uploads: Sequence[Upload]) -> float:
        return 3 * self._cost_of_split(uploads)  # the splits share most of their fits


class CompareRequest(_Request):
    """As `faultcast compare`. Each upload is one data set."""

    kind: Literal["compare"]
    protocol: Literal["holdout", "kfold", "time", "release", "project"] | None = None
    repeats: int | None = Field(default=None, ge=1, le=10_000)
    folds: int | None = Field(default=None, description="For kfold and time.")
    test_share: _TestShare | None = Field(default=None, description="For holdout.")
    metric: _Word = "mcc"
    ranking: Literal["parametric", "non-parametric"] = "parametric"
    pooled: bool = False

    def chosen_protocol(self) -> Protocol | None:
        from faultcast.study.protocols import PROTOCOLS

        shape = self.model_dump(include={"folds", "test_share"}, exclude_none=True)
        if not (self.protocol or shape):
            return None
        name = self.protocol or ("kfold" if "folds" in shape else "holdout")
        protocol: Any = PROTOCOLS[name]
        known = {field.name for field in fields(protocol)} if is_dataclass(protocol) else set()
        for setting in shape.keys() - known:
            raise SettingsError(f"The protocol {name} has no use for {setting}. Leave it out.")
        return protocol(**shape)

    def cost(self, uploads: Sequence[Upload]) -> float:
        from faultcast.study.protocols import ByTime, HoldOut

        check_choice("metric", self.metric, TITLES)
        is_dated = all(each.roles and each.roles.time for each in uploads)
        protocol = self.chosen_protocol() or (ByTime() if is_dated else HoldOut())
        folds = len(uploads) if self.protocol == "project" else getattr(protocol, "folds", 1)
        return (self.repeats or protocol.repeats) * folds * self._cost_of_split(uploads)


JobRequest = Annotated[TrainRequest | CompareRequest, Field(discriminator="kind")]


def _weight(method: Method) -> float:
    """How many ordinary fits one fit of ``method`` is worth."""
    factors = [SLOW_STEP if method.slow else 1.0]
    for step in method.steps:
        for name in _MULTIPLYING:
            if isinstance(value := step.settings.get(name), int):
                usual = default_settings(step.entry.name)[name]
                factors.append(min(max(value, usual), 10**9) / usual)
    return math.prod(factors)
