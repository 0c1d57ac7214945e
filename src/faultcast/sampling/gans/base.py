"""The imbalanced-learn contract and the staged run, shared by the three samplers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from imblearn.over_sampling.base import BaseOverSampler
from imblearn.utils import check_sampling_strategy, check_target_type
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from faultcast.errors import DataError, SettingsError, check_choice, check_number, import_extra
from faultcast.forms.base import Floats
from faultcast.sampling.gans.batches import Batches, Indices
from faultcast.sampling.gans.encodings import Encoding
from faultcast.sampling.gans.modules import Columns, Domain, as_table, stack

if TYPE_CHECKING:
    from faultcast.sampling.gans.training import Generator, Run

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


@dataclass(frozen=True)
class _Stage:
    """What a run has learned so far. Classes are positions among the sorted labels."""

    sources: dict[int, tuple[Generator, Encoding, Domain]]
    columns: Columns
    minority: int
    wanted: list[int]
    seed: int

    def generate(self, n: int, label: int, seed: int) -> Floats:
        generator, encoding, domain = self.sources[label]
        vectors = generator.vectors(n, label, np.random.default_rng([seed, label, 1]))
        return encoding.decode(vectors, domain)

    def resample(self, prepared: Prepared) -> tuple[Any, Any]:
        samples = [self.generate(n, label, self.seed) for label, n in enumerate(self.wanted) if n]
        synthetic = self.columns.from_numbers(np.vstack([prepared.rows[:0], *samples]))
        # Labels are copied from a real row of each class, which keeps their type and layout.
        examples = np.repeat(np.unique(prepared.labels, return_index=True)[1], self.wanted)
        return stack(prepared.X, synthetic), stack(prepared.y, prepared.y.take(examples, axis=0))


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
        check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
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
        return (stage.resample(prepared) for stage in self._train(prepared, list(epochs)))

    def sample(self, n: int, label: Any = None, *, random_state: Any = None) -> Any:
        """``n`` generated rows of the minority class, or of class ``label``, typed like ``X``.

        Without a ``random_state`` of their own they follow from the fit's, and begin with the rows
        that `fit_resample` added.
        """
        check_is_fitted(self, "loss_curve_")
        check_number("n", n, 0, whole=True)
        classes, stage = self.classes_.tolist(), self._stage
        if label is not None:
            check_choice("label", label, [classes[index] for index in stage.sources])
        index = stage.minority if label is None else classes.index(label)
        seed = stage.seed if random_state is None else _seed(random_state)
        return stage.columns.from_numbers(stage.generate(n, index, seed))

    def _train(self, prepared: Prepared, epochs: list[int]) -> Iterator[_Stage]:
        """Read the settings now, and train to each of ``epochs`` when it is asked for."""
        self._check_settings(prepared, epochs)
        validate_data(self, prepared.X, prepared.y, skip_check_array=True)
        strategy, seed = self._strategy(prepared), _seed(self.random_state)
        wanted, minority = [strategy.get(label, 0) for label in prepared.classes], prepared.minority
        if self._learns_all_classes:
            runs = dict.fromkeys(range(len(wanted)), self._start(prepared, minority, seed))
        else:
            grown = sorted({minority, *np.flatnonzero(wanted).tolist()})
            runs = {label: self._start(prepared, label, seed) for label in grown}
        domains = {
            label: Domain.of(prepared.rows, prepared.labels == label, prepared.columns.categorical)
            for label in runs
        }

        def reach(epoch: int) -> _Stage:
            for run in runs.values():
                run.train_until(epoch)
            sources = {i: (run.generator(), run.encoding, domains[i]) for i, run in runs.items()}
            stage = _Stage(sources, prepared.columns, minority, wanted, seed)
            self._stage, self.loss_curve_ = stage, runs[minority].loss_curve()
            self.classes_, self.sampling_strategy_ = prepared.classes, strategy
            return stage

        return map(reach, epochs)

    def _strategy(self, prepared: Prepared) -> dict[Any, int]:
        labels = prepared.classes[prepared.labels]
        try:
            return check_sampling_strategy(self.sampling_strategy, labels, "over-sampling")
        except ValueError as error:
            raise SettingsError(f"sampling_strategy={self.sampling_strategy!r}: {error}") from error

    def _check_settings(self, prepared: Prepared, epochs: list[int]) -> None:
        for epoch in epochs:
            check_number("epochs", epoch, 0, whole=True)
        if epochs != sorted(epochs):
            raise SettingsError(f"A run cannot go back, so epochs must ascend, unlike {epochs}.")
        if not isinstance(self.sampling_strategy, str | Real | dict) and not callable(
            self.sampling_strategy
        ):
            raise SettingsError(
                "sampling_strategy must be a name such as 'auto', a ratio, a dict of counts or a "
                f"function, not {self.sampling_strategy!r}."
            )
        check_number("batch_size", self.batch_size, 1, MAX_BATCH_SIZE, whole=True)
        check_number("learning_rate", self.learning_rate, 1e-12, 1e6)
        if prepared.sampler != self._name:
            raise SettingsError(
                f"These rows were prepared for {prepared.sampler}, which encodes them differently "
                f"from {self._name}. Call this sampler's own prepare."
            )

    def _start(self, prepared: Prepared, label: int, seed: int) -> Run:
        training = import_extra("faultcast.sampling.gans.training", extra="gan", feature=self._name)
        studied = self._studied(prepared.labels, label)
        rows, rng = prepared.rows[studied], np.random.default_rng([seed, label, 0])
        is_prepared = label == prepared.minority
        encoding = prepared.encoding if is_prepared else self._encoding(rows, prepared.columns)
        vectors = encoding.encode(rows, rng)
        return training.Run(
            self._name,
            encoding,
            vectors,
            self._batches(encoding, vectors, prepared.labels[studied], rng),
            batch_size=self.batch_size,
            steps_per_epoch=self._steps_per_epoch(len(rows)),
            learning_rate=self.learning_rate,
            rng=rng,
        )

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


def _seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))
