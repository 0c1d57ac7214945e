"""A weighted committee of other forms."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from faultcast.forms.base import Floats, Form, logit, require, require_array, sigmoid


@dataclass(frozen=True, eq=False)
class Ensemble(Form):
    """Members joined by one of three rules.

    ``mean`` averages their probabilities and ``log-odds`` their log-odds. ``vote`` takes the
    softmax of their summed hard votes, where a member at exactly one half votes defective.
    """

    kind = "ensemble"

    members: tuple[Form, ...]
    weights: Floats
    rule: Literal["mean", "vote", "log-odds"] = "mean"

    def probability(self, X: Floats) -> Floats:
        total = np.zeros(len(X))
        for member, weight in zip(self.members, self.weights, strict=True):
            total += weight * self._opinion(member.probability(X))
        if self.rule == "vote":
            return sigmoid(total)
        mean = total / self.weights.sum()
        return sigmoid(mean) if self.rule == "log-odds" else mean.clip(0, 1)

    def _opinion(self, probability: Floats) -> Floats:
        if self.rule == "vote":
            return np.where(probability >= 0.5, 1.0, -1.0)
        return logit(probability) if self.rule == "log-odds" else probability

    def check(self, n_features: int) -> None:
        require(self.rule in ("mean", "vote", "log-odds"), "a known rule")
        require_array(self.weights, "weights", np.float64, (len(self.members),))
        require(self.weights.sum() > 0 and (self.weights >= 0).all(), "positive weights")
        for member in self.members:
            member.check(n_features)
