"""The outcome of a review."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from faultcast.risk.changes.backtest import Yield


@dataclass(frozen=True)
class Hunk:
    """Lines of the changed file, from 1. A removal is marked by the line above it."""

    path: str
    start_line: int
    end_line: int
    function: str | None
    deleted: bool  # the whole file is
    reasons: list[str]


@dataclass(frozen=True)
class CommitRisk:
    commit: str
    subject: str
    probability: float
    percentile: float


@dataclass(frozen=True)
class Gate:
    fail_above: float
    status: Literal["passed", "failed", "waived"]
    waiver: str | None  # the label, if the change carries it


@dataclass(frozen=True)
class Review:
    """The risk of a change.

    Attributes
    ----------
    probability
        That a fix repairs its lines within a year. For a range, it is the riskiest commit's.
    percentile
        The percentage of the repository's latest commits that were less risky.
    hunks
        In the order to read them.
    commits
        Those of a range that alter code, riskiest first.
    backtest
        What the gate would have caught, or one at 90 if none is set. A short history has none.
    basis
        What the model learned from, and what the change was ranked among.
    """

    change: str
    base: str | None
    head: str | None
    probability: float
    percentile: float
    reasons: list[str]
    hunks: list[Hunk]
    commits: list[CommitRisk]
    gate: Gate | None
    backtest: Yield | None
    basis: str
    notes: list[str]

    def _repr_markdown_(self) -> str:
        from faultcast.report.review import render

        return render(self, "markdown")

    @property
    def failed(self) -> bool:
        return self.gate is not None and self.gate.status == "failed"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
