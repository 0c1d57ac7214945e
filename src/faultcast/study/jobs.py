"""What a worker does: fit and score the methods that share one split's samples."""

import json
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from faultcast import progress
from faultcast.errors import FaultcastError, FitError, MissingExtraError, SettingsError
from faultcast.model.examples import Examples
from faultcast.model.fitting import Fitter
from faultcast.model.pipeline import SharedSamples
from faultcast.model.recipe import Recipe
from faultcast.stats.scores import Floats, Outcome, defined
from faultcast.stats.splits import Split
from faultcast.study.protocols import Protocol
from faultcast.study.store import Result
from faultcast.tables import Table

LONGEST_ERROR = 500


class Cargo(NamedTuple):
    """As much of a table as workers need. It travels once, apart from the jobs."""

    examples: Examples
    lines: Floats | None

    @classmethod
    def of(cls, table: Table) -> Cargo:
        return cls(Examples.of(table), table.lines)


@dataclass(frozen=True, eq=False)
class Job:
    """Recipes, by the keys of their results, to fit on one split."""

    split: Split
    seed: int
    recipes: dict[bytes, Recipe] = field(repr=False)
    protocol: Protocol
    pooled: bool

    def run(self, cargo: Cargo) -> Iterator[Result]:
        """Each result as soon as it is known."""
        samples = SharedSamples()
        for key, recipe in self.recipes.items():
            try:
                with progress.reporting_to(_SILENT), warnings.catch_warnings(action="ignore"):
                    result = self._fit(key, replace(recipe, seed=self.seed), cargo, samples)
            except MissingExtraError, SettingsError:  # these would fail on every split
                raise
            except Exception as error:
                kind = "" if isinstance(error, FaultcastError) else f"{type(error).__name__}: "
                result = Result(key, error=f"{kind}{error}"[:LONGEST_ERROR])
            yield result

    def _fit(self, key: bytes, recipe: Recipe, cargo: Cargo, samples: SharedSamples) -> Result:
        (train, test), (examples, lines) = self.split, cargo
        start = time.perf_counter()
        [fitted] = Fitter(examples, recipe, within=train, samples=samples).fit([train])
        seconds = time.perf_counter() - start
        for search in fitted.searches:  # the store has the result, and `fresh` must not find them
            search.forget()
        probability = fitted.predictor.probability(examples.X[test])
        if not ((probability >= 0) & (probability <= 1)).all():
            raise FitError("Some of its probabilities are not numbers from 0 to 1.")
        flagged = fitted.predictor.flags(probability)
        outcome = Outcome(
            examples.defective[test], probability, flagged, None if lines is None else lines[test]
        )
        scores = {**outcome.scores(), **self.protocol.measure(fitted, examples, self.split)}
        return Result(
            key,
            seconds,
            str(fitted.method),
            float(fitted.predictor.decision.threshold_for(probability)),
            scores=json.dumps(defined(scores)),
            probabilities=probability.astype("<f8").tobytes() if self.pooled else None,
        )


Work = tuple[Table, Job]
_SILENT = progress.Listener()  # a study counts whole fits, not the steps inside them
