"""The fuzzy layer: choose among candidates by eight measures taken on held-out rows.

Daoud et al. (2022), "Machine Learning Empowered Software Defect Prediction System", name the
measures but give neither memberships nor rules, so these are faultcast's own.
"""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from faultcast.errors import DataError
from faultcast.model.mamdani import Rule, Variable, infer

Measures = Mapping[str, float]

MEASURES = {
    "specificity": "specificity",
    "precision": "precision",
    "recall": "recall",
    "f1": "F-measure",
    "accuracy": "accuracy",
    "auc": "AUC",
    "r2": "R²",
    "mse": "MSE",
}
"""Each measure's key and its name in prose. Lower is better for ``mse`` alone."""

# Equal triangles that do not overlap: otherwise a faint "high" hides under a strong "medium", and
# a better AUC can lower the score.
MERIT = Variable(
    "merit",
    tuple(100 * sixth / 6 for sixth in range(7)),
    {"low": (0, 1, 0, 0, 0, 0, 0), "medium": (0, 0, 0, 1, 0, 0, 0), "high": (0, 0, 0, 0, 0, 1, 0)},
)

# Five questions, whose weights sum to one.
RULES = (
    # Does it rank defective modules first?
    Rule(("auc",), "poor", "low", 0.3),
    Rule(("auc",), "fair", "medium", 0.3),
    Rule(("auc",), "good", "high", 0.3),
    # Are its flags both complete and right?
    Rule(("f1",), "poor", "low", 0.25),
    Rule(("f1",), "fair", "medium", 0.25),
    Rule(("f1",), "good", "high", 0.25),
    # Can its probabilities be believed?
    Rule(("r2", "mse"), "poor", "low", 0.15, "or"),
    Rule(("r2", "mse"), "fair", "medium", 0.15),
    Rule(("r2", "mse"), "good", "high", 0.15),
    # Does it serve both classes?
    Rule(("recall", "specificity"), "poor", "low", 0.2, "or"),
    Rule(("recall", "specificity"), "good", "high", 0.2),
    # Does it spare people false alarms? Accuracy alone would reward "always clean".
    Rule(("precision", "accuracy"), "poor", "low", 0.1, "or"),
    Rule(("precision", "accuracy"), "good", "high", 0.1),
)

# Degrees at a measure's four landmarks: hopeless, trivial, decent and perfect. No stretch between
# them is level, so close candidates are told apart wherever they lie.
_TERMS = {"poor": (1, 0.75, 0, 0), "fair": (0, 0.25, 1, 0), "good": (0, 0, 0, 1)}
_ROUNDING = 1e-9


@dataclass(frozen=True)
class FiredRule:
    """A rule whose condition held to the degree ``strength``. It counts ``weight`` times that."""

    text: str
    strength: float
    weight: float


@dataclass(frozen=True)
class Assessment:
    """What the layer made of one candidate.

    Attributes
    ----------
    score : float
        The centroid of `MERIT`, between 16.7 and 83.3.
    degrees : dict
        For each measure, how far it is poor, fair and good.
    rules : tuple of FiredRule
        The most influential first.
    dominated_by : str or None
        A candidate that is better on some measure and worse on none.
    beats_chance : bool
        Whether it flags a larger share of the defective modules than of the clean ones.
    """

    score: float
    degrees: dict[str, dict[str, float]]
    rules: tuple[FiredRule, ...]
    dominated_by: str | None
    beats_chance: bool


@dataclass(frozen=True)
class FuzzyChoice:
    """The winner, and the assessment of every candidate in the order given."""

    winner: str
    defect_rate: float
    candidates: dict[str, Assessment]

    def to_json(self) -> dict[str, Any]:
        document = asdict(self)
        for candidate in document["candidates"].values():
            candidate["rules"] = list(candidate["rules"])
        return document


def memberships(defect_rate: float) -> dict[str, Variable]:
    """Each measure's membership functions, in its own units, at this share of defective modules.

    The trivial landmark is what guessing achieves, which is why a precision of 0.3 is fair where
    2% of modules are defective and poor where half are.
    """
    if not 0 < defect_rate < 1:
        raise DataError(
            f"The defect rate is {defect_rate}, but the fuzzy choice needs one between 0 and 1: "
            "both clean and defective modules."
        )
    variance = defect_rate * (1 - defect_rate)

    def above(guessing: float) -> tuple[float, ...]:
        return (0, guessing, guessing + 0.3 * (1 - guessing), 1)

    landmarks = {
        "specificity": (0, 0.1, 0.5, 1),
        "precision": above(defect_rate),
        "recall": (0, 0.1, 0.5, 1),
        "f1": above(2 * defect_rate / (1 + defect_rate)),  # by flagging everything
        "accuracy": above(1 - 2 * variance),
        "auc": (0, 0.5, 0.75, 1),
        "r2": (-1, 0, 0.15, 1),
    }
    variables = {key: Variable(MEASURES[key], at, _TERMS) for key, at in landmarks.items()}
    variables["mse"] = Variable(
        MEASURES["mse"],
        tuple((1 - r2) * variance for r2 in reversed(landmarks["r2"])),
        {term: degrees[::-1] for term, degrees in _TERMS.items()},
    )
    return variables


def choose(candidates: Mapping[str, Measures], defect_rate: float) -> FuzzyChoice:
    """Score each candidate's `MEASURES` and pick one. An undefined measure, NaN, is the worst.

    A centroid is not monotone, so two guards come before the score. A dominated candidate never
    wins. Nor does one whose flags are no better than chance, such as "always clean", unless that
    holds for all. Ties go to the candidate named first.
    """
    if not candidates:
        raise DataError("The fuzzy choice needs at least one candidate.")
    variables = memberships(defect_rate)
    values = {name: _defined(name, measures) for name, measures in candidates.items()}
    assessed = {name: _assess(own, values, variables) for name, own in values.items()}
    # Whoever dominates a candidate that beats chance beats it too, so the guards never conflict.
    winner = max(
        (name for name in assessed if assessed[name].dominated_by is None),
        key=lambda name: (assessed[name].beats_chance, assessed[name].score),
    )
    return FuzzyChoice(winner, float(defect_rate), assessed)


def _defined(name: str, measures: Measures) -> Measures:
    if missing := [key for key in MEASURES if key not in measures]:
        raise DataError(f"{name} lacks {', '.join(missing)}. Give NaN for an undefined measure.")
    return {
        key: -_direction(key) * math.inf
        if measures[key] is None or math.isnan(measures[key])
        else float(measures[key])
        for key in MEASURES
    }


def _assess(
    own: Measures, field: Mapping[str, Measures], variables: Mapping[str, Variable]
) -> Assessment:
    degrees = {key: variables[key].fuzzify(own[key]) for key in MEASURES}
    fired = [
        FiredRule(rule.text(variables, MERIT), strength, rule.weight)
        for rule in RULES
        if (strength := rule.strength(degrees)) > 0
    ]
    return Assessment(
        score=infer(RULES, degrees, MERIT),
        degrees=degrees,
        rules=tuple(sorted(fired, key=lambda rule: -rule.strength * rule.weight)),
        dominated_by=next((name for name, rival in field.items() if _dominates(rival, own)), None),
        beats_chance=own["recall"] + own["specificity"] > 1 + _ROUNDING,
    )


def _dominates(first: Measures, second: Measures) -> bool:
    return first != second and all(
        _direction(key) * first[key] >= _direction(key) * second[key] for key in MEASURES
    )


def _direction(key: str) -> int:
    return -1 if key == "mse" else 1
