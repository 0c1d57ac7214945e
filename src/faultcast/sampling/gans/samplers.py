"""The three GAN over-samplers: what each one learns from, and how it is fed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from faultcast.sampling.gans.base import AdversarialSampler
from faultcast.sampling.gans.batches import Batches, CategoryBatches, Indices, LabelledBatches
from faultcast.sampling.gans.encodings import Encoding


class GAN(AdversarialSampler):
    """Over-sample with a plain GAN (Goodfellow et al., 2014) that learns the minority class alone.

    See `AdversarialSampler` for the parameters and attributes.
    """

    _name = "GAN"


class CWGANGP(AdversarialSampler):
    """Over-sample with a conditional Wasserstein GAN and gradient penalty (Gulrajani et al., 2017).

    It learns all rows, with the label as its condition, so `sample` can generate any class.
    See `AdversarialSampler` for the parameters and attributes.
    """

    _name = "CWGAN-GP"
    _learns_all_classes = True

    def _batches(
        self, encoding: Encoding, vectors: np.ndarray, labels: Indices, rng: np.random.Generator
    ) -> Batches:
        return LabelledBatches(labels, rng)


class CTGAN(AdversarialSampler):
    """Over-sample with a conditional tabular GAN (Xu et al., 2019) of the minority class.

    The critic judges packs of ten rows, so ``batch_size`` is rounded up to a multiple of ten.
    See `AdversarialSampler` for the parameters and attributes.
    """

    _name = "CTGAN"
    _by_mode = True

    def __init__(
        self,
        epochs: int = 300,
        batch_size: int = 500,
        learning_rate: float = 2e-4,
        random_state: Any = None,
        *,
        sampling_strategy: Any = "auto",
        categorical_features: Sequence[int] | None = None,
    ) -> None:
        super().__init__(
            epochs,
            batch_size,
            learning_rate,
            random_state,
            sampling_strategy=sampling_strategy,
            categorical_features=categorical_features,
        )

    def _batches(
        self, encoding: Encoding, vectors: np.ndarray, labels: Indices, rng: np.random.Generator
    ) -> Batches:
        blocks = [vectors[:, block] for block in encoding.category_blocks]
        return CategoryBatches(blocks, rng) if blocks else Batches(len(vectors), rng)

    def _steps_per_epoch(self, n_rows: int) -> int:
        return max(n_rows // self.batch_size, 1)
