"""What every form has: fields of plain data, one predictor and a check."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Form(ABC):
    """A fitted classifier as plain data.

    Subclasses are frozen dataclasses whose fields are arrays, JSON scalars or tuples of forms.
    The model file stores those fields and nothing else.
    """

    kind: ClassVar[str]

    @abstractmethod
    def probability(self, X: Floats) -> Floats:
        """The probability that each row is defective."""

    @abstractmethod
    def check(self, n_features: int) -> None:
        """Raise `ValueError` unless `probability` is safe on rows of this width.

        The fields may come from an altered file, and compiled loops do not check bounds.
        """


def require(condition: Any, what: str) -> None:
    """Fail a form's check unless ``condition`` holds throughout."""
    if not np.all(condition):
        raise ValueError(f"expected {what}")


def require_array(array: Any, name: str, dtype: type, shape: tuple[int | None, ...]) -> None:
    """Require a finite array of this type and shape, where ``None`` is any length."""
    require(
        isinstance(array, np.ndarray)
        and array.dtype == dtype
        and array.ndim == len(shape)
        and all(wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)),
        f"{name} to be {np.dtype(dtype).name} of shape {shape}",
    )
    require(np.isfinite(array), f"{name} to be finite")


def sigmoid(log_odds: Floats) -> Floats:
    """The logistic function, without overflow and without importing SciPy."""
    small = np.exp(-np.abs(log_odds))
    return np.where(log_odds >= 0, 1.0, small) / (1.0 + small)


def logit(probability: Floats, margin: float = float(np.finfo(float).eps)) -> Floats:
    """Log-odds, kept finite and strictly increasing by adding ``margin`` to both sides."""
    return np.log(probability + margin) - np.log(1.0 - probability + margin)
