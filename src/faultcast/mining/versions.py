"""Every version of every file, as a list of line numbers in the history's table of lines."""

from array import array
from collections.abc import Iterable

NONE = -1
UNKNOWN_LINE = 0
_KEY_FRAME = 32


class Versions:
    """Versions kept as patches to earlier ones. There is one for each change, in the same order.

    A patch is a run of hunks, each ``start, n_removed, n_added, *added``, from the top down.
    """

    def __init__(self, bases: Iterable[int], ends: Iterable[int], patches: bytes) -> None:
        self.bases, self.ends, self.patches = list(bases), list(ends), array("i", patches)
        self._whole: dict[int, tuple[array[int], int]] = {NONE: (array("i"), 0)}

    def add(self, base: int, patch: Iterable[int]) -> None:
        self.patches.extend(patch)
        self.bases.append(base)
        self.ends.append(len(self.patches))

    def lines(self, version: int) -> array[int]:
        """A version's lines. Those that git never showed are `UNKNOWN_LINE`, or missing at the end.

        It keeps the version last asked for and every 32nd before it, so that neither walking a
        file's history nor jumping about in it replays much.
        """
        steps, start = [], version
        while start not in self._whole:
            steps.append(start)
            start = self.bases[start]
        lines, depth = self._whole[start]
        if not steps:
            return lines
        if depth % _KEY_FRAME:
            del self._whole[start]
        lines = lines[:]
        for step in reversed(steps):
            self._apply(step, lines)
            if (depth := depth + 1) % _KEY_FRAME == 0:
                self._whole[step] = lines[:], depth
        self._whole[version] = lines, depth
        return lines

    def _apply(self, version: int, lines: array[int]) -> None:
        at, end = self.ends[version - 1] if version else 0, self.ends[version]
        while at < end:
            start, n_removed, n_added = self.patches[at : at + 3]
            if start > len(lines):
                lines.extend([UNKNOWN_LINE] * (start - len(lines)))
            lines[start : start + n_removed] = self.patches[at + 3 : at + 3 + n_added]
            at += 3 + n_added
