"""A table's modules in the order to test them."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from faultcast import progress
from faultcast.display import Displayed
from faultcast.errors import DataError
from faultcast.model.quality import FEWEST, Quality
from faultcast.model.reasons import explain
from faultcast.model.repeats import fingerprints
from faultcast.stats.scores import Flags, Floats, Outcome, reading_cost
from faultcast.stats.splits import Rows, rarer_count
from faultcast.tables import Table, words

if TYPE_CHECKING:
    import pandas as pd

    from faultcast.model.trained import Model

BLOCK = 16_384


class Ranking(Displayed):
    """A model's answers for a table.

    Attributes
    ----------
    probability, flagged : ndarray
        In the table's order.
    threshold : float
        The model's or, if it was trained to flag a share, the one that flags so much of this table.
    order : ndarray of int
        The table's rows, first to test first.
    notes : list of str
        What a reader should know about the table or the scores.
    """

    def __init__(self, model: Model, table: Table, per_line: bool = False) -> None:
        self.model, self.table, self.per_line = model, table, per_line
        self._X = model.encode(table)
        self.probability = model.predictor.probability(self._X, -1)
        self.threshold = model.predictor.decision.threshold_for(self.probability)
        self.flagged = self.probability >= self.threshold
        if per_line and table.lines is None:
            raise DataError("Risk per line needs a size column. Train with --size to name one.")
        cost = reading_cost(table.lines) if per_line and table.lines is not None else 1
        self.order = np.argsort(-self.probability / cost, kind="stable")
        self.notes = list(table.notes)
        self.notes += self._lost_columns()
        self._scored = self._rows_to_score()

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<Ranking {self.table.name}: {self.flagged.sum():,} of {len(self):,} flagged>"

    def _lost_columns(self) -> list[str]:
        """A note on metrics that the model leans on, but that this table mostly lacks."""
        lost = (np.isnan(self._X).mean(axis=0) > 0.5) & (self.model.profile.influence > 0.01)
        if not lost.any():
            return []
        names = words.listing(np.array(self.model.roles.features)[lost].tolist())
        return [
            f"Most rows are blank, or of an unknown category, in {names}. That is "
            f"{self.model.profile.influence[lost].sum():.0%} of what drives the model, so trust "
            "it less than its training suggests."
        ]

    def _rows_to_score(self) -> Rows | None:
        """The labelled rows whose metrics the model has never seen, if there are enough."""
        model, table = self.model, self.table
        if table.y is None:
            return None
        rows = np.flatnonzero(~np.isin(fingerprints(self._X).astype(np.uint32), model.seen))
        # Where the metrics are too coarse to know rows by, only the whole table can be known.
        if not len(rows) or (
            not len(model.seen) and model.record.get("checksum") == table.checksum
        ):
            self.notes.append(
                "The predictions are not scored: the model was trained on these rows."
            )
            return None
        if seen := len(table) - len(rows):
            self.notes.append(f"Scoring leaves out {words.count(seen, 'row')} seen in training.")
        if rarer_count(table.y[rows]) < FEWEST:
            self.notes.append(
                f"The predictions are not scored, as that needs {FEWEST} defective and {FEWEST} "
                "clean modules."
            )
            return None
        return rows

    @cached_property
    def quality(self) -> Quality | None:
        """How the predictions and the baseline's match the table's labels, if it has any."""
        table, rows, baseline = self.table, self._scored, self.model.baseline
        if rows is None or table.y is None:
            return None
        lines = None if table.lines is None else table.lines[rows]
        by_size = baseline.probability(self._X)
        return Quality.of(
            f"the labels of {table.name}",
            Outcome(table.y[rows], self.probability[rows], self.flagged[rows], lines),
            Outcome(table.y[rows], by_size[rows], baseline.flags(by_size)[rows], lines),
            None if table.groups is None else table.groups[rows],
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

    def to_frame(self, top: int | None = None, reasons: int = 3) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.records(top, reasons))

    def to_json(self, top: int | None = None, reasons: int = 3) -> dict[str, Any]:
        return {
            "data": self.table.name,
            "method": self.model.method,
            "threshold": self.threshold,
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
    lines = np.full(len(rows), np.nan) if table.lines is None else table.lines[rows]
    if table.roles.size in table.X:  # an unknown size has a stand-in for scoring, not for showing
        lines[table.X[table.roles.size].isna().to_numpy()[rows]] = np.nan
    columns = {
        "rank": range(1, len(rows) + 1),
        "row": table.rows[rows].tolist(),
        "id": absent if table.ids is None else table.ids[rows].tolist(),
        "probability": probability.tolist(),
        "defective": flagged.tolist(),
        "lines": [None if math.isnan(size) else round(size) for size in lines.tolist()],
        "actual": absent if table.y is None else table.y[rows].tolist(),
        "reasons": reasons,
    }
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
