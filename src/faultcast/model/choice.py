"""Choosing between methods by their scores on held-out training rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from faultcast.model.fuzzy import FuzzyChoice
from faultcast.model.fuzzy import choose as choose_fuzzily
from faultcast.stats.scores import defined

Scores = Mapping[str, float]


@dataclass(frozen=True)
class Choice:
    """The candidates' scores and the winner, with the fuzzy layer's reasoning if it chose."""

    winner: str
    scores: Mapping[str, Scores]
    fuzzy: FuzzyChoice | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": "fuzzy" if self.fuzzy else "mcc",
            "winner": self.winner,
            "candidates": {name: defined(scores) for name, scores in self.scores.items()},
            "fuzzy": self.fuzzy and self.fuzzy.to_json(),
        }


def choose(scores: Mapping[str, Scores], rule: str, defect_rate: float) -> Choice:
    """By the fuzzy layer, or by MCC with ties going to the higher AUC."""
    if rule == "fuzzy":
        reasoning = choose_fuzzily(scores, defect_rate)
        return Choice(reasoning.winner, scores, reasoning)
    return Choice(max(scores, key=lambda name: (scores[name]["mcc"], scores[name]["auc"])), scores)
