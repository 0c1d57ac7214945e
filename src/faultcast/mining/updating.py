"""Bringing the cached history up to a revision, by reading only the commits that it lacks."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from faultcast import progress
from faultcast.mining import log
from faultcast.mining.cache import Cache
from faultcast.mining.git import Repository
from faultcast.mining.history import TABLES, History
from faultcast.mining.languages import LANGUAGES
from faultcast.mining.tracing import Tracer

_LISTS, _BYTES = ("ids", "words", "absent"), ("messages", "patches")


def show_lines(repository: Repository, untraced: Sequence[str] = ()) -> list[str]:
    """Have diffs show the lines of source files alone, but for those that match ``untraced``."""
    suffixes = sorted({suffix for language in LANGUAGES for suffix in language.suffixes})
    # Unspecified, since setting ``diff`` would have even binary and huge files shown as text.
    attributes = ["* -diff", *(f"*{_any_case(suffix)} !diff" for suffix in suffixes)]
    attributes += [f"{pattern} -diff" for pattern in untraced]
    repository.set_attributes(attributes)
    return attributes


def read_history(repository: Repository, tip: str, untraced: Sequence[str]) -> History:
    """The history of the commit ``tip``, without the lines of files that match ``untraced``.

    A shorter history, such as an old branch's, is kept beside the cached one and not in its place.
    """
    cache, key = Cache(repository.folder), [show_lines(repository, untraced), repository.boundary]
    longest = _from_parts(cache.load("history", key))
    history = _shared_past(repository, tip, longest)
    if history.ids[-1:] != [tip]:
        side = _shared_past(repository, tip, _from_parts(cache.load("side history", key)))
        history = max(history, side, key=lambda each: len(each.ids))
    if history.ids[-1:] == [tip]:
        return history

    commits = log.list_commits(repository, tip, next(reversed(history.ids), None), set(history.ids))
    tracer, absent = Tracer(repository, history), list(history.absent)
    plain = log.plain_merges(repository, commits)  # their files have been read on their branches
    diffs = log.read_diffs(repository, [each for each in commits if each.id not in plain], absent)
    with progress.task("Reading history", len(commits)) as advance:
        for commit in commits:
            tracer.add(commit, [] if commit.id in plain else next(diffs))
            advance(1)
    history = tracer.history(absent)
    is_shorter = len(history.ids) < len(longest.ids)
    cache.save("side history" if is_shorter else "history", key, _to_parts(history))
    return history


def _shared_past(repository: Repository, tip: str, cached: History) -> History:
    """As much of ``cached`` as is also the past of ``tip``, after any rebase or switch."""
    if not cached.ids or (cached.absent and repository.absent(cached.absent) != cached.absent):
        return History()
    if cached.ids[-1] == tip:
        return cached
    mainline = {cached.ids[i]: i for i in np.flatnonzero(cached.commits["on_mainline"]).tolist()}
    shared = log.last_shared(repository, tip, mainline)
    return cached.up_to(mainline[shared]) if shared else History()


def _any_case(suffix: str) -> str:
    return "".join(
        f"[{letter}{letter.upper()}]" if letter.isalpha() else letter for letter in suffix
    )


def _to_parts(history: History) -> dict[str, bytes]:
    return (
        {name: json.dumps(getattr(history, name)).encode() for name in _LISTS}
        | {name: getattr(history, name) for name in _BYTES}
        | {name: getattr(history, name).tobytes() for name in TABLES}
    )


def _from_parts(parts: dict[str, bytes] | None) -> History:
    if parts is None:
        return History()
    fields: dict[str, Any] = {name: json.loads(parts[name]) for name in _LISTS}
    fields |= {name: parts[name] for name in _BYTES}
    fields |= {name: np.frombuffer(parts[name], kind) for name, kind in TABLES.items()}
    return History(**fields)
