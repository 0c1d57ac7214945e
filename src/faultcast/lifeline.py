"""Ties a local worker to the command that started it. It loads before anything heavy does."""

import os
import shutil
import signal
import threading
import time
from pathlib import Path

scratch_folders: set[Path] = set()  # the parent's, which it cannot remove once it is killed


def follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end soon after it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # where an orphan gets a new parent
        threading.Thread(target=_watch, args=(parent,), daemon=True).start()


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    for folder in list(scratch_folders):
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
