"""Following every line through the commits, as ``git blame -w`` would, in one pass."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice

import numpy as np

from faultcast.mining import edits
from faultcast.mining.edits import Counts, Edit
from faultcast.mining.git import Repository, as_text
from faultcast.mining.history import TABLES, History, blob_key
from faultcast.mining.languages import language_of
from faultcast.mining.lexing import CONTINUED, Lexer, lexer_for
from faultcast.mining.lineage import Lineage, id_at
from faultcast.mining.log import Commit
from faultcast.mining.messages import why_fix
from faultcast.mining.patches import FileChange, Hunk
from faultcast.mining.realigning import rejoin
from faultcast.mining.versions import NONE


class Tracer:
    """Extends a history, one commit at a time."""

    def __init__(self, repository: Repository, history: History) -> None:
        self._repository = repository
        self._ids, self._words = list(history.ids), dict(history.word_index)
        self._messages = bytearray(history.messages)
        self._commits = array("q", history.commits.tobytes())
        self._changes = array("q", history.changes.tobytes())
        self._lineage = Lineage(history)
        self._versions = history.versions()
        self._versions_at = cache(history.versions_at)  # a few new commits touch few of the paths
        paths, self._files = history.changes["path"].tolist(), history.changes["file"].tolist()
        self._file_at = dict(zip(paths, self._files, strict=True))
        self._path_of = dict(zip(self._files, paths, strict=True))

    def history(self, absent: list[str]) -> History:
        """The tables so far."""
        flat = {"commits": self._commits, "changes": self._changes} | self._lineage.tables()
        return History(
            list(self._ids),
            list(self._words),
            absent,
            bytes(self._messages),
            self._versions.patches.tobytes(),
            **{name: np.frombuffer(flat[name].tobytes(), TABLES[name]) for name in TABLES},
        )

    def add(self, commit: Commit, changes: Sequence[FileChange]) -> list[list[Edit]]:
        """Gives the edits to each file, or none for a merge."""
        read: list[list[Edit]] = []
        if len(commit.parents) > 1:
            for change in changes:
                self._add_merged(change, commit.parents[1:])
        else:
            bases = [self._find(change.old_path, change.old_blob) for change in changes]
            read = [self._read(*pair) for pair in zip(changes, bases, strict=True)]
            edits.find_moves(list(chain.from_iterable(read)))
            for change, base, its_edits in zip(changes, bases, read, strict=True):
                counts = Counts()
                if its_edits:  # they also hold lines around those that git showed
                    added, removed = change.numstat()
                    counts = edits.count(its_edits)._replace(added=added, removed=removed)
                self._record(change, base, its_edits, counts)

        self._ids.append(commit.id)
        self._messages += commit.message.encode()
        author = self._word(f"{commit.name} <{commit.email}>")
        verdict = self._word(why_fix(commit.message) or "")
        self._commits.extend((commit.on_mainline, len(commit.parents), commit.committed))
        self._commits.extend((author, verdict, len(self._messages)))
        return read

    def _add_merged(self, change: FileChange, others: Iterable[str]) -> None:
        """A merge only makes a version of a file that both sides changed."""
        if not change.blob or self._find(change.path, change.blob) != NONE:
            return
        base = self._find(change.old_path, change.old_blob)
        brought: list[int] = []
        if its_edits := self._read(change, base):
            ours = set(self._versions.lines(base))
            for version in self._versions_in(others, {change.path, change.old_path}):
                brought += [line for line in self._versions.lines(version) if line not in ours]
        self._record(change, base, its_edits, Counts(), brought)

    def _versions_in(self, commits: Iterable[str], paths: set[bytes]) -> Iterator[int]:
        for commit in commits:
            for path in sorted(paths):
                if found := self._repository.describe(commit.encode() + b":" + path):
                    yield self._find(path, found[0])

    def _word(self, word: str) -> int:
        return self._words.setdefault(word, len(self._words))

    def _find(self, path: bytes, blob: str) -> int:
        if not blob:
            return NONE
        return self._versions_at(self._word(as_text(path))).get(blob_key(blob), NONE)

    def _read(self, change: FileChange, base: int) -> list[Edit]:
        if not change.patch or not (language := language_of(as_text(change.path))):
            return []
        lexer, old_ids = lexer_for(language), self._versions.lines(base)
        read = list(self._read_hunks(change, lexer, old_ids))
        if shifted := sum(len(edit.shifted) for edit in read):
            indented = filter(None, self._lineage.starts_indented_statement(old_ids))
            if not any(islice(indented, int(shifted / 0.9), None)):
                for edit in read:  # nearly all have moved: another unit of indent, not new nesting
                    edit.shifted = []
        return read

    def _read_hunks(self, change: FileChange, lexer: Lexer, ids: Sequence[int]) -> Iterator[Edit]:
        """A hunk that opens or closes a comment changes the lines below, so they are read too."""
        content = cache(lambda: _split(self._repository.read(change.blob) or b""))
        hunks = list(rejoin(list(change.hunks()), content))[::-1]
        carried: int | None = None
        while hunks:
            hunk = hunks.pop()
            old_state = self._lineage.state(id_at(ids, hunk.old_start - 1))
            new_state = old_state if carried is None else carried
            old, new = lexer.read(hunk.old_text, old_state), lexer.read(hunk.new_text, new_state)
            # Only a comment changes lines that git did not show. A string may have been misread.
            is_untouched = hunk.old_text == hunk.new_text and not (
                lexer.is_comment(old_state) or lexer.is_comment(new_state)
            )
            edit = (edits.untouched if is_untouched else edits.compare)(hunk, old, new)
            old_end, new_end = hunk.old_start + len(old.code), hunk.new_start + len(new.code)
            edit.old_ids = [id_at(ids, at) for at in range(hunk.old_start - 1, old_end + 1)]
            if lexer.indented and not is_untouched:
                edits.find_shifts(edit, new_state)
            yield edit

            # The stored state is the one that the lines below were read from.
            old_state = self._lineage.state(edit.old_ids[-2])
            new_state = new.states[-1] if new.states else new_state
            carried = new_state if max(old_state, CONTINUED) != max(new_state, CONTINUED) else None
            if carried is not None and change.blob and change.old_blob:
                stop = min(hunks[-1].new_start if hunks else len(content()), new_end + 50)
                if gap := b"".join(b"\n" + line for line in content()[new_end:stop]):
                    hunks.append(Hunk(old_end, new_end, gap, gap))

    def _record(
        self,
        change: FileChange,
        base: int,
        its_edits: list[Edit],
        counts: Counts,
        brought: Sequence[int] | None = None,
    ) -> None:
        index, path = len(self._files), self._word(as_text(change.path))
        file = self._files[base] if base != NONE else self._file_at.get(path, index)
        if base == NONE and self._path_of.get(file) != path:  # its namesake was renamed away
            file = index
        self._files.append(file)
        self._file_at[path], self._path_of[file] = file, path
        self._versions_at(path)[blob_key(change.blob)] = index

        traced = change.patch is not None
        base = base if traced else NONE
        if brought is None:
            patch = self._lineage.place(index, its_edits)
        else:
            patch = self._lineage.place_merged(index, its_edits, brought)
        self._versions.add(base, patch)
        self._changes.extend((len(self._ids), path, file, blob_key(change.blob), traced, base))
        self._changes.extend((len(self._versions.patches), *counts))


def _split(content: bytes) -> list[bytes]:
    return content.removesuffix(b"\n").split(b"\n")
