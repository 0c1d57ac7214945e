"""Numba kernels: compiled once, cached on disk and free of the GIL."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
from numba.core import caching, event

from faultcast import progress


def kernel[Function: Callable[..., Any]](function: Function | None = None, **options: Any) -> Any:
    """Decorate a loop for Numba, as ``@kernel`` or ``@kernel(inline="always")``.

    Numba caches beside the source or, if that is read-only, in the user's cache folder.
    """

    def compile_lazily(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # nowhere to write: compile in each process instead
            dispatcher._cache = _ForgivingCache(function)  # as enable_caching() does
        return cast(Function, dispatcher)

    return compile_lazily(function) if function else compile_lazily


class _ForgivingCache(caching.FunctionCache):
    """Numba's own fails the call on a full disk, and every later call if a file is damaged."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # whatever unpickling a damaged file raises
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # saving reads the index again, which may still be damaged
            super().save_overload(sig, data)


class _CompileNotice(event.Listener):
    """Explains the pause of a first run. Numba raises no event when it loads from its cache."""

    said = False

    def on_start(self, compiling: event.Event) -> None:
        module = compiling.data["dispatcher"].py_func.__module__ or ""
        if not self.said and module.startswith("faultcast."):
            self.said = True
            progress.note("Compiling for this processor. It takes a few seconds, once.")

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
