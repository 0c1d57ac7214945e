"""The source files and their places on one day."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self, cast

import numpy as np
from numpy.typing import NDArray

from faultcast.mining.languages import Language, language_of
from faultcast.mining.places import Place, places_in
from faultcast.mining.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """Files that could be measured and hold code, in the order of their paths.

    Attributes
    ----------
    file_of
        For each place, the position of its file.
    skipped
        Why each other source file could not be measured.
    """

    paths: list[str]
    sources: list[Source]
    places: list[Place]
    file_of: NDArray[np.intp]
    skipped: dict[str, str]

    @classmethod
    def of(cls, measured: Mapping[str, Source]) -> Self:
        paths = sorted(path for path, each in measured.items() if each.metrics.get("code_lines"))
        places = [
            places_in(measured[path], parsed=cast(Language, language_of(path)).parsed)
            for path in paths
        ]
        return cls(
            paths,
            [measured[path] for path in paths],
            [place for of_file in places for place in of_file],
            np.repeat(np.arange(len(paths)), np.array([len(each) for each in places], np.intp)),
            {path: each.skipped for path, each in sorted(measured.items()) if each.skipped},
        )

    @property
    def file_lines(self) -> NDArray[np.float64]:
        return np.array([source.metrics["lines"] for source in self.sources], float)

    @property
    def place_lines(self) -> NDArray[np.float64]:
        return np.array([place.end_line - place.start_line + 1 for place in self.places], float)
