"""Whether a simple ranking has beaten the forecast in a repository's earlier periods."""

from collections.abc import Mapping, Sequence

import numpy as np

from faultcast.forms.base import Floats
from faultcast.mining.periods import HORIZON
from faultcast.risk.forecast import orders
from faultcast.risk.forecast.lessons import Leaning, learn
from faultcast.risk.forecast.prior import Priors
from faultcast.risk.forecast.samples import Sample

_BUDGET = orders.Budget(share=0.2)
# A lead of one standard error earns a third of the weight. A little stays, to order within files.
_LEAST_LEAD, _FULL_LEAD, _MOST_WEIGHT = 1.0, 3.0, 0.9


def find_leanings(
    samples: Sequence[Sample], priors: Priors
) -> tuple[Leaning | None, Leaning | None]:
    """For the files and for the plan. Each period is forecast from those that closed before it."""
    file_leads: dict[str, list[Floats]] = {name: [] for name in orders.SIMPLE}
    plan_leads: dict[str, list[Floats]] = {name: [] for name in orders.SIMPLE}
    for sample in samples:
        if not sample.fixed.any():
            continue
        earlier = [each for each in samples if each.day + HORIZON <= sample.day]
        forecast = learn(earlier, priors, None).forecast(sample.features, priors)
        ranks, held = _ranks(sample, forecast.file_probability), _held(sample, forecast.per_line)
        for name, score in orders.simple_scores(sample.features).items():
            file_leads[name].append(_ranks(sample, score) - ranks)
            plan_leads[name].append(_held(sample, score[sample.features.file_of]) - held)
    return _leader(file_leads), _leader(plan_leads)


def _ranks(sample: Sample, score: Floats) -> Floats:
    """The share of files that each fixed one stands above."""
    ascending, fixed = np.sort(score), score[sample.fixed > 0]
    places = ascending.searchsorted(fixed) + ascending.searchsorted(fixed, side="right")
    return places / 2 / len(score)


def _held(sample: Sample, score: Floats) -> Floats:
    """Each place's fixes, if the plan has it."""
    lines, held = sample.features.places["lines"], np.zeros(len(score))
    chosen = orders.fitting(orders.best_first(score), lines, _BUDGET.out_of(lines.sum()))
    held[chosen] = sample.place_fixes[chosen]
    return held


def _leader(leads: Mapping[str, list[Floats]]) -> Leaning | None:
    errors = {}
    for name, parts in leads.items():
        lead = np.concatenate([np.zeros(0), *parts])
        if np.count_nonzero(lead) >= 5:
            errors[name] = float(lead.sum() / np.sqrt(lead @ lead))
    if not errors or errors[best := max(errors, key=errors.__getitem__)] < _LEAST_LEAD:
        return None
    return Leaning(best, min(errors[best] / _FULL_LEAD, _MOST_WEIGHT))
