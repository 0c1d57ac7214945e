"""One training run: feeds the compiled loop, watches for divergence, hands out generators."""

from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
import optax
from numpy.typing import NDArray

from faultcast import progress
from faultcast.errors import FitError
from faultcast.forms.base import Floats
from faultcast.sampling.gans import loop
from faultcast.sampling.gans.batches import Batches
from faultcast.sampling.gans.compiling import call
from faultcast.sampling.gans.encodings import Encoding
from faultcast.sampling.gans.networks import GAMES, Layout, Network

ROWS_PER_CALL = 8192  # a fraction of a second's work: Ctrl-C is heard between calls
SAMPLES_PER_CALL = 512
MAX_LOSS = 1e4  # stable runs stay below about 20


@dataclass(frozen=True)
class Generator:
    """A trained generator, as plain arrays."""

    name: str
    network: Network
    layout: Layout
    batches: Batches

    def vectors(self, n: int, label: int, rng: np.random.Generator) -> NDArray[np.float32]:
        """``n`` padded vectors of class ``label``."""
        game, parts = GAMES[self.name], []
        for _ in range(max(1, -(-n // SAMPLES_PER_CALL))):
            conditions = [
                self.batches.for_training(SAMPLES_PER_CALL, rng),
                self.batches.for_sampling(SAMPLES_PER_CALL, label, rng),
            ]
            inputs = (self.network, np.array(conditions, np.int32), self.layout, _seeds(1, rng)[0])
            raw, vectors = map(np.asarray, call(loop.sample, game, inputs, returns=(0, 0)))
            if not np.abs(raw).sum(dtype=float) <= game.runaway * len(raw) * self.layout.live.sum():
                raise _diverged(self.name, "its outputs lie far outside the data")
            parts.append(vectors)
        return np.concatenate(parts)[:n]


class Run:
    """Training that can stop after any epoch and go on. Where it stops changes nothing."""

    def __init__(
        self,
        name: str,
        encoding: Encoding,
        vectors: NDArray[np.float32],
        batches: Batches,
        *,
        batch_size: int,
        steps_per_epoch: int,
        learning_rate: float,
        rng: np.random.Generator,
    ) -> None:
        self.name, self.game, self.batches, self.rng = name, GAMES[name], batches, rng
        self.batch_size = -(-batch_size // self.game.pack) * self.game.pack
        self.steps_per_call = max(1, ROWS_PER_CALL // self.batch_size)
        self.steps_per_epoch, self.rate = steps_per_epoch, np.float32(learning_rate)
        self.encoding, self.layout = encoding, _layout(encoding, batches.n_conditions)
        self.vectors = np.pad(vectors, [(0, 0), (0, len(self.layout.live) - encoding.width)])

        conditions = np.arange(len(self.layout.asked)) < batches.n_conditions
        generator, adversary = self.game.initial(self.layout, conditions, rng)
        self.state = loop.State(_player(generator), _player(adversary), _single(generator))
        self.n_steps, self.losses = 0, [np.empty((0, 2), np.float32)]

    def train_until(self, epoch: int) -> None:
        if epoch <= self._epoch():
            return
        with progress.task(f"Training {self.name}", epoch - self._epoch()) as advance:
            while (before := self._epoch()) < epoch:
                self._take_steps(at_most=epoch * self.steps_per_epoch - self.n_steps)
                advance(self._epoch() - before)

    def loss_curve(self) -> Floats:
        by_epoch = np.concatenate(self.losses).reshape(-1, self.steps_per_epoch, 2)
        return by_epoch.mean(axis=1, dtype=float)

    def generator(self) -> Generator:
        network = jax.tree.map(np.array, self.state.average)
        return Generator(self.name, network, self.layout, self.batches)

    def _epoch(self) -> int:
        return self.n_steps // self.steps_per_epoch

    def _take_steps(self, at_most: int) -> None:
        first = self.n_steps % self.steps_per_call
        last = min(first + at_most, self.steps_per_call)
        if first == 0:
            self.steps = self._draw_steps()
        inputs = (self.state, self.steps, self.layout, self.rate, np.int32(first), np.int32(last))
        self.state, losses = call(
            loop.train, self.game, inputs, returns=(self.state, 0), donate=True
        )
        self.losses.append(np.array(losses)[first:last])
        self.n_steps += last - first
        if not (worst := np.abs(self.losses[-1]).max()) <= MAX_LOSS:
            raise _diverged(self.name, f"its loss reached {worst:.2g}")

    def _draw_steps(self) -> loop.Steps:
        shape = (self.steps_per_call, self.batch_size)
        rows, conditions = self.batches.draw(self.steps_per_call * self.batch_size)
        return loop.Steps(
            self.vectors[rows.reshape(shape)],
            conditions.reshape(shape).astype(np.int32),
            _seeds(self.steps_per_call, self.rng),
        )


def _layout(encoding: Encoding, n_conditions: int) -> Layout:
    width = _padded(max(encoding.width, 1), 32)
    blocks = np.zeros((width, _padded(len(encoding.blocks), 32)))
    for index, block in enumerate(encoding.blocks):
        blocks[block, index] = 1
    # Categories are the last places of a vector.
    asked = np.eye(_padded(n_conditions, 8), width, encoding.width - n_conditions)
    return _single(Layout(np.arange(width) < encoding.width, blocks, asked))


def _padded(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def _single(arrays: Any) -> Any:
    return jax.tree.map(lambda array: np.array(array, np.float32), arrays)


def _player(network: Network) -> loop.Player:
    # Built with NumPy, since optax's own `init` would compile a kernel for every shape of layer.
    mean, square = (jax.tree.map(np.zeros_like, _single(network)) for _ in range(2))
    return loop.Player(_single(network), optax.ScaleByAdamState(np.int32(0), mean, square))


def _seeds(n: int, rng: np.random.Generator) -> NDArray[np.uint32]:
    return rng.integers(2**32, size=(n, 2), dtype=np.uint32)


def _diverged(name: str, symptom: str) -> FitError:
    return FitError(
        f"{name} training diverged: {symptom}, so no samples were made. Lower the learning rate."
    )
