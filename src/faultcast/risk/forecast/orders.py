"""Orders of reading: the simple ones to beat, a blend of two, and what fits a budget."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from faultcast.errors import SettingsError
from faultcast.forms.base import Floats
from faultcast.mining.activity import Numbers
from faultcast.mining.features import Features

SIMPLE = {
    "largest_first": "largest-first",
    "hotspots": "hotspots",
    "most_changed": "most-changed",
    "most_fixed": "most-fixed",
}


def simple_scores(features: Features) -> dict[str, Floats]:
    """The files' scores by each of `SIMPLE`. Size breaks ties, as it would for a reader."""
    lines = features.files["lines"]
    changes, fixes = features.files["changes_last_year"], features.files["earlier_fixes"]
    tie = lines / (lines.max() + 1)
    scores = lines, changes * lines + tie, changes + tie, fixes + tie
    return dict(zip(SIMPLE, scores, strict=True))


def best_first(score: Floats) -> Numbers:
    """Ties stay in the order of their paths and lines."""
    return np.argsort(-score, kind="stable")


def lean(score: Floats, other: Floats, weight: float) -> Floats:
    """Move ``score`` towards the order of ``other``, whose own scale plays no part."""
    _, level, counts = np.unique(other, return_inverse=True, return_counts=True)
    restated = np.add.reduceat(np.sort(score), counts.cumsum() - counts) / counts
    return (1 - weight) * score + weight * restated[level]


@dataclass(frozen=True)
class Budget:
    """How much there is time to read: a number of lines, or a share of all of them."""

    lines: int | None = None
    share: float | None = None

    @classmethod
    def of(cls, budget: str | float) -> Self:
        """From ``"20%"``, ``0.2``, ``"2,000"`` or ``2000``."""
        text = str(budget).strip()
        if re.fullmatch(r"\d{1,12}|\d{1,3}([,_]\d{3}){1,3}", text):
            if (lines := int(re.sub("[,_]", "", text))) > 0:
                return cls(lines=lines)
        elif found := re.fullmatch(r"(\d{0,3}\.?\d{1,17}) ?(%?)", text):
            share = float(found[1]) / (100 if found[2] else 1)
            if 0 < share <= 1:
                return cls(share=share)
        raise SettingsError(
            f"The budget must be a share up to 100%, such as 20%, or a number of lines, such as "
            f"2000, not {budget!r}."
        )

    def out_of(self, total: float) -> int:
        return int(min(total, self.lines or total * (self.share or 0) + 1e-9))


def fitting(order: Numbers, lines: Floats, budget: int) -> Numbers:
    """Take places in order, passing over any that no longer fits."""
    chosen = []
    for place, length in zip(order.tolist(), lines[order].tolist(), strict=True):
        if length <= budget:
            chosen.append(place)
            budget -= length
    return np.array(chosen, np.intp)
