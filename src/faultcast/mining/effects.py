"""Which files of a pending change alter the product's code, judged so that none can hide."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import cast

from faultcast.errors import RepositoryError
from faultcast.mining.edits import Edit
from faultcast.mining.git import Repository, as_text
from faultcast.mining.languages import Language, language_of
from faultcast.mining.metrics import measure_source
from faultcast.mining.patches import FileChange
from faultcast.mining.screening import (
    MAX_BYTES,
    Skipped,
    as_utf8,
    require_handwritten,
    with_line_feeds,
)
from faultcast.mining.selection import Role, Selection
from faultcast.mining.source import Source
from faultcast.mining.syntax import same_code

_UNREAD = 1000  # the lines that a file stands for when it grows too large to read
_INNER_RETURN = re.compile(rb"\r[^\r\n]")


class Effects:
    """A file stays source to the end of a change, wherever that moves it or whatever it adds.

    Attributes
    ----------
    moved_out
        The new path of each source file that was renamed to one that is not source.
    notes
        What a reviewer should know of how the files were judged.
    """

    def __init__(self, repository: Repository, selection: Selection) -> None:
        self._repository, self._selection = repository, selection
        self.moved_out: dict[bytes, bytes] = {}
        self._moved_from: dict[bytes, bytes] = {}
        self.notes: list[str] = []
        self.source = cache(self._measure)

    def role(self, path: bytes) -> Role:
        return self._selection.role(as_text(self._moved_from.get(path, path)))

    def count_others(self, changes: Sequence[FileChange]) -> Counter[Role]:
        """The files that are not source, by their role."""
        roles = (self.role(change.path) for change in changes)
        return Counter(role for role in roles if role is not Role.SOURCE)

    def in_source(self, changes: Sequence[FileChange]) -> Iterator[FileChange]:
        """One that leaves the source keeps its old path, and one that enters it is all new."""
        for change in changes:
            old_path, path = (self._moved_from.get(p, p) for p in (change.old_path, change.path))
            was, now = self.role(old_path), self.role(path)
            if was is Role.SOURCE and now is not Role.SOURCE:
                self.moved_out[old_path], self._moved_from[path] = path, old_path
                self.notes.append(
                    f"{as_text(old_path)} is renamed to {as_text(path)}, which does not count as "
                    "source. Its edits are scored this once."
                )
                yield self._legible(change._replace(old_path=old_path, path=old_path))
            elif was is Role.SOURCE:
                yield self._legible(change._replace(old_path=old_path, path=path))
            elif now is Role.SOURCE:
                yield self._legible(FileChange(path, path, "", change.blob, None))

    def alters_code(self, change: FileChange) -> bool:
        """Decided on the whole files, where a parser knows better than any reading of hunks."""
        if change.old_blob == change.blob:
            return False
        name, language = as_text(change.path), _language(change)
        old, new = self._read(change.old_blob), self._read(change.blob)
        was, now = (_why_unread(content, language) for content in (old, new))
        if was and (was == now or not change.blob) and not was.startswith("larger"):
            self.notes.append(f"{name} is not scored: it was already {was}.")
            return False
        if now:
            self.notes.append(f"{name} is scored, although it is now {now}.")
        if same_code(old, new, language):
            return False
        if not (spans := self.source(change.blob, language).test_spans):
            return True
        old_spans = self.source(change.old_blob, language).test_spans
        return not same_code(_without(old, old_spans), _without(new, spans), language)

    def source_of(self, change: FileChange) -> Source:
        return self.source(change.blob, _language(change))

    def set_tests_aside(self, change: FileChange, edits: Sequence[Edit]) -> None:
        """Let the parser, and not a hunk's heading, say which new lines are inline tests."""
        spans = self.source_of(change).test_spans
        tests = {line for first, last in spans for line in range(first - 1, last)}
        for edit in edits:
            if edit.in_tests:
                fresh = (i for i, code in enumerate(edit.new.code) if code and i not in edit.kept)
                edit.written = list(fresh)
            outside = [i for i in edit.written if edit.new_start + i not in tests]
            edit.in_tests, edit.written = len(outside) < len(edit.written), outside

    def _legible(self, change: FileChange) -> FileChange:
        """With the lines that git does not show, so that a large change cannot pass for one line.

        Git has none for a file that is huge, in UTF-16 or holds a zero byte, and takes lines that
        end in a lone carriage return for one.
        """
        if change.patch is not None and not _INNER_RETURN.search(change.patch):
            return change
        old, new = self._read(change.old_blob), self._read(change.blob)
        if len(new) > MAX_BYTES >= len(old):
            self.notes.append(f"{as_text(change.path)} counts as {_UNREAD:,} new lines of logic.")
            stand_in = b"if (unread()) {}\n" * _UNREAD
            return change._replace(patch=self._repository.compare(b"", stand_in))
        with suppress(Skipped):
            return change._replace(patch=self._repository.compare(_plain(old), _plain(new)))
        return change

    def _measure(self, blob: str, language: Language) -> Source:
        return measure_source(self._read(blob), language)

    def _read(self, blob: str) -> bytes:
        if not blob:
            return b""
        if not (found := self._repository.describe(blob.encode())):
            raise RepositoryError(
                "This partial clone lacks a source file of the change. Show the change once with "
                "git diff and git log -p, which fetch it, or clone without --filter."
            )
        if found[1] > MAX_BYTES:
            return blob.encode().ljust(MAX_BYTES + 1)  # as good as the file, to all who read it
        return cast(bytes, self._repository.read(blob))


def _language(change: FileChange) -> Language:
    return cast(Language, language_of(as_text(change.path)))


def _why_unread(content: bytes, language: Language) -> str | None:
    try:
        require_handwritten(with_line_feeds(as_utf8(content)), language)
    except Skipped as reason:
        return str(reason)
    return None


def _plain(content: bytes) -> bytes:
    """Text in which git sees the lines. A zero byte in UTF-8 does not make it binary."""
    if len(content) <= MAX_BYTES and json.detect_encoding(content).startswith("utf-8"):
        with suppress(UnicodeError):
            content = content.decode().replace("\0", " ").encode()
    return with_line_feeds(as_utf8(content))


def _without(content: bytes, spans: Sequence[tuple[int, int]]) -> bytes:
    lines = content.split(b"\n")
    for first, last in spans:
        lines[first - 1 : last] = [b""] * (last - first + 1)
    return b"\n".join(lines)
