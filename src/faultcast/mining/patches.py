"""Git's ``--raw --patch`` output, as changed files and their hunks."""

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from faultcast.errors import RepositoryError
from faultcast.mining.git import FILE_MODES

DIFF_OPTIONS = (
    "-r",
    "--raw",
    "--patch",
    "--unified=0",
    "--full-index",
    "--no-abbrev",
    "-M",
    "-l1000",
)

_ENTRY = re.compile(rb":(\d{6}) (\d{6}) (\w+) (\w+) \w+\t([^\t\n]+)(?:\t([^\t\n]+))?\n")
_INDEX = re.compile(rb"\nindex (\w+\.\.\w+)[^\n]*\n(Binary)?")
_HUNK = re.compile(rb"(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?([^\n]*)")
_QUOTED = re.compile(rb'"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"')
_NO_NEWLINE = b"\n\\ No newline at end of file"


class Hunk(NamedTuple):
    """Lines that replace others. Starts count from 0, and a newline leads each line of text."""

    old_start: int
    new_start: int
    old_text: bytes
    new_text: bytes
    heading: bytes = b""  # the nearest line above that starts at the margin


class FileChange(NamedTuple):
    """One file's part in a change.

    A blob is empty on the side where there is no regular file. ``patch`` is ``None`` where git
    shows no lines, as for a binary file.
    """

    old_path: bytes
    path: bytes
    old_blob: str
    blob: str
    patch: bytes | None

    def numstat(self) -> tuple[int, int]:
        """How many lines git shows as added, and as removed."""
        hunks = (self.patch or b"").partition(b"\n@@ -")[2]
        return hunks.count(b"\n+"), hunks.count(b"\n-")

    def hunks(self) -> Iterator[Hunk]:
        for text in (self.patch or b"").replace(_NO_NEWLINE, b"").split(b"\n@@ -")[1:]:
            if not (header := _HUNK.match(text)):
                raise RepositoryError(f"git wrote a hunk that makes no sense: {text[:40]!r}.")
            old_start, old_count, new_start, new_count = map(int, header.groups(b"1")[:4])
            removed, plus, added = text[header.end() :].partition(b"\n+")
            yield Hunk(
                max(old_start - bool(old_count), 0),  # an empty side names the line before it
                max(new_start - bool(new_count), 0),
                removed.replace(b"\n-", b"\n"),
                (plus + added).replace(b"\n+", b"\n"),
                header[5],
            )


def parse_diff(diff: bytes) -> list[FileChange]:
    """The changes to regular files. Names come from the raw entries, where none is ambiguous."""
    entries, *sections = diff.removesuffix(b"\n").split(b"\ndiff --git ")
    found = ((_INDEX.search(section), section) for section in sections)
    patches = {index[1]: section for index, section in found if index and not index[2]}
    changes = []
    for old_mode, mode, old, new, old_path, path in _ENTRY.findall(entries + b"\n"):
        old_blob = old.decode() if old_mode in FILE_MODES else ""
        blob = new.decode() if mode in FILE_MODES else ""
        if old_blob != blob or (blob and path):
            # Git shows a link that becomes a file, or the reverse, as a removal and an addition.
            sides = (side.encode() or b"0" * len(old) for side in (old_blob, blob))
            patch = b"" if old_blob == blob else patches.get(b"..".join(sides))
            changes.append(
                FileChange(_unquote(old_path), _unquote(path or old_path), old_blob, blob, patch)
            )
    return changes


def split_commits(output: bytes, commits: Sequence[str]) -> Iterator[bytes]:
    """Each commit's diff, from ``git diff-tree --stdin --always``, which heads it with the id."""
    start = 0
    for commit, following in zip(commits, [*commits[1:], None], strict=True):
        end = output.index(f"\n{following}\n".encode(), start) + 1 if following else len(output)
        yield output[start + len(commit) + 1 : end]
        start = end


def _unquote(path: bytes) -> bytes:
    return codecs.escape_decode(path[1:-1])[0] if _QUOTED.fullmatch(path) else path
