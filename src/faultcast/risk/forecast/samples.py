"""A past period as the forecast learns from it: features, and the fixes that followed."""

from typing import NamedTuple

import numpy as np

from faultcast.forms.base import Floats
from faultcast.mining.features import Features
from faultcast.mining.periods import Period
from faultcast.risk.forecast.inputs import file_inputs, place_inputs
from faultcast.risk.forecast.scores import Group


class Sample(NamedTuple):
    """``fixed`` is 1 or 0 for each file, and ``place_fixes`` splits each fix over its places."""

    day: float
    features: Features
    fixed: Floats
    place_fixes: Floats

    @classmethod
    def of(cls, period: Period) -> Sample:
        return cls(period.day, period.features, period.file_fixes.clip(max=1), period.place_fixes)

    @property
    def tells_files_apart(self) -> bool:
        return bool(0 < self.fixed.sum() < len(self.fixed))

    def file_group(self, weight: float = 1.0) -> Group:
        return Group(file_inputs(self.features), self.fixed, np.zeros(len(self.fixed)), weight)

    def place_group(self, score: Floats | float = 0.0, weight: float = 1.0) -> Group:
        """Offset by the fixes that each place would get for its lines and its ``score``."""
        expected = spread(self.place_fixes.sum(), self.features, score)
        return Group(place_inputs(self.features), self.place_fixes, np.log(expected), weight)


def spread(fixes: float, features: Features, score: Floats | float) -> Floats:
    """Share out ``fixes`` among the places, by their lines and their score for each line."""
    lines = features.places["lines"]
    rates = lines * np.exp(score - np.max(score, initial=-np.inf))
    return fixes * rates / rates.sum()
