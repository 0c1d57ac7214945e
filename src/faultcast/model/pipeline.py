"""One fit of one method: fill gaps, select, sample and learn, on training rows alone."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from faultcast.forms import Inputs
from faultcast.forms.base import Floats
from faultcast.forms.inputs import NUMERIC, filled, one_hot_layout, spell_out
from faultcast.forms.trees import Indices
from faultcast.model.examples import Examples
from faultcast.model.methods import Method, Step
from faultcast.stats.scores import Flags
from faultcast.stats.splits import Rows
from faultcast.tables import Roles

KEPT_SAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Sampled:
    """Rows for the learner. ``synthetic`` holds some of those that an oversampler made."""

    X: Floats
    defective: Flags
    synthetic: Floats | None = None
    loss_curve: Floats | None = None


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted pipeline, with what the fit has to tell.

    Attributes
    ----------
    held_out
        Scores of the training rows as if left out, where the learner gives them for free.
    learner
        The fitted estimator of the last step.
    """

    form: Inputs
    held_out: Floats | None = None
    learner: Any = None
    synthetic: Floats | None = None
    loss_curve: Floats | None = None


class SharedSamples:
    """Lets methods that begin alike use the same samples, drawn once. For one table only."""

    def __init__(self) -> None:
        self._samples: dict[Hashable, Sampled] = {}
        self._locks: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)
        self._guard = threading.Lock()

    def get(self, key: Hashable, draw: Callable[[], Sampled]) -> Sampled:
        with self._guard:
            lock = self._locks[key]
        with lock:
            if key not in self._samples:
                self._samples[key] = draw()
            return self._samples[key]


def digest(rows: Rows) -> bytes:
    """A short key for a set of rows."""
    return hashlib.blake2b(rows.tobytes(), digest_size=16).digest()


def scores_itself(method: Method) -> bool:
    """Whether a fit gives held-out scores for free. After selection or sampling it cannot."""
    return len(method.steps) == 1 and method.steps[0].build().scores_held_out


def input_names(roles: Roles, column: Indices, level: Indices) -> list[str]:
    """A name for each of a learner's inputs, such as ``language=C`` for a category."""
    names = [roles.features[index] for index in column]
    return [
        name if code == NUMERIC else f"{name}={roles.levels[name][code]}"
        for name, code in zip(names, level, strict=True)
    ]


