"""What a repository's own past adds to the prior, and the forecast that the two make together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from faultcast.forms.base import Floats
from faultcast.mining.features import Features
from faultcast.model.decision import Predictor
from faultcast.risk.forecast import orders
from faultcast.risk.forecast.inputs import file_inputs, place_inputs
from faultcast.risk.forecast.prior import Priors, knowledge_in
from faultcast.risk.forecast.samples import Sample, spread
from faultcast.risk.forecast.scores import Score, fit_score

FEWEST_FIXED = 10  # files, below which a repository has nothing of its own to teach
_MOST_OWN_WEIGHT, _HALF_OWN_WEIGHT_AT = 0.5, 100
_PLACE_RIDGE = 400


class Method(NamedTuple):
    """The keywords of `DefectClassifier` for a repository's own model."""

    method: Any = "auto"
    random_state: int = 0
    settings: Any = None
    n_jobs: int | None = -1


class Leaning(NamedTuple):
    """A simple ranking that has done better here, and the weight that it has earned."""

    ranking: str
    weight: float


class Forecast(NamedTuple):
    """``per_line`` is each place's expected fixes for each of its lines."""

    file_probability: Floats
    place_probability: Floats
    expected: Floats
    per_line: Floats


@dataclass(frozen=True, eq=False)
class Lesson:
    """By default, nothing has been learned, and the prior speaks alone.

    Attributes
    ----------
    files, weight
        The repository's own model of its files, and its share in the blend.
    places
        The correction to the prior's score of places.
    """

    files: Predictor | None = None
    weight: float = 0.0
    places: Score | None = None
    n_periods: int = 0
    file_leaning: Leaning | None = None
    plan_leaning: Leaning | None = None

    def forecast(self, features: Features, priors: Priors) -> Forecast:
        prior, of_files = priors[knowledge_in(features)], file_inputs(features)
        file_score, place_score = prior.files(of_files), prior.places(place_inputs(features))
        if features.days_known is not None:
            simple = orders.simple_scores(features)
            if self.files:
                own = self.files.probability(priors["long"].files.logarithms(of_files))
                file_score = orders.lean(file_score, own, self.weight)
            if self.places:
                place_score = place_score + self.places(place_inputs(features))
            if leaning := self.file_leaning:
                file_score = orders.lean(file_score, simple[leaning.ranking], leaning.weight)
            if (leaning := self.plan_leaning) and len(place_score):
                by_file = simple[leaning.ranking][features.file_of]
                place_score = orders.lean(place_score, by_file, leaning.weight)
        of_file = prior.file_probability(features, file_score)
        expected = spread(prior.expected_fixes(features, of_file), features, place_score)
        of_place = prior.place_probability(features, of_file, expected)
        return Forecast(of_file, of_place, expected, expected / features.places["lines"])


def learn(samples: Sequence[Sample], priors: Priors, method: Method | None) -> Lesson:
    """Learn from periods whose label windows have closed. Without a method, files get no model."""
    samples = [sample for sample in samples if sample.features.days_known is not None]
    if (n_fixed := int(sum(sample.fixed.sum() for sample in samples))) < FEWEST_FIXED:
        return Lesson()
    groups = [
        sample.place_group(
            priors[knowledge_in(sample.features)].places(place_inputs(sample.features))
        )
        for sample in samples
        if sample.place_fixes.any()
    ]
    files = _own_model(samples, priors, method) if method else None
    weight = _MOST_OWN_WEIGHT * n_fixed / (n_fixed + _HALF_OWN_WEIGHT_AT) if files else 0.0
    places = fit_score(groups, "poisson", _PLACE_RIDGE) if groups else None
    return Lesson(files, weight, places, len(samples))


def _own_model(samples: Sequence[Sample], priors: Priors, method: Method) -> Predictor | None:
    """Only its order of the files is used, so it needs no calibration, and one fit is enough."""
    from faultcast.model.classifier import DefectClassifier

    fixed = np.concatenate([sample.fixed for sample in samples]) > 0
    if (~fixed).sum() < FEWEST_FIXED:
        return None
    X = np.vstack([priors["long"].files.logarithms(file_inputs(s.features)) for s in samples])
    classifier = DefectClassifier(**method._asdict(), calibrate=False, threshold=0.5)
    return classifier.fit(X, fixed).model_.predictor
