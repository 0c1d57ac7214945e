"""A repository's past changes, and which of them a fix repaired within a year."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.mining.activity import Activity, Numbers
from faultcast.mining.szz import find_repairs
from faultcast.risk.changes.features import YEAR, Past

HORIZON = YEAR


@dataclass(frozen=True, eq=False, repr=False)
class Examples:
    """Commits in the order of their landing.

    Attributes
    ----------
    added
        The lines added to source files, which is the baseline.
    repaired_after
        The days until a fix first repaired its lines, or infinity.
    """

    commit: Numbers
    day: Floats
    features: Floats
    changes_code: NDArray[np.bool_]
    added: Numbers
    repaired_after: Floats

    @classmethod
    def of(cls, past: Past, commits: Numbers, last: int) -> Self:
        """As they were known when the commit ``last`` had landed."""
        activity = past.activity
        changes, days = activity.history.changes, activity.timeline.days.astype(float)
        change, fix = find_repairs(activity, past.origin)
        repaired = np.full(len(days), np.inf)
        np.minimum.at(repaired, changes["commit"][change[fix <= last]], days[fix[fix <= last]])
        added = np.bincount(changes["commit"], changes["added"] * activity.in_source, len(days))
        changes_code = activity.n_files[commits] > 0
        lag = np.where(changes_code, (repaired - days)[commits], np.inf)
        return cls(
            commits, days[commits], past.features(commits), changes_code, added[commits], lag
        )

    def __len__(self) -> int:
        return len(self.commit)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def defective(self) -> NDArray[np.bool_]:
        return self.repaired_after <= HORIZON

    def settled_by(self, day: float) -> Self:
        """Those that had had their whole year by then. A younger one may yet be found out."""
        return self[self.day + HORIZON <= day]


def reviewable(activity: Activity) -> Numbers:
    """Every commit but merges, the first of a shallow clone, and bots' that change no code."""
    is_chore = activity.by_bot & (activity.n_files == 0)
    return np.flatnonzero((activity.history.commits["parents"] < 2) & ~activity.is_cut & ~is_chore)
