"""A worker: takes jobs from the DBOS queue, watches over each, and adopts those of the dead."""

import logging
import os
import subprocess
import time
from contextlib import suppress
from typing import NoReturn

import sqlalchemy as sa
from dbos import DBOS

from faultcast.service.database import Database
from faultcast.service.errors import UnavailableError
from faultcast.service.jobs import queue
from faultcast.service.jobs.attempt import Attempt
from faultcast.service.jobs.supervisor import spawn
from faultcast.service.schema import jobs

MOST_ATTEMPTS = 5
POLL_SECONDS = 0.5


def main(id: str) -> NoReturn:
    database = Database()

    @DBOS.step()
    def see_through(job: str) -> None:
        # Returning or raising would end the workflow. Dying leaves it to be resumed.
        try:
            if _run(database, job):
                return
        except Exception:
            logging.getLogger("faultcast").exception("Job %s will be started again.", job)
        os._exit(1)

    @DBOS.workflow(name=queue.WORKFLOW)
    def run_job(job: str) -> None:
        see_through(job)

    try:
        queue.beat(database, id)
        _launch(database, id)
    except UnavailableError as error:
        raise SystemExit(str(error)) from None
    beats = 0
    while True:
        try:
            queue.beat(database, id)
            if (beats := beats + 1) > 2:  # after an outage, the others need time to beat again
                _adopt_orphans(database)
        except UnavailableError, sa.exc.OperationalError:
            beats = 0
        time.sleep(queue.LEASE_SECONDS / 5)


def _launch(database: Database, id: str) -> None:
    """Without a Conductor key or OTLP, DBOS opens no port and calls no host but the database."""
    DBOS(
        config={
            "name": queue.APPLICATION,
            "application_version": queue.WORKFLOW_VERSION,
            "executor_id": id,
            "system_database_url": database.url,
            "sys_db_pool_size": 4,
            "serializer": queue.SERIALIZER,
            "run_migrations": False,
            "enable_otlp": False,
            "log_level": "ERROR",
        }
    )
    DBOS.launch()
    DBOS.register_queue(queue.QUEUE, worker_concurrency=1, polling_interval_sec=POLL_SECONDS)


def _adopt_orphans(database: Database) -> None:
    running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
    owners = {each.executor_id for each in running if each.executor_id}
    if owners and (dead := owners - queue.live_workers(database)):
        DBOS.recover_workflows(sorted(dead))


def _run(database: Database, job: str) -> bool:
    """Try until the job has finished. False if another worker has taken it over meanwhile."""
    while attempt := Attempt.begin(database, job):
        if attempt.number > MOST_ATTEMPTS:
            attempt.fail(
                f"Its process died {MOST_ATTEMPTS} times, perhaps for lack of memory. Use fewer "
                "rows or a smaller method."
            )
            continue
        with spawn("runner", database, job, str(attempt.number)) as process:
            try:
                _lower_priority(process)
                _watch(attempt, process)
            finally:
                process.kill()
        latest = database.row(sa.select(jobs.c.attempt).filter_by(id=job))
        if latest and latest["attempt"] != attempt.number:
            return False
    return True


def _lower_priority(process: subprocess.Popen[bytes]) -> None:
    """Predictions come first. Windows has no such call."""
    with suppress(AttributeError, OSError):
        os.setpriority(os.PRIO_PROCESS, process.pid, 19)


def _watch(attempt: Attempt, process: subprocess.Popen[bytes]) -> None:
    """Wait until the process ends, or has no more right to run."""
    started = time.monotonic()
    while process.poll() is None:
        time.sleep(POLL_SECONDS)
        with suppress(UnavailableError):  # the work goes on while the database is away
            if (job := attempt.read("seconds")) is None:
                return
            if time.monotonic() - started > job["seconds"]:
                attempt.fail(
                    f"It ran past the limit of {job['seconds']:,} seconds. Use fewer methods, "
                    "repeats or rows."
                )
