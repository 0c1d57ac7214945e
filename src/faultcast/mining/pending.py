"""A change under review: a commit, a range, the staged changes or the working tree."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from faultcast.errors import RepositoryError, SettingsError
from faultcast.mining import log
from faultcast.mining.checkout import Checkout
from faultcast.mining.codebase import open_repository, require_commit
from faultcast.mining.git import GitError, Repository, as_text
from faultcast.mining.languages import language_of
from faultcast.mining.log import Commit
from faultcast.mining.merges import own_work
from faultcast.mining.patches import DIFF_OPTIONS, FileChange, parse_diff
from faultcast.mining.updating import show_lines

MOST_COMMITS = 5000
_RANGE = re.compile(r"(.*?)\.\.\.?(.*)", re.DOTALL)


@dataclass(frozen=True, eq=False, repr=False)
class Pending:
    """A first commit has neither ``target`` nor ``base``, and uncommitted work has no ``head``.

    Attributes
    ----------
    target, base
        The commit that the change is to join, and the last one that the two share.
    files
        The whole difference from ``base``.
    commits
        Those of a range that has several, parents first.
    """

    repository: Repository
    title: str
    target: str | None
    base: str | None
    head: str | None
    files: list[FileChange]
    commits: list[Commit] = field(default_factory=list)

    def read_target(self, path: str) -> bytes | None:
        """A file as the target has it, by its path from the root."""
        found = self.target and self.repository.describe(os.fsencode(f"{self.target}:{path}"))
        return self.repository.read(found[0]) if found else None

    def diffs(self) -> Iterator[tuple[Commit, list[FileChange], list[FileChange]]]:
        """Each of ``commits``, with its diff and the part of that which is its own work."""
        show_lines(self.repository)
        diffs = list(log.read_diffs(self.repository, self.commits, []))
        for commit, files in zip(self.commits, diffs, strict=True):
            others = [_diff(self.repository, id, commit.id) for id in commit.parents[1:]]
            yield commit, files, own_work(files, others)


@contextmanager
def open_pending(
    path: str | os.PathLike[str], range: str | None, *, staged: bool, worktree: bool
) -> Iterator[Pending]:
    """With none of these chosen, it is the working tree, or the last commit if that is clean."""
    if (range is not None) + staged + worktree > 1:
        raise SettingsError("Give only one of a range, --staged and --worktree.")
    if range == "":
        raise SettingsError(
            "The range is empty text. Name a commit, or a range such as main..HEAD."
        )
    with open_repository(path) as repository:
        if repository is None:
            raise RepositoryError(
                f"{os.fspath(path)} is not in a git repository, so it has no change to review. "
                "Name one with --repo."
            )
        show_lines(repository)
        if staged or worktree or (range is None and repository.has_checkout):
            uncommitted = _uncommitted(repository, staged=staged)
            # A stray report or log must not stand in for the last commit.
            is_work = (
                file.old_blob or language_of(as_text(file.path)) for file in uncommitted.files
            )
            if staged or worktree or any(is_work):
                yield uncommitted
                return
        yield _committed(repository, range)


def _uncommitted(repository: Repository, *, staged: bool) -> Pending:
    checkout, base = Checkout(repository), repository.resolve("HEAD")
    if staged:
        checkout.require_resolved()
    else:
        checkout.stage_everything()
    others = [_diff(repository, commit, None) for commit in checkout.merging]
    files = own_work(_diff(repository, base, None), others)
    title = "the staged changes" if staged else "the working tree"
    return Pending(repository, title, base, base, None, files)


def _committed(repository: Repository, range: str | None) -> Pending:
    if ends := _RANGE.fullmatch(range or ""):
        target, head = (_require(repository, end or "HEAD") for end in ends.groups())
        title = ends[0]
    else:
        head = _require(repository, range)
        title = f"commit {head[:10]}"
        if head in repository.boundary and _has_parent(repository, head):
            raise _too_shallow(f"the parent of {title}")
        if not (target := repository.resolve(f"{head}^") or ""):
            return Pending(repository, title, None, None, head, _diff(repository, None, head))
    base = _merge_base(repository, target, head, title)
    commits = log.list_commits(repository, head, target, ())
    if any(commit.id in repository.boundary for commit in commits):
        raise _too_shallow(f"the first commits of {title}")
    if len(commits) > MOST_COMMITS:
        raise RepositoryError(
            f"{title} holds {len(commits):,} commits, over the limit of {MOST_COMMITS:,} for a "
            "review. Check its base, or use faultcast scan."
        )
    files = _diff(repository, base, head)
    return Pending(repository, title, target, base, head, files, commits * (len(commits) > 1))


def _has_parent(repository: Repository, commit: str) -> bool:
    """Whatever a shallow clone pretends."""
    return b"\nparent " in repository.run("cat-file", "commit", commit).partition(b"\n\n")[0]


def _require(repository: Repository, revision: str | None) -> str:
    if revision and repository.boundary and not repository.resolve(revision):
        raise _too_shallow(revision, _refspec(repository, re.split(r"[~^]", revision)[0]))
    return require_commit(repository, repository.path, revision)


def _refspec(repository: Repository, name: str) -> list[str]:
    """What to fetch so that ``name`` exists, since a shallow clone usually has one branch."""
    if repository.resolve(name) or re.fullmatch(r"[0-9a-f]{7,39}", name):
        return []
    if re.fullmatch(r"[0-9a-f]{40,64}", name):
        return ["origin", name]
    branch = name.removeprefix("origin/")
    return ["origin", f"{branch}:{name if branch == name else f'refs/remotes/{name}'}"]


def _merge_base(repository: Repository, target: str, head: str, title: str) -> str:
    with suppress(GitError):
        return repository.run("merge-base", target, head).decode().strip()
    if repository.boundary:
        raise _too_shallow(f"the base of {title}")
    raise RepositoryError(f"The two ends of {title} share no history. Check the first one.")


def _too_shallow(what: str, refspec: Sequence[str] = ()) -> RepositoryError:
    command = shlex.join(["git", "fetch", "--unshallow", *refspec])
    return RepositoryError(f"This clone is shallow, and lacks {what}. Run: {command}")


def _diff(repository: Repository, old: str | None, new: str | None) -> list[FileChange]:
    """From a commit or from nothing, to a commit or to the scratch repository's index."""
    if new is not None:
        [files] = log.read_diffs(repository, [unsigned(new, (old,) if old else ())], [])
        return files
    nothing = hashlib.new(repository.hash_name, b"tree 0\0").hexdigest()
    options = "--cached", "--ita-invisible-in-index", *DIFF_OPTIONS
    return parse_diff(repository.run("diff-index", *options, old or nothing, "--"))


def unsigned(id: str, parents: tuple[str, ...] = (), time: int = 0) -> Commit:
    """A commit with no author or message."""
    return Commit(id, parents, time, "", "", "")
