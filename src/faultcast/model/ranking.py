"""A table's modules in the order to test them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from faultcast import progress
from faultcast.errors import DataError
from faultcast.model.examples import fingerprints
from faultcast.model.quality import Quality
from faultcast.model.reasons import explain
from faultcast.stats.scores import Flags, Floats, Outcome, reading_cost
from faultcast.stats.splits import Rows, rarer_count
from faultcast.tables import Table

if TYPE_CHECKING:
    import pandas as pd

    from faultcast.model.trained import Model

ALL_SEEN = 0.95
BLOCK = 16_384


class Ranking:
    """A model's answers for a table.

    Attributes
    ----------
    probability, flagged : ndarray
        In the table's order.
    order : ndarray of int
        The table's rows, first to test first.
    notes : list of str
        What a reader should know about the table or the scores.
    """

    def __init__(self, model: "Model", table: Table, per_line: bool = False) -> None:
        self.model, self.table, self.per_line = model, table, per_line
        self._X = model.encode(table)
        self.probability = model.predictor.probability(self._X, -1)
        self.flagged = model.predictor.flags(self.probability)
        if per_line and table.lines is None:
            raise DataError("Risk per line needs a size column. Train with --size to name one.")
        cost = reading_cost(table.lines) if per_line and table.lines is not None else 1
        self.order = np.argsort(-self.probability / cost, kind="stable")
        self.notes = list(table.notes)
        self._can_be_scored = self._check_labels()

    def __len__(self) -> int:
        return len(self.table)

    def _check_labels(self) -> bool:
        if (defective := self.table.y) is None:
            return False
        seen = np.isin(fingerprints(self._X, defective), self.model.seen).mean()
        if seen >= ALL_SEEN:
            self.notes.append(
                "The predictions are not scored: the model was trained on these rows, so any score "
                "would flatter it."
            )
        elif not rarer_count(defective):
            self.notes.append("The predictions are not scored, as the labels hold one class only.")
        elif seen >= 0.05:
            self.notes.append(
                f"{seen:.0%} of these rows equal a training row, label included, which helps the "
                "scores."
            )
        return bool(seen < ALL_SEEN and rarer_count(defective))

    @cached_property
    def quality(self) -> Quality | None:
        """How the predictions and the baseline's match the table's labels, if it has any."""
        if not self._can_be_scored or self.table.y is None:
            return None
        by_size = self.model.baseline.probability(self._X)
        return Quality.of(
            f"the labels of {self.table.name}",
            Outcome(self.table.y, self.probability, self.flagged, self.table.lines),
            Outcome(self.table.y, by_size, self.model.baseline.flags(by_size), self.table.lines),
            self.table.groups,
        )

    def records(self, top: int | None = None, reasons: int = 3) -> list[dict[str, Any]]:
        """The first ``top`` modules. Reasons cost more than predictions, and 0 skips them."""
        model, table, rows = self.model, self.table, self.order[:top]
        why: list[list[str]] = [] if reasons else [[] for _ in rows]
        if reasons:
            with progress.task("Finding reasons", len(rows)) as advance:
                for start in range(0, len(rows), BLOCK):
                    X = self._X[rows[start : start + BLOCK]]
                    why += explain(model.predictor.form, model.profile, model.roles, X, reasons, -1)
                    advance(len(X))
        return module_records(table, rows, self.probability[rows], self.flagged[rows], why)

    def to_frame(self, top: int | None = None, reasons: int = 3) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.records(top, reasons))

    def to_json(self, top: int | None = None, reasons: int = 3) -> dict[str, Any]:
        return {
            "data": self.table.name,
            "method": self.model.method,
            "threshold": self.model.threshold,
            "rows": len(self),
            "flagged": int(self.flagged.sum()),
            "notes": self.notes,
            "quality": self.quality and self.quality.to_json(),
            "predictions": self.records(top, reasons),
        }


def module_records(
    table: Table, rows: Rows, probability: Floats, flagged: Flags, reasons: list[list[str]]
) -> list[dict[str, Any]]:
    """A plain record for each of the table's ``rows``, ranked as given."""
    absent = [None] * len(rows)
    columns = {
        "rank": range(1, len(rows) + 1),
        "row": table.rows[rows].tolist(),
        "id": absent if table.ids is None else table.ids[rows].tolist(),
        "probability": probability.tolist(),
        "defective": flagged.tolist(),
        "lines": absent if table.lines is None else list(map(round, table.lines[rows].tolist())),
        "actual": absent if table.y is None else table.y[rows].tolist(),
        "reasons": reasons,
    }
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
