"""Random numbers for the compiled loop, by hashing a counter.

A training step needs up to half a million of them, and on a CPU `jax.random` would spend longer
making them than the networks spend using them. Its streams also change with the user's JAX
settings. These are keyed by seeds from NumPy, fresh at every step.
"""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array


class Noise:
    """Independent arrays from one ``seed`` of two 32-bit words. Each call gives a new one."""

    def __init__(self, seed: Array) -> None:
        self.seed, self.used = seed, 0

    def uniform(self, shape: tuple[int, ...]) -> Array:
        """Numbers strictly between 0 and 1."""
        size = math.prod(shape)
        counter = jax.lax.iota(np.uint32, size).reshape(shape) + np.uint32(self.used % 2**32)
        self.used += size
        bits = _scramble(_scramble(counter + self.seed[0]) ^ self.seed[1])
        return ((bits >> 9).astype(np.int32).astype(np.float32) + 0.5) / 2**23

    def normal(self, shape: tuple[int, ...]) -> Array:
        return math.sqrt(2) * jax.lax.erf_inv(2 * self.uniform(shape) - 1)

    def dropout(self, x: Array, rate: float) -> Array:
        return x * jnp.where(self.uniform(x.shape) < rate, 0.0, 1 / (1 - rate))


def _scramble(bits: Array) -> Array:
    """The finaliser of MurmurHash3: each input bit flips each output bit half of the time."""
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
    return bits ^ (bits >> 16)
