"""What the gate would have caught, had it been in place for the latest changes that are settled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.mining.timeline import as_date
from faultcast.risk.changes.examples import Examples
from faultcast.risk.changes.features import YEAR
from faultcast.risk.changes.model import Prior, blend, risk_of
from faultcast.stats.scores import Outcome

FEWEST_DEFECTIVE = 5
_FEWEST_CHANGES = 500  # a quiet year is extended to this many


@dataclass(frozen=True)
class Yield:
    """Holding the share ``held`` of the changes would have ``caught`` this share of the fixed."""

    held: float
    caught: float
    caught_by_size: float
    changes: int
    fixed: int
    start: str
    end: str

    def __str__(self) -> str:
        return (
            f"Holding the riskiest {100 * self.held:.3g}% of changes would have caught "
            f"{self.caught:.0%} of those later fixed; by size alone, {self.caught_by_size:.0%} "
            f"({self.fixed:,} of {self.changes:,} changes were fixed, {self.start} to {self.end})."
        )


class Backtest(NamedTuple):
    """The tested changes, scored with only the labels that were settled before the first."""

    day: Floats
    risk: Floats
    added: Floats
    defective: NDArray[np.bool_]

    @classmethod
    def of(cls, prior: Prior, examples: Examples, today: float) -> Backtest:
        settled = examples.settled_by(today)
        last_year = int(np.sum(settled.day > settled.day[-1:] - YEAR))
        tested = settled[-max(last_year, _FEWEST_CHANGES) :]
        form = blend(prior, settled, tested.day.min(initial=today))
        return cls(tested.day, risk_of(tested, form), tested.added.astype(float), tested.defective)

    def at(self, percentile: float) -> Yield | None:
        """The yield of a gate, unless too few changes were fixed to tell."""
        if (fixed := int(self.defective.sum())) < FEWEST_DEFECTIVE:
            return None
        held = (100 - percentile) / 100
        caught, by_size = (share_caught(by, self.defective, held) for by in (self.risk, self.added))
        period = as_date(self.day[0]), as_date(self.day[-1])
        return Yield(held, caught, by_size, len(self.day), fixed, *period)


def share_caught(score: Floats, defective: NDArray[np.bool_], held: float) -> float:
    """The share of the defective among the highest scores. Ties are held in proportion."""
    outcome = Outcome(defective, score, np.zeros_like(defective))
    return float(outcome.gain_curve(np.array([held]))[0])
