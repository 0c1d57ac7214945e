"""Why a module scores as it does, for any method: by comparing it with a typical module."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from faultcast.forms import Inputs
from faultcast.forms.base import Floats, logit, require_array
from faultcast.model.decision import raw_scores
from faultcast.stats.scores import Flags
from faultcast.tables import Roles, describe_column
from faultcast.threads import in_threads

N_QUANTILES = 101
N_PROBES = 100  # training rows on which each column's influence is measured
N_CANDIDATES = 20  # the most influential columns, from which reasons are drawn
CELLS = 700_000  # taken at once, so that a repeated value is tried in the typical module once
FEWEST_FOR_THREADS = 64
MARGIN = 1e-6


@dataclass(frozen=True, eq=False)
class Profile:
    """The training rows in summary.

    Attributes
    ----------
    typical
        Each column's median, or its commonest category.
    quantiles
        Each column's percentiles, one row per column.
    influence
        Each column's share of all that moves the score.
    direction
        The correlation between a column's rank and its effect: 1 if more is always riskier.
    """

    typical: Floats
    quantiles: Floats
    influence: Floats
    direction: Floats

    @classmethod
    def of(cls, form: Inputs, X: Floats, defective: Flags, roles: Roles) -> Self:
        typical, quantiles = np.zeros(X.shape[1]), np.zeros((X.shape[1], N_QUANTILES))
        for index, (name, column) in enumerate(zip(roles.features, X.T, strict=True)):
            if len(known := np.sort(column[~np.isnan(column)])):
                quantiles[index] = known[
                    np.linspace(0, len(known) - 1, N_QUANTILES).round().astype(int)
                ]
                is_category = name in roles.levels
                typical[index] = (
                    np.bincount(known.astype(int)).argmax()
                    if is_category
                    else known[len(known) // 2]
                )

        classes = (np.flatnonzero(defective), np.flatnonzero(~defective))
        probes = X[
            np.concatenate([rows[:: math.ceil(2 * len(rows) / N_PROBES)] for rows in classes])
        ]
        used = np.unique(form.column)
        effect = np.zeros(probes.shape)
        effect[:, used] = _effects(form, probes, typical, used)[0]
        influence = np.abs(effect).mean(axis=0)
        rank = np.column_stack(
            [q.searchsorted(x) for q, x in zip(quantiles, probes.T, strict=True)]
        )
        rank, effect = rank - rank.mean(axis=0), effect - effect.mean(axis=0)
        spread = np.sqrt((rank**2).sum(axis=0) * (effect**2).sum(axis=0))
        direction = (rank * effect).sum(axis=0) / np.where(spread > 0, spread, np.inf)
        return cls(typical, quantiles, influence / (influence.sum() or 1), direction)

    def check(self, n_features: int) -> None:
        for name in ("typical", "influence", "direction"):
            require_array(getattr(self, name), name, np.float64, (n_features,))
        require_array(self.quantiles, "quantiles", np.float64, (n_features, N_QUANTILES))


def explain(
    form: Inputs, profile: Profile, roles: Roles, X: Floats, count: int, n_jobs: int | None = None
) -> list[list[str]]:
    """For each row, up to ``count`` reasons why it is riskier, or safer, than a typical module."""
    columns = np.argsort(-profile.influence, kind="stable")[:N_CANDIDATES]
    words, block = _Words(profile, roles), max(CELLS // X.shape[1], 512)
    reasons = []
    for start in range(0, len(X), block):
        rows = X[start : start + block]
        effects, is_riskier = _effects(form, rows, profile.typical, columns, n_jobs)
        strength = np.where(is_riskier, 1.0, -1.0)[:, None] * effects
        order = np.argsort(-strength, axis=1, kind="stable")[:, :count]
        ranked = np.take_along_axis(strength, order, axis=1)
        matters = (ranked > 1e-9) & (ranked >= 0.1 * ranked[:, :1])
        for row, chosen, keep in zip(rows, columns[order], matters, strict=True):
            reasons.append([words.say(column, row[column]) for column in chosen[keep]])
    return reasons


def _effects(
    form: Inputs, X: Floats, typical: Floats, columns: np.ndarray, n_jobs: int | None = None
) -> tuple[Floats, Flags]:
    """How much each of these cells adds to its row's log-odds, and if the row is the riskier.

    An effect is the mean of two changes: when the cell alone is made typical, and when it alone
    is put into the typical module. The first misses a cause that others duplicate, and the second
    one that needs others. They are the first and last terms of the Shapley value.
    """
    scores = raw_scores(form, np.vstack([X, typical]), n_jobs)
    own, usual = np.split(logit(scores, MARGIN), [len(X)])

    def effect_of(column: int) -> Floats:
        effect = np.zeros(len(X))
        if not (differs := X[:, column] != typical[column]).any():
            return effect
        without = X[differs]
        values, value_of = np.unique(without[:, column], return_inverse=True)
        without[:, column] = typical[column]
        alone = np.tile(typical, (len(values), 1))
        alone[:, column] = values
        changed = logit(raw_scores(form, np.vstack([without, alone])), MARGIN)
        removed, added = np.split(changed, [len(without)])
        effect[differs] = (own[differs] - removed + added[value_of] - usual) / 2
        return effect

    effects = in_threads(effect_of, columns.tolist(), n_jobs if len(X) >= FEWEST_FOR_THREADS else 1)
    return np.column_stack(list(effects)), scores[:-1] >= scores[-1]


class _Words:
    """Puts a cell into words, such as "cyclomatic complexity 48, above 97% of modules"."""

    def __init__(self, profile: Profile, roles: Roles) -> None:
        self.profile, self.roles = profile, roles
        self.titles = column_titles(roles)

    def say(self, column: int, value: float) -> str:
        title, levels = self.titles[column], self.roles.levels.get(self.roles.features[column])
        if math.isnan(value):
            return f"{title} is unknown"
        if levels is not None:
            return f"{title} is {levels[int(value)]}"
        quantiles = self.profile.quantiles[column]
        if value > self.profile.typical[column]:
            side, passed = "above", quantiles.searchsorted(value, "left")
        else:
            side, passed = "below", N_QUANTILES - quantiles.searchsorted(value, "right")
        share = (
            "all training modules" if passed == N_QUANTILES else f"{max(passed - 1, 0)}% of modules"
        )
        number = f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"
        return f"{title} {number}, {side} {share}"


def column_titles(roles: Roles) -> list[str]:
    """The columns in plain words, or as spelt where two would read the same."""
    titles = [describe_column(name) for name in roles.features]
    counts = Counter(titles)
    return [
        title if counts[title] == 1 else name
        for title, name in zip(titles, roles.features, strict=True)
    ]
