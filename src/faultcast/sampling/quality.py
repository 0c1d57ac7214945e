"""How like real modules a sampler's rows are, beside what real rows score on the same measures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faultcast.errors import DataError, SettingsError
from faultcast.forms.base import Floats
from faultcast.sampling.categories import category_mask

MIN_ROWS = 5  # on each side of a comparison; also the classifier's number of folds
MAX_ROWS = 5000
MAX_CLASSIFIED_ROWS = 500
MAX_PLOTTED_ROWS = 300
MAX_CORRELATED_COLUMNS = 200

Flags = NDArray[np.bool_]


class Measure(NamedTuple):
    """A score of the samples, and that of real rows in their place. NaN if rows are too few."""

    samples: float
    real: float

    def to_json(self) -> dict[str, float | None]:
        return {key: None if math.isnan(value) else value for key, value in self._asdict().items()}


@dataclass(frozen=True, eq=False)
class SampleQuality:
    """What `sample_quality` found. Good samples score as real rows do, on every measure.

    Attributes
    ----------
    column_distances : tuple of Measure
        For each of ``names``, from 0 to 1, against the held-out rows: the Kolmogorov-Smirnov
        statistic, or for a categorical column the total variation distance.
    distance : Measure
        Their mean.
    correlation_error : Measure
        The mean absolute difference from the held-out rows in Spearman's correlation, over pairs
        of numeric columns.
    detection_auc : Measure
        The cross-validated AUC of a random forest that tells the rows from held-out ones.
        0.5 means that it cannot.
    nearness : Measure
        The median distance to the nearest training row: Gower's, on the training rows' percentiles.
        Its yardstick is the held-out rows. Samples that lie much nearer are memorised.
    copies : Measure
        The share of rows that equal a training row, again beside that of the held-out rows.
    train_rows, synthetic_rows, held_out_rows : ndarray
        Up to 300 rows of each kind, for plots. `to_json` leaves them out.
    """

    names: tuple[str, ...]
    categorical: tuple[bool, ...]
    n_train: int
    n_synthetic: int
    n_held_out: int
    column_distances: tuple[Measure, ...]
    distance: Measure
    correlation_error: Measure
    detection_auc: Measure
    nearness: Measure
    copies: Measure
    train_rows: Floats = field(repr=False)
    synthetic_rows: Floats = field(repr=False)
    held_out_rows: Floats = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        columns = zip(self.names, self.categorical, self.column_distances, strict=True)
        return {
            "rows": {
                "train": self.n_train,
                "synthetic": self.n_synthetic,
                "held_out": self.n_held_out,
            },
            **{key: value.to_json() for key, value in vars(self).items() if type(value) is Measure},
            "columns": [
                {"name": name, "categorical": categorical, "distance": distance.to_json()}
                for name, categorical, distance in columns
            ],
        }


def sample_quality(
    train: ArrayLike,
    synthetic: ArrayLike,
    held_out: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    categorical_features: Sequence[int] | None = None,
    random_state: int = 0,
) -> SampleQuality:
    """Judge any sampler's ``synthetic`` rows, which it made from the minority's ``train`` rows.

    ``held_out`` are real rows of the same class that the sampler never saw. Large inputs are
    measured on random subsets, except that copies are sought among all rows.
    """
    tables = _checked(train=train, synthetic=synthetic, held_out=held_out)
    width = tables[0].shape[1]
    if names is not None and len(names) != width:
        raise SettingsError(f"There are {len(names)} names for {width} columns. Give one each.")
    categorical = category_mask(categorical_features, width)

    rng = np.random.default_rng(random_state)
    real, made, unseen = (rows[rng.permutation(len(rows))[:MAX_ROWS]] for rows in tables)
    distances = [_column_distances(rows, unseen, categorical) for rows in (made, real)]
    correlated = rng.permutation(np.flatnonzero(~categorical))[:MAX_CORRELATED_COLUMNS]
    # A classifier learns more from more rows, so the samples and their yardstick get as many.
    n_classified = min(len(made), len(real), MAX_CLASSIFIED_ROWS)
    known = {row.tobytes() for row in tables[0]}
    return SampleQuality(
        names=tuple(f"x{i}" for i in range(width)) if names is None else tuple(map(str, names)),
        categorical=tuple(categorical.tolist()),
        n_train=len(tables[0]),
        n_synthetic=len(tables[1]),
        n_held_out=len(tables[2]),
        column_distances=tuple(
            map(Measure, *(column.tolist() for column in distances), strict=True)
        ),
        distance=Measure(*(float(column.mean()) for column in distances)),
        correlation_error=Measure(
            *(
                _correlation_error(rows[:, correlated], unseen[:, correlated])
                for rows in (made, real)
            )
        ),
        detection_auc=Measure(
            *(_detection_auc(rows[:n_classified], unseen, random_state) for rows in (made, real))
        ),
        nearness=Measure(*(_nearness(rows, real, categorical) for rows in (made, unseen))),
        copies=Measure(*(_share_among(rows, known) for rows in tables[1:])),
        train_rows=real[:MAX_PLOTTED_ROWS].copy(),
        synthetic_rows=made[:MAX_PLOTTED_ROWS].copy(),
        held_out_rows=unseen[:MAX_PLOTTED_ROWS].copy(),
    )


def _checked(**tables: ArrayLike) -> list[Floats]:
    checked: list[Floats] = []
    for name, table in tables.items():
        try:
            rows = np.asarray(table, dtype=float) + 0.0  # so that -0.0 is a copy of 0.0
        except (TypeError, ValueError) as error:
            raise DataError(
                f"{name} is not a table of numbers. Give categories as codes."
            ) from error
        if rows.ndim != 2 or not rows.shape[1] or rows.shape[1] != [*checked, rows][0].shape[1]:
            raise DataError(
                f"{name} has shape {rows.shape}, but the three tables must hold rows of the same "
                "columns."
            )
        if not np.isfinite(rows).all():
            raise DataError(f"{name} has missing or infinite values. Impute them first.")
        checked.append(rows)
    return checked


def _too_few(*tables: Floats) -> bool:
    return min(map(len, tables)) < MIN_ROWS


def _column_distances(rows: Floats, reference: Floats, categorical: Flags) -> Floats:
    distances = np.full(len(categorical), np.nan)
    if _too_few(rows, reference):
        return distances
    mass = np.repeat([1 / len(rows), -1 / len(reference)], [len(rows), len(reference)])
    for index, column in enumerate(np.vstack([rows, reference]).T):
        excess = np.bincount(np.unique_inverse(column).inverse_indices, weights=mass)
        distances[index] = (
            abs(excess).sum() / 2 if categorical[index] else abs(excess.cumsum()).max()
        )
    return distances


def _percentiles(rows: Floats, reference: Floats) -> Floats:
    """Where each value falls among the reference's, with ties at their middle."""
    placed = np.empty(rows.shape)
    for index, column in enumerate(reference.T):
        values, counts = np.unique_counts(column)
        middles = (counts.cumsum() - counts / 2) / len(column)
        placed[:, index] = np.interp(rows[:, index], values, middles, left=0, right=1)
    return placed


