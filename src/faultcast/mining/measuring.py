"""Measuring many files, on several cores when that pays."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice, starmap

from faultcast.errors import FaultcastError
from faultcast.lifeline import follow_parent
from faultcast.mining.languages import Language
from faultcast.mining.metrics import measure_source
from faultcast.mining.source import Source
from faultcast.threads import count_threads

Item = tuple[bytes, Language]

BATCH_BYTES = 250_000
BATCHES_WORTH_PROCESSES = 16  # they take about as long as starting the workers twice
_FILE_BYTES = 500  # what a file costs beyond its length


def measure_many(items: Iterable[Item], n_jobs: int | None = -1) -> Iterator[Source]:
    """Measure files in order, reading only a few megabytes ahead. -1 uses every core."""
    batches = _batches(items)
    first = list(islice(batches, BATCHES_WORTH_PROCESSES))
    is_enough = len(first) == BATCHES_WORTH_PROCESSES
    if is_enough and (n_workers := count_threads(n_jobs)) > 1:
        yield from map(Source.from_bytes, _in_processes(chain(first, batches), n_workers))
    else:
        yield from starmap(measure_source, chain.from_iterable(chain(first, batches)))


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item[0]) + _FILE_BYTES
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _measure_batch(batch: list[Item]) -> list[bytes]:
    """As stored, which is quicker to send than a pickle."""
    return [measure_source(content, language).to_bytes() for content, language in batch]


def _in_processes(batches: Iterator[list[Item]], n_workers: int) -> Iterator[bytes]:
    """The parser holds the GIL. loky's workers, unlike spawned ones, do not rerun the script."""
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(n_workers, initializer=follow_parent, initargs=(os.getpid(),))
    pending: deque[Future[list[bytes]]] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_measure_batch, batch))
            if len(pending) > 4 * n_workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool as error:
        raise FaultcastError(
            "A process died while measuring files, perhaps for lack of memory. Try --jobs 1."
        ) from error
    finally:
        for future in pending:
            future.cancel()
        pool.shutdown()
