"""What declares a paper: its data, and the comparisons that its study is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from faultcast.study.contenders import Contender
from faultcast.study.papers.findings import Reading
from faultcast.study.protocols import Protocol
from faultcast.study.results import Comparison

AUTO = Contender("auto", "auto")
Results = Mapping[str, Comparison]  # by part


@dataclass(frozen=True)
class Part:
    """One comparison.

    Attributes
    ----------
    seconds
        CPU seconds for one repeat on one data set: a fixed cost, and one for each 1,000 rows.
        If the part tunes, they are those of each setting that a search scores.
    """

    protocol: Protocol
    methods: list[Contender]
    seconds: tuple[float, float]
    tunes: bool = False


@dataclass(frozen=True)
class Paper:
    """A published study.

    Attributes
    ----------
    data
        The catalogue's name for each of the paper's, smallest first.
    quick
        The data sets, repeats and trials of a quick run.
    read
        Sets the results beside the paper's.
    notes
        Where the rerun differs from the paper, and where the paper leaks.
    columns
        Options of `load_table`, for the data sets that need any.
    """

    name: str
    citation: str
    data: Mapping[str, str]
    parts: Mapping[str, Part]
    repeats: int
    quick: Mapping[str, Any]
    read: Callable[[Results], Reading]
    notes: list[str]
    columns: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


def as_published(methods: Mapping[str, Any]) -> list[Contender]:
    """Methods by label, with no calibration and a threshold of 0.5."""
    return [Contender(m, label, calibrate=False, threshold=0.5) for label, m in methods.items()]


def published(name: str, *index: str) -> pd.DataFrame:
    """One file of a paper's figures."""
    return pd.read_csv(Path(__file__).with_name("published") / f"{name}.csv", index_col=list(index))
