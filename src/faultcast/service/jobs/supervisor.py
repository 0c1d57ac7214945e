"""Starting processes that end with their parent, and starting workers again when they die."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from faultcast.service.database import Database, new_id

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# The lifeline comes before the slow imports. -P keeps the working folder's code from being run.
_START = (
    "import sys; from faultcast.lifeline import follow_parent; "
    "follow_parent(int(sys.argv[1])); from faultcast.service.jobs.{} import main; "
    "main(*sys.argv[2:])"
)


def spawn(module: str, database: Database, *arguments: str) -> subprocess.Popen[bytes]:
    """Call ``main`` of a module of this package. The database's password stays out of ``ps``."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START.format(module), str(os.getpid()), *arguments],
        env=os.environ | _ONE_THREAD | {"FAULTCAST_DATABASE": database.url},
        stdin=subprocess.DEVNULL,
    )


def run_as_daemon() -> None:
    """Log warnings with their time, and take SIGTERM as Ctrl-C."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    for name in ("faultcast", "uvicorn"):
        logging.getLogger(name).addHandler(handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@contextmanager
def running_workers(database: Database, count: int) -> Iterator[None]:
    stop = threading.Event()
    threads = [threading.Thread(target=_keep_alive, args=(database, stop)) for _ in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _keep_alive(database: Database, stop: threading.Event) -> None:
    id = new_id()  # a successor with the same id resumes the job without waiting for the lease
    while not stop.is_set():
        with spawn("worker", database, id) as worker:
            while worker.poll() is None and not stop.wait(0.2):
                pass
            worker.kill()  # there is no gentler way to stop: a job survives this one
        if not stop.wait(1):
            logging.getLogger("faultcast").warning(
                "A job worker ended with code %s. Starting another.", worker.returncode
            )
