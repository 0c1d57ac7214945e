"""How troubled a file's or place's relatives are: those that it sits, changes or shares names with.

Each measure is heat per line among the relatives, leaving the unit itself out, as a multiple of
the snapshot's average. It is shrunk towards 1 where the relatives have few lines.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from faultcast.forms.base import Floats
from faultcast.mining.activity import Numbers


class Ties(NamedTuple):
    """Pairs of a unit and something that it shares with others, such as a folder or a name."""

    unit: Numbers
    shared: Numbers
    n_units: int

    @classmethod
    def of(cls, things: Sequence[Iterable[Hashable]]) -> Self:
        """From each unit's distinct things."""
        known: dict[Hashable, int] = {}
        coded = [[known.setdefault(thing, len(known)) for thing in each] for each in things]
        unit = np.repeat(np.arange(len(coded)), np.array([len(each) for each in coded], np.intp))
        return cls(unit, np.array([code for each in coded for code in each], np.intp), len(coded))

    def total(self, weights: Floats) -> Floats:
        """For each unit, the sum over its pairs."""
        return np.bincount(self.unit, weights, self.n_units).astype(float)

    def holders(self) -> Numbers:
        """For each pair, how many units share its thing."""
        return np.bincount(self.shared)[self.shared]

    def rates(self, heat: Floats, lines: Floats, shrink: float) -> Floats:
        """For each pair, the heat of the other units that share its thing."""
        if not heat.any():
            return np.ones(len(self.unit))
        heat = heat * (lines.sum() / heat.sum())
        others = [
            (np.bincount(self.shared, own)[self.shared] - own).clip(0) + shrink
            for own in (heat[self.unit], lines[self.unit])
        ]
        return others[0] / others[1]

    def typical(self, rates: Floats, weights: Floats, shrink: float) -> Floats:
        """For each unit, the weighted geometric mean of its pairs' rates."""
        return np.exp(self.total(weights * np.log(rates)) / (self.total(weights) + shrink))

    def rarity(self) -> Floats:
        """For each pair, the inverse document frequency of its thing, or 0 if nobody shares it."""
        holders = self.holders()
        return np.log(self.n_units / holders) * (holders > 1)

    def highest(self, rates: Floats) -> Floats:
        found = np.zeros(self.n_units)
        np.maximum.at(found, self.unit, rates)
        return np.where(found > 0, found, 1.0)


def group_heat(keys: Iterable[Hashable], heat: Floats, lines: Floats, shrink: float) -> Floats:
    """The heat of the other units with the same key."""
    return Ties.of([(key,) for key in keys]).rates(heat, lines, shrink)
