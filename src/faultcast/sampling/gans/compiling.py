"""Compile a function once per shape, and keep the machine code in memory and on disk.

JAX's own disk cache is switched on for a whole process, and only once, so using it would take it
away from the user. It would also trace each function again in every process.
"""

import functools
import hashlib
import os
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import jax
import jaxlib
import llvmlite.binding
import optax
from jax.experimental.serialize_executable import deserialize_and_load, serialize

from faultcast import files, progress

CPU_OPTIONS: dict[str, Any] = {}

_compiled: dict[str, Callable[..., Any]] = {}
_lock = threading.Lock()


def compiled(
    function: Callable[..., Any],
    game: object,
    arguments: tuple[Any, ...],
    *,
    returns: Any,
    donate: bool = False,
) -> Callable[..., Any]:
    """``function(game, ...)`` as machine code for anything shaped like ``arguments``.

    ``returns`` is nested like the result. ``donate`` lets the code overwrite its first argument.
    """
    device = jax.devices()[0]
    shapes = jax.tree.map(lambda array: (array.shape, str(array.dtype)), arguments)
    identity = (function.__name__, game, shapes, device.device_kind, _toolchain())
    key = hashlib.sha256(repr(identity).encode()).hexdigest()
    if key in _compiled:
        return _compiled[key]
    with _lock:
        path = files.cache_folder("jax") / key
        if key not in _compiled:
            with suppress(OSError, zlib.error, jax.errors.JaxRuntimeError):  # absent or damaged
                _compiled[key] = deserialize_and_load(
                    zlib.decompress(path.read_bytes()),
                    jax.tree.structure((arguments, {})),
                    jax.tree.structure(returns),
                    execution_devices=[device],
                )
        if key not in _compiled:
            if donate:
                progress.note(
                    "Compiling the networks for this shape. It takes a few seconds, once."
                )
            jitted = jax.jit(functools.partial(function, game), donate_argnums=(0,) * donate)
            with (
                jax.enable_x64(False),
                jax.numpy_rank_promotion("allow"),
                jax.numpy_dtype_promotion("standard"),
                jax.default_matmul_precision("float32"),
                jax.disable_jit(False),
            ):
                code = jitted.lower(*arguments).compile(
                    CPU_OPTIONS if device.platform == "cpu" else None
                )
            _compiled[key] = code
            with suppress(OSError):  # nowhere to write: compile in each process instead
                path.parent.mkdir(parents=True, exist_ok=True)
                files.write_atomically(path, zlib.compress(serialize(code)[0]))
    return _compiled[key]


@functools.cache
def _toolchain() -> list[object]:
    """Everything else that decides the machine code."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return [
        hashlib.sha256(sources).hexdigest(),
        [package.__version__ for package in (jax, jaxlib, optax)],
        os.environ.get("XLA_FLAGS"),
        CPU_OPTIONS,
        llvmlite.binding.get_host_cpu_name(),
        llvmlite.binding.get_host_cpu_features().flatten(),
    ]
