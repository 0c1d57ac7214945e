"""What is worth keeping between runs. Anything here can be made again, so no fault is an error."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from faultcast import progress
from faultcast._version import __version__
from faultcast.files import cache_folder, write_atomically
from faultcast.mining.leftovers import sweep

FORMAT = 5  # raise it when the same commits would be read or learned from differently


class Cache:
    """Named entries for one repository, each valid for one key."""

    def __init__(self, repository: Path) -> None:
        self.folder = (
            cache_folder("repositories") / hashlib.sha256(bytes(repository)).hexdigest()[:16]
        )

    def load(self, name: str, key: Any) -> dict[str, bytes] | None:
        """The parts that were saved under this name and key, if they are whole."""
        with suppress(OSError, safetensors.SafetensorError):
            stored = safetensors.deserialize((self.folder / name).read_bytes())
            parts = {part: bytes(tensor["data"]) for part, tensor in stored}
            if parts.pop("seal", None) == _seal(parts, key):
                return parts
        return None

    def save(self, name: str, key: Any, parts: Mapping[str, bytes]) -> None:
        sealed = {**parts, "seal": _seal(parts, key)}
        arrays = {part: np.frombuffer(content, np.uint8) for part, content in sealed.items()}
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            sweep(self.folder, ".*.draft")
            write_atomically(self.folder / name, safetensors.numpy.save(arrays))
        except OSError as error:
            _note_once(
                f"Could not write to the cache at {self.folder} ({error.strerror}), so the next "
                "run will start afresh. Set FAULTCAST_CACHE to a folder that can be written."
            )


_note_once = lru_cache(1)(progress.note)


def _seal(parts: Mapping[str, bytes], key: Any) -> bytes:
    sums = {part: zlib.crc32(content) for part, content in parts.items()}
    facts = json.dumps([FORMAT, __version__, key, sums], sort_keys=True)
    return hashlib.sha256(facts.encode()).digest()
