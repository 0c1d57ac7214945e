"""Learning the calibration and the threshold from held-out scores of training rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import brentq

from faultcast.forms.base import Floats, logit, sigmoid
from faultcast.learners.logistic import fit_logistic
from faultcast.model.decision import Calibration, Decision
from faultcast.model.recipe import Recipe
from faultcast.stats.scores import Flags, Outcome, mcc
from faultcast.stats.splits import Folds, Rows, Split

# The curves to try, as a margin and a width in interquartile ranges. The first is the usual one,
# and another must gain this much log-likelihood to replace it.
SHAPES = ((0.02, 1e3), (0.2, 1e3), (1e-4, 1e3), (1e-12, 8), (1e-12, 1), (1e-12, 0.2))
EVIDENCE = 1.0
LEAST_SLOPE = 0.01


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Raw scores of rows that the scoring models did not see, and the rows' labels.

    ``fold`` is given where folds are periods or groups, whose defect rates differ. Holding out
    the worst group leaves the mildest model, so across such folds scores run against the labels.
    """

    score: Floats
    defective: Flags
    fold: Rows | None = None

    @classmethod
    def of(cls, scores: list[Floats], splits: list[Split], folds: Folds) -> Self:
        tested = np.concatenate([split.test for split in splits])
        fold = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        is_random = folds.scheme(np.concatenate(splits[-1])) == "random"
        return cls(np.concatenate(scores), folds.defective[tested], None if is_random else fold)


def needs_held_out(recipe: Recipe) -> bool:
    """Whether the recipe's decision has anything to learn."""
    return recipe.calibrate or recipe.threshold is None


def decide(recipe: Recipe, held_out: HeldOut, own: Floats | None = None) -> Decision:
    """The recipe's calibration and threshold.

    ``own`` holds the final model's scores, if it is a single tree. They take few values, and not
    those of the inner trees, so the threshold is kept to what this one can reach.
    """
    if not needs_held_out(recipe) and recipe.threshold is not None:
        return Decision(None, recipe.threshold, "as given")
    calibration = calibrate(held_out)
    if recipe.threshold is not None:
        return Decision(calibration, recipe.threshold, "as given")
    decision = Decision(calibration if recipe.calibrate else None, 0, "")

    score = own if recipe.top_share is not None and own is not None else held_out.score
    cuts, flagged, expected_hits = _cuts(decision.probability(score), calibration(score))
    if recipe.top_share is not None:
        best = int(np.abs(flagged - recipe.top_share * len(score)).argmin())
        best = max(best, int(recipe.top_share > 0))
        why = f"flags about {flagged[best] / len(score):.0%} of modules like the training ones"
        cut = cuts[best]
    elif recipe.miss_cost is not None:
        why = f"least cost if a miss costs {recipe.miss_cost:g} false alarms"
        gain = recipe.miss_cost * expected_hits - (flagged - expected_hits)
        cut = 1 / (1 + recipe.miss_cost) if recipe.calibrate else cuts[gain.argmax()]
    else:
        # Expected counts give a smooth curve, where the labels' own has chance peaks.
        why = "best expected MCC on held-out rows"
        cut = cuts[mcc(expected_hits, flagged, expected_hits[-1], len(score)).argmax()]
        if own is not None and len(reachable := _cuts(decision.probability(own), own)[0]) > 2:
            cut = np.clip(cut, reachable[-2], reachable[1])
    return replace(decision, threshold=float(cut), why=why, share=recipe.top_share)


def judge(recipe: Recipe, held_out: HeldOut) -> dict[str, float]:
    """The scores that a candidate earns under the recipe's decision."""
    decision = decide(recipe, held_out)
    probability = decision.probability(held_out.score)
    flagged = probability >= decision.threshold
    return Outcome(held_out.defective, probability, flagged, fold=held_out.fold).scores()


def calibrate(held_out: HeldOut) -> Calibration:
    """Platt's method (1999), in the shape that fits best."""
    defective = held_out.defective
    positives, negatives = defective.sum(), (~defective).sum()
    target = np.where(defective, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    fits = [_platt(held_out, target, *shape) for shape in SHAPES]
    misfits = [misfit + EVIDENCE * (index > 0) for index, (_, misfit) in enumerate(fits)]
    return fits[int(np.argmin(misfits))][0]


def _platt(
    held_out: HeldOut, target: Floats, margin: float, width: float
) -> tuple[Calibration, float]:
    """A curve and its log loss. Its slope is that within folds, and its mean the defect rate."""
    log_odds = logit(held_out.score, margin)
    low, centre, high = np.quantile(log_odds, [0.25, 0.5, 0.75]).tolist()
    scale = high - low if high - low > 1e-6 else max(float(log_odds.std()), 1e-3)
    shape = Calibration(margin, centre, width * scale)
    shaped = shape.log_odds(held_out.score)
    mean, spread = shaped.mean(), max(shaped.std(), 0.01 / width)

    inputs = ((shaped - mean) / spread)[:, None]
    if held_out.fold is not None:
        inputs = np.hstack([inputs, held_out.fold[:, None] == np.unique(held_out.fold)])
    weights, intercept, _ = fit_logistic(inputs, target, 0.1)
    weights[0] = slope = max(weights[0], LEAST_SLOPE)  # with no signal, at least keep the ranking
    fitted = inputs @ weights + intercept
    misfit = float((np.logaddexp(0, fitted) - target * fitted).sum())

    intercept = brentq(lambda b: (sigmoid(slope * inputs[:, 0] + b) - target).sum(), -1e4, 1e4)
    slope /= spread
    return replace(shape, slope=float(slope), intercept=float(intercept - slope * mean)), misfit


def _cuts(shown: Floats, calibrated: Floats) -> tuple[Floats, Floats, Floats]:
    """Thresholds from flagging no row to all, with the rows flagged and the defects expected."""
    values, rank, counts = np.unique(-shown, return_inverse=True, return_counts=True)
    cuts = np.concatenate([[1.0], -(values[:-1] + values[1:]) / 2, [0.0]])
    return cuts, np.append(0, counts.cumsum()), np.append(0, np.bincount(rank, calibrated).cumsum())
