"""A repository's history as tables of whole numbers.

Commits stand in the order in which they reached the mainline, and every other table follows that
order. The past of a mainline commit is therefore a prefix of each table.
"""

from dataclasses import dataclass, field, replace
from enum import IntFlag
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from faultcast.mining.edits import Counts
from faultcast.mining.lexing import BLANK, PLAIN
from faultcast.mining.versions import NONE, Versions

Records = NDArray[Any]


def _columns(kind: str, *names: str) -> np.dtype[Any]:
    return np.dtype([(name, kind) for name in names])


TABLES = {
    # ``author`` and ``verdict`` index ``words``; ``message_end`` is an offset into ``messages``.
    "commits": _columns(
        "<i8", "on_mainline", "parents", "committed", "author", "verdict", "message_end"
    ),
    # One for each file in each commit. ``file`` stays the same through renames. ``blob`` is 0 for
    # a deletion, and ``traced`` is 0 if git showed no lines. ``base`` is the version it patches.
    "changes": _columns(
        "<i8", "commit", "path", "file", "blob", "traced", "base", "patch_end", *Counts._fields
    ),
    # One for each line that was ever written, with the change that wrote it.
    "lines": _columns("<i4", "change", "hash", "state", "indent"),
    # What became of lines: see `Link`.
    "links": _columns("<i4", "change", "old", "new", "kind"),
}


class Link(IntFlag):
    """How a change ties an old line to a new one. A line with no counterpart gets a neighbour."""

    BORN = 1  # the new line was made here, and takes its past from the old one
    DIED = 2  # the old line ended here, and leaves its past to the new one
    LOGIC = 4  # code was written or erased
    KEPT = 8  # the new line holds the old one's code, moved or dressed differently


def follow(step: NDArray[np.intp]) -> NDArray[np.intp]:
    """Make each line's step lead to the end of its chain, by doubling, in place."""
    moving = np.flatnonzero(step[step] != step)
    for _ in range(16):  # only lines that two branches left to each other would go on for longer
        step[moving] = reached = step[step[moving]]
        moving = moving[step[reached] != reached]
    return step


def blob_key(blob: str) -> int:
    """Enough of a blob's id to tell one file's versions apart. No blob gives 0."""
    return int(blob[:15] or "0", 16)


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """The commits up to a revision, their changes, and the life of every line of source code.

    Attributes
    ----------
    ids
        Each commit's id.
    words
        The paths, authors and verdicts that the tables refer to by position.
    absent
        The blobs that the repository lacked.
    """

    ids: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=lambda: [""])
    absent: list[str] = field(default_factory=list)
    messages: bytes = b""
    patches: bytes = b""
    commits: Records = field(default_factory=lambda: np.zeros(0, TABLES["commits"]))
    changes: Records = field(default_factory=lambda: np.zeros(0, TABLES["changes"]))
    links: Records = field(default_factory=lambda: np.zeros(0, TABLES["links"]))
    lines: Records = field(
        default_factory=lambda: np.array([(NONE, 0, PLAIN, BLANK)], TABLES["lines"])
    )

    def message(self, commit: int) -> str:
        ends = self.commits["message_end"]
        return self.messages[ends[commit - 1] if commit else 0 : ends[commit]].decode()

    def up_to(self, commit: int) -> Self:
        """The history of the mainline commit at this position."""
        changes = self.changes[: _count_below(self.changes["commit"], commit + 1)]
        return replace(
            self,
            ids=self.ids[: commit + 1],
            commits=self.commits[: commit + 1],
            changes=changes,
            lines=self.lines[: _count_below(self.lines["change"], len(changes))],
            links=self.links[: _count_below(self.links["change"], len(changes))],
            messages=self.messages[: self.commits["message_end"][commit]],
            patches=self.patches[: 4 * changes["patch_end"].max(initial=0)],
        )

    @cached_property
    def word_index(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def versions(self) -> Versions:
        changes = self.changes
        return Versions(changes["base"].tolist(), changes["patch_end"].tolist(), self.patches)

    def versions_at(self, path: int, count: int | None = None) -> dict[int, int]:
        """The latest of the first ``count`` changes to give this word's path a blob, by key."""
        order, paths = self._by_path
        changes = order[_count_below(paths, path) : _count_below(paths, path + 1)]
        changes = changes if count is None else changes[changes < count]
        return dict(zip(self.changes["blob"][changes].tolist(), changes.tolist(), strict=True))

    @cached_property
    def _by_path(self) -> tuple[Records, Records]:
        order = np.argsort(self.changes["path"], kind="stable")
        return order, self.changes["path"][order]


def _count_below(ascending: Records, limit: int) -> int:
    return int(np.searchsorted(ascending, limit))
