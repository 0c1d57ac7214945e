"""What a rerun found: the paper's figures beside the measured ones, and how its claims fared."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from faultcast.display import Displayed
from faultcast.study.results import Comparison

FORMAT = 1


class Source(NamedTuple):
    """Whose figures, and whether test rows had a part in the models or in choosing them."""

    name: str
    leaks: bool = False

    def __str__(self) -> str:
        return self.name + " (leaks)" * self.leaks


PAPER, OURS = Source("paper"), Source("ours")
LEAKING_PAPER, LEAKING_RERUN = Source("paper", leaks=True), Source("as published", leaks=True)
HONEST = Source("honest")


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One table, with a frame of figures from each source. The last frame sets the rows."""

    caption: str
    sources: Mapping[Source, pd.DataFrame]
    digits: int = 2
    note: str = ""

    @property
    def rows(self) -> pd.Index:
        return list(self.sources.values())[-1].index

    @property
    def columns(self) -> dict[str, list[Source]]:
        """Each column, with the sources that have it."""
        names = dict.fromkeys(name for frame in self.sources.values() for name in frame)
        return {name: [s for s, frame in self.sources.items() if name in frame] for name in names}

    def figure(self, source: Source, row: str, column: str) -> Any:
        """A number or a word, or ``None`` where the source has none."""
        value = self.sources[source][column].astype(object).get(row)
        return None if pd.isna(value) else value

    def records(self) -> Iterator[dict[str, Any]]:
        columns = self.columns
        for row in self.rows:
            for column, source in ((c, s) for c in columns for s in columns[c]):
                if (value := self.figure(source, row, column)) is not None:
                    place = {"table": self.caption, "row": row, "column": column}
                    yield place | {"source": source.name, "leaks": source.leaks, "value": value}


class Claim(NamedTuple):
    """What the paper says, and whether honest figures bear it out. ``None`` is not yet known."""

    claim: str
    held: bool | None = None
    evidence: str = "The fits that would test it are not complete on any data set."


@dataclass(frozen=True, eq=False)
class Reading:
    """A paper's view of the results. ``rankings`` are honest comparisons to plot, by caption."""

    claims: list[Claim]
    exhibits: list[Exhibit]
    rankings: Mapping[str, Comparison] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Displayed):
    """A paper's `Reading`, with all that it rests on.

    Attributes
    ----------
    parts
        Every fit, by part of the study. The scores of a part whose protocol says so leak, as do
        those named ``leaked.*``.
    notes
        Where the rerun differs from the paper, and where the paper leaks.
    is_whole
        Whether every fit has run, on all the paper's public data and with all its repeats.
    """

    paper: str
    citation: str
    reading: Reading
    parts: Mapping[str, Comparison]
    notes: list[str]
    is_whole: bool

    def __repr__(self) -> str:
        held = [claim.held for claim in self.reading.claims]
        return f"<Findings {self.paper}: {held.count(True)} of {len(held)} claims held>"

    def records(self) -> list[dict[str, Any]]:
        """Every figure shown, with its table, row, column and source, and whether it leaks."""
        return [record for exhibit in self.reading.exhibits for record in exhibit.records()]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "paper": self.paper,
            "citation": self.citation,
            "whole": self.is_whole,
            "claims": [claim._asdict() for claim in self.reading.claims],
            "figures": self.records(),
            "notes": self.notes,
            "parts": {name: part.to_json() for name, part in self.parts.items()},
        }
