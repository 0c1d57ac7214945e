"""Rows to the vectors that the networks see, and back.

A vector holds one number for each numeric column, then one-hot blocks: one for the mode of each
numeric column, if the encoding is mode-specific, and one for each categorical column. Constant
columns are left out.
"""

from itertools import pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from faultcast.errors import DataError
from faultcast.forms.base import Floats
from faultcast.sampling.gans.mixtures import fit_mixtures
from faultcast.sampling.gans.modules import Domain

MAX_WIDTH = 5000
REACH = 4  # standard deviations either side of a mode that map to (-1, 1)


class Encoding:
    """Min-max scaling, then optionally the mode-specific normalisation of Xu et al. (2019)."""

    def __init__(self, rows: Floats, categorical: NDArray[np.bool_], *, by_mode: bool) -> None:
        self.low, span = rows.min(axis=0), np.ptp(rows, axis=0)
        self.numeric = np.flatnonzero((span > 0) & ~categorical)
        self.span = span[self.numeric]
        self.categories = {
            int(column): np.unique(rows[:, column])
            for column in np.flatnonzero((span > 0) & categorical)
        }
        category_sizes = [len(codes) for codes in self.categories.values()]
        _check_width(len(self.numeric) + sum(category_sizes))
        self.mixtures = fit_mixtures(self._scaled(rows)) if by_mode else []

        sizes = [len(mixture.means) for mixture in self.mixtures] + category_sizes
        edges = np.cumsum([len(self.numeric), *sizes]).tolist()
        self.blocks = list(starmap(slice, pairwise(edges)))
        self.category_blocks = self.blocks[len(self.mixtures) :]
        self.width: int = edges[-1]
        _check_width(self.width)

    def encode(self, rows: Floats, rng: np.random.Generator) -> NDArray[np.float32]:
        values, choices = self._scaled(rows), []
        for column, mixture in zip(values.T, self.mixtures, strict=False):
            modes = mixture.draw_modes(column, rng)
            offsets = (column - mixture.means[modes]) / (REACH * mixture.deviations[modes])
            column[:] = offsets.clip(-0.99, 0.99)
            choices.append(modes)
        choices += [np.searchsorted(codes, rows[:, i]) for i, codes in self.categories.items()]

        vectors = np.zeros((len(rows), self.width), np.float32)
        vectors[:, : len(self.numeric)] = values
        for block, chosen in zip(self.blocks, choices, strict=True):
            vectors[np.arange(len(rows)), block.start + chosen] = 1
        return vectors

    def decode(self, vectors: NDArray[np.float32], domain: Domain) -> Floats:
        """The nearest possible modules."""
        values = vectors[:, : len(self.numeric)].astype(float)
        for column, mixture, block in zip(values.T, self.mixtures, self.blocks, strict=False):
            modes = vectors[:, block].argmax(axis=1)
            column[:] = mixture.means[modes] + column * REACH * mixture.deviations[modes]

        rows = np.tile(self.low, (len(vectors), 1))
        rows[:, self.numeric] += values * self.span
        for (index, codes), block in zip(
            self.categories.items(), self.category_blocks, strict=True
        ):
            known = np.isin(codes, domain.categories[index])
            rows[:, index] = codes[known][vectors[:, block][:, known].argmax(axis=1)]
        return domain.confine(rows)

    def _scaled(self, rows: Floats) -> Floats:
        return (rows[:, self.numeric] - self.low[self.numeric]) / self.span


def _check_width(width: int) -> None:
    if width > MAX_WIDTH:
        raise DataError(
            f"These columns encode to at least {width:,} numbers a row, and a GAN takes "
            f"{MAX_WIDTH:,}. Drop identifier columns, or select features first."
        )
