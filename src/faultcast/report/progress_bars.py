"""Progress on standard error: bars on a terminal, and occasional lines in a log."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from faultcast.progress import Advance, Listener
from faultcast.report.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

SECONDS_BETWEEN_LINES = 10


class StderrListener(Listener):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars: Progress | None = None

    def note(self, message: str) -> None:
        try:
            print(printable(message), file=sys.stderr, flush=True)
        except OSError:  # the log is full or its reader has gone, which is no reason to stop
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())

    def task(self, description: str, total: int | None) -> AbstractContextManager[Advance]:
        return (self._bar if sys.stderr.isatty() else self._log)(printable(description), total)

    @contextmanager
    def _log(self, description: str, total: int | None) -> Iterator[Advance]:
        started = said = time.monotonic()
        done = 0

        def advance(steps: int) -> None:
            nonlocal done, said
            with self._lock:
                done, now = done + steps, time.monotonic()
                if done and now - said >= SECONDS_BETWEEN_LINES:
                    said, left = now, (now - started) / done * ((total or 0) - done)
                    rest = f" of {total:,}, about {duration(left)} left" if total else ""
                    self.note(f"{description}: {done:,}{rest}")

        yield advance

    @contextmanager
    def _bar(self, description: str, total: int | None) -> Iterator[Advance]:
        with self._lock:
            bars = self._bars = self._bars or _new_bars()
            task = bars.add_task(description, total=total)
            bars.start()
        try:
            yield lambda steps: bars.advance(task, steps)
        finally:
            with self._lock:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()
                    self._bars = None


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _new_bars() -> Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=3600,
    )
