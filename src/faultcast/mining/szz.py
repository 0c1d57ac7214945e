"""Which changes wrote the lines that later fixes repaired (Śliwerski, Zimmermann and Zeller, 2005).

Unlike the original, it looks through changes to whitespace and comments and through moves, blames
only lines of code, and gives a fix that erases nothing to the lines beside what it inserts.
"""

from typing import NamedTuple

import numpy as np

from faultcast.mining.activity import Activity, Numbers
from faultcast.mining.fixes import NO_FIX
from faultcast.mining.history import Link
from faultcast.mining.versions import NONE


class Repairs(NamedTuple):
    """For each line that a fix repaired: the change that wrote it, and the fix's commit."""

    change: Numbers
    fix: Numbers


def origins(activity: Activity) -> Numbers:
    """For each line, the change that first wrote its code. Any other line has `NONE`."""
    lines = activity.history.lines
    holds_code = lines["indent"] >= 0
    return np.where(holds_code, lines["change"][activity.first_written], NONE).astype(np.intp)


def find_repairs(activity: Activity, origin: Numbers) -> Repairs:
    """A slip that was mended on its own branch never reached the mainline, and is left out."""
    links, commit_of = activity.history.links, activity.history.changes["commit"]
    fix_of, landing = activity.fixes.fix_of[commit_of], activity.timeline.landing
    repairing = activity.effective & (fix_of != NO_FIX)
    links = links[repairing[links["change"]] & (links["kind"] & int(Link.LOGIC) > 0)]
    change, fix = origin[links["old"]], fix_of[links["change"]]
    is_erased = links["kind"] & int(Link.BORN) == 0
    blamed = (is_erased | ~np.isin(fix, fix[is_erased])) & (change != NONE)
    change, fix = change[blamed], fix[blamed]
    escaped = landing[commit_of[change]] < landing[fix]
    return Repairs(change[escaped], fix[escaped])
