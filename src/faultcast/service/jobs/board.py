"""Jobs as their users see them: submit, follow, cancel, and fetch the outcome."""

import time
from datetime import datetime
from typing import Any, Literal, get_args

import sqlalchemy as sa
from dbos import DBOSClient
from pydantic import BaseModel, Field

from faultcast.errors import DataError
from faultcast.report.text import printable
from faultcast.service.database import Database, new_id
from faultcast.service.errors import BusyError, ConflictError, NotFoundError, TooLargeError
from faultcast.service.jobs import queue
from faultcast.service.jobs.requests import CompareRequest, JobRequest, TrainRequest
from faultcast.service.limits import Limits
from faultcast.service.schema import jobs
from faultcast.service.uploads import Uploads

State = Literal["queued", "running", "done", "failed", "cancelled"]
_UNFINISHED = jobs.c.finished.is_(None)


class Progress(BaseModel):
    task: str | None = Field(
        default=None, description="The stage in hand, of which a job has several."
    )
    done: int = 0
    total: int | None = None
    notes: list[str] = []


class Job(BaseModel):
    id: str
    title: str
    state: State
    request: JobRequest
    progress: Progress
    attempt: int = Field(description="Above 1 if its worker died and it was started again.")
    created: datetime
    started: datetime | None
    finished: datetime | None
    verdict: str | None = Field(description="The conclusion in words, once it is done.")
    error: str | None = Field(description="Why it failed.")


_SUMMARIES = sa.select(*(jobs.c[name] for name in Job.model_fields))


class Jobs:
    def __init__(self, database: Database, uploads: Uploads, limits: Limits) -> None:
        self._database, self._uploads, self._limits = database, uploads, limits
        self._dbos = DBOSClient(
            system_database_engine=database.engine,
            serializer=queue.SERIALIZER,
            application_name=queue.APPLICATION,
            retry_connection_errors=False,
        )

    def submit(self, request: TrainRequest | CompareRequest) -> Job:
        limits, id = self._limits, new_id()
        uploads = [self._uploads.get(each) for each in request.data]
        if len(set(request.data)) < len(uploads):
            raise DataError("An upload is named twice, and would count double. Name it once.")
        for upload in uploads:
            if upload.problem:
                raise ConflictError(f"Correct the columns of {upload.name} first. {upload.problem}")
        if (cost := request.cost(uploads)) > limits.job_cost:
            raise TooLargeError(
                f"This job would fit about {cost:,.0f} million cells, and the limit is "
                f"{limits.job_cost:,}. Use fewer methods, repeats, trials or rows."
            )
        names = ", ".join(upload.name for upload in uploads)
        row = {
            "id": id,
            "state": "queued",
            "title": printable(f"{request.kind.title()} {', '.join(request.methods)} on {names}"),
            "request": request.model_dump(),
            # A later correction of an upload must not change a job that is under way.
            "tables": {upload.id: upload.choices.model_dump() for upload in uploads},
            "seconds": limits.job_seconds,
            "attempt": 0,
            "progress": {},
            "created": time.time(),
        }
        with self._database.exclusively() as connection:
            waiting = connection.scalar(sa.select(sa.func.count()).where(_UNFINISHED)) or 0
            if waiting >= limits.queue:
                raise BusyError(
                    f"The queue is full at {limits.queue:,} unfinished jobs. Wait for one, or "
                    "cancel one."
                )
            connection.execute(jobs.insert().values(row))
            self._dbos.enqueue_in_transaction(
                connection,
                {
                    "queue_name": queue.QUEUE,
                    "workflow_name": queue.WORKFLOW,
                    "workflow_id": id,
                    "app_version": queue.WORKFLOW_VERSION,
                },
                id,
            )
        return self.get(id)

    def get(self, id: str) -> Job:
        if row := self._database.row(_SUMMARIES.filter_by(id=id)):
            return Job(**row)
        raise NotFoundError(f"There is no job {id}. It may have been deleted.")

    def all(self, limit: int = 100, offset: int = 0) -> list[Job]:
        """Newest first."""
        query = _SUMMARIES.order_by(jobs.c.created.desc()).limit(limit).offset(offset)
        return [Job(**row) for row in self._database.rows(query)]

    def cancel(self, id: str) -> Job:
        """Its worker sees this within a second, and kills its process. A finished job stays."""
        unfinished = jobs.update().filter_by(id=id).where(_UNFINISHED)
        self._database.change(unfinished.values(state="cancelled", finished=time.time()))
        return self.get(id)

    def delete(self, id: str) -> None:
        """Cancel it and forget it. A model that was published from it stays in the store."""
        self.get(id)
        self._database.change(jobs.delete().filter_by(id=id))

    def result(self, id: str) -> dict[str, Any]:
        """What the command prints with ``--format json``."""
        return self._outcome(id, jobs.c.result)

    def report(self, id: str) -> str:
        """The page that the command writes with ``--html``."""
        return self._outcome(id, jobs.c.report)

    def model(self, id: str) -> bytes:
        """The model file of a training job."""
        return self._outcome(id, jobs.c.model)

    def counts(self) -> dict[str, int]:
        rows = self._database.rows(sa.select(jobs.c.state, sa.func.count()).group_by("state"))
        return dict.fromkeys(get_args(State), 0) | {row["state"]: row["count"] for row in rows}

    def workers(self) -> int:
        """How many are alive, on all replicas. With none, jobs only wait."""
        return len(queue.live_workers(self._database))

    def _outcome(self, id: str, column: sa.Column[Any]) -> Any:
        if (state := self.get(id).state) != "done":
            raise ConflictError(f"The job has no {column.name}: its state is {state}.")
        row = self._database.row(sa.select(column).filter_by(id=id))
        if row is None or row[column.name] is None:
            raise ConflictError("A comparison leaves no model. Train its best method instead.")
        return row[column.name]
