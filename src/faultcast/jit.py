"""Numba kernels: compiled once, cached on disk and free of the GIL."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from faultcast import progress

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function | None = None, **options: Any) -> Any:
    """Decorate a loop for Numba, as ``@kernel`` or ``@kernel(inline="always")``.

    Numba caches beside the source or, if that is read-only, in the user's cache folder.
    """

    def compile_lazily(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # nowhere to write: compile in each process instead
            dispatcher.enable_caching()
        return cast(Function, dispatcher)

    return compile_lazily(function) if function else compile_lazily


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
