"""Spreading work over cores. The heavy loops release the GIL, so threads are enough."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral

from faultcast.errors import SettingsError


def count_threads(n_jobs: int | None) -> int:
    """Resolve scikit-learn's ``n_jobs``: ``None`` is one thread and -1 is one per core."""
    if n_jobs in (None, 1):
        return 1
    if not (isinstance(n_jobs, Integral) and 0 < abs(n_jobs) <= 1024):
        raise SettingsError(f"n_jobs must be from 1 to 1,024, or -1 for all cores, not {n_jobs!r}.")
    from joblib import cpu_count  # knows a container's quota

    return n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1)


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None
) -> Iterator[Result]:
    """``map``, in order. An error or Ctrl-C drops the work that has not started."""
    if len(items) < 2 or (n_threads := count_threads(n_jobs)) == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(n_threads)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
