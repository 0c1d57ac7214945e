"""Running jobs on a Dask cluster. Tables go out and results come back over Dask's own links."""

import secrets
import time
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from faultcast import progress
from faultcast.errors import FaultcastError, import_extra
from faultcast.model.versions import versions
from faultcast.study.jobs import Cargo, Job, Work
from faultcast.study.local import DIED
from faultcast.study.store import Result, Store
from faultcast.tables import Table

JOBS_PER_THREAD = 3  # handed out ahead, so that no worker waits
RECOUNT_SECONDS = 2


class ClusterError(FaultcastError):
    """The cluster cannot be reached, or cannot run this study."""


def run_on_cluster(
    work: Iterator[Work], store: Store, address: str, expected: dict[str, str]
) -> Generator[int]:
    """Run jobs on workers that have the ``expected`` versions, yielding counts of finished fits."""
    dask = import_extra("distributed", extra="dask", feature="--scheduler")
    try:
        client = dask.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Give the address that "
            "'dask scheduler' prints, such as tcp://host:8786."
        ) from error
    with client:
        try:
            yield from _run(client, work, store, expected)
        except (CancelledError, OSError) as error:
            raise ClusterError(
                f"Lost the scheduler at {address}. All finished fits are stored: run the same "
                "command again to go on."
            ) from error


def _run(
    client: Any, work: Iterator[Work], store: Store, expected: dict[str, str]
) -> Iterator[int]:
    from distributed import KilledWorker, as_completed

    topic = f"faultcast-{secrets.token_hex(8)}"
    client.subscribe_topic(topic, lambda event: store.put(Result(*event[1])))

    @lru_cache(1)
    def ship(table: Table) -> Any:
        # A task, unlike scattered data, is rebuilt if the workers that hold it die.
        with warnings.catch_warnings(action="ignore"):  # Dask frowns on large tasks
            return client.submit(partial(Cargo, *Cargo.of(table)), pure=False)

    numbered, finished = enumerate(work), as_completed(loop=client.loop)
    running: dict[Any, Job] = {}
    if not (threads := sum(client.nthreads().values())):
        progress.note("The scheduler has no workers yet. Waiting for one.")
    counted = time.monotonic()
    while True:
        if time.monotonic() > counted + RECOUNT_SECONDS:  # workers come and go
            threads, counted = sum(client.nthreads().values()), time.monotonic()
        room = JOBS_PER_THREAD * max(threads, 1) - len(running)
        for place, (table, job) in islice(numbered, max(room, 0)):
            task = partial(_work, job, topic, expected)
            future = client.submit(task, ship(table), key=f"{topic}-{place}", priority=-place)
            running[future] = job
            finished.add(future)
        if not running:
            return
        job = running.pop(future := next(finished))
        try:
            results = future.result()
        except KilledWorker:
            results = [Result(key, error=DIED) for key in job.recipes if not store.has(key)]
        for result in results:
            store.put(result)
        yield len(job.recipes)


def _work(job: Job, topic: str, expected: dict[str, str], cargo: Cargo) -> list[Result]:
    from distributed import get_worker

    for name, version in expected.items():
        if (found := versions(gans=True).get(name, "no copy")) != version:
            raise ClusterError(
                f"A worker has {found} of {name}, where this machine has {version}, so their "
                "results could differ. Install the same versions on all."
            )
    results = []
    for result in job.run(cargo):
        results.append(result)
        if len(results) < len(job.recipes):  # it need not wait for the rest of the job
            get_worker().log_event(topic, tuple(result))
    return results
