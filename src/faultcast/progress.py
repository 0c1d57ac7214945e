"""How long work tells of itself. The library is silent until a `Listener` is installed."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Advance = Callable[[int], None]


class Listener:
    """Hears of progress, possibly from several threads. This one only logs."""

    def note(self, message: str) -> None:
        logging.getLogger("faultcast").info(message)

    def task(self, description: str, total: int | None) -> AbstractContextManager[Advance]:
        return nullcontext(lambda steps: None)


_listeners = [Listener()]


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Send this process's progress to ``listener``."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def note(message: str) -> None:
    """Say one thing about the work in hand."""
    _listeners[-1].note(message)


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Track a job of ``total`` steps. Call what it yields with the steps just finished."""
    return _listeners[-1].task(description, total)
