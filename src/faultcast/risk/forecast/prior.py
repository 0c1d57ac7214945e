"""What other repositories teach. There is a prior for each amount of history that may be known."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files

import numpy as np

from faultcast.forms.base import Floats, sigmoid
from faultcast.mining.features import Features
from faultcast.risk.forecast import inputs
from faultcast.risk.forecast.scores import Score

PRIOR_FILE = files("faultcast.risk") / "priors/forecast.json"
FORMAT = 1


def knowledge_in(features: Features) -> str:
    """Which prior suits: that for ``code`` alone, or for a ``short`` or a ``long`` history."""
    if features.days_known is None:
        return "code"
    return "short" if features.days_known < inputs.LONG_ENOUGH else "long"


@dataclass(frozen=True)
class Prior:
    """Each score is of log-odds or of a log rate.

    Attributes
    ----------
    files, places
        Which files are likelier to be fixed, and which places more often for their lines.
    share_fixed
        What share of all files will be.
    fixes
        How many fixes that takes, as a multiple of the least that it could.
    functions
        Whether a fix to a file reaches a place.
    """

    files: Score
    places: Score
    share_fixed: Score
    fixes: Score
    functions: Score

    def file_probability(self, features: Features, score: Floats) -> Floats:
        """Shift the files' scores until they add up to the share that should be fixed."""
        share = sigmoid(self.share_fixed(inputs.repository_inputs(features)))[0]
        return probabilities_averaging(score, float(np.clip(share, 0.002, 0.9)))

    def expected_fixes(self, features: Features, file_probability: Floats) -> float:
        multiple = np.exp(self.fixes(inputs.repository_inputs(features)).clip(-1.5, 1.5))
        return float(multiple[0] * file_probability.sum())

    def place_probability(self, features: Features, of_file: Floats, expected: Floats) -> Floats:
        reach = self.functions(inputs.function_inputs(features, of_file))
        return of_file[features.file_of] * sigmoid(reach + share_of_file(features, expected))


Priors = Mapping[str, Prior]


def probabilities_averaging(score: Floats, mean: float) -> Floats:
    low, high = -score.max() - 20, -score.min() + 20
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if sigmoid(score + middle).mean() < mean else (low, middle)
    return sigmoid(score + low) * (1 - 1e-4)  # nothing is certain


def share_of_file(features: Features, expected: Floats) -> Floats:
    """The logarithm of each place's share of its file's expected fixes."""
    return np.log(expected / np.bincount(features.file_of, expected)[features.file_of])


def to_json(priors: Priors) -> str:
    stored = {
        name: {part.name: getattr(prior, part.name).to_json() for part in fields(prior)}
        for name, prior in priors.items()
    }
    short = json.loads(json.dumps(stored), parse_float=lambda text: float(f"{float(text):.5g}"))
    return json.dumps({"format": FORMAT, "priors": short}).replace('], "', '],\n"') + "\n"


@cache
def shipped_priors() -> Priors:
    return {
        name: Prior(**{part: Score.from_json(score) for part, score in stored.items()})
        for name, stored in json.loads(PRIOR_FILE.read_bytes())["priors"].items()
    }
