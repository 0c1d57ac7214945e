"""Which real rows each training step sees, and under which conditions.

Batches are drawn outside the compiled loop, which therefore never learns how many rows there are.
A condition is the position of the one in a one-hot vector, or -1 for none.
"""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


class Batches:
    """Passes over the rows, shuffled afresh each time. A batch may span several passes."""

    n_conditions = 0

    def __init__(self, n_rows: int, rng: np.random.Generator) -> None:
        self.n_rows, self.rng = n_rows, rng
        self._queue = np.empty(0, np.intp)

    def draw(self, n: int) -> tuple[Indices, Indices]:
        """The next ``n`` rows and their conditions."""
        passes = -((len(self._queue) - n) // self.n_rows)
        if passes > 0:
            fresh = self.rng.permuted(np.tile(np.arange(self.n_rows), (passes, 1)), axis=1)
            self._queue = np.concatenate([self._queue, fresh.ravel()])
        rows, self._queue = self._queue[:n], self._queue[n:]
        return rows, self.conditions_of(rows)

    def conditions_of(self, rows: Indices) -> Indices:
        return np.full(len(rows), -1)

    def for_training(self, n: int, rng: np.random.Generator) -> Indices:
        """Conditions as the generator meets them in training."""
        return self.conditions_of(rng.integers(self.n_rows, size=n))

    def for_sampling(self, n: int, label: int, rng: np.random.Generator) -> Indices:
        """Conditions under which samples follow the real rows of class ``label``."""
        return np.full(n, -1)


class LabelledBatches(Batches):
    """Each row's condition is its class."""

    def __init__(self, labels: Indices, rng: np.random.Generator) -> None:
        super().__init__(len(labels), rng)
        self.labels, self.n_conditions = labels, int(labels.max()) + 1

    def conditions_of(self, rows: Indices) -> Indices:
        return self.labels[rows]

    def for_sampling(self, n: int, label: int, rng: np.random.Generator) -> Indices:
        return np.full(n, label)


class CategoryBatches(Batches):
    """Training-by-sampling (Xu et al., 2019), which gives rare categories their turn.

    A condition is a column, chosen evenly, and one of its categories, chosen by the logarithm of
    its count. The real row is any that has this category.
    """

    def __init__(self, blocks: list[NDArray[np.float32]], rng: np.random.Generator) -> None:
        super().__init__(len(blocks[0]), rng)
        categories, self.rows_by_category = np.nonzero(np.hstack(blocks).T)
        self.counts = np.bincount(categories)
        self.starts = np.cumsum(self.counts) - self.counts
        self.n_conditions = len(self.counts)
        logs = [np.log1p(block.sum(axis=0, dtype=float)) for block in blocks]
        self.chances = np.concatenate([log / log.sum() for log in logs]) / len(blocks)

    def draw(self, n: int) -> tuple[Indices, Indices]:
        conditions = self.for_training(n, self.rng)
        places = self.starts[conditions] + self.rng.integers(self.counts[conditions])
        return self.rows_by_category[places], conditions

    def for_training(self, n: int, rng: np.random.Generator) -> Indices:
        return rng.choice(self.n_conditions, n, p=self.chances)

    def for_sampling(self, n: int, label: int, rng: np.random.Generator) -> Indices:
        return rng.choice(self.n_conditions, n, p=self.counts / self.counts.sum())
