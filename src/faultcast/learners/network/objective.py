"""The network during training: its error, gradient and Jacobian as functions of one vector.

Training uses tanh units on centred inputs, which conditions the problem and makes "no effect" the
point that weights decay to. They compute the same functions as logistic units on inputs from 0
to 1, which is how `Scaling.form` stores them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faultcast.forms.base import Floats, sigmoid

BLOCK = 2048


@dataclass(frozen=True)
class Network:
    """The shape of a network. ``logistic`` outputs are scored by log loss, others by MSE."""

    inputs: int
    hidden: int
    outputs: int = 1
    logistic: bool = False

    @property
    def size(self) -> int:
        return self.hidden * (self.inputs + 1) + self.outputs * (self.hidden + 1)

    def layers(self, weights: Floats) -> tuple[Floats, Floats]:
        """Views of the two layers, with a row for each unit and the biases in the last column."""
        split = self.hidden * (self.inputs + 1)
        return weights[:split].reshape(self.hidden, -1), weights[split:].reshape(self.outputs, -1)

    def nguyen_widrow(self, random: np.random.RandomState) -> Floats:
        """A start that spreads the units' active regions over inputs from -1 to 1.

        Nguyen and Widrow (1990), "Improving the learning speed of 2-layer neural networks by
        choosing initial values of the adaptive weights".
        """
        weights = random.uniform(-1, 1, self.size)
        first, second = self.layers(weights)
        length = 0.7 * self.hidden ** (1 / self.inputs)
        first[:, :-1] *= length / np.linalg.norm(first[:, :-1], axis=1, keepdims=True)
        places = np.linspace(-1, 1, self.hidden) if self.hidden > 1 else 0
        first[:, -1] = length * places * np.sign(first[:, 0])
        second /= 2  # from -1 to 1 once the units are restated as logistic
        return weights


@dataclass(frozen=True)
class _Block:
    """A few rows, each stored as a column so that NumPy's inner loops are long."""

    inputs: Floats  # with a last row of ones
    targets: Floats
    shares: Floats  # of the mean error


class Objective:
    """A network's weighted mean error on some rows. All work is done a block of rows at a time.

    ``offset`` is added to the output sums: it is what the network says when all weights are zero.
    """

    def __init__(
        self, network: Network, X: Floats, targets: Floats, counts: Floats, offset: Floats
    ) -> None:
        self.network = network
        self.n_residuals = targets.size
        self.n_observations = float(counts.sum()) * network.outputs
        self._offset = offset[:, None]
        self._blocks = [
            _Block(
                np.ascontiguousarray(np.vstack([X[rows].T, np.ones(len(X[rows]))])),
                np.ascontiguousarray(targets[rows].T),
                counts[rows] / self.n_observations,
            )
            for rows in (slice(start, start + BLOCK) for start in range(0, len(X), BLOCK))
        ]

    def error(self, weights: Floats) -> float:
        return sum(self._error(block, sums) for block, _, sums in self._forward(weights))

    def squared_error(self, weights: Floats) -> float:
        """The mean squared error of the outputs, whichever loss is trained."""
        return sum(
            float((np.square(self._residuals(block, sums)) @ block.shares).sum())
            for block, _, sums in self._forward(weights)
        )

    def error_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        """By back-propagation, which costs far less than a Jacobian."""
        second = self.network.layers(weights)[1]
        error, gradient = 0.0, np.zeros_like(weights)
        by_first, by_second = self.network.layers(gradient)
        for block, hidden, sums in self._forward(weights):
            error += self._error(block, sums)
            by_sums = self._residuals(block, sums) * block.shares
            # Unlike @, np.dot releases the GIL even when its result is small.
            by_second[:, :-1] += np.dot(by_sums, hidden.T)
            by_second[:, -1] += by_sums.sum(axis=1)
            by_hidden = np.dot(second[:, :-1].T, by_sums)
            by_hidden *= np.subtract(1, np.square(hidden, out=hidden), out=hidden)
            by_first += np.dot(by_hidden, block.inputs.T)
        return error, gradient if self.network.logistic else 2 * gradient

    def jacobian(self, weights: Floats, dtype: type = np.float64) -> Iterator[NDArray[Any]]:
        """The Jacobian of the output sums in blocks of shape (weights, rows), an output at a time.

        Each column is scaled by the root of the error's second derivative in that sum, so that
        ``block @ block.T`` adds up to the Gauss-Newton Hessian.
        """
        network = self.network
        second = network.layers(weights)[1]
        split, width = network.size - second.size, network.hidden + 1
        for block, hidden, sums in self._forward(weights):
            inputs: NDArray[Any] = block.inputs.astype(dtype, copy=False)
            slopes: NDArray[Any] = (1 - np.square(hidden)).astype(dtype, copy=False)
            for output, onward in enumerate(second[:, :-1].astype(dtype)):
                scale: NDArray[Any] = np.sqrt(block.shares * self._bend(sums[output]), dtype=dtype)
                by_hidden = slopes * onward[:, None] * scale
                jacobian: NDArray[Any] = np.empty((network.size, len(scale)), dtype)
                by_first = jacobian[:split].reshape(network.hidden, *inputs.shape)
                np.multiply(by_hidden[:, None], inputs, out=by_first)
                jacobian[split:] = 0
                own = jacobian[split + output * width :][:width]
                own[:-1], own[-1] = hidden * scale, scale
                yield jacobian

    def _forward(self, weights: Floats) -> Iterator[tuple[_Block, Floats, Floats]]:
        """Each block, with its hidden activations and its output sums."""
        first, second = self.network.layers(weights)
        biases = second[:, -1:] + self._offset
        for block in self._blocks:
            hidden = np.dot(first, block.inputs)
            np.tanh(hidden, out=hidden)
            yield block, hidden, np.dot(second[:, :-1], hidden) + biases

    def _error(self, block: _Block, sums: Floats) -> float:
        if self.network.logistic:
            losses = np.log1p(np.exp(-np.abs(sums))) + (np.maximum(sums, 0) - block.targets * sums)
        else:
            losses = np.square(sums - block.targets)
        return float(np.dot(losses, block.shares).sum())

    def _residuals(self, block: _Block, sums: Floats) -> Floats:
        return (sigmoid(sums) if self.network.logistic else sums) - block.targets

    def _bend(self, sums: Floats) -> Floats | float:
        """The loss's second derivative in an output sum."""
        return (1 - np.square(np.tanh(sums / 2))) / 4 if self.network.logistic else 2.0
