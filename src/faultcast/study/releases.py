"""What a table's name says of its project and version, as in ``ant-1.7.csv``."""

import re
from pathlib import PurePath
from typing import NamedTuple

_SUFFIXES = re.compile(
    r"(?:\.(?:[ct]sv|txt|arff|xls[xmb]?|ods|parquet|(?:nd)?jsonl?|gz|bz2|xz|zst|zip))+$"
)
# A number that is joined to a word, as in CM1 or log4j, belongs to the project's name.
_VERSION = re.compile(r"(?:^|[-_ .#]+)(?:v?(?=\d)|(?=init(?:ial)?$))|(?<=[a-z])(?=\d+\.\d)")
_EARLY = {"dev": 0, "a": 1, "alpha": 1, "b": 2, "beta": 2, "m": 3, "pre": 4, "cr": 5, "rc": 5}
_FINAL = len(_EARLY)

Version = tuple[tuple[int, ...], int, tuple[str, ...]]


class Release(NamedTuple):
    """``version`` sorts oldest first, and is ``None`` if the name has none."""

    folder: str
    project: str
    version: Version | None


def release_of(name: str) -> Release:
    """1.10 follows 1.9, ``init`` is first, and betas come before their release."""
    path = PurePath(name.casefold())
    stem = _SUFFIXES.sub("", path.name)
    if not (found := _VERSION.search(stem)):
        return Release(str(path.parent), stem, None)
    project = stem[: found.start()] or path.parent.name
    return Release(str(path.parent), project, _version(stem[found.end() :]))


def _version(text: str) -> Version:
    start = re.match(r"[\d._-]*", text)
    numbers = [int(digits) for digits in re.findall(r"\d+", start[0])] if start else []
    if not numbers:
        return (), -1, ()
    words = re.findall(r"\d+|[^\W\d_]+", text)[len(numbers) :]
    while numbers and not numbers[-1]:  # 1.0 is 1.0.0
        numbers.pop()
    stage = _EARLY.get(words[0], _FINAL) if words else _FINAL
    return tuple(numbers), stage, tuple(word.zfill(20) for word in words)
