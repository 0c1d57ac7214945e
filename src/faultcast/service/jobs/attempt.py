"""One try at a job. Only the latest try of a running job can write to it."""

import time
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa

from faultcast.report.text import printable
from faultcast.service.database import Database
from faultcast.service.schema import jobs


@dataclass(frozen=True)
class Attempt:
    database: Database
    job: str
    number: int

    @classmethod
    def begin(cls, database: Database, job: str) -> Self | None:
        """Shut out any earlier try. ``None`` if the job has finished, or was cancelled."""
        row = database.row(
            jobs.update()
            .filter_by(id=job, finished=None)
            .values(state="running", attempt=jobs.c.attempt + 1, started=time.time(), progress={})
            .returning(jobs.c.attempt)
        )
        return row and cls(database, job, row["attempt"])

    def read(self, *columns: str) -> Any:
        """The job's row, or ``None`` if the job is no longer this try's to run."""
        return self.database.row(sa.select(*jobs.c[columns]).filter_by(**self._ours))

    def write(self, **values: Any) -> None:
        self.database.change(jobs.update().filter_by(**self._ours).values(values))

    def succeed(self, **outcome: Any) -> None:
        self.write(state="done", finished=time.time(), **outcome)

    def fail(self, error: str) -> None:
        self.write(state="failed", finished=time.time(), error=printable(error))

    @property
    def _ours(self) -> dict[str, Any]:
        return {"id": self.job, "attempt": self.number, "state": "running"}
