"""All that the service can do, apart from HTTP. The API and the pages both call this."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from faultcast.errors import FaultcastError
from faultcast.model.store import ModelStore, Version
from faultcast.service.database import Database
from faultcast.service.drift import DriftWatch
from faultcast.service.errors import UnavailableError
from faultcast.service.jobs.board import Jobs
from faultcast.service.limits import Limits, Turns
from faultcast.service.live import LiveModels
from faultcast.service.metrics import Metrics, Readings
from faultcast.service.predictions import Predictions
from faultcast.service.scans import Scans
from faultcast.service.sessions import Sessions
from faultcast.service.tokens import Tokens
from faultcast.service.uploads import Uploads

REFRESH_SECONDS = 1


class Service:
    """Every method may block, and is safe to call from several threads."""

    def __init__(self, store: ModelStore, database: Database, limits: Limits) -> None:
        self.store, self.database, self.limits = store, database, limits
        turns = Turns(limits)
        self.metrics = Metrics()
        self.tokens = Tokens(database)
        self.sessions = Sessions(database)
        self.models = LiveModels(store)
        self.drift = DriftWatch(database)
        self.predictions = Predictions(limits, turns, self.drift, self.metrics)
        self.uploads = Uploads(database, limits, turns)
        self.jobs = Jobs(database, self.uploads, limits)
        self.scans = Scans(database)

    def publish(self, name: str, model_file: bytes, *, promote: bool = False) -> Version:
        version = self.store.push(name, model_file)
        return self.models.promote(str(version)) if promote else version

    def readiness(self) -> dict[str, bool]:
        return {
            "database": _works(lambda: self.database.rows(sa.select(1))),
            "store": _works(self.store.check),
        }

    def prometheus(self) -> bytes:
        promoted = {(served.version.name,): served for served in self.models.promoted()}
        readings: Readings = {}
        readings["model_version"] = {key: each.version.version for key, each in promoted.items()}
        with suppress(UnavailableError):  # the counters matter most while the database is down
            readings["jobs"] = {(state,): count for state, count in self.jobs.counts().items()}
            readings["workers"] = {(): self.jobs.workers()}
            readings["drifted_columns"] = {
                key: len(self.drift.report(served).drifted) for key, served in promoted.items()
            }
        return self.metrics.render(readings)

    @contextmanager
    def following_others(self) -> Iterator[None]:
        """Keep up with other replicas: their promotions and revocations, and the drift counts."""
        stop = threading.Event()
        for chore in (self.models.refresh, self.tokens.refresh, self.drift.flush):
            threading.Thread(target=_repeat, args=(chore, stop), daemon=True).start()
        try:
            yield
        finally:
            stop.set()
            _works(self.drift.flush)


def _works(action: Callable[[], object]) -> bool:
    try:
        action()
    except FaultcastError:
        return False
    return True


def _repeat(chore: Callable[[], None], stop: threading.Event) -> None:
    log, was_failing = logging.getLogger("faultcast"), False
    while not stop.wait(REFRESH_SECONDS):
        try:
            chore()
            was_failing = False
        except Exception as error:
            if not was_failing:
                log.warning("%s", error, exc_info=not isinstance(error, FaultcastError))
            was_failing = True
