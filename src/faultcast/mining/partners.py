"""Files that usually change together (Zimmermann et al., 2005)."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from faultcast.mining.activity import Activity
from faultcast.mining.fixes import MOST_FILES

_LATEST, _FEWEST, _SHARE = 12, 3, 0.6


class Partner(NamedTuple):
    """``partner`` changed in ``together`` of the last ``out_of`` commits to ``file``."""

    file: int
    partner: int
    together: int
    out_of: int


class Partners:
    """Sweeping commits say nothing of what belongs together, and are left out."""

    def __init__(self, activity: Activity) -> None:
        changes = activity.history.changes
        focused = activity.effective & (activity.n_files[changes["commit"]] <= MOST_FILES)
        self._commits, self._files = changes["commit"][focused], changes["file"][focused]
        self._by_file = np.sort(self._files << 32 | self._commits)

    def missing(self, files: Collection[int], n_before: int) -> Iterator[Partner]:
        """The usual partners of ``files`` that are not among them, in the first commits."""
        for file in files:
            start, end = self._by_file.searchsorted([file << 32, file << 32 | n_before])
            latest = self._by_file[start:end][-_LATEST:] & (2**32 - 1)
            spans = self._commits.searchsorted([latest, latest + 1]).T.tolist()
            counts = Counter(f for first, last in spans for f in self._files[first:last].tolist())
            for partner, together in counts.items():
                if partner not in files and together >= max(_FEWEST, _SHARE * len(latest)):
                    yield Partner(file, partner, together, len(latest))
