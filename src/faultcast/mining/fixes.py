"""Which commits are fixes: the message must say so, and the diff must change the product's code."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from faultcast import progress
from faultcast.errors import SettingsError
from faultcast.mining.history import History
from faultcast.mining.messages import title_of
from faultcast.mining.tickets import COMMIT_ID, KEY, read_list
from faultcast.tables.words import listing

MOST_FILES = 10  # a change to more files is a sweep, whatever its message says
NO_FIX = -1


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
        listed = frozenset() if file is None else read_list(Path(file), content)
        return cls(pattern or None, listed)

    @property
    def are_built_in(self) -> bool:
        return not (self.pattern or self.listed)

    def why(self, commit: str, message: str) -> str:
        """Why the user's rules make this a fix, or nothing."""
        if self._listed_ids(commit):
            return "is a listed commit"
        if keys := self._listed_keys(message):
            return f"names the listed ticket {keys[0]}"
        if self.pattern and (found := re.search(self.pattern, message, re.I | re.M)):
            return f'matches the fix pattern at "{" ".join(found[0].split())[:40]}"'
        return ""

    def unmatched(self, history: History) -> list[str]:
        """The listed entries that no commit bears or names."""
        left = set(self.listed)
        for position, commit in enumerate(history.ids if left else ()):
            keys = self._listed_keys(history.message(position))
            left -= {*self._listed_ids(commit), *keys, *(key.removeprefix("#") for key in keys)}
        return sorted(left)

    def _listed_ids(self, commit: str) -> list[str]:
        return [id for length in self._id_lengths if (id := commit[:length].upper()) in self.listed]

    def _listed_keys(self, message: str) -> list[str]:
        """A long number is listed without its ``#``, as it could also be a commit's id."""
        keys = KEY.findall(message.upper())
        return [key for key in keys if key in self.listed or key.removeprefix("#") in self.listed]

    @cached_property
    def _id_lengths(self) -> set[int]:
        return {len(entry) for entry in self.listed if COMMIT_ID.fullmatch(entry)}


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
    unmatched
        The entries of the user's list that no commit bears or names.
    """

    history: History
    fix_of: NDArray[np.intp]
    why: dict[int, str]
    rejected: dict[int, str]
    unmatched: list[str]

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
    if unmatched := rules.unmatched(history):
        progress.note(
            f"No commit matches {len(unmatched):,} of the {len(rules.listed):,} listed fixes: "
            f"{listing(unmatched, 5)}."
        )
    return Fixes(history, fix_of, why, rejected, unmatched)


def _claims(history: History, rules: FixRules) -> Iterable[tuple[int, str]]:
    if rules.are_built_in:
        reasons = (history.words[verdict] for verdict in history.commits["verdict"].tolist())
    else:
        reasons = (rules.why(id, history.message(i)) for i, id in enumerate(history.ids))
    return ((commit, reason) for commit, reason in enumerate(reasons) if reason)
