"""Which commits are fixes: the message must say so, and the diff must change the product's code."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from faultcast.errors import SettingsError
from faultcast.mining.history import History
from faultcast.mining.messages import title_of

MOST_FILES = 10  # a change to more files is a sweep, whatever its message says
NO_FIX = -1
_LARGEST_LIST = 2**26
_KEY = re.compile(r"(?<![\w-])[A-Z][A-Z0-9_]*-\d+\b|#\d+\b")
_COMMIT_ID = re.compile(r"[0-9A-F]{7,64}")


@dataclass(frozen=True)
class FixRules:
    """The user's own test of a message. Given either part, the built-in rules are not used.

    Attributes
    ----------
    pattern
        A regular expression to search messages for, ignoring case.
    listed
        Ticket keys, such as ``APP-12`` or ``#12``, and commit ids, in upper case.
    """

    pattern: str | None = None
    listed: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls,
        pattern: str | None = None,
        file: str | os.PathLike[str] | None = None,
        content: bytes | None = None,
    ) -> Self:
        """``content`` is that of ``file``, if it is not to be read from the disk."""
        try:
            re.compile(pattern or "")
        except (re.error, RecursionError, OverflowError) as error:
            raise SettingsError(
                f"The fix pattern {pattern!r} is not a regular expression: {error}."
            ) from error
        listed = frozenset() if file is None else _read_list(Path(file), content)
        return cls(pattern or None, listed)

    @property
    def are_built_in(self) -> bool:
        return not (self.pattern or self.listed)

    def why(self, commit: str, message: str) -> str:
        """Why the user's rules make this a fix, or nothing."""
        if any(commit[:length].upper() in self.listed for length in self._id_lengths):
            return "is a listed commit"
        if key := next((k for k in _KEY.findall(message.upper()) if k in self.listed), None):
            return f"names the listed ticket {key}"
        if self.pattern and (found := re.search(self.pattern, message, re.I | re.M)):
            return f'matches the fix pattern at "{" ".join(found[0].split())[:40]}"'
        return ""

    @cached_property
    def _id_lengths(self) -> set[int]:
        return {len(entry) for entry in self.listed if _COMMIT_ID.fullmatch(entry)}


def _read_list(path: Path, content: bytes | None) -> frozenset[str]:
    """The first ticket key or commit id on each line, so that a tracker's CSV export will do."""
    if (path.stat().st_size if content is None else len(content)) > _LARGEST_LIST:
        raise SettingsError(f"{path} is over 64 MiB, the limit for a list of fixes.")
    content = path.read_bytes() if content is None else content
    text = content.decode(json.detect_encoding(content), "replace")  # keys are ASCII
    entries = {_entry(line) for line in text.upper().splitlines()}
    if not (entries := entries - {""}):
        raise SettingsError(
            f"{path} lists no fixes. Start each line with a ticket key, such as APP-12 or #12, or "
            "with a commit id."
        )
    return frozenset(entries)


def _entry(line: str) -> str:
    for cell in re.split(r"[,;\t]", line):
        word = next(iter(cell.strip("\"' \N{NO-BREAK SPACE}").split()), "")
        if word.isdigit() and len(word) < 7:
            return f"#{word}"
        if _KEY.fullmatch(word) or _COMMIT_ID.fullmatch(word):
            return word
    return ""


@dataclass(frozen=True, eq=False)
class Fixes:
    """The verdict on each commit.

    Attributes
    ----------
    fix_of
        For each commit, the fix that it is or belongs to, or `NO_FIX`. A merged pull request whose
        title alone says "fix" is one fix, made of its branch's commits.
    why
        The reason for each fix, by position.
    rejected
        For each commit whose message names a fix and whose diff does not bear it out, the cause.
    """

    history: History
    fix_of: NDArray[np.intp]
    why: dict[int, str]
    rejected: dict[int, str]

    def subject(self, commit: int) -> str:
        return title_of(self.history.message(commit))


def find_fixes(
    history: History,
    landing: NDArray[np.intp],
    effective: NDArray[np.bool_],
    by_bot: NDArray[np.bool_],
    rules: FixRules,
) -> Fixes:
    """``effective`` says which changes alter the code of the product's own source files."""
    commits, files = history.changes["commit"][effective], history.changes["file"][effective]
    starts = np.searchsorted(commits, np.arange(len(history.ids) + 1)).tolist()
    is_merge = (history.commits["parents"] > 1).tolist()
    fix_of = np.full(len(history.ids), NO_FIX)
    why, rejected = {}, {}
    for commit, reason in _claims(history, rules):
        first = commit
        if is_merge[commit]:
            first = int(np.searchsorted(landing, commit))
            if landing[commit] != commit or (fix_of[first:commit] != NO_FIX).any():
                continue  # one that only catches up, or whose own commits say which is the fix
        n_files = len(set(files[starts[first] : starts[commit + 1]].tolist()))
        if not n_files:
            rejected[commit] = "changes only comments, formatting, documents, tests or other files"
        elif rules.are_built_in and n_files > MOST_FILES:
            rejected[commit] = f"changes the code of {n_files:,} files, which is over {MOST_FILES}"
        elif rules.are_built_in and by_bot[first]:
            rejected[commit] = "was made by a bot"
        else:
            fix_of[first : commit + 1] = commit
            why[commit] = f"merged pull request: {reason}" if is_merge[commit] else reason
    return Fixes(history, fix_of, why, rejected)


def _claims(history: History, rules: FixRules) -> Iterable[tuple[int, str]]:
    if rules.are_built_in:
        reasons = (history.words[verdict] for verdict in history.commits["verdict"].tolist())
    else:
        reasons = (rules.why(id, history.message(i)) for i, id in enumerate(history.ids))
    return ((commit, reason) for commit, reason in enumerate(reasons) if reason)
