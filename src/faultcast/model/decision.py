"""From a method's raw score to a probability and a flag."""

from dataclasses import dataclass

import numpy as np

from faultcast.forms import Inputs
from faultcast.forms.base import Floats, logit, sigmoid
from faultcast.threads import in_threads

BLOCK = 8192


@dataclass(frozen=True)
class Calibration:
    """Platt scaling of a score's log-odds. It always rises, so it never changes a ranking.

    ``margin`` says how little a score of 0 or 1 is trusted. Log-odds further than ``width`` from
    ``centre`` are compressed, since a booster's outliers would otherwise flatten the curve.
    """

    margin: float
    centre: float
    width: float
    slope: float = 1.0
    intercept: float = 0.0

    def log_odds(self, score: Floats) -> Floats:
        offset = (logit(score, self.margin) - self.centre) / self.width
        return self.slope * np.arcsinh(offset) + self.intercept

    def __call__(self, score: Floats) -> Floats:
        return sigmoid(self.log_odds(score))


@dataclass(frozen=True)
class Decision:
    """A module is flagged when its probability reaches the threshold, which ``why`` explains.

    With a ``share``, each table gets the threshold that flags so much of it. The stored one then
    serves rows that come alone.
    """

    calibration: Calibration | None
    threshold: float
    why: str
    share: float | None = None

    def probability(self, score: Floats) -> Floats:
        return self.calibration(score) if self.calibration else score

    def threshold_for(self, probability: Floats) -> float:
        """Equal risks are flagged alike, so a tie moves the count to the nearest that can be."""
        if self.share is None or (wanted := self.share * len(probability)) < 1:
            return self.threshold
        risks, counts = np.unique(-probability, return_counts=True)
        return float(-risks[np.abs(counts.cumsum() - wanted).argmin()])


@dataclass(frozen=True, eq=False)
class Predictor:
    """A fitted pipeline with its decision: all that prediction needs."""

    form: Inputs
    decision: Decision

    def probability(self, X: Floats, n_jobs: int | None = None) -> Floats:
        return self.decision.probability(raw_scores(self.form, X, n_jobs))

    def flags(self, probability: Floats) -> np.ndarray:
        """Which of the modules of one table are flagged."""
        return probability >= self.decision.threshold_for(probability)


def raw_scores(form: Inputs, X: Floats, n_jobs: int | None = None) -> Floats:
    """The form's probabilities, a block of rows at a time."""
    blocks = [X[start : start + BLOCK] for start in range(0, len(X), BLOCK)]
    return np.concatenate([np.empty(0), *in_threads(form.probability, blocks, n_jobs)])
