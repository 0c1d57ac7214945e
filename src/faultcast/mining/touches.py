"""Which commits touched a snapshot's files and places, before it and after."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faultcast.mining.activity import Activity, Numbers
from faultcast.mining.fixes import NO_FIX
from faultcast.mining.history import Link, blob_key, follow
from faultcast.mining.snapshot import Snapshot
from faultcast.mining.versions import NONE, UNKNOWN_LINE


class Touches(NamedTuple):
    """Distinct pairs of a file or place and a commit, in that order, with the lines involved."""

    unit: Numbers
    commit: Numbers
    lines: NDArray[np.float64]

    @classmethod
    def of(
        cls, unit: Numbers, commit: Numbers, lines: NDArray[np.float64] | None = None
    ) -> Touches:
        found = unit != NONE
        pairs, pair = np.unique(unit[found] << 32 | commit[found], return_inverse=True)
        total = np.bincount(pair, None if lines is None else lines[found], len(pairs))
        return cls(pairs >> 32, pairs & (2**32 - 1), total.astype(float))

    def where(self, chosen: NDArray[np.bool_]) -> Touches:
        return Touches(self.unit[chosen], self.commit[chosen], self.lines[chosen])

    def shares(self) -> NDArray[np.float64]:
        """Each commit split evenly over what it touched."""
        return 1 / np.bincount(self.commit)[self.commit]


class Bearings:
    """A snapshot, located in the history at the mainline commit that it was taken from.

    Attributes
    ----------
    versions
        The change that made each file's content.
    lines, place_of_line, file_of_line
        The traced lines of all the files, and where each one is.
    """

    def __init__(
        self, activity: Activity, snapshot: Snapshot, commit: int, blobs: dict[str, str]
    ) -> None:
        self.activity, self.commit, self._file_of_place = activity, commit, snapshot.file_of
        history = activity.history
        self._n_changes = int(np.searchsorted(history.changes["commit"], commit, side="right"))
        versions = [
            history.versions_at(history.word_index[path], self._n_changes)[blob_key(blobs[path])]
            for path in snapshot.paths
        ]
        self.versions = np.array(versions, np.intp)

        of_files = [np.array(activity.versions.lines(v), np.intp) for v in self.versions.tolist()]
        sizes = np.array([len(lines) for lines in of_files], np.intp)
        self.lines = np.concatenate([np.zeros(0, np.intp), *of_files])
        self.file_of_line = np.repeat(np.arange(len(sizes)), sizes)
        self.place_of_line = np.full(len(self.lines), NONE)
        ends = sizes.cumsum()
        starts, ends = (ends - sizes)[snapshot.file_of].tolist(), ends[snapshot.file_of].tolist()
        for number, (place, start, end) in enumerate(
            zip(snapshot.places, starts, ends, strict=True)
        ):
            self.place_of_line[start + place.start_line - 1 : min(start + place.end_line, end)] = (
                number
            )

    @cached_property
    def past(self) -> tuple[Touches, Touches]:
        """The changes to the code of each file, and of each place, up to the snapshot.

        A file's past includes that of the functions that were moved into it.
        """
        files, places = self._touches(0, self._n_changes, "new")
        brought = self._file_of_place[places.unit], places.commit, np.zeros(len(places.unit))
        columns: list[Any] = [np.concatenate(pair) for pair in zip(files, brought, strict=True)]
        return Touches.of(*columns), places

    def fixes_until(self, last_commit: int) -> tuple[Touches, Touches]:
        """The later fixes to each file, and to each place."""
        end = np.searchsorted(self.activity.history.changes["commit"], last_commit, side="right")
        files, places = self._touches(self._n_changes, int(end), "old")
        fix_of = self.activity.fixes.fix_of
        files, places = (each.where(fix_of[each.commit] != NO_FIX) for each in (files, places))
        return files, places

    def _touches(self, start: int, end: int, side: str) -> tuple[Touches, Touches]:
        activity, changes = self.activity, self.activity.history.changes
        work = activity.work[changes["commit"][:end]]

        position = np.full(len(changes), NONE)
        position[changes["file"][self.versions]] = np.arange(len(self.versions))
        chosen = start + np.flatnonzero(activity.effective[start:end])
        churn = changes["written"][chosen] + changes["erased"][chosen]
        files = Touches.of(position[changes["file"][chosen]], work[chosen], churn)

        links = self._links(start, end)
        links = links[(links["kind"] & Link.LOGIC > 0) & activity.effective[links["change"]]]
        return files, Touches.of(self._locate(links[side], end), work[links["change"]])

    def _links(self, start: int, end: int) -> NDArray[np.void]:
        links = self.activity.history.links
        first, last = np.searchsorted(self.activity.link_changes, [start, end])
        return links[first:last]

    def _locate(self, lines: Numbers, end: int) -> Numbers:
        """The place of each line: its heir's if it died before, its forebear's if born after."""
        step = np.arange(len(self.activity.history.lines))
        before, after = self._links(0, self._n_changes), self._links(self._n_changes, end)
        for kind in (Link.DIED, Link.KEPT):  # where a line moved to counts for more than its gap
            chosen = before["kind"] & kind > 0
            step[before["old"][chosen]] = before["new"][chosen]
        born = after["kind"] & Link.BORN > 0
        step[after["new"][born]] = after["old"][born]
        step[self.lines], step[UNKNOWN_LINE] = self.lines, UNKNOWN_LINE
        place = np.full(len(step), NONE)
        place[self.lines], place[UNKNOWN_LINE] = self.place_of_line, NONE
        return place[follow(step)[lines]]
