"""The three games: each a generator, an adversary and their losses.

Vectors and conditions are padded to round widths, so that similar tables share compiled code.
Padding is zero in real and generated rows alike, and so has no part in either loss.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from faultcast.sampling.gans.noise import Noise

PENALTY_WEIGHT = 10

Held = Any  # a NumPy array on its way to the compiled code, and a JAX array within it
Layer = dict[str, Held]
Network = list[Layer]


class Layout(NamedTuple):
    """What the places of a padded vector mean."""

    live: Held  # (width,): 1 where there is no padding
    blocks: Held  # (width, n_blocks): 1 where a place belongs to a one-hot block
    asked: Held  # (n_conditions, width): 1 at the place that a condition asks to be hot


@dataclass(frozen=True)
class Game:
    """Goodfellow et al. (2014), with the non-saturating generator loss."""

    n_noise: ClassVar[int] = 264
    pack: ClassVar[int] = 1
    weight_decay: ClassVar[float] = 0.0
    slope: ClassVar[float] = 0.0
    adversary_sizes: ClassVar[tuple[int, ...]] = (512, 256, 128, 1)
    dropouts: ClassVar[tuple[float, ...]] = (0.1, 0.1, 0.0)
    # Real vectors lie in [0, 1]. A generator whose outputs average more than this has run away.
    runaway: ClassVar[float] = 10.0

    def initial(
        self, layout: Layout, conditions: np.ndarray, rng: np.random.Generator
    ) -> tuple[Network, Network]:
        """An untrained generator and adversary. ``conditions`` is 1 where there is no padding."""
        noise = np.concatenate([np.ones(self.n_noise), conditions])
        seen = np.tile(np.concatenate([layout.live, conditions]), self.pack)
        sizes = [seen, *map(np.ones, self.adversary_sizes)]
        adversary = [self._layer(*ends, rng) for ends in pairwise(sizes)]
        return self._generator(noise, np.asarray(layout.live), rng), adversary

    def _generator(
        self, inputs: np.ndarray, outputs: np.ndarray, rng: np.random.Generator
    ) -> Network:
        sizes = [inputs, *map(np.ones, (128, 256, 512)), outputs]
        return [self._layer(*ends, rng) for ends in pairwise(sizes)]

    def _layer(self, inputs: np.ndarray, outputs: np.ndarray, rng: np.random.Generator) -> Layer:
        bound = self._initial_bound(max(inputs.sum(), 1), outputs.sum())
        weights = rng.uniform(-bound, bound, (len(inputs), len(outputs)))
        return {"weights": weights * np.outer(inputs, outputs), "bias": np.zeros(len(outputs))}

    def _initial_bound(self, fan_in: float, fan_out: float) -> float:
        return (6 / (fan_in + fan_out)) ** 0.5  # Glorot and Bengio (2010)

    def generate(
        self, generator: Network, conditions: Array, noise: Noise, n_reference: int
    ) -> Array:
        """Raw outputs. Batch statistics, if any, come from the first ``n_reference`` rows."""
        x = jnp.hstack([noise.normal((len(conditions), self.n_noise)), conditions])
        for layer in generator[:-1]:
            hidden = _dense(layer, x)
            x = hidden * self._gate(hidden)
        return _dense(generator[-1], x)

    def activate(self, raw: Array, layout: Layout, noise: Noise) -> Array:
        """Raw outputs as vectors."""
        return raw * layout.live

    def packed(self, vectors: Array, conditions: Array) -> Array:
        """What the adversary sees."""
        return jnp.hstack([vectors, conditions]).reshape(len(vectors) // self.pack, -1)

    def judge(self, adversary: Network, x: Array, noise: Noise) -> Array:
        """A score for each pack: the higher, the more real it looks."""
        return self._trace(adversary, x, noise)[0]

    def _trace(
        self, adversary: Network, x: Array, noise: Noise
    ) -> tuple[Array, list[Array], list[Array]]:
        """The scores, each layer's input, and its gate: rectifier and dropout as one factor."""
        inputs, gates = [x], []
        for layer, rate in zip(adversary[:-1], self.dropouts, strict=True):
            hidden = _dense(layer, inputs[-1])
            gates.append(noise.dropout(self._gate(hidden), rate) if rate else self._gate(hidden))
            inputs.append(hidden * gates[-1])
        return _dense(adversary[-1], inputs[-1])[:, 0], inputs, gates

    def adversary_loss_and_gradient(
        self, adversary: Network, real: Array, fake: Array, noise: Noise
    ) -> tuple[Array, Network]:
        def cross_entropy(adversary: Network) -> Array:
            on_real, on_fake = jnp.split(self.judge(adversary, jnp.vstack([real, fake]), noise), 2)
            return jnp.mean(jax.nn.softplus(-on_real) + jax.nn.softplus(on_fake)) / 2

        return jax.value_and_grad(cross_entropy)(adversary)

    def generator_loss(self, scores: Array) -> Array:
        return jnp.mean(jax.nn.softplus(-scores))

    def condition_loss(self, raw: Array, conditions: Array, layout: Layout) -> Array | float:
        return 0.0

    def _gate(self, x: Array) -> Array:
        """The rectifier, as a factor."""
        return jnp.where(x > 0, 1.0, self.slope)


