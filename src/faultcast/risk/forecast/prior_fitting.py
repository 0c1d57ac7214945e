"""Learning the priors from several repositories' periods."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from faultcast.mining.churn import Columns
from faultcast.mining.features import features_of
from faultcast.mining.periods import Period
from faultcast.risk.forecast import inputs
from faultcast.risk.forecast.prior import (
    Prior,
    Priors,
    knowledge_in,
    probabilities_averaging,
    share_of_file,
)
from faultcast.risk.forecast.samples import Sample, spread
from faultcast.risk.forecast.scores import Group, fit_score

_SHALLOW_DAYS = (inputs.SHORTEST_SEEN, 120, 40, 240)


def with_less_history(periods: Iterable[Period]) -> Iterator[Sample]:
    """Each period as it is, as a shallow clone would have shown it, and as a plain folder."""
    for period, days in zip(periods, cycle(_SHALLOW_DAYS)):
        yield (whole := Sample.of(period))
        cut = features_of(period.snapshot, period.bearings, period.day, period.day - days)
        if cut.days_known is not None:
            yield whole._replace(features=cut)
        yield whole._replace(features=replace(whole.features, days_known=None))


def learn_priors(repositories: Sequence[Sequence[Sample]]) -> Priors:
    return {
        knowledge: _learn(
            [[s for s in own if knowledge_in(s.features) == knowledge] for own in repositories]
        )
        for knowledge in ("code", "short", "long")
    }


def _learn(repositories: Sequence[Sequence[Sample]]) -> Prior:
    """A repository's say grows as the square root of its fixes, so the busiest do not rule."""
    weighted = [
        (sample, (300 / (30 + sum(each.fixed.sum() for each in samples))) ** 0.5)
        for samples in repositories
        for sample in samples
    ]
    with_places = [(sample, weight) for sample, weight in weighted if sample.place_fixes.any()]
    files = fit_score([s.file_group(w) for s, w in weighted if s.tells_files_apart], "logistic", 60)
    places = fit_score([s.place_group(weight=w) for s, w in with_places], "poisson", 600)

    samples = [sample for sample, _ in weighted]
    contexts = _stacked([inputs.repository_inputs(sample.features) for sample in samples])
    shares = np.array([sample.fixed.mean() for sample in samples])
    share_fixed = fit_score([Group(contexts, shares, 0 * shares)], "logistic", 0.3, knee=0.05)
    n_fixed = np.array([sample.fixed.sum() + 0.1 for sample in samples])
    n_fixes = np.array([sample.place_fixes.sum() for sample in samples])
    fixes = fit_score([Group(contexts, n_fixes, np.log(n_fixed), n_fixed**-0.5)], "poisson", 30)

    reached = []
    for sample, weight in with_places:
        features = sample.features
        of_file = probabilities_averaging(files(inputs.file_inputs(features)), sample.fixed.mean())
        share = share_of_file(features, spread(1, features, places(inputs.place_inputs(features))))
        columns = inputs.function_inputs(features, of_file) | {
            "reached": (sample.place_fixes > 0).astype(float),
            "share": share,
            "weight": np.full(len(share), weight),
        }
        in_fixed_file = sample.fixed[features.file_of] > 0
        reached.append({name: column[in_fixed_file] for name, column in columns.items()})
    rows = _stacked(reached)
    outcome, share, weights = rows.pop("reached"), rows.pop("share"), rows.pop("weight")
    functions = fit_score([Group(rows, outcome, share, weights)], "logistic", 10)
    return Prior(files, places, share_fixed, fixes, functions)


def _stacked(tables: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
