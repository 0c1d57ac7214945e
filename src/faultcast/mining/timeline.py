"""When each commit reached the mainline. Time is in days since 1970, and never runs backwards."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from faultcast.mining.aligning import longest_rise
from faultcast.mining.history import History

SECONDS_A_DAY = 86_400
_LONGEST_PAUSE = 20 * 365 * SECONDS_A_DAY


class Timeline:
    """Dates a branch's commits by their merge, since nobody could know of them before it.

    Attributes
    ----------
    landing
        For each commit, the mainline commit that brought it.
    days
        For each commit, the time of its landing.
    made
        The same, or its own time if it waited on a branch. Years of history may land in a day.
    """

    def __init__(self, history: History) -> None:
        mainline = np.flatnonzero(history.commits["on_mainline"])
        step = np.searchsorted(mainline, np.arange(len(history.commits)))
        self.landing = mainline[step]
        seconds = _in_order(history.commits["committed"][mainline].tolist())
        self.days = seconds[step] / SECONDS_A_DAY
        own = np.minimum(history.commits["committed"] / SECONDS_A_DAY, self.days)
        self.made = np.where(history.commits["on_mainline"], self.days, own)

    def last_by(self, day: float) -> int:
        """The last commit to have landed by then, which is on the mainline, or else -1."""
        return int(np.searchsorted(self.days, day, side="right")) - 1


def as_date(day: float) -> str:
    """The date in UTC, as ISO 8601."""
    return (date(1970, 1, 1) + timedelta(int(day))).isoformat()


def _in_order(times: Sequence[int]) -> NDArray[np.int64]:
    """Trust the longest run of times that are in order; each other takes the next trusted one.

    A running maximum would let one clock set to 2099 stop time for all later commits. One
    at either end is in order, so it is told by the decades between it and the rest.
    """
    trusted = np.array(longest_rise(times), np.intp)
    seconds = np.array(times, np.int64)
    eras = np.split(trusted, np.flatnonzero(np.diff(seconds[trusted]) > _LONGEST_PAUSE) + 1)
    trusted = max(eras, key=len)
    return seconds[trusted[trusted.searchsorted(np.arange(len(times))).clip(max=len(trusted) - 1)]]
