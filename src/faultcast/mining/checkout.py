"""What is not committed yet, as the index of the scratch repository."""

import os
from pathlib import Path

from faultcast.errors import RepositoryError
from faultcast.mining.git import FILE_MODES, Repository, as_text
from faultcast.mining.languages import language_of
from faultcast.mining.screening import MAX_BYTES

_SPARSE = b"sdir\0\0\0\0"  # the extension that marks an index as sparse
_KEEP_SPARSE = [
    word
    for setting in ("index.sparse", "core.sparseCheckout", "core.sparseCheckoutCone")
    for word in ("-c", setting)
]


class Checkout:
    """A work tree. The scratch repository starts with a copy of its index.

    Attributes
    ----------
    merging
        The commits that are being merged into it.
    """

    def __init__(self, repository: Repository) -> None:
        if not repository.has_checkout:
            raise RepositoryError(
                f"{repository.path} has no work tree, so nothing in it is uncommitted. Name a "
                "commit or a range."
            )
        self._repository = repository
        self.root = locate(repository, "--show-toplevel")
        folder = locate(repository, "--absolute-git-dir")
        # For the hooks of `git commit -a` or `git commit FILE`, git makes an index of its own.
        hooks = (self.root / os.environ.get("GIT_INDEX_FILE", "")).resolve()
        if (index := hooks if hooks.parent == folder else folder / "index").is_file():
            copy = repository.borrow(index, "index")
            for shared in folder.glob("sharedindex.*"):
                repository.borrow(shared, shared.name)
            if (cone := folder / "info/sparse-checkout").is_file() and _SPARSE in copy.read_bytes():
                repository.borrow(cone, "info/sparse-checkout")
                self._fill_in(copy)
        heads = folder / "MERGE_HEAD"
        self.merging = heads.read_text().split() if heads.exists() else []

    def require_resolved(self) -> None:
        if conflicts := self._list("--unmerged"):
            path = as_text(conflicts[0].partition(b"\t")[2])
            raise RepositoryError(f"{path} has a conflict. Resolve it, and stage it with git add.")

    def stage_everything(self) -> None:
        """As ``git add --all`` would, with no filter run, and no ignore file from outside."""
        staged = {
            path: facts.split()[:2]
            for facts, path in (entry.split(b"\t", 1) for entry in self._list("--stage"))
        }
        entries = []
        for path in self._unstaged():
            file, (mode, blob) = self.root / os.fsdecode(path), staged.get(path, (b"100644", b""))
            if file.is_file() and file.resolve() == file:
                mode = mode if mode in FILE_MODES else FILE_MODES[0]
                entries.append(b"%b %b\t%b\0" % (mode, self._store(file, blob).encode(), path))
            elif blob:
                entries.insert(0, b"0 %b\t%b\0" % (blob, path))
        self._git("update-index", "--replace", "-z", "--index-info", input=b"".join(entries))

    def uncommitted(self, commit: str) -> set[str]:
        """The paths that differ from a commit or are new, found without storing any file."""
        staged = self._git("diff-index", "--cached", "--name-only", "-z", commit, "--")
        return set(map(as_text, [*staged.split(b"\0")[:-1], *self._unstaged()]))

    def _unstaged(self) -> list[bytes]:
        excludes = self._repository.folder / "info/exclude"
        ignoring = ["--exclude-standard", *[f"--exclude-from={excludes}"] * excludes.is_file()]
        return list(dict.fromkeys(self._list("--modified", "--others", *ignoring)))

    def _fill_in(self, index: Path) -> None:
        """List the folders of a sparse index. Git would touch the real repository's trees."""
        listing = self._git(*_KEEP_SPARSE, "ls-files", "-z", "--sparse", "--stage", "-t")
        entries, absent = [], []
        for entry in listing.split(b"\0")[:-1]:
            facts, path = entry[2:].split(b"\t", 1)
            inside = [entry[2:]]
            if path.endswith(b"/"):
                tree = self._repository.run("ls-tree", "-rz", facts.split()[1].decode())
                inside = [each.replace(b"\t", b"\t" + path, 1) for each in tree.split(b"\0")[:-1]]
            entries += inside
            absent += [each.split(b"\t", 1)[1] for each in inside if entry.startswith(b"S")]
        index.unlink()
        self._git("update-index", "-z", "--index-info", input=b"\0".join([*entries, b""]))
        self._git("update-index", "-z", "--skip-worktree", "--stdin", input=b"\0".join(absent))

    def _store(self, file: Path, staged: bytes) -> str:
        if not (staged or language_of(file.name)):  # new data is only counted, and may be vast
            return self._repository.store(bytes(file))
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)  # enough to show that it is too large
        if b"\r\n" in content and b"\r\n" not in (self._repository.read(staged.decode()) or b""):
            content = content.replace(b"\r\n", b"\n")  # as core.autocrlf would
        return self._repository.store(content)

    def _list(self, *options: str) -> list[bytes]:
        return self._git("ls-files", "-z", *options).split(b"\0")[:-1]

    def _git(self, *arguments: str, input: bytes = b"") -> bytes:
        inside = "-C", str(self.root), "-c", "core.bare=false"
        return self._repository.run(*inside, *arguments, input=input, GIT_WORK_TREE=str(self.root))


def locate(repository: Repository, option: str) -> Path:
    """The folder that an option of ``git rev-parse`` names."""
    return Path(os.fsdecode(repository.ask("rev-parse", option).removesuffix(b"\n"))).resolve()