class WassersteinGame(Game):
    """Gulrajani et al. (2017), conditioned as in Mirza and Osindero (2014)."""

    slope = 0.2

    def adversary_loss_and_gradient(
        self, adversary: Network, real: Array, fake: Array, noise: Noise
    ) -> tuple[Array, Network]:
        """Back-propagation by hand, since autodiff of a gradient visits each weight seven times.

        Given its gates the critic is linear. So real, fake and in-between rows share one pass
        forward and one back, and the penalty's gradient needs only one more pass forward.
        """
        n, weights = len(real), [layer["weights"] for layer in adversary]
        between = fake + noise.uniform((n, 1)) * (real - fake)
        scores, inputs, gates = self._trace(adversary, jnp.vstack([real, fake, between]), noise)

        # At each layer's output, the derivative of the loss, or for rows in between, of the score.
        deltas = [jnp.repeat(jnp.array([-1 / n, 1 / n, 1]), n)[:, None]]
        for matrix, gate in zip(weights[:0:-1], gates[::-1], strict=True):
            deltas.insert(0, deltas[0] @ matrix.T * gate)

        penalty, tangent = jax.value_and_grad(_penalty)(deltas[0][2 * n :] @ weights[0].T)
        tangents = [tangent]
        for matrix, gate in zip(weights[:-1], gates, strict=True):
            tangents.append(tangents[-1] @ matrix * gate[2 * n :])

        gradient = [
            {
                "weights": _summed_over_rows(jnp.vstack([x[: 2 * n], tangent]), delta),
                "bias": delta[: 2 * n].sum(axis=0),  # slopes do not depend on biases
            }
            for x, tangent, delta in zip(inputs, tangents, deltas, strict=True)
        ]
        return jnp.mean(scores[n : 2 * n] - scores[:n]) + penalty, gradient

    def generator_loss(self, scores: Array) -> Array:
        return -jnp.mean(scores)


class TabularGame(WassersteinGame):
    """Xu et al. (2019), "Modeling Tabular Data using Conditional GAN"."""

    n_noise = 128
    pack = 10
    weight_decay = 1e-6
    adversary_sizes = (256, 256, 1)
    dropouts = (0.5, 0.5)
    runaway = 30.0  # these outputs are logits, and `_odds` saturates here

    def _generator(
        self, inputs: np.ndarray, outputs: np.ndarray, rng: np.random.Generator
    ) -> Network:
        layers, hidden = [], np.ones(256)
        for _ in range(2):
            layers.append({**self._layer(inputs, hidden, rng), "gain": hidden.copy()})
            inputs = np.concatenate([hidden, inputs])
        return [*layers, self._layer(inputs, outputs, rng)]

    def _initial_bound(self, fan_in: float, fan_out: float) -> float:
        return fan_in**-0.5

    def generate(
        self, generator: Network, conditions: Array, noise: Noise, n_reference: int
    ) -> Array:
        x = jnp.hstack([noise.normal((len(conditions), self.n_noise)), conditions])
        for layer in generator[:-1]:
            hidden = _product(x, layer["weights"])
            hidden -= hidden[:n_reference].mean(axis=0)
            scale = layer["gain"] * jax.lax.rsqrt(jnp.mean(hidden[:n_reference] ** 2, 0) + 1e-5)
            x = jnp.hstack([jax.nn.relu(hidden * scale + layer["bias"]), x])
        return _dense(generator[-1], x)

    def activate(self, raw: Array, layout: Layout, noise: Noise) -> Array:
        """tanh for values, and a Gumbel-softmax at temperature 0.2 for each one-hot block."""
        # Adding Gumbel noise to a logit divides its odds by an exponential variable, and dividing
        # logits by 0.2 takes odds to the fifth power. Scaling them first keeps that finite.
        odds = self._odds(raw) / -jnp.log(noise.uniform(raw.shape))
        sharp = (odds / jax.lax.stop_gradient(_block_sums(odds, layout))) ** 5
        in_block = layout.blocks.sum(axis=1) > 0
        return jnp.where(in_block, sharp / _block_sums(sharp, layout), jnp.tanh(raw) * layout.live)

    def condition_loss(self, raw: Array, conditions: Array, layout: Layout) -> Array | float:
        """The cross-entropy between the category asked for and the one generated."""
        if not conditions.size:
            return 0.0
        odds = self._odds(raw)
        surprise = jnp.log(_block_sums(odds, layout)) - jnp.log(odds)
        return jnp.sum(conditions @ layout.asked * surprise) / len(raw)

    def _odds(self, raw: Array) -> Array:
        return jnp.exp(jnp.clip(raw, -self.runaway, self.runaway))


def _penalty(gradients: Array) -> Array:
    """Draws the critic's slope towards 1 at each row, given its gradient there."""
    slopes = jnp.sqrt(jnp.sum(gradients**2, axis=1) + 1e-12)
    return PENALTY_WEIGHT * jnp.mean((slopes - 1) ** 2)


def _summed_over_rows(x: Array, delta: Array) -> Array:
    """``x.T @ delta``, rounded alike on any number of cores.

    XLA gives a product whose left side is a transposed view to a kernel that splits its sums among
    the cores. The barrier makes the transpose a copy instead.
    """
    return jax.lax.optimization_barrier(x.T) @ delta


@jax.custom_vjp
def _product(x: Array, weights: Array) -> Array:
    """``x @ weights``, differentiated through `_summed_over_rows`."""
    return x @ weights


_product.defvjp(
    lambda x, weights: (x @ weights, (x, weights)),
    lambda factors, delta: (delta @ factors[1].T, _summed_over_rows(factors[0], delta)),
)


def _dense(layer: Layer, x: Array) -> Array:
    return _product(x, layer["weights"]) + layer["bias"]


def _block_sums(x: Array, layout: Layout) -> Array:
    """At each place, the sum of ``x`` over its block. A place outside all blocks keeps its own."""
    in_block = layout.blocks.sum(axis=1) > 0
    return jnp.where(in_block, x @ layout.blocks @ layout.blocks.T, x)


GAMES = {"GAN": Game(), "CWGAN-GP": WassersteinGame(), "CTGAN": TabularGame()}
