"""The three GAN over-samplers, under the imbalanced-learn contract."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from imblearn.over_sampling.base import BaseOverSampler
from imblearn.utils import check_sampling_strategy, check_target_type
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from faultcast import progress
from faultcast.errors import DataError, SettingsError, check_choice, check_number, import_extra
from faultcast.forms.base import Floats
from faultcast.sampling.gans.batches import Batches, CategoryBatches, Indices, LabelledBatches
from faultcast.sampling.gans.encodings import Encoding
from faultcast.sampling.gans.modules import Columns, Domain, as_table, stack

if TYPE_CHECKING:
    from faultcast.sampling.gans.training import Run

MAX_BATCH_SIZE = 10_000


@dataclass(frozen=True)
class Prepared:
    """Training rows, checked and encoded. It holds nothing random and is never changed."""

    sampler: str
    X: Any
    y: Any
    columns: Columns
    rows: Floats
    classes: np.ndarray
    labels: Indices  # of each row, as a position in ``classes``
    minority: int
    encoding: Encoding  # for the network that generates the minority


class AdversarialSampler(BaseOverSampler):
    """What `GAN`, `CWGANGP` and `CTGAN` share.

    Parameters
    ----------
    epochs : int
        Passes over the training rows.
    batch_size : int
        Rows in a training step. It may exceed the number of rows.
    learning_rate : float
        Adam's step size, for both networks.
    random_state : int, RandomState or None
        The same seed gives the same samples.
    sampling_strategy : str, float, dict or callable
        How many rows each class should end with, as everywhere in imbalanced-learn.
    categorical_features : sequence of int or None
        Columns that hold category codes. A data frame's text, category and Boolean columns count
        as categorical without being listed.

    Attributes
    ----------
    loss_curve_ : ndarray of shape (epochs, 2)
        The mean loss of the generator and of its adversary in each epoch.
    classes_ : ndarray
        The sorted labels.
    sampling_strategy_ : dict
        How many rows are generated for each class.
    """

    _name: ClassVar[str]
    _by_mode: ClassVar[bool] = False
    _learns_all_classes: ClassVar[bool] = False

    def __init__(
        self,
        epochs: int = 300,
        batch_size: int = 128,
        learning_rate: float = 1e-4,
        random_state: Any = None,
        *,
        sampling_strategy: Any = "auto",
        categorical_features: Sequence[int] | None = None,
    ) -> None:
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.sampling_strategy = sampling_strategy
        self.categorical_features = categorical_features

    def fit(self, X: Any, y: Any) -> Self:
        """Train the networks, so that `sample` can be called."""
        next(self._train(self.prepare(X, y), [self.epochs]))
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The rows of ``X`` and ``y``, unchanged, followed by the generated ones."""
        return self._fit_resample(X, y)

    def _fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        rows, labels = next(self.staged_resample(self.prepare(X, y), [self.epochs]))
        return (
            rows.tolist() if isinstance(X, list) else rows,
            labels.tolist() if isinstance(y, list) else labels,
        )

    def prepare(self, X: Any, y: Any) -> Prepared:
        """Encode rows once, for runs with any epochs, batch size, rate, ratio and seed."""
        X, y = as_table(X), y if isinstance(y, pd.Series | pd.DataFrame) else np.asarray(y)
        check_classification_targets(y)
        check_consistent_length(X, y)
        classes, labels, counts = np.unique(
            check_target_type(y), return_inverse=True, return_counts=True
        )
        if len(classes) < 2:
            raise DataError("y has only one class. Sampling needs clean and defective modules.")
        minority = int(np.flatnonzero(counts == counts.min())[-1])
        columns = Columns(X, self.categorical_features)
        rows = columns.to_numbers(X)
        encoding = self._encoding(rows[self._studied(labels, minority)], columns)
        return Prepared(self._name, X, y, columns, rows, classes, labels, minority, encoding)

    def staged_resample(
        self, prepared: Prepared, epochs: Iterable[int]
    ) -> Iterator[tuple[Any, Any]]:
        """What `fit_resample` gives at each of the ascending ``epochs``, all from one run.

        Training goes no further than the stage last asked for, and leaves the sampler fitted there.
        """
        for _ in self._train(prepared, list(epochs)):
            wanted = [self.sampling_strategy_.get(label, 0) for label in self.classes_]
            samples = [self._generate(n, label, self._seed) for label, n in enumerate(wanted) if n]
            synthetic = self._columns.from_numbers(np.vstack([prepared.rows[:0], *samples]))
            examples = np.repeat(np.unique(prepared.labels, return_index=True)[1], wanted)
            yield stack(prepared.X, synthetic), stack(prepared.y, prepared.y.take(examples, axis=0))

    def sample(self, n: int, label: Any = None, *, random_state: Any = None) -> Any:
        """``n`` generated rows of the minority class, or of class ``label``, typed like ``X``.

        Without a ``random_state`` of their own they follow from the fit's, and begin with the rows
        that `fit_resample` added.
        """
        check_is_fitted(self, "loss_curve_")
        check_number("n", n, 0, whole=True)
        classes = self.classes_.tolist()
        if label is not None:
            check_choice("label", label, [classes[index] for index in self._generators])
        index = self._minority if label is None else classes.index(label)
        seed = self._seed if random_state is None else _seed(random_state)
        return self._columns.from_numbers(self._generate(n, index, seed))

    def _train(self, prepared: Prepared, epochs: list[int]) -> Iterator[None]:
        """Train to each of ``epochs`` in turn, and leave the sampler fitted there."""
        self._check_settings(prepared, epochs)
        validate_data(self, prepared.X, prepared.y, skip_check_array=True)
        classes, labels, minority = prepared.classes, prepared.labels, prepared.minority
        strategy = check_sampling_strategy(self.sampling_strategy, classes[labels], "over-sampling")
        seed = _seed(self.random_state)

        grown = [i for i, label in enumerate(classes) if strategy.get(label) or i == minority]
        if self._learns_all_classes:
            runs = dict.fromkeys(range(len(classes)), self._start(prepared, minority, seed))
        else:
            runs = {label: self._start(prepared, label, seed) for label in grown}
        domains = {
            i: Domain.of(prepared.rows, labels == i, prepared.columns.categorical) for i in runs
        }

        for done, epoch in pairwise([0, *epochs]):
            for _, run in dict.fromkeys(runs.values()):
                with progress.task(f"Training {self._name}", epoch - done) as advance:
                    run.train_until(epoch, advance)
            self._generators = {
                label: (run.generator(), encoding, domains[label])
                for label, (encoding, run) in runs.items()
            }
            self._columns, self._minority, self._seed = prepared.columns, minority, seed
            self.classes_, self.sampling_strategy_ = classes, strategy
            self.loss_curve_ = runs[minority][1].loss_curve()
            yield

    def _check_settings(self, prepared: Prepared, epochs: list[int]) -> None:
        for epoch in epochs:
            check_number("epochs", epoch, 0, whole=True)
        if epochs != sorted(epochs):
            raise SettingsError(f"A run cannot go back, so epochs must ascend, unlike {epochs}.")
        check_number("batch_size", self.batch_size, 1, MAX_BATCH_SIZE, whole=True)
        check_number("learning_rate", self.learning_rate, 1e-12, 1e6)
        if prepared.sampler != self._name:
            raise SettingsError(
                f"These rows were prepared for {prepared.sampler}, which encodes them differently "
                f"from {self._name}. Call this sampler's own prepare."
            )

    def _start(self, prepared: Prepared, label: int, seed: int) -> tuple[Encoding, "Run"]:
        training = import_extra("faultcast.sampling.gans.training", extra="gan", feature=self._name)
        studied = self._studied(prepared.labels, label)
        rows, rng = prepared.rows[studied], np.random.default_rng([seed, label, 0])
        is_prepared = label == prepared.minority
        encoding = prepared.encoding if is_prepared else self._encoding(rows, prepared.columns)
        vectors = encoding.encode(rows, rng)
        return encoding, training.Run(
            self._name,
            encoding,
            vectors,
            self._batches(encoding, vectors, prepared.labels[studied], rng),
            batch_size=self.batch_size,
            steps_per_epoch=self._steps_per_epoch(len(rows)),
            learning_rate=self.learning_rate,
            rng=rng,
        )

    def _generate(self, n: int, label: int, seed: int) -> Floats:
        generator, encoding, domain = self._generators[label]
        vectors = generator.vectors(n, label, np.random.default_rng([seed, label, 1]))
        return encoding.decode(vectors, domain)

    def _studied(self, labels: Indices, label: int) -> np.ndarray:
        """Which rows train the network that generates class ``label``."""
        if np.count_nonzero(labels == label) < 2:
            raise DataError(
                f"A class has only one row, and {self._name} needs two to learn from. "
                "Add data, or repeat that row with random over-sampling (ros)."
            )
        return (labels == label) | self._learns_all_classes

    def _encoding(self, rows: Floats, columns: Columns) -> Encoding:
        return Encoding(rows, columns.categorical, by_mode=self._by_mode)

    def _batches(
        self, encoding: Encoding, vectors: np.ndarray, labels: Indices, rng: np.random.Generator
    ) -> Batches:
        return Batches(len(vectors), rng)

    def _steps_per_epoch(self, n_rows: int) -> int:
        return n_rows // self.batch_size + 1

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags


class GAN(AdversarialSampler):
    """Over-sample with a plain GAN (Goodfellow et al., 2014) that learns the minority class alone.

    See `AdversarialSampler` for the parameters and attributes.
    """

    _name = "GAN"


class CWGANGP(AdversarialSampler):
    """Over-sample with a conditional Wasserstein GAN with gradient penalty (Gulrajani et al., 2017).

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


def _seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))
