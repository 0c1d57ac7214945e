"""A revision's commits, in the order in which they reached its branch, with their diffs."""

import re
import subprocess
from collections import deque
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, NamedTuple, cast

from faultcast.mining.git import GitError, Repository, as_text
from faultcast.mining.messages import TRAILER_LIMIT
from faultcast.mining.patches import DIFF_OPTIONS, FileChange, parse_diff, split_commits

LONGEST_MESSAGE = 10_000
_FIELDS = ("%H", "%P", "%ct", "%an", "%ae", "%B")
_BATCH = 1000


class Commit(NamedTuple):
    """A merge's ``parents`` start with the one that its diff is taken against."""

    id: str
    parents: tuple[str, ...]
    committed: int
    name: str
    email: str
    message: str
    on_mainline: bool = False


def last_shared(repository: Repository, tip: str, known: Container[str]) -> str | None:
    """The newest of ``known`` on the mainline of ``tip``, which is its chain of first parents."""
    process: subprocess.Popen[bytes]
    with repository.stream("rev-list", "--first-parent", tip) as process:
        ids = (line.decode().strip() for line in cast(IO[bytes], process.stdout))
        return next((id for id in ids if id in known), None)


def list_commits(
    repository: Repository, tip: str, after: str | None, known: Container[str]
) -> list[Commit]:
    """The commits up to ``tip``, each merge straight after the commits that it brought in.

    What precedes a mainline commit is then exactly its ancestors, whatever the dates say.
    """
    span = [tip, f"^{after}"] if after else [tip]
    output = repository.run("log", "-z", f"--format={'%x00'.join(_FIELDS)}", *span, "--")
    fields = iter(as_text(output).split("\0"))
    waiting = {
        id: Commit(id, tuple(parents.split()), _time(at), name, email, message)
        for id, parents, at, name, email, message in zip(*[fields] * len(_FIELDS), strict=False)
        if id not in known  # clock skew can make git list some of the ancestors of ``after``
    }
    mainline = []
    while tip in waiting:
        mainline.append(waiting.pop(tip))
        tip = next(iter(mainline[-1].parents), "")
    ordered: list[Commit] = []
    for commit in reversed(mainline):
        ordered += [*_branch_of(commit, waiting), commit._replace(on_mainline=True)]
    return [commit._replace(message=_abridged(commit.message)) for commit in ordered]


def _abridged(message: str) -> str:
    """Its start, and the end that holds its trailers."""
    return message[:LONGEST_MESSAGE] + message[LONGEST_MESSAGE:][-TRAILER_LIMIT:]


def _time(field: str) -> int:
    return int(field) if field.isdecimal() and len(field) < 12 else 0


def _branch_of(merge: Commit, waiting: dict[str, Commit]) -> list[Commit]:
    """Take the ancestors of ``merge`` out of ``waiting``, parents first."""
    branch: dict[str, Commit] = {}
    path = [merge]
    while path:
        if parent := next((id for id in path[-1].parents if id in waiting), None):
            path.append(waiting.pop(parent))
        elif (commit := path.pop()) is not merge:
            # A branch that catches up with the mainline differs least from the mainline.
            if len(commit.parents) == 2 and commit.parents[1] not in branch:
                commit = commit._replace(parents=commit.parents[::-1])
            branch[commit.id] = commit
    return list(branch.values())


def plain_merges(repository: Repository, commits: Sequence[Commit]) -> set[str]:
    """The merges that take each file whole from one of their parents, as most do."""
    if not (merges := {commit.id for commit in commits if len(commit.parents) > 1}):
        return merges
    ids = "".join(f"{commit.id}\n" for commit in commits if commit.id in merges).encode()
    output = repository.run("diff-tree", "--stdin", "-r", "-c", "--raw", input=ids)
    return merges - {id.decode() for id in re.findall(rb"(?m)^(\w+)\n:", output)}


def read_diffs(
    repository: Repository, commits: Sequence[Commit], absent: list[str]
) -> Iterator[list[FileChange]]:
    """Each commit's changes. Git works ahead on other cores while the caller reads.

    Blobs that the repository turns out to lack are added to ``absent``.
    """
    done = 0
    try:
        for changes in _read_ahead(repository, commits):
            yield changes
            done += 1
    except GitError:
        lacking = repository.absent(_blobs_of(repository, commits[done:]))
        if not lacking:
            raise
        absent += lacking
        repository.stand_in_for(lacking)
        yield from _read_ahead(repository, commits[done:])


def _read_ahead(repository: Repository, commits: Sequence[Commit]) -> Iterator[list[FileChange]]:
    batches = [commits[start : start + _BATCH] for start in range(0, len(commits), _BATCH)]
    with ThreadPoolExecutor(2) as pool:
        jobs = (pool.submit(_diff, repository, batch, *DIFF_OPTIONS) for batch in batches)
        ahead = deque(job for _, job in zip(range(2), jobs, strict=False))
        for batch in batches:
            output = ahead.popleft().result()
            if job := next(jobs, None):
                ahead.append(job)
            yield from map(parse_diff, split_commits(output, [commit.id for commit in batch]))


def _diff(repository: Repository, commits: Sequence[Commit], *options: str) -> bytes:
    pairs = "".join(" ".join([commit.id, *commit.parents[:1]]) + "\n" for commit in commits)
    return repository.run(
        "diff-tree", "--stdin", "--root", "--always", *options, input=pairs.encode()
    )


def _blobs_of(repository: Repository, commits: Sequence[Commit]) -> list[str]:
    entries = _diff(repository, commits, "-r", "--raw", "--no-abbrev").split(b"\n")
    sides = (entry[1:].split(b" ", 4) for entry in entries if entry.startswith(b":"))
    return sorted(
        {
            blob.decode()
            for old_mode, mode, old, new, _ in sides
            for kind, blob in ((old_mode, old), (mode, new))
            if kind not in (b"000000", b"160000")  # no file, and a submodule's commit
        }
    )
