"""Files in a folder or under an fsspec URL, each seen whole or not at all."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from faultcast.errors import FaultcastError, import_extra
from faultcast.files import write_atomically


class StoreError(FaultcastError):
    """The model store cannot be reached, or what it holds is damaged."""


def home_folder() -> Path:
    """``FAULTCAST_HOME`` or the user's data folder. Unlike the cache, it must not be lost."""
    return Path(os.environ.get("FAULTCAST_HOME") or platformdirs.user_data_dir("faultcast"))


class Shelf:
    """Bytes by key, where a key is a relative path that this package has made."""

    def __init__(self, url: str) -> None:
        import fsspec

        self.location = re.sub(r"(?<=//)[^/]*@", "", url)  # without any password
        options = {}
        if url.startswith(("s3://", "s3a://")):
            import_extra("s3fs", extra="s3", feature="A store on S3")
            options = {"use_listings_cache": False}
        with self._guarded():
            self._files, self._root = fsspec.url_to_fs(url, **options)
        self._is_local = "file" in self._files.protocol
        if self._is_local and self._files.isfile(self._root):
            raise StoreError(f"{self.location} is a file, and a store is a folder. Name another.")

    def read(self, key: str) -> bytes | None:
        with self._guarded():
            try:
                return self._files.cat_file(self._path(key))
            except FileNotFoundError as error:
                _require_bucket(error)
                return None

    def names(self, folder: str) -> list[str]:
        with self._guarded():
            self._files.invalidate_cache()
            try:
                paths = self._files.ls(self._path(folder), detail=False)
            except (FileNotFoundError, NotADirectoryError) as error:
                _require_bucket(error)
                return []
        return sorted(path.rstrip("/").rpartition("/")[2] for path in paths)

    def write(self, key: str, content: bytes) -> None:
        """Replace whatever is there."""
        path = self._path(key)
        with self._guarded():
            if self._is_local:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, content)
            else:
                self._files.pipe_file(path, content)

    def create(self, key: str, content: bytes) -> bool:
        """Write unless the key is taken. Of several writers, exactly one is told true."""
        with self._guarded():
            try:
                if self._is_local:
                    self._link(key, content)
                else:
                    self._files.pipe_file(self._path(key), content, mode="create")
            except OSError:
                # Servers differ in how they refuse, and a retried write is refused by its own
                # first attempt. What is there now settles both.
                if (found := self.read(key)) is None:
                    raise
                return found == content
        return True

    def _link(self, key: str, content: bytes) -> None:
        """A file that is opened exclusively can be seen half written. A hard link cannot."""
        draft = f"{key}.{secrets.token_hex(8)}.draft"
        self.write(draft, content)
        try:
            os.link(self._path(draft), self._path(key))
        finally:
            Path(self._path(draft)).unlink()

    def _path(self, key: str) -> str:
        return f"{self._root.rstrip('/')}/{key}"

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except FaultcastError:
            raise
        except Exception as error:  # each back end raises classes of its own
            raise StoreError(
                f"Cannot use the model store at {self.location} ({error}). Check its address, "
                "your access to it, and that it has room."
            ) from error


def _require_bucket(error: OSError) -> None:
    """A misspelt bucket must not pass for an empty store."""
    if "NoSuchBucket" in str(error.__cause__):
        raise error
