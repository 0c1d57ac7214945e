"""When each commit reached the mainline. Time is in days since 1970, and never runs backwards."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from faultcast.mining.history import History

SECONDS_A_DAY = 86_400


class Timeline:
    """Dates a branch's commits by their merge, since nobody could know of them before it.

    Attributes
    ----------
    mainline
        The positions of the mainline's commits.
    landing
        For each commit, the mainline commit that brought it.
    days
        For each commit, the time of its landing.
    made
        The same, or its own time if it waited on a branch. Years of history may land in a day.
    """

    def __init__(self, history: History) -> None:
        self.mainline = np.flatnonzero(history.commits["on_mainline"])
        step = np.searchsorted(self.mainline, np.arange(len(history.commits)))
        self.landing = self.mainline[step]
        seconds = _in_order(history.commits["committed"][self.mainline].tolist())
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

    A running maximum would let one clock set to 2099 stop time for all later commits.
    """
    tails: list[int] = []
    lengths = []
    for time in times:
        lengths.append(length := bisect_right(tails, time))
        tails[length : length + 1] = [time]
    mended, wanted = np.empty(len(times), np.int64), len(tails) - 1
    trusted = tails[-1] if tails else 0
    for position in reversed(range(len(times))):
        if lengths[position] == wanted:
            trusted, wanted = times[position], wanted - 1
        mended[position] = trusted
    return mended
