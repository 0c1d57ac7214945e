"""What a path holds at one revision: its source files, and as much history as there is."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from faultcast.errors import RepositoryError
from faultcast.files import expand_home
from faultcast.mining.activity import Activity
from faultcast.mining.checkout import Checkout
from faultcast.mining.fixes import FixRules
from faultcast.mining.git import Repository, as_text
from faultcast.mining.history import History
from faultcast.mining.selection import TEST_PATTERNS, VENDORED_PATTERNS, Role, Selection
from faultcast.mining.sources import Sources
from faultcast.mining.updating import read_history

_SKIPPABLE = (*TEST_PATTERNS, *VENDORED_PATTERNS)


class Codebase:
    """A repository at the commit ``tip``. Paths are from its root, even if a subfolder was opened.

    The revision's own .gitattributes files choose the source files, now and throughout the past.
    """

    def __init__(
        self,
        repository: Repository,
        tip: str,
        *,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        rules: FixRules | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.repository, self.tip, self.n_jobs = repository, tip, n_jobs
        self.rules = rules or FixRules()
        self.files = repository.files(tip)
        self.attributes = {
            folder: as_text(repository.read(blob) or b"")
            for path, blob in self.files.items()
            for folder, _, name in [path.rpartition("/")]
            if name == ".gitattributes"
        }
        self.selection = Selection(include, exclude, self.attributes)
        self._is_wanted = cache(
            lambda path: (
                path.startswith(repository.prefix) and self.selection.role(path) is Role.SOURCE
            )
        )

    def source_files(self, commit: str) -> dict[str, str]:
        """The blob of each of the product's own source files, within the folder that was opened."""
        files = self.files if commit == self.tip else self.repository.files(commit)
        return {path: blob for path, blob in files.items() if self._is_wanted(path)}

    def uncommitted(self) -> list[str]:
        """The source files on disk or in the index that ``tip`` does not have as they are."""
        if not self.repository.has_checkout:
            return []
        return sorted(filter(self._is_wanted, Checkout(self.repository).uncommitted(self.tip)))

    @cached_property
    def activity(self) -> Activity:
        return Activity(self.repository, self.history_of(self.tip), self.selection, self.rules)

    def history_of(self, commit: str) -> History:
        return read_history(self.repository, commit, self._untraced())

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.repository, self.n_jobs)

    def _untraced(self) -> list[str]:
        """Tests and vendored code are most of many histories, so their lines are left out.

        A pattern is dropped if it hides a file that the user has brought back.
        """
        if not (self.selection.include or any("vendored" in t for t in self.attributes.values())):
            return list(_SKIPPABLE)
        default, role = Selection(), self.selection.role
        brought = [p for p in self.files if role(p) is Role.SOURCE and default.role(p) != role(p)]
        hiding = ((pattern, Selection(exclude=[pattern])) for pattern in _SKIPPABLE if brought)
        dropped = {p for p, by in hiding if any(by.role(path) is Role.EXCLUDED for path in brought)}
        return [pattern for pattern in _SKIPPABLE if pattern not in dropped]


@contextmanager
def open_repository(path: str | os.PathLike[str]) -> Iterator[Repository | None]:
    """The repository around a folder, or ``None`` if there is none."""
    if not Path(path).is_dir():
        found = "is a file" if Path(path).exists() else "does not exist"
        raise RepositoryError(f"{os.fspath(path)} {found}. Give a repository or a folder in one.")
    if (repository := Repository.find(path)) is None:
        yield None
    else:
        with repository:
            yield repository


@contextmanager
def open_codebase(path: Path, revision: str | None, **keywords: Any) -> Iterator[Codebase]:
    """The repository around a folder at a revision, for work that needs a history."""
    with open_repository(expand_home(path)) as repository:
        tip = require_commit(repository, path, revision)
        assert repository
        yield Codebase(repository, tip, **keywords)


def require_commit(repository: Repository | None, path: object, revision: str | None) -> str:
    """The id of the commit that ``revision`` names, by default the one checked out."""
    if repository is None:
        raise RepositoryError(f"{path} is not in a git repository, so it has no history.")
    if commit := repository.resolve(revision or "HEAD"):
        return commit
    if revision is None:
        raise RepositoryError(f"The repository at {path} has no commits yet.")
    hint = " The clone is shallow: try git fetch --unshallow." * bool(repository.boundary)
    raise RepositoryError(f"The repository at {path} has no commit {revision!r}.{hint}")
