"""The outcome of a scan."""

from dataclasses import dataclass, is_dataclass
from typing import Any, Literal

from faultcast.risk.forecast.backtest import Backtest

FORMAT = 1


@dataclass(frozen=True)
class EarlierFix:
    commit: str
    date: str
    subject: str


@dataclass(frozen=True)
class FileRisk:
    """``probability`` is that of a fix within 180 days. ``latest_fixes`` holds up to three.

    What is not known is ``None``: history in a plain folder, complexity in an unparsed language.
    """

    rank: int
    path: str
    language: str
    lines: int
    probability: float
    complexity: int | None
    changes_last_year: int | None
    earlier_fixes: int | None
    latest_fixes: list[EarlierFix]
    reasons: list[str]


@dataclass(frozen=True)
class PlaceRisk:
    """A function, a ``partial`` stretch of a long one, or a whole file in an unparsed language."""

    rank: int
    path: str
    name: str
    start_line: int
    end_line: int
    lines: int
    partial: bool
    probability: float
    expected_fixes: float
    complexity: int | None
    reasons: list[str]


@dataclass(frozen=True)
class PlanSize:
    """``total_lines`` are those of all functions, and of the files that could not be parsed."""

    budget: int
    lines: int
    total_lines: int
    places: int
    files: int
    expected_fixes: float


@dataclass(frozen=True)
class Basis:
    """What the forecast rests on. ``sentences`` says the same in words.

    Attributes
    ----------
    history
        How much of it there was.
    method, own_weight
        The repository's own model of its files, if it has one, and its share beside the prior.
    files_lean_on, plan_leans_on
        The simple ranking that has done better here, if one has.
    """

    history: Literal["full", "shallow", "none"]
    commits: int
    fixes: int
    days: int
    method: str | None
    own_weight: float
    files_lean_on: str | None
    plan_leans_on: str | None
    sentences: list[str]


@dataclass(frozen=True, repr=False)
class Scan:
    """Where the next 180 days' fixes will likely land. Paths are from the repository's root.

    Attributes
    ----------
    revision, date
        The commit that was scanned, and its time. A plain folder has neither.
    expected_fixes
        How many fixes the functions are expected to need.
    files, functions
        Likeliest first.
    plan
        What to read within the budget, most expected fixes per line first.
    skipped
        Why each source file that has no rank could not be measured.
    left_out
        How many files are tests, vendored and so on.
    """

    repository: str
    revision: str | None
    date: str | None
    expected_fixes: float
    files: list[FileRisk]
    functions: list[PlaceRisk]
    plan: list[PlaceRisk]
    plan_size: PlanSize
    backtest: Backtest
    basis: Basis
    skipped: dict[str, str]
    left_out: dict[str, int]

    def __repr__(self) -> str:
        return f"<Scan {self.repository}: {len(self.files):,} files>"

    def _repr_html_(self) -> str:
        from faultcast.report.scan_page import scan_frame

        return scan_frame(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """What ``--format json`` prints."""
        return {"format": FORMAT} | _plain(self)


def _plain(value: Any) -> Any:
    """As `dataclasses.asdict`, without the deep copies that make it slow."""
    if isinstance(value, list):
        return [_plain(item) for item in value] if value and is_dataclass(value[0]) else value
    if hasattr(value, "__dataclass_fields__"):
        return {name: _plain(part) for name, part in vars(value).items()}
    return value
