"""The files of a plain folder, as git would list them if it were a repository."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from faultcast import progress
from faultcast.mining.screening import MAX_BYTES
from faultcast.mining.selection import Selection

StrPath = str | os.PathLike[str]
OnError = Callable[[str, str], None]  # hears a relative path, and why it cannot be read

_VERSION_CONTROL = {".git", ".hg", ".svn", ".bzr", ".jj", "_darcs", "CVS"}
_MARKS_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}


def _note(path: str, why: str) -> None:
    progress.note(f"Left out {path}: it is {why}.")


def unreadable(error: OSError) -> str:
    return f"unreadable ({(error.strerror or type(error).__name__).lower()})"


def list_folder(path: StrPath, on_error: OnError = _note) -> list[str]:
    """The sorted paths of the regular files below a folder, with forward slashes.

    It leaves out symbolic links, virtual environments, the folders of version control, and what
    the .gitignore files in and below the folder name.
    """
    root, files = Path(path), []
    pending: list[tuple[str, tuple[tuple[str, GitIgnoreSpec], ...]]] = [("", ())]
    while pending:
        folder, ignores = pending.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(root / folder)}
            if folder and entries.keys() & _MARKS_ENVIRONMENT:
                continue
            if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
                ignores = ((folder, _ignore_rules(root / folder / ".gitignore")), *ignores)
        except OSError as error:
            if not folder:
                raise
            on_error(folder, unreadable(error))
            continue
        for name in entries.keys() - _VERSION_CONTROL:
            is_folder = entries[name].is_dir(follow_symlinks=False)
            if _is_ignored(inside := folder + name + "/" * is_folder, ignores):
                continue
            if is_folder:
                pending.append((inside, ignores))
            elif entries[name].is_file(follow_symlinks=False):
                files.append(inside)
    return sorted(files)


def selection_of(
    path: StrPath, files: Iterable[str], include: Iterable[str] = (), exclude: Iterable[str] = ()
) -> Selection:
    """The selection for a folder, which honours the .gitattributes among its ``files``."""
    places = (file.rpartition("/") for file in files)
    attributes = {
        folder: _read_rules(Path(path, folder, name))
        for folder, _, name in places
        if name == ".gitattributes"
    }
    return Selection(include, exclude, attributes)


def read_file(path: Path) -> bytes:
    """A file's bytes, or just enough of them to show that it is too large."""
    with path.open("rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)


def _read_rules(path: Path) -> str:
    return read_file(path).decode("utf-8-sig", "surrogateescape")


def _ignore_rules(path: Path) -> GitIgnoreSpec:
    patterns: list[Any] = []
    for line in _read_rules(path).splitlines():
        with suppress(ValueError, re.error):  # git passes over a bad pattern too
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def _is_ignored(path: str, ignores: Iterable[tuple[str, GitIgnoreSpec]]) -> bool:
    """The deepest .gitignore that has something to say decides."""
    verdicts = (rules.check_file(path[len(folder) :]).include for folder, rules in ignores)
    return next((verdict for verdict in verdicts if verdict is not None), False)