class Pipeline:
    """A method's training rows, filled and selected, ready to be sampled and learned from.

    A search over the settings of the later steps reuses one of these for each fold.
    """

    def __init__(
        self, method: Method, examples: Examples, rows: Rows, seed: int, n_jobs: int = 1
    ) -> None:
        self.roles, self.seed, self.n_jobs = examples.roles, seed, n_jobs
        self._rows_key = digest(rows)
        X, self.defective, n_levels = examples.X[rows], examples.defective[rows], examples.n_levels
        self.fill = None if _takes_gaps(method) else _means(X, n_levels)
        if method.slow and self.fill is not None:  # a GAN keeps counts whole only if they all are
            self.fill = np.where((X % 1 > 0).any(axis=0), self.fill, self.fill.round())
        X = filled(X, self.fill)

        self.kept = np.arange(X.shape[1], dtype=np.int32)
        if step := method.step("select"):
            selector = step.build(categorical_features=np.flatnonzero(n_levels).tolist())
            self.kept = self.kept[selector.fit(X, self.defective).get_support()]
            X = X[:, self.kept]
        self.X, self.n_levels = X, n_levels[self.kept]
        self._encoded: Any = None

    def fit(self, method: Method, shared: SharedSamples | None = None) -> Fit:
        front = method.steps[:-1]
        if shared is None or not front:
            return self.learn(method, self.sample(method))
        key = (*map(str, front), self._rows_key, self.seed, self.fill is None)
        return self.learn(method, shared.get(key, lambda: self.sample(method)))

    def sample(self, method: Method) -> Sampled:
        over, under = self._samplers(method)
        grown = over.fit_resample(self.X, self.defective) if over else (self.X, self.defective)
        return self._finish(grown, over, under)

    def sample_by_epoch(self, method: Method, epochs: Sequence[int]) -> Iterator[Sampled]:
        """What `sample` would give at each of a GAN's ``epochs``, from one run."""
        over, under = self._samplers(method)
        if over is None:
            yield from (self.sample(method) for _ in epochs)
            return
        self._encoded = self._encoded or over.prepare(self.X, self.defective)
        for grown in over.staged_resample(self._encoded, epochs):
            yield self._finish(grown, over, under)

    def learn(self, method: Method, sampled: Sampled) -> Fit:
        position, level = one_hot_layout(self.n_levels)
        inputs, column = spell_out(sampled.X, position, level), self.kept[position]
        names = input_names(self.roles, column, level)
        if method.estimator is not None:
            from faultcast.model.foreign import fit_foreign  # most of scikit-learn comes with it

            form = fit_foreign(method.estimator, inputs, sampled.defective, names, self.seed)
            return Fit(Inputs(form, column, level, self.fill))
        size = names.index(self.roles.size) if self.roles.size in names else None
        learner = self._build(method.steps[-1], column=size).fit(inputs, sampled.defective)
        return Fit(
            Inputs(learner.form_, column, level, self.fill),
            getattr(learner, "held_out_", None) if len(method.steps) == 1 else None,
            learner,
            sampled.synthetic,
            sampled.loss_curve,
        )

    def _build(self, step: Step, **supplied: Any) -> Any:
        return step.build(random_state=self.seed, n_jobs=self.n_jobs, **supplied)

    def _samplers(self, method: Method) -> tuple[Any, Any]:
        """The oversampler and the undersampler, where they have work."""
        over, under = method.step("oversample"), method.step("undersample")
        rare = bool(self.defective.mean() <= 0.5)
        few, many = int((self.defective == rare).sum()), int((self.defective != rare).sum())
        added, removed = _changes(few, many, over, under)
        categories = np.flatnonzero(self.n_levels).tolist()

        def build(step: Step | None, change: int, target: dict[bool, int]) -> Any:
            if step is None or change <= 0:
                return None
            return self._build(step, sampling_strategy=target, categorical_features=categories)

        grow, shrink = {rare: few + added}, {not rare: many - removed}
        return build(over, added, grow), build(under, removed, shrink)

    def _finish(self, grown: tuple[Floats, Flags], over: Any, under: Any) -> Sampled:
        X, defective = grown
        made = X[len(self.X) :]
        synthetic = made[:: -(-len(made) // KEPT_SAMPLES)].copy() if len(made) else None
        if under:
            X, defective = under.fit_resample(X, defective)
        return Sampled(X, defective, synthetic, getattr(over, "loss_curve_", None))


def _changes(few: int, many: int, over: Step | None, under: Step | None) -> tuple[int, int]:
    """How many rows to add and to remove.

    Two samplers share the gap evenly, unless each has a ratio of its own to reach in turn.
    """
    ratios = [step.settings["ratio"] for step in (over, under) if step and "ratio" in step.settings]
    first, last = (ratios[0], ratios[-1]) if ratios else (1, 1)
    added = round(first * many) - few if over else 0
    if over and under and first == last:
        added = int((last * many - few) / (1 + last))
    added = max(added, 0)
    return added, many - round((few + added) / last) if under else 0


def _takes_gaps(method: Method) -> bool:
    if method.estimator is None:
        return all(get_tags(step.build()).input_tags.allow_nan for step in method.steps)
    from faultcast.model.foreign import takes_gaps

    return takes_gaps(method.estimator)


def _means(X: Floats, n_levels: Indices) -> Floats:
    """Each column's mean or commonest category, and 0 for a column with no values."""
    known = ~np.isnan(X)
    means = X.sum(axis=0, where=known) / known.sum(axis=0).clip(1)
    for index in np.flatnonzero(n_levels):
        means[index] = np.bincount(X[known[:, index], index].astype(int), minlength=1).argmax()
    return means
