"""The models in memory. A promoted version is loaded and tried before it takes over."""

import logging
import threading
import time

from faultcast.errors import FaultcastError
from faultcast.model.store import ModelStore, Version
from faultcast.model.trained import Model
from faultcast.service.drift import Bins
from faultcast.service.one_row import OneRow

MOST_REFERENCES = 64


class Served:
    """One version, ready to answer."""

    def __init__(self, version: Version, model: Model) -> None:
        self.version, self.model = version, model
        self.bins = Bins(model)
        self.one_row = OneRow(model)
        self.used = time.monotonic()
        typical = model.profile.typical[None]
        for row in (typical, typical * float("nan")):  # no caller should wait for a compiler
            model.predictor.probability(row)


class LiveModels:
    """Readers never wait: the mapping is replaced whole, by one writer at a time."""

    def __init__(self, store: ModelStore) -> None:
        self._store = store
        self._by_reference: dict[str, Served] = {}
        self._lock = threading.Lock()
        self._complaints: dict[str, str] = {}

    def loaded(self, reference: str) -> Served | None:
        """What `get` would give, if that takes no waiting."""
        if served := self._by_reference.get(reference):
            served.used = time.monotonic()
        return served

    def get(self, reference: str) -> Served:
        if served := self.loaded(reference):
            return served
        with self._lock:
            version = self._store.find(reference)
            return self._keep(reference if reference == version.name else str(version), version)

    def promote(self, reference: str) -> Version:
        """Promote in the store. Here it counts at once, and elsewhere from the next `refresh`."""
        with self._lock:
            version = self._store.promote(reference)
            self._keep(version.name, version)
        return version

    def promoted(self) -> list[Served]:
        return [each for key, each in self._by_reference.items() if key == each.version.name]

    def refresh(self) -> None:
        """Follow promotions made elsewhere. While one cannot be loaded, the old version serves."""
        for served in self.promoted():
            name = served.version.name
            try:
                with self._lock:
                    if (version := self._store.find(name)) != served.version:
                        self._keep(name, version)
                self._complaints.pop(name, None)
            except FaultcastError as error:
                if self._complaints.get(name) != str(error):
                    logging.getLogger("faultcast").warning(
                        "Still serving %s. %s", served.version, error
                    )
                self._complaints[name] = str(error)

    def _keep(self, reference: str, version: Version) -> Served:
        known = {each.version: each for each in self._by_reference.values()}
        served = known.get(version) or Served(version, self._store.load(version))
        recent = sorted(self._by_reference.items(), key=lambda item: -item[1].used)
        self._by_reference = dict(recent[: MOST_REFERENCES - 1]) | {reference: served}
        return served