def _correlation_error(rows: Floats, reference: Floats) -> float:
    if _too_few(rows, reference):
        return math.nan
    varies = (reference != reference[0]).any(axis=0)
    if varies.sum() < 2:
        return math.nan
    errors = abs(_spearman(rows[:, varies]) - _spearman(reference[:, varies]))
    return float(errors[np.triu_indices_from(errors, 1)].mean())


def _spearman(rows: Floats) -> Floats:
    """A column that has collapsed to one value counts as uncorrelated."""
    ranks = _percentiles(rows, rows) - 0.5
    lengths = np.linalg.norm(ranks, axis=0)
    ranks /= np.where(lengths > 0, lengths, 1)
    return np.einsum("ri,rj->ij", ranks, ranks)


def _detection_auc(rows: Floats, reference: Floats, random_state: int) -> float:
    if _too_few(rows, reference):
        return math.nan
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import cross_val_score

    both = np.vstack([rows, reference[:MAX_CLASSIFIED_ROWS]])
    forest = RandomForestClassifier(50, min_samples_leaf=2, random_state=random_state)
    is_reference = np.arange(len(both)) >= len(rows)
    ranks = _percentiles(both, both)  # which, unlike the values, always fit the trees' float32
    return float(
        cross_val_score(forest, ranks, is_reference, cv=MIN_ROWS, scoring="roc_auc").mean()
    )


def _nearness(rows: Floats, train: Floats, categorical: Flags) -> float:
    if _too_few(rows, train):
        return math.nan
    from scipy.spatial.distance import cdist

    rows = rows[:MAX_CLASSIFIED_ROWS]
    numeric = [
        _percentiles(table[:, ~categorical], train[:, ~categorical]) for table in (rows, train)
    ]
    distances = cdist(*numeric, "cityblock")
    for index in np.flatnonzero(categorical):
        distances += rows[:, index, None] != train[:, index]
    return float(np.median(distances.min(axis=1)) / len(categorical))


def _share_among(rows: Floats, known: set[bytes]) -> float:
    return sum(row.tobytes() in known for row in rows) / len(rows) if len(rows) else math.nan
