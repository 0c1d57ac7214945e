"""How long work tells of itself. Outside a notebook, that takes a `Listener`."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Advance = Callable[[int], None]


class Listener:
    """Hears of progress, possibly from several threads. This one only logs."""

    def note(self, message: str) -> None:
        logging.getLogger("faultcast").info(message)

    def task(self, description: str, total: int | None) -> AbstractContextManager[Advance]:
        return nullcontext(lambda steps: None)


class _InNotebook(Listener):
    """Prints notes, and a count that is redrawn each second and gone at the end."""

    def note(self, message: str) -> None:
        print(message, flush=True)

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[Advance]:
        from IPython.display import DisplayHandle

        line, lock = DisplayHandle(), threading.Lock()
        draw, drawn, done = line.display, time.monotonic(), 0

        def advance(steps: int) -> None:
            nonlocal draw, drawn, done
            with lock:
                done += steps
                if time.monotonic() - drawn >= 1:
                    rest = f" of {total:,}" if total else ""
                    draw({"text/plain": f"{description}: {done:,}{rest}"}, raw=True)
                    draw, drawn = line.update, time.monotonic()

        try:
            yield advance
        finally:
            if draw == line.update:
                draw({"text/plain": ""}, raw=True)


def _has_kernel() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


_listeners = [_InNotebook() if _has_kernel() else Listener()]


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
