"""A codebase as it stood on one day, and the fixes that the next 180 days brought."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faultcast.forms.base import Floats
from faultcast.mining.codebase import Codebase
from faultcast.mining.features import Features, features_of
from faultcast.mining.snapshot import Snapshot
from faultcast.mining.touches import Bearings, Touches

HORIZON = 180  # days


@dataclass(frozen=True, eq=False)
class Period:
    """Its labels are only whole if the history goes on for `HORIZON` days after ``day``."""

    day: float
    snapshot: Snapshot
    bearings: Bearings

    @cached_property
    def features(self) -> Features:
        return features_of(self.snapshot, self.bearings, self.day)

    @cached_property
    def fixes(self) -> tuple[Touches, Touches]:
        """The coming fixes, by file and by place."""
        timeline = self.bearings.activity.timeline
        return self.bearings.fixes_until(timeline.last_by(self.day + HORIZON))

    @property
    def file_fixes(self) -> Floats:
        """How many of the coming fixes change each file."""
        return np.bincount(self.fixes[0].unit, minlength=len(self.snapshot.paths)).astype(float)

    @property
    def place_fixes(self) -> Floats:
        """Each place's part of the coming fixes, with each split evenly over its places."""
        touches = self.fixes[1]
        return np.bincount(touches.unit, touches.shares(), len(self.snapshot.places)).astype(float)


def periods_at(codebase: Codebase, days: Iterable[float]) -> Iterator[Period]:
    """One for each of these days on which there was source code."""
    activity = codebase.activity
    commits = {day: commit for day in days if (commit := activity.timeline.last_by(day)) >= 0}
    files = {day: codebase.source_files(activity.history.ids[at]) for day, at in commits.items()}
    codebase.sources.prepare(file for blobs in files.values() for file in blobs.items())
    for day, blobs in files.items():
        if (snapshot := Snapshot.of(codebase.sources.of(blobs))).paths:
            yield Period(day, snapshot, Bearings(activity, snapshot, commits[day], blobs))
