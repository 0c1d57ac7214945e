"""Wall time, CPU time and peak memory of all the processes that a benchmark has started."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

FAULTCAST = Path(sys.executable).with_name("faultcast")
SAMPLE_SECONDS = 0.05


class Cost(NamedTuple):
    seconds: float
    cpu: float
    mib: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.cpu:.2f} CPU s, {self.mib:,.0f} MiB"


def cost_of(work):
    """What this process's descendants use while ``work`` runs. Their memory is added up."""
    peak, done = 0, threading.Event()

    def watch():
        nonlocal peak
        while True:
            peak = max(peak, _total(lambda process: process.memory_info().rss))
            if done.wait(SAMPLE_SECONDS):
                return

    watcher = threading.Thread(target=watch)
    cpu, started = _cpu(), time.perf_counter()
    watcher.start()
    try:
        work()
        seconds = time.perf_counter() - started
    finally:
        done.set()
        watcher.join()
    return Cost(seconds, _cpu() - cpu, peak / 2**20)


def run(*command, folder=None):
    """Run a program to its end, without its output or, where it has any, its telemetry."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"DO_NOT_TRACK": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")


def _cpu():
    """A process's first four times are its own and those of the children that it has waited for."""
    return sum(os.times()[2:4]) + _total(lambda process: sum(process.cpu_times()[:4]))


def _total(figure):
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += figure(process)
    return total
