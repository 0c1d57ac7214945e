"""Predictions for rows and files, as `faultcast predict` gives them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, Field
from pydantic_core import to_json

from faultcast.forms.base import Floats
from faultcast.model.ranking import Ranking
from faultcast.model.reasons import explain
from faultcast.report.exports import as_csv
from faultcast.service.drift import DriftWatch
from faultcast.service.errors import TooLargeError
from faultcast.service.limits import Limits, Turns
from faultcast.service.live import Served
from faultcast.service.metrics import Metrics
from faultcast.service.uploads import ColumnName, ColumnNames
from faultcast.tables import TableFile, load_like, words

ROWS_NAME = "the request"
EXPLAINED_IN_CSV = 5000  # more would keep a page waiting for many seconds
Row = Mapping[str, Any]


class Options(BaseModel, extra="forbid"):
    """As the flags of `faultcast predict`, except that reasons must be asked for."""

    reasons: int = Field(default=0, ge=0, le=20, description="The most reasons for each module.")
    top: int | None = Field(default=None, ge=1, le=10**9, description="List only so many modules.")
    per_line: bool = Field(default=False, description="Order by risk per line.")
    label: ColumnName | None = Field(default=None, description="Score against this column.")
    id: ColumnNames = Field(default_factory=list, description="Columns that name modules.")


class Presented(NamedTuple):
    report: str
    csv: str
    notes: list[str]


class Predictions:
    def __init__(self, limits: Limits, turns: Turns, drift: DriftWatch, metrics: Metrics) -> None:
        self._limits, self._turns, self._drift, self._metrics = limits, turns, drift, metrics

    def for_rows(self, served: Served, rows: Sequence[Row], options: Options) -> dict[str, Any]:
        if len(rows) == 1 and (answer := self.for_one_row(served, rows[0], options)):
            return answer
        self._limits.check_rows(ROWS_NAME, len(rows))
        return self.for_file(served, TableFile(ROWS_NAME, to_json(rows)), options)

    def for_one_row(self, served: Served, row: Row, options: Options) -> dict[str, Any] | None:
        """The quick way, or ``None`` if the row needs `for_rows`. One row is never scored."""
        if options.label or options.id or options.per_line:
            return None
        if (module := served.one_row.read(row)) is None:
            return None
        model = served.model
        probability = model.predictor.probability(module.X)
        flagged = bool(model.predictor.flags(probability)[0])
        cells = zip(model.roles.features, module.X[0].tolist(), strict=True)
        blank = words.listing(name for name, cell in cells if math.isnan(cell))
        record = {
            "rank": 1,
            "row": 0,
            "id": module.id,
            "probability": float(probability[0]),
            "defective": flagged,
            "lines": module.lines,
            "actual": module.actual,
            "reasons": _reasons(served, module.X, options.reasons),
        }
        self._count(served, module.X)
        return _about(served) | {
            "data": ROWS_NAME,
            "method": model.method,
            "threshold": model.threshold,
            "rows": 1,
            "flagged": int(flagged),
            "notes": [f"Blank, or of an unknown category: {blank}."] if blank else [],
            "quality": None,
            "predictions": [record],
        }

    def for_file(self, served: Served, file: TableFile, options: Options) -> dict[str, Any]:
        with self._turns.take():
            ranking = self._rank(served, file, options, options.top)
            return _about(served) | ranking.to_json(options.top, options.reasons)

    def report_for_file(self, served: Served, file: TableFile, options: Options) -> str:
        """The page that `faultcast predict --html` writes."""
        from faultcast.report.model_page import MOST_MODULES
        from faultcast.report.ranking import render

        with self._turns.take():
            ranking = self._rank(served, file, options, options.top or MOST_MODULES)
            return render(ranking, "html", options.top, options.reasons)

    def for_people(self, served: Served, file: TableFile, options: Options) -> Presented:
        """`report_for_file`, and every row as CSV. The riskiest of those have their reasons."""
        from faultcast.report.model_page import MOST_MODULES
        from faultcast.report.ranking import render

        explained = min(self._limits.explained_rows, EXPLAINED_IN_CSV)
        with self._turns.take():
            ranking = self._rank(served, file, options, explained)
            records = ranking.records(None, reasons=0)
            records[:explained] = ranking.records(explained, options.reasons)
            if len(records) > explained:
                ranking.notes.append(
                    f"The CSV file gives reasons for its first {explained:,} rows."
                )
            report = render(ranking, "html", min(MOST_MODULES, explained), options.reasons)
            return Presented(report, as_csv(records), ranking.notes)

    def _rank(self, served: Served, file: TableFile, options: Options, top: int | None) -> Ranking:
        model, most = served.model, self._limits.explained_rows
        table = load_like(file, model.roles, label=options.label, id=options.id)
        self._limits.check_rows(table.name, len(table))
        if options.reasons and min(len(table), top or len(table)) > most:
            raise TooLargeError(
                f"Reasons are given for at most {most:,} rows, and {table.name} has "
                f"{len(table):,}. Ask for no reasons, or only for the top {most:,}."
            )
        ranking, X = model.rank(table, per_line=options.per_line), model.encode(table)
        if (drift := served.bins.judge(served.bins.count(X))).drifted:
            ranking.notes.append(drift.summary)
        self._count(served, X)
        return ranking

    def _count(self, served: Served, X: Floats) -> None:
        self._drift.observe(served, X)
        self._metrics.predicted.labels(served.version.name).inc(len(X))


def _reasons(served: Served, X: Floats, count: int) -> list[str]:
    model = served.model
    return explain(model.predictor.form, model.profile, model.roles, X, count)[0] if count else []


def _about(served: Served) -> dict[str, Any]:
    version = served.version
    return {"model": version.name, "version": version.version, "verdict": version.verdict}
