"""Clearing away what a killed run left behind."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

_ABANDONED = 6 * 3600  # seconds, which is far longer than any run


def sweep(folder: Path, pattern: str) -> None:
    """Remove the matching files and folders that are too old to be in use."""
    for path in folder.glob(pattern):
        with suppress(OSError):  # it is another user's, or another run has just removed it
            if time.time() - path.lstat().st_mtime > _ABANDONED:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
