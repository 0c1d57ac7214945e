"""What a change does, and where it lands. Only what had landed before it counts as its past.

Each feature is a sum or a maximum over the files whose code changes. It therefore never falls when
logic is added, and comments, layout, documents and tests never raise it.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats
from faultcast.mining.activity import Activity, Numbers
from faultcast.mining.edits import Counts
from faultcast.mining.fixes import NO_FIX
from faultcast.mining.history import Link
from faultcast.mining.szz import origins
from faultcast.mining.versions import NONE

Facts = Mapping[str, NDArray[Any]]  # columns, with a row for each file in a change

FEATURES = {  # and how each is gathered over the files
    "lines_written": np.add,
    "lines_erased": np.add,
    "lines_moved": np.add,
    "files": np.add,
    "new_files": np.add,
    "hunks_in_file": np.maximum,
    "conditions": np.add,
    "handlers": np.add,
    "calls": np.add,
    "indent": np.maximum,
    "untested": np.maximum,
    "prior_file_fixes": np.maximum,
    "prior_fix_percent": np.maximum,
    "prior_changes_nearby": np.add,
    "prior_fixes_nearby": np.add,
}
YEAR = 365
CHANGE_HALF_LIFE, FIX_HALF_LIFE = 60, YEAR
_GENERATIONS = 8  # of the lines that a line replaced
_DEEPEST = 40
_NEARBY = np.arange(-10, 11)  # about a function's length, without parsing every past version


def gather(facts: Facts, group: Numbers, n_groups: int) -> Floats:
    """A row of `FEATURES` for each group of files."""
    columns = {
        **facts,
        "lines_written": facts["written"],
        "lines_erased": facts["erased"],
        "lines_moved": facts["moved"],
        "files": np.ones(len(group)),
        "hunks_in_file": facts["places"],
        "conditions": facts["conditions_written"] + facts["conditions_erased"],
        "indent": np.where(facts["written"] > 0, facts["deepest"].clip(max=_DEEPEST), 0),
    }
    rows = np.zeros((len(FEATURES), n_groups))
    for row, (name, combine) in zip(rows, FEATURES.items(), strict=True):
        combine.at(row, group, columns[name].astype(float))
    return rows.T


class Past:
    """Looks up what was known of a change's files and lines when it landed.

    Attributes
    ----------
    origin
        For each line of code, the change that first wrote it.
    n_before
        For each commit, the number that had landed before its branch did.
    """

    def __init__(self, activity: Activity) -> None:
        self.activity, self._changes = activity, activity.history.changes
        self.origin = origins(activity)
        self.n_before = np.searchsorted(activity.timeline.landing, activity.timeline.landing)
        self._days = activity.timeline.days
        self._now = self._days[np.maximum(self.n_before - 1, 0)]
        self._is_fix = activity.fixes.fix_of != NO_FIX

    def features(self, commits: Numbers) -> Floats:
        """The rows of these commits, which must ascend. One that changes no code has zeros."""
        commit_of = self._changes["commit"]
        chosen = np.flatnonzero(self.activity.effective & np.isin(commit_of, commits))
        return gather(self.facts(chosen), commits.searchsorted(commit_of[chosen]), len(commits))

    def facts(self, chosen: Numbers) -> dict[str, NDArray[Any]]:
        """What `gather` needs to know of each of these rows of the table of changes."""
        changes, activity = self._changes[chosen], self.activity
        file, commit = changes["file"], changes["commit"]
        effective = self._changes[activity.effective]
        worked = np.unique(effective["file"] << 32 | activity.work[effective["commit"]])
        fixed = worked[self._is_fix[worked & (2**32 - 1)]]

        def within(days: int, pairs: Numbers) -> Numbers:
            first = self._days.searchsorted(self._now[commit] - days)
            start, end = pairs.searchsorted(file << 32 | np.stack([first, self.n_before[commit]]))
            return end - start

        return {name: changes[name].copy() for name in Counts._fields} | {
            "new_files": (changes["base"] == NONE) & (changes["traced"] > 0),
            "untested": ~activity.tested[commit],
            "prior_file_fixes": within(YEAR, fixed),
            "prior_fix_percent": 100 * within(3 * YEAR, fixed) / (within(3 * YEAR, worked) + 5),
            **self.heat(self._lines_around(chosen), commit),
        }

    def heat(self, lines: list[Numbers], commit: Numbers) -> dict[str, NDArray[Any]]:
        """The changes and the fixes that wrote each set of lines, fading with age at its commit."""
        row, writer = self.writers(lines, commit)
        age = self._now[commit[row]] - self._days[writer]
        fixes = np.exp2(-age / FIX_HALF_LIFE) * self._is_fix[writer]
        return {
            "prior_changes_nearby": np.bincount(row, np.exp2(-age / CHANGE_HALF_LIFE), len(lines)),
            "prior_fixes_nearby": np.bincount(row, fixes, len(lines)),
        }

    def writers(self, lines: list[Numbers], commit: Numbers) -> tuple[Numbers, Numbers]:
        """Distinct pairs of a set of lines and an earlier commit that wrote code in its place."""
        row = np.repeat(np.arange(len(lines)), np.array([len(each) for each in lines], np.intp))
        line = np.concatenate([np.zeros(0, np.intp), *lines])
        generations = [(row, line)]
        for _ in range(_GENERATIONS):
            line = self._replaced[line]
            generations.append((row := row[line != NONE], line := line[line != NONE]))
        row, line = map(np.concatenate, zip(*generations, strict=True))
        origin = self.origin[line]
        row, writer = row[origin != NONE], self._changes["commit"][origin[origin != NONE]]
        is_past = (writer < self.n_before[commit[row]]) & ~self.activity.is_cut[writer]
        pairs = np.unique(row[is_past] << 32 | self.activity.work[writer[is_past]])
        return pairs >> 32, pairs & (2**32 - 1)

    def _lines_around(self, chosen: Numbers) -> list[Numbers]:
        """The old lines near those whose logic each change alters."""
        change_of, touched = self._logic
        is_touched, around = np.zeros(len(self.origin), bool), []
        spans = change_of.searchsorted(np.column_stack([chosen, chosen + 1])).tolist()
        for base, (start, end) in zip(self._changes["base"][chosen].tolist(), spans, strict=True):
            lines = np.array(self.activity.versions.lines(base), np.intp)
            is_touched[touched[start:end]] = True
            near = np.flatnonzero(is_touched[lines])[:, None] + _NEARBY
            is_touched[touched[start:end]] = False
            around.append(lines[np.unique(near.clip(0, len(lines) - 1))])
        return around

    @cached_property
    def _replaced(self) -> Numbers:
        """For each line, the one whose place it took."""
        links = self.activity.history.links
        ended = links["kind"] & int(Link.DIED) > 0
        old, new = links["old"][ended], links["new"][ended]
        replaced = np.full(len(self.origin), NONE)
        replaced[new[old < new]] = old[old < new]
        return replaced

    @cached_property
    def _logic(self) -> tuple[Numbers, Numbers]:
        links = self.activity.history.links
        is_logic = links["kind"] & int(Link.LOGIC) > 0
        return links["change"][is_logic].astype(np.intp), links["old"][is_logic]
