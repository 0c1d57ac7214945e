"""Whether incoming metrics still look like the training data.

Each column is cut at its training deciles, and the shares of the bins are compared by the
population stability index (PSI). A column has drifted when its PSI passes the customary 0.25 by
more than chance explains. Without drift, PSI is about chi-square times (1/n + 1/m).
"""

import logging
import threading
from collections import defaultdict
from typing import TYPE_CHECKING, Literal

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel, Field

from faultcast.forms.base import Floats
from faultcast.model.trained import Model
from faultcast.service.database import Database
from faultcast.service.schema import drift
from faultcast.tables import words

if TYPE_CHECKING:
    from faultcast.service.live import Served

WINDOW = 2000  # rows, beyond which the older ones fade
FEWEST_ROWS = 100
LARGE_SHIFT = 0.25
MATTERS = 0.1  # of what drives the model
SMALLEST_SHARE = 0.005  # percentiles cannot show a rarer bin


class ColumnDrift(BaseModel):
    column: str
    psi: float = Field(description="The population stability index: 0 is no change.")
    limit: float = Field(description="The PSI above which the column has drifted.")
    blank: float = Field(description="The share of cells that are blank or of a new category.")
    influence: float = Field(description="The column's share of what drives the model.")
    drifted: bool


class Drift(BaseModel):
    status: Literal["too few rows", "steady", "drifted"]
    summary: str
    rows: int = Field(description="How many recent rows this rests on.")
    columns: list[ColumnDrift] = Field(description="Those that drifted most come first.")

    @property
    def drifted(self) -> list[str]:
        """The columns to raise an alarm for."""
        return [each.column for each in self.columns if each.drifted and self.status == "drifted"]


class Bins:
    """A model's training distribution. Each column's last bin counts its blanks."""

    def __init__(self, model: Model) -> None:
        self._model = model
        quantiles = model.profile.quantiles
        self._edges = [
            np.unique(
                q if name in model.roles.levels else [np.nextafter(q[0], -np.inf), *q[10::10]]
            )
            for name, q in zip(model.roles.features, quantiles, strict=True)
        ]
        self._width = max(map(len, self._edges)) + 2
        self._expected = self.count(quantiles.T)

    def count(self, X: Floats) -> Floats:
        bins = [
            np.where(np.isnan(column), self._width - 1, edges.searchsorted(column))
            for edges, column in zip(self._edges, X.T, strict=True)
        ]
        return np.array([np.bincount(each, minlength=self._width) for each in bins], float)

    def judge(self, counts: Floats | None) -> Drift:
        rows = 0 if counts is None else round(counts[0].sum())
        if counts is None or rows < FEWEST_ROWS:
            summary = f"Drift is judged from {FEWEST_ROWS} rows on, and there were {rows}."
            return Drift(status="too few rows", summary=summary, rows=rows, columns=[])
        columns = [self._column(index, each) for index, each in enumerate(counts)]
        columns.sort(key=lambda column: (not column.drifted, -column.psi))
        if not (drifted := [column for column in columns if column.drifted]):
            summary = "The metrics look like those that the model was trained on."
            return Drift(status="steady", summary=summary, rows=rows, columns=columns)
        names = words.listing(column.column for column in drifted)
        share = sum(column.influence for column in drifted)
        # Ages shift with every release. Only a vast shift makes a minor column matter.
        if sum(column.influence * max(column.psi, 1) for column in drifted) < MATTERS:
            summary = (
                f"The metrics have shifted only in {names}. That is {share:.0%} of what drives "
                "the model, so it should matter little."
            )
            return Drift(status="steady", summary=summary, rows=rows, columns=columns)
        summary = (
            f"The metrics have drifted from the training data in {names}. That is {share:.0%} of "
            "what drives the model. Check how they are measured, or train on newer data."
        )
        return Drift(status="drifted", summary=summary, rows=rows, columns=columns)

    def _column(self, index: int, counts: Floats) -> ColumnDrift:
        known = max(counts[:-1].sum(), 1)
        expected = self._expected[index, :-1]
        now, then = (
            np.maximum(shares, SMALLEST_SHARE)
            for shares in (counts[:-1] / known, expected / expected.sum())
        )
        psi = float((now - then) @ np.log(now / then))
        freedom, trained = np.count_nonzero(expected), self._model.record.get("rows")
        noise = 1 / known + (1 / trained if isinstance(trained, int) and trained > 0 else 0)
        limit = LARGE_SHIFT + (freedom + 3 * np.sqrt(2 * freedom)) * noise  # three deviations
        blank, influence = counts[-1] / counts.sum(), self._model.profile.influence[index]
        return ColumnDrift(
            column=self._model.roles.features[index],
            psi=psi,
            limit=limit,
            blank=blank,
            influence=influence,
            # Training's own share of blanks is unknown, but a column that matters had values.
            drifted=bool(psi > limit or (blank > 0.5 and influence > 0.01)),
        )


class DriftWatch:
    """Counts what each version is asked, over all replicas. The rows themselves are not kept."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock, self._flushing = threading.Lock(), threading.Lock()
        self._waiting: dict[Served, list[Floats]] = defaultdict(list)
        self._drifting: set[str] = set()

    def observe(self, served: Served, X: Floats) -> None:
        """Cheap enough for every request: the counting waits for `flush`."""
        if len(X) > WINDOW:
            X = X[np.random.default_rng(0).choice(len(X), WINDOW, replace=False)]
        with self._lock:
            if len(waiting := self._waiting[served]) < WINDOW:
                waiting.append(X)

    def flush(self) -> None:
        """Afterwards every row observed so far is stored, also if another thread had taken it."""
        with self._flushing:
            with self._lock:
                waiting, self._waiting = self._waiting, defaultdict(list)
            for served, parts in waiting.items():
                report = served.bins.judge(self._add(served, served.bins.count(np.vstack(parts))))
                name = str(served.version)
                if report.drifted and name not in self._drifting:
                    logging.getLogger("faultcast").warning("%s: %s", name, report.summary)
                (self._drifting.add if report.drifted else self._drifting.discard)(name)

    def report(self, served: Served) -> Drift:
        self.flush()
        row = self._database.row(sa.select(drift.c.counts).filter_by(**_key(served)))
        return served.bins.judge(None if row is None else np.array(row["counts"]))

    def _add(self, served: Served, counts: Floats) -> Floats:
        key = _key(served)
        with self._database.exclusively() as connection:
            if (stored := connection.scalar(sa.select(drift.c.counts).filter_by(**key))) is None:
                connection.execute(drift.insert().values(counts=counts.tolist(), **key))
                return counts
            room = max(WINDOW - counts[0].sum(), 0)
            counts = counts + np.array(stored) * min(room / sum(stored[0]), 1)
            connection.execute(drift.update().filter_by(**key).values(counts=counts.tolist()))
        return counts


def _key(served: Served) -> dict[str, str]:
    return {"name": served.version.name, "sha256": served.version.sha256}
