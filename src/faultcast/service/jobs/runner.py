"""The process that does one job's work, on one core and at low priority."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pydantic import TypeAdapter

from faultcast import progress
from faultcast.errors import FaultcastError
from faultcast.report.text import printable
from faultcast.service.database import Database
from faultcast.service.errors import UnavailableError
from faultcast.service.jobs.attempt import Attempt
from faultcast.service.jobs.requests import CompareRequest, JobRequest, TrainRequest
from faultcast.service.uploads import Choices, read_table, sent_file

MOST_NOTES = 20


def main(job: str, number: str) -> None:
    logging.captureWarnings(True)
    attempt = Attempt(Database(), job, int(number))
    if (row := attempt.read("request", "tables")) is None:
        return
    request: TrainRequest | CompareRequest = TypeAdapter(JobRequest).validate_python(row["request"])
    choices = {id: Choices(**row["tables"][id]) for id in request.data}
    try:
        with progress.reporting_to(_Reporter(attempt)):
            if isinstance(request, TrainRequest):
                outcome = _train(attempt.database, request, choices)
            else:
                outcome = _compare(attempt.database, request, choices)
        attempt.succeed(**outcome)
    except UnavailableError:
        raise  # no fault of the job's, so its worker tries again
    except FaultcastError as error:
        attempt.fail(str(error))
    except MemoryError:
        attempt.fail("It ran out of memory. Use fewer rows or columns.")
    except Exception as error:
        attempt.fail(f"It met an unexpected {type(error).__name__}. The worker's log has more.")
        raise


def _train(
    database: Database, request: TrainRequest, choices: dict[str, Choices]
) -> dict[str, Any]:
    from faultcast.model.storage import model_to_bytes
    from faultcast.model.training import train
    from faultcast.report.training import render

    table = read_table([sent_file(database, id) for id in choices], choices[request.data[0]])
    options = request.recipe_options() | request.model_dump(include={"choose", "test_share"})
    training = train(table, request.methods, n_jobs=1, **options)
    with progress.task("Writing the report"):
        return {
            "verdict": training.quality.verdict,
            "result": training.to_json(),
            "report": _storable(render(training, "html")),
            "model": model_to_bytes(training.model),
        }


def _compare(
    database: Database, request: CompareRequest, choices: dict[str, Choices]
) -> dict[str, Any]:
    from faultcast.report.comparison import render
    from faultcast.report.comparison_tables import verdict
    from faultcast.study import compare
    from faultcast.tables.sheet import unique_names

    tables = [read_table([sent_file(database, id)], each) for id, each in choices.items()]
    comparison = compare(
        dict(zip(unique_names(table.name for table in tables), tables, strict=True)),
        request.methods,
        n_jobs=1,
        protocol=request.chosen_protocol(),
        **request.model_dump(include={"repeats", "metric", "ranking"}),
        **request.recipe_options(),
    )
    comparison.require_a_fit()
    comparison = comparison.pooled() if request.pooled else comparison
    with progress.task("Writing the report"):
        return {
            "verdict": printable(verdict(comparison)[0]),
            "result": comparison.to_json(),
            "report": _storable(render(comparison, "html")),
        }


def _storable(page: str) -> str:
    """PostgreSQL's text cannot hold NUL, which a cell of a Parquet or JSON file can."""
    return page.replace("\0", "\ufffd")


class _Reporter(progress.Listener):
    """Writes the outermost task to the job's row, a few times a second at most."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._state: dict[str, Any] = {"notes": []}
        self._outermost = threading.Lock()
        self._written = 0.0

    def note(self, message: str) -> None:
        self._write(notes=[*self._state["notes"], message][-MOST_NOTES:])

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[progress.Advance]:
        if not self._outermost.acquire(blocking=False):
            yield lambda steps: None
            return
        try:
            self._write(task=description, done=0, total=total)
            yield self._advance
        finally:
            self._outermost.release()

    def _advance(self, steps: int) -> None:
        self._state["done"] += steps
        if time.monotonic() - self._written > 0.3:
            self._write()

    def _write(self, **changes: Any) -> None:
        self._state |= changes
        self._written = time.monotonic()
        with suppress(UnavailableError):
            self._attempt.write(progress=self._state)
