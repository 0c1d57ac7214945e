"""Reading a repository with the ``git`` program, out of reach of anybody's settings.

Only `Repository.ask` sees the user's configuration, to find the repository and resolve names.
Everything else runs in an empty scratch repository that borrows the real one's objects. No
setting, attribute, hook, diff driver or remote exists there, and nothing can be written back.
"""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Self, cast

from faultcast.errors import RepositoryError
from faultcast.mining.leftovers import sweep

LARGEST_FILE = 2**21  # git treats larger files as binary, so their lines are not traced
FILE_MODES = (b"100644", b"100755")  # not symbolic links or submodules
_NO_TREE = re.compile("unable to read tree|not a tree object|Could not read")
_SCRATCH = "faultcast-git-"
# Otherwise glibc returns each diff's buffers to the system, which costs git a tenth of its time.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**22)}


class GitError(RepositoryError):
    """A git command failed."""


def as_text(name: bytes) -> str:
    """A path or message as text, with bytes that are not UTF-8 spelt out."""
    return name.decode(errors="backslashreplace")


class Repository:
    """An open repository. Use it in a ``with`` block.

    Attributes
    ----------
    folder : Path
        The git directory, which worktrees share.
    prefix : str
        The subfolder that was opened, such as ``"src/"``, or ``""``.
    boundary : list of str
        The commits at which a shallow clone's history was cut.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        asked = "--is-inside-work-tree", "--show-object-format", "--show-prefix", "--git-common-dir"
        facts = self.ask("rev-parse", *asked)
        inside, hash_name, prefix, folder = facts.removesuffix(b"\n").split(b"\n", 3)
        self.has_checkout = inside == b"true"
        self.hash_name, self.prefix = hash_name.decode(), as_text(prefix)
        self.folder = (self.path / os.fsdecode(folder)).resolve()
        shallow = self.folder / "shallow"
        self.boundary = sorted(shallow.read_text().split()) if shallow.exists() else []
        self._exits = ExitStack()

    @classmethod
    def find(cls, path: str | os.PathLike[str]) -> Self | None:
        """The repository that holds the folder ``path``, if one does."""
        around = Path(path).resolve().joinpath(".git").parents
        if not shutil.which("git") and not any((folder / ".git").exists() for folder in around):
            return None  # a plain folder needs no git
        try:
            return cls(path)
        except GitError as error:
            if "not a git repository (or any" in str(error):
                return None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._exits.close()

    @property
    def name(self) -> str:
        """The name of the repository's folder, with any subfolder that was opened."""
        folder = self.folder.parent if self.folder.name == ".git" else self.folder
        name = as_text(os.fsencode(folder.name)).removesuffix(".git")
        return f"{name}/{self.prefix}".rstrip("/")

    def ask(self, *arguments: str) -> bytes:
        """Run a command that only looks up names, in the real repository."""
        env = _without_git_variables(keep="GIT_CONFIG") | {"GIT_NO_REPLACE_OBJECTS": "1"}
        safely = ["-c", "protocol.allow=never", "-c", "core.fsmonitor=false"]
        return _run(["-C", str(self.path), *safely, *arguments], env, b"")

    def resolve(self, revision: str) -> str | None:
        """The id of the commit that ``revision`` names, if it names one."""
        with suppress(GitError, ValueError):
            named = self.ask("rev-parse", "--verify", "--end-of-options", revision).decode().strip()
            if named.isalnum():  # not ``^main``, which rules a commit out
                return self.run("rev-parse", "--verify", f"{named}^{{commit}}").decode().strip()
        return None

    def run(self, *arguments: str, input: bytes = b"", **variables: str) -> bytes:
        """Run a command in the scratch repository."""
        try:
            return _run(arguments, self._env | variables, input, self._scratch)
        except GitError as error:
            if _NO_TREE.search(str(error)) and any(self.folder.glob("objects/pack/*.promisor")):
                raise RepositoryError(
                    "This partial clone lacks the lists of files in its commits, as one made with "
                    "--filter=tree:0 does. Run: git fetch --refetch --no-filter"
                ) from error
            raise

    @contextmanager
    def stream(self, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        """Like `run`, for a reader that talks to git or may stop early."""
        process = subprocess.Popen(
            ["git", *arguments],
            cwd=self._scratch,
            env=self._env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        with suppress(BrokenPipeError), process:
            try:
                yield process
            finally:
                process.kill()

    def files(self, commit: str) -> dict[str, str]:
        """The blob id of each regular file in a commit."""
        entries = (e.split(b"\t", 1) for e in self.run("ls-tree", "-rz", commit).split(b"\0") if e)
        return {
            as_text(path): facts[12:].decode() for facts, path in entries if facts[:6] in FILE_MODES
        }

    def describe(self, name: bytes) -> tuple[str, int] | None:
        """The id and size of a blob, named by id or as ``commit:path``, if it is here."""
        return None if b"\n" in name else _request(self._describer, name)

    def read(self, blob: str) -> bytes | None:
        """A blob's content, if it is here."""
        if found := _request(self._reader, blob.encode()):
            return cast(IO[bytes], self._reader.stdout).read(found[1] + 1)[:-1]
        return None

    def absent(self, blobs: Iterable[str]) -> list[str]:
        """Those of ``blobs`` that this copy lacks, as a partial clone does."""
        names = "".join(f"{blob}\n" for blob in blobs).encode()
        answers = self.run("cat-file", "--batch-check=%(objectname)", input=names).decode()
        return [line.split()[0] for line in answers.splitlines() if line.endswith(" missing")]

    def store(self, content: bytes) -> str:
        """Give the scratch repository a blob. Git itself would touch any copy in the real one."""
        stored = b"blob %d\0%b" % (len(content), content)
        blob = hashlib.new(self.hash_name, stored).hexdigest()
        (folder := self._scratch / "objects" / blob[:2]).mkdir(exist_ok=True)
        (folder / blob[2:]).write_bytes(zlib.compress(stored, 1))
        return blob

    def borrow(self, file: Path, name: str) -> Path:
        """Give the scratch repository a copy of a file, with the times that git relies on."""
        copy, content = self._scratch / name, file.read_bytes()
        try:
            copy.write_bytes(content)
        except OSError as error:  # a full disk names no file
            raise OSError(error.errno, error.strerror, os.fspath(copy)) from error
        shutil.copystat(file, copy)
        return copy

    def compare(self, old: bytes, new: bytes) -> bytes:
        """The patch between two texts, whatever git would make of the files that they are from."""
        patch = self.run("diff", "--text", "--unified=0", self.store(old), self.store(new), "--")
        return patch.removesuffix(b"\n")

    def set_attributes(self, lines: Iterable[str]) -> None:
        """Give the scratch repository these lines of gitattributes."""
        (self._scratch / "info/attributes").write_bytes("\n".join([*lines, ""]).encode())

    def stand_in_for(self, blobs: Iterable[str]) -> None:
        """Let diffs see each absent blob as a binary file of its own, where git would stop."""
        stand_ins = {blob: self.store(b"\0" + blob.encode()) for blob in blobs}
        references = (f"{stand_in} refs/replace/{blob}\n" for blob, stand_in in stand_ins.items())
        with (self._scratch / "packed-refs").open("ab") as file:
            file.write("".join(references).encode())

    @cached_property
    def _scratch(self) -> Path:
        sweep(Path(tempfile.gettempdir()), f"{_SCRATCH}*")
        folder = Path(self._exits.enter_context(tempfile.TemporaryDirectory(prefix=_SCRATCH)))
        for name in ("objects/info", "refs", "info"):
            (folder / name).mkdir(parents=True)
        config = (
            f"[core]\nrepositoryformatversion=1\nbare=true\nbigFileThreshold={LARGEST_FILE}\n"
            f"[extensions]\nobjectFormat={self.hash_name}\n"
        )
        (folder / "config").write_bytes(config.encode())
        (folder / "HEAD").write_bytes(b"ref: refs/heads/none\n")
        (folder / "objects/info/alternates").write_bytes(bytes(self.folder / "objects") + b"\n")
        if self.boundary:
            (folder / "shallow").write_bytes("".join(f"{id}\n" for id in self.boundary).encode())
        return folder

    @cached_property
    def _env(self) -> dict[str, str]:
        home = dict.fromkeys(["GIT_DIR", "HOME", "XDG_CONFIG_HOME"], str(self._scratch))
        no_system = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
        return _without_git_variables() | home | no_system | _KEEP_MEMORY

    @cached_property
    def _reader(self) -> subprocess.Popen[bytes]:
        return self._exits.enter_context(self.stream("--no-replace-objects", "cat-file", "--batch"))

    @cached_property
    def _describer(self) -> subprocess.Popen[bytes]:
        check = self.stream("--no-replace-objects", "cat-file", "--batch-check")
        return self._exits.enter_context(check)


def _without_git_variables(keep: str | tuple[()] = ()) -> dict[str, str]:
    """A hook's ``GIT_DIR`` would otherwise lead to another repository than the one asked for."""
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(keep)}
    return env | {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}


def _run(
    arguments: Iterable[str], env: dict[str, str], input: bytes, folder: Path | None = None
) -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments], input=input, capture_output=True, env=env, cwd=folder
        )
    except FileNotFoundError as error:
        raise RepositoryError(
            "The git program was not found. Install git 2.30 or later."
        ) from error
    if done.returncode:
        complaint = " ".join(as_text(done.stderr).removeprefix("fatal:").split())
        raise GitError(f"git could not read the repository: {complaint}")
    return done.stdout


def _request(process: subprocess.Popen[bytes], name: bytes) -> tuple[str, int] | None:
    """Ask ``git cat-file`` for a blob, and read the line that heads its answer."""
    questions, answers = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
    questions.write(name + b"\n")
    questions.flush()
    match answers.readline().split():
        case [blob, b"blob", size] if size.isdigit():
            return blob.decode(), int(size)
        case []:
            raise GitError(f"git could not read {as_text(name)}. Check it with: git fsck")
    return None
