"""Learning the calibration and the threshold from held-out scores of training rows."""

from dataclasses import replace

import numpy as np

from faultcast.forms.base import Floats, logit
from faultcast.learners.logistic import fit_logistic
from faultcast.model.decision import Calibration, Decision
from faultcast.model.recipe import Recipe
from faultcast.stats.scores import Flags, Outcome, mcc

# The curves to try, as a margin and a width in interquartile ranges. The first is the usual one,
# and another must gain this much log-likelihood to replace it.
SHAPES = ((0.02, 1e3), (0.2, 1e3), (1e-4, 1e3), (1e-12, 8), (1e-12, 1), (1e-12, 0.2))
EVIDENCE = 1.0
LEAST_SLOPE = 0.01


def needs_held_out(recipe: Recipe) -> bool:
    """Whether the recipe's decision has anything to learn."""
    return recipe.calibrate or recipe.threshold is None


def decide(recipe: Recipe, score: Floats, defective: Flags) -> Decision:
    """The recipe's decision, given raw scores of rows that the scoring models did not see."""
    if not needs_held_out(recipe) and recipe.threshold is not None:
        return Decision(None, recipe.threshold, "as given")
    calibration = calibrate(score, defective)
    if recipe.threshold is not None:
        return Decision(calibration, recipe.threshold, "as given")

    calibrated = calibration(score)
    shown = calibrated if recipe.calibrate else score
    cuts, flagged, expected_hits = _cuts(shown, calibrated)
    if recipe.top_share is not None:
        why = f"flags the top {recipe.top_share * 100:g}% of modules like the training ones"
        cut = cuts[np.abs(flagged - recipe.top_share * len(score)).argmin()]
    elif recipe.miss_cost is not None:
        why = f"least cost if a miss costs {recipe.miss_cost:g} false alarms"
        gain = recipe.miss_cost * expected_hits - (flagged - expected_hits)
        cut = 1 / (1 + recipe.miss_cost) if recipe.calibrate else cuts[gain.argmax()]
    else:
        # Expected counts give a smooth curve, where the labels' own has chance peaks.
        why = "best expected MCC on held-out rows"
        cut = cuts[mcc(expected_hits, flagged, expected_hits[-1], len(score)).argmax()]
    return Decision(calibration if recipe.calibrate else None, float(cut), why)


def judge(recipe: Recipe, score: Floats, defective: Flags) -> dict[str, float]:
    """The scores that a candidate earns under the recipe's decision."""
    decision = decide(recipe, score, defective)
    probability = decision.probability(score)
    return Outcome(defective, probability, probability >= decision.threshold).scores()


def calibrate(score: Floats, defective: Flags) -> Calibration:
    """Platt's method (1999), in the shape that fits best."""
    positives, negatives = defective.sum(), (~defective).sum()
    target = np.where(defective, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def misfit(curve: Calibration) -> float:
        log_odds = curve.log_odds(score)
        return float((np.logaddexp(0, log_odds) - target * log_odds).sum())

    usual, *others = (_platt(score, target, *shape) for shape in SHAPES)
    return min(usual, *others, key=lambda curve: misfit(curve) + EVIDENCE * (curve is not usual))


def _platt(score: Floats, target: Floats, margin: float, width: float) -> Calibration:
    log_odds = logit(score, margin)
    low, centre, high = np.quantile(log_odds, [0.25, 0.5, 0.75]).tolist()
    scale = high - low if high - low > 1e-6 else max(float(log_odds.std()), 1e-3)
    shape = Calibration(margin, centre, width * scale)
    shaped = shape.log_odds(score)
    mean, spread = shaped.mean(), max(shaped.std(), 0.01 / width)
    [slope], intercept, _ = fit_logistic(((shaped - mean) / spread)[:, None], target, 0.1)
    if slope < LEAST_SLOPE:  # no signal: keep the ranking, and say about the defect rate for all
        slope, intercept = LEAST_SLOPE, float(np.log(target.sum() / (1 - target).sum()))
    slope /= spread
    return replace(shape, slope=float(slope), intercept=float(intercept - slope * mean))


def _cuts(shown: Floats, calibrated: Floats) -> tuple[Floats, Floats, Floats]:
    """Thresholds from flagging no row to all, with the rows flagged and the defects expected."""
    values, rank, counts = np.unique(-shown, return_inverse=True, return_counts=True)
    cuts = np.concatenate([[1.0], -(values[:-1] + values[1:]) / 2, [0.0]])
    return cuts, np.append(0, counts.cumsum()), np.append(0, np.bincount(rank, calibrated).cumsum())
