"""What a repository's past says of any change to it, kept between runs."""

import hashlib
import zlib
from typing import NamedTuple

import numpy as np

from faultcast.forms.base import Floats
from faultcast.forms.linear import Linear
from faultcast.mining.cache import Cache
from faultcast.model.storage import pack, unpack
from faultcast.risk.changes.backtest import Backtest
from faultcast.risk.changes.examples import HORIZON, Examples, reviewable
from faultcast.risk.changes.features import Past
from faultcast.risk.changes.model import PRIOR_FILE, blend, risk_of, shipped_prior

FEWEST_RANKED = 50  # the prior's changes make up any shortfall
_MOST_RANKED, _MOST_SETTLED = 1000, 5000
_SLOTS = 4


class Learned(NamedTuple):
    """A model, the risks of the latest changes in ascending order, and how it would have done.

    Attributes
    ----------
    n_settled, n_fixed
        The changes to code that it learned from, and how many of them were later fixed.
    """

    form: Linear
    risks: Floats
    n_settled: int
    n_fixed: int
    backtest: Backtest

    def percentile(self, risk: float) -> float:
        """The percentage of changes that are less risky. Only no risk at all gives 0."""
        own = sum(self.risks.searchsorted(risk, side) for side in ("left", "right")) / 2
        n_borrowed = max(FEWEST_RANKED - len(self.risks), 0)
        borrowed = n_borrowed * np.mean(shipped_prior().quantiles < risk)
        share = (own + borrowed) / (len(self.risks) + n_borrowed)
        return round(float(np.clip(100 * share, 0.1, 99.9)), 1) if risk else 0.0


def learn(past: Past, n_commits: int, cache: Cache, settings: object) -> Learned:
    """From the first ``n_commits``, rounded down by under 1% so that it is seldom done anew.

    The rounding depends on their number alone, so a warm cache gives what a cold one does.
    """
    step = 1 << max(n_commits.bit_length() - 8, 0)
    last = int(past.n_before[n_commits // step * step]) - 1
    prior = hashlib.sha256(PRIOR_FILE.read_bytes()).hexdigest()
    # Neighbouring steps have slots of their own, as branches start from different commits.
    name = f"model of changes {n_commits // step % _SLOTS}"
    # A later commit can show that an earlier one's clock was wrong.
    dates = zlib.crc32(past.activity.timeline.days[: last + 1].tobytes())
    key = [past.activity.history.ids[last], last, dates, prior, settings]
    if stored := cache.load(name, key):
        learned = unpack(stored["all"], name, Learned._make)
        return learned._replace(backtest=Backtest(*learned.backtest))
    learned = _learn(past, last)
    cache.save(name, key, {"all": pack(learned)})
    return learned


def _learn(past: Past, last: int) -> Learned:
    days, commits = past.activity.timeline.days, reviewable(past.activity)
    commits, today = commits[commits <= last], days[last]
    settled = commits[days[commits] + HORIZON <= today][-_MOST_SETTLED:]
    examples = Examples.of(past, np.union1d(settled, commits[-_MOST_RANKED:]), last)
    prior, known = shipped_prior(), examples.settled_by(today)
    form = blend(prior, known, today)
    risks = np.sort(risk_of(examples[-_MOST_RANKED:], form))
    counts = int(known.changes_code.sum()), int(known.defective.sum())
    return Learned(form, risks, *counts, Backtest.of(prior, known, today))
