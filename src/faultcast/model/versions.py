"""The versions that a stored result depends on."""

from contextlib import suppress
from functools import cache
from importlib import metadata

from faultcast._version import __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "imbalanced-learn", "numba", "optuna")
_GAN_LIBRARIES = ("jax", "optax")


@cache
def versions(gans: bool = False) -> dict[str, str]:
    """The versions of all that computes a result."""
    found = {"faultcast": __version__}
    for name in _LIBRARIES + _GAN_LIBRARIES * gans:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
