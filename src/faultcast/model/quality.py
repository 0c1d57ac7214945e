"""A model's scores on rows that it never saw, beside the size baseline's."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from numpy.typing import NDArray

from faultcast.stats.bootstrap import Interval, paired_intervals
from faultcast.stats.scores import Outcome

FEWEST = 5  # rows of each class, below which scores say nothing
REPORTED = (
    "mcc",
    "auc",
    "average_precision",
    "precision",
    "recall",
    "specificity",
    "f1",
    "accuracy",
    "brier",
    "found_in_20",
)
Standing = Literal["better", "mixed", "no better", "worse", "baseline"]
_VERDICTS: dict[Standing, str] = {
    "better": "The model is better than ranking by size alone",
    "mixed": "The model is better than size alone in one way and worse in another",
    "no better": "The model is no better than ranking by size alone, as far as these rows can show",
    "worse": "The model is worse than ranking by size alone",
    "baseline": "The model is the size baseline itself",
}


@dataclass(frozen=True, eq=False)
class Quality:
    """Scores with 95% intervals, and ``how`` the rows behind them were kept from the model."""

    how: str
    outcome: Outcome
    baseline_outcome: Outcome
    model: dict[str, Interval]
    baseline: dict[str, Interval]
    gain: dict[str, Interval]

    @classmethod
    def of(
        cls, how: str, ours: Outcome, baseline: Outcome, groups: NDArray[Any] | None = None
    ) -> Self:
        intervals = paired_intervals(ours, baseline, 0, groups)
        return cls(how, ours, baseline, *({k: each[k] for k in REPORTED} for each in intervals))

    @property
    def standing(self) -> Standing:
        """Better or worse only where the interval of the gain in MCC or AUC excludes zero."""
        if (self.outcome.probability == self.baseline_outcome.probability).all():
            return "baseline"
        gains = [self.gain["mcc"], self.gain["auc"]]
        better = any((gain.low or 0) > 0 for gain in gains)
        if any((gain.high or 0) < 0 for gain in gains):
            return "mixed" if better else "worse"
        return "better" if better else "no better"

    @property
    def verdict(self) -> str:
        against = " and ".join(
            f"{name.upper()} {self.model[name].value:.2f}"
            + ("" if self.standing == "baseline" else f" against {self.baseline[name].value:.2f}")
            for name in ("mcc", "auc")
        )
        return f"{_VERDICTS[self.standing]}: {against}."

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "standing": self.standing,
            "how": self.how,
            "rows": len(self.outcome.defective),
            "defective": int(self.outcome.defective.sum()),
            **{
                side: {name: asdict(interval) for name, interval in getattr(self, side).items()}
                for side in ("model", "baseline", "gain")
            },
        }
