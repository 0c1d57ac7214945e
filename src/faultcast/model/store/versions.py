"""Names, versions and promotion.

NAME/files/ID.faultcast   a model file, written first under a name that nobody else has
NAME/versions/N.json      its record, whose exclusive creation makes it version N
NAME/promoted.json        the version that NAME alone stands for
"""

import hashlib
import json
import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from faultcast import progress
from faultcast.errors import FaultcastError, SettingsError, did_you_mean
from faultcast.model.store.shelf import Shelf, StoreError, home_folder

if TYPE_CHECKING:
    from faultcast.model.trained import Model

FORMAT = 1
NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}"
REFERENCE = rf"({NAME})(?:@([0-9]{{1,9}}|latest|previous))?"


class NotInStoreError(FaultcastError, LookupError):
    """The store has no model or version of that name."""


class _DamagedError(StoreError):
    """A record makes no sense, though the store answers."""


@dataclass(frozen=True)
class Version:
    """What is known of a pushed model without loading it."""

    name: str
    version: int
    sha256: str
    size: int
    pushed: str
    method: str
    data: str | None
    verdict: str | None
    file: str

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


@dataclass(frozen=True)
class Listing:
    """A name, the version that it stands for, and the number of its newest."""

    name: str
    latest: int
    promoted: Version


class ModelStore:
    """Models in a folder or under an fsspec URL, which many processes may use at once.

    A *reference* is ``NAME`` for the promoted version, ``NAME@3``, ``NAME@latest``, or
    ``NAME@previous`` for the one that was promoted before. Version 1 starts out promoted.
    """

    def __init__(self, url: str | os.PathLike[str] | None = None) -> None:
        url = url or os.environ.get("FAULTCAST_REGISTRY") or home_folder() / "models"
        self._shelf = Shelf(os.fspath(url))
        self.location = self._shelf.location

    def push(self, name: str, content: bytes, source: str = "The file") -> Version:
        """Add the bytes of a model file as the next version of ``name``."""
        from faultcast.model.storage import model_from_bytes

        _check_name(name)
        model = model_from_bytes(content, source)
        about: dict[str, Any] = {
            "sha256": hashlib.sha256(content).hexdigest(),
            "size": len(content),
            "pushed": datetime.now(UTC).isoformat(timespec="seconds"),
            "method": _text(model.method),
            "data": _text(model.record.get("data")),
            "verdict": _text(model.verdict),
            "file": f"{secrets.token_hex(16)}.faultcast",
        }
        self._shelf.write(f"{name}/files/{about['file']}", content)
        number = max(self._numbers(name), default=0) + 1
        while not self._shelf.create(f"{name}/versions/{number}.json", _record(about)):
            number += 1
        return Version(name, number, **about)

    def promote(self, reference: str) -> Version:
        """Make a version the one that its name stands for. An older one rolls back."""
        chosen = self.find(reference)
        self.load(chosen)  # a damaged version must never go into service
        current = None
        with suppress(_DamagedError):  # which promoting mends
            current = self.promoted(chosen.name)
        if current != chosen.version:
            promotion = {"version": chosen.version, "previous": current}
            self._shelf.write(f"{chosen.name}/promoted.json", _record(promotion))
        return chosen

    def find(self, reference: str) -> Version:
        if not (parts := re.fullmatch(REFERENCE, reference)):
            raise SettingsError(
                f"{reference!r} does not name a stored model. Write NAME, NAME@3, NAME@latest or "
                "NAME@previous."
            )
        name, which = parts.groups()
        if which is None:
            return self._version(name, self.promoted(name))
        if which == "latest":
            return self._version(name, max(self._numbers(name), default=1))
        if which != "previous":
            return self._version(name, int(which))
        if (previous := self._promotion(name)["previous"]) is None:
            raise NotInStoreError(f"No version was promoted before {self.find(name)}.")
        return self._version(name, previous)

    def promoted(self, name: str) -> int:
        """The number that ``name`` stands for, in one small read."""
        _check_name(name)
        return self._promotion(name)["version"]

    def read(self, version: Version) -> bytes:
        """The model file as it was pushed."""
        content = self._shelf.read(f"{version.name}/files/{version.file}")
        if content is None or hashlib.sha256(content).hexdigest() != version.sha256:
            raise StoreError(
                f"The file of {version} is missing or does not match its checksum. Restore it "
                "from a backup, or push the model again."
            )
        return content

    def load(self, version: Version | str) -> Model:
        from faultcast.model.storage import model_from_bytes

        found = self.find(version) if isinstance(version, str) else version
        return model_from_bytes(self.read(found), str(found))

    def names(self) -> list[str]:
        """Every model with a finished push."""
        return list(self._latest())

    def listings(self) -> list[Listing]:
        """A model with a damaged record is left out, with a note, and hides no other."""
        listings = []
        for name, latest in self._latest().items():
            try:
                listings.append(Listing(name, latest, self.find(name)))
            except _DamagedError as error:
                progress.note(str(error))
        return listings

    def versions(self, name: str) -> list[Version]:
        """Oldest first."""
        _check_name(name)
        return [self._version(name, number) for number in self._numbers(name) or [1]]

    def check(self) -> None:
        """Raise `StoreError` unless the store answers."""
        self._shelf.names("")

    def _latest(self) -> dict[str, int]:
        names = (name for name in self._shelf.names("") if re.fullmatch(NAME, name))
        return {name: numbers[-1] for name in names if (numbers := self._numbers(name))}

    def _numbers(self, name: str) -> list[int]:
        files = self._shelf.names(f"{name}/versions")
        return sorted(int(file[:-5]) for file in files if re.fullmatch(r"[0-9]+\.json", file))

    def _version(self, name: str, number: int) -> Version:
        key = f"{name}/versions/{number}.json"
        if (about := self._document(key)) is None:
            if numbers := self._numbers(name):
                raise NotInStoreError(
                    f"{name} has no version {number}. Its latest is {numbers[-1]}."
                )
            names = self.names()
            hint = did_you_mean(name, names) if names else "It is empty: push a model first."
            raise NotInStoreError(f"The store has no model '{name}'. {hint}")
        try:
            version = Version(name, number, **about)
            if re.fullmatch(r"[0-9a-f]+\.faultcast", version.file):
                return version
        except TypeError:
            pass
        raise self._damaged(key)

    def _promotion(self, name: str) -> dict[str, Any]:
        key = f"{name}/promoted.json"
        if (found := self._document(key)) is None:
            return {"version": 1, "previous": None}
        match found:
            case {"version": int(), "previous": int() | None}:
                return found
        raise self._damaged(key)

    def _document(self, key: str) -> dict[str, Any] | None:
        if (content := self._shelf.read(key)) is None:
            return None
        try:
            document = json.loads(content)
            format = document.pop("format")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._damaged(key) from error
        if format != FORMAT:
            raise StoreError(
                f"{key} has format {format}, and this faultcast reads format {FORMAT}. Upgrade "
                "faultcast."
            )
        return document

    def _damaged(self, key: str) -> StoreError:
        return _DamagedError(
            f"{key} in {self.location} is damaged. Restore it from a backup, or promote a sound "
            "version."
        )


def _check_name(name: str) -> None:
    if not re.fullmatch(NAME, name):
        raise SettingsError(
            f"{name!r} cannot name a model. Use up to 100 letters, digits, dots, hyphens and "
            "underscores, starting with a letter or digit."
        )


def _text(value: object) -> str | None:
    """A table's file name can hold bytes that are not UTF-8."""
    return None if value is None else str(value).encode(errors="replace").decode()


def _record(fields: dict[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, **fields}, indent=1).encode()
