"""Compile a function once per shape, and keep the machine code in memory and on disk.

JAX's own disk cache can be switched on only for a whole process, so using it would take it away
from the user. It would also trace each function again in every process.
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

CPU_OPTIONS: dict[str, Any] = {
    # No sum may be split among the cores, or its rounding would depend on their number.
    "xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT",
    "xla_cpu_multi_thread_eigen": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
    # For speed: update weights in place, with the widest vectors there are.
    "xla_cpu_copy_insertion_use_region_analysis": True,
    "xla_cpu_prefer_vector_width": 512,
}

_in_memory: dict[str, jax.stages.Compiled] = {}
_lock = threading.Lock()


def call(
    function: Callable[..., Any],
    game: object,
    inputs: tuple[Any, ...],
    *,
    returns: Any,
    donate: bool = False,
) -> Any:
    """``function(game, *inputs)``, compiled for this game and the shapes of these arrays.

    ``returns`` is nested like the result. ``donate`` lets the code overwrite ``inputs[0]``.
    """
    # The user's own settings give way in this thread only, and only for this call.
    with (
        jax.enable_x64(False),
        jax.disable_jit(False),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
        jax.default_matmul_precision("float32"),
        jax.default_device(jax.devices()[0]),
    ):
        return _compiled(function, game, inputs, returns, donate)(*inputs)


def _compiled(
    function: Callable[..., Any], game: object, inputs: tuple[Any, ...], returns: Any, donate: bool
) -> jax.stages.Compiled:
    device = jax.devices()[0]
    shapes = [(array.shape, array.dtype.char) for array in jax.tree.leaves(inputs)]
    identity = (function.__name__, game, shapes, device.device_kind, _toolchain())
    key = hashlib.sha256(repr(identity).encode()).hexdigest()
    if key in _in_memory:
        return _in_memory[key]

    path = files.cache_folder("jax") / key
    with _lock:
        if key not in _in_memory:
            try:
                _in_memory[key] = deserialize_and_load(
                    zlib.decompress(path.read_bytes()),
                    jax.tree.structure((inputs, {})),
                    jax.tree.structure(returns),
                    execution_devices=[device],
                )
            except OSError, zlib.error, jax.errors.JaxRuntimeError:  # absent or damaged
                progress.note(f"Compiling the GAN's {function.__name__} step for this shape, once.")
                jitted = jax.jit(functools.partial(function, game), donate_argnums=(0,) * donate)
                options = CPU_OPTIONS if device.platform == "cpu" else None
                _in_memory[key] = jitted.lower(*inputs).compile(options)
                with suppress(OSError):  # nowhere to write: compile in each process instead
                    path.parent.mkdir(parents=True, exist_ok=True)
                    files.write_atomically(path, zlib.compress(serialize(_in_memory[key])[0]))
    return _in_memory[key]


@functools.cache
def _toolchain() -> list[object]:
    """Everything else that decides the machine code."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return [
        hashlib.sha256(sources).hexdigest(),
        [package.__version__ for package in (jax, jaxlib, optax)],
        os.environ.get("XLA_FLAGS"),
        llvmlite.binding.get_host_cpu_name(),
        llvmlite.binding.get_host_cpu_features().flatten(),
    ]
