"""The compiled code: one training loop and one way to sample, for all three games."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

from faultcast.sampling.gans.networks import Game, Held, Layout, Network
from faultcast.sampling.gans.noise import Noise

ADAM = optax.scale_by_adam(b1=0.5, b2=0.9)
# After n steps, the first k make up about (k / n) ** AVERAGING_POWER of the averaged generator.
# That needs no knowledge of how long the run will be, so one run serves every number of epochs.
AVERAGING_POWER = 10


class Player(NamedTuple):
    network: Network
    moments: optax.ScaleByAdamState


class State(NamedTuple):
    generator: Player
    adversary: Player
    average: Network  # of the generator's recent weights; samples come from this one


class Steps(NamedTuple):
    """The inputs of several training steps, or of one."""

    real: Held
    conditions: Held
    seed: Held


def train(
    game: Game, state: State, steps: Steps, layout: Layout, rate: Array, first: Array, last: Array
) -> tuple[State, Array]:
    """Take ``steps[first:last]``, and give the generator's and adversary's loss at each."""

    def take(index: Array, carried: tuple[State, Array]) -> tuple[State, Array]:
        state, losses = carried
        state, loss = _step(game, state, Steps(*(part[index] for part in steps)), layout, rate)
        return state, losses.at[index].set(loss)

    return jax.lax.fori_loop(first, last, take, (state, jnp.zeros((len(steps.seed), 2))))


def sample(
    game: Game, generator: Network, conditions: Array, layout: Layout, seed: Array
) -> tuple[Array, Array]:
    """Raw outputs and vectors for ``conditions[1]``.

    ``conditions[0]`` is a batch as in training. It alone sets the batch normalisation, so that a
    sample does not depend on the others drawn with it (Salimans et al., 2016).
    """
    noise, n = Noise(seed), conditions.shape[1]
    one_hot = jax.nn.one_hot(conditions.ravel(), len(layout.asked))
    raw = game.generate(generator, one_hot, noise, n)[n:]
    return raw, game.activate(raw, layout, noise)


def _step(
    game: Game, state: State, step: Steps, layout: Layout, rate: Array
) -> tuple[State, Array]:
    """Update the adversary, then the generator against it, on one generated batch."""
    noise = Noise(step.seed)
    conditions = jax.nn.one_hot(step.conditions, len(layout.asked))

    def forge(generator: Network) -> tuple[Array, Array]:
        raw = game.generate(generator, conditions, noise, len(conditions))
        fake = game.packed(game.activate(raw, layout, noise), conditions)
        return fake, jnp.asarray(game.condition_loss(raw, conditions, layout))

    (fake, condition_loss), back_to_generator = jax.vjp(forge, state.generator.network)

    adversary_loss, gradient = game.adversary_loss_and_gradient(
        state.adversary.network, game.packed(step.real, conditions), fake, noise
    )
    adversary = _descend(state.adversary, gradient, rate, game.weight_decay)

    generator_loss, gradient = jax.value_and_grad(
        lambda fake: game.generator_loss(game.judge(adversary.network, fake, noise))
    )(fake)
    (gradient,) = back_to_generator((gradient, jnp.ones_like(condition_loss)))
    generator = _descend(state.generator, gradient, rate, game.weight_decay)

    share = AVERAGING_POWER / (generator.moments.count + AVERAGING_POWER - 1)
    average = optax.incremental_update(generator.network, state.average, share)
    losses = jnp.stack([generator_loss + condition_loss, adversary_loss])
    return State(generator, adversary, average), losses


def _descend(player: Player, gradient: Network, rate: Array, weight_decay: float) -> Player:
    if weight_decay:
        gradient = jax.tree.map(lambda g, w: g + weight_decay * w, gradient, player.network)
    direction, moments = ADAM.update(gradient, player.moments)
    return Player(jax.tree.map(lambda w, d: w - rate * d, player.network, direction), moments)
