"""Studying a repository's past: the lesson for today, and the trial of half a year ago.

Both use history only up to the last multiple of 30 days, so they are kept, and made once a month.
"""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from faultcast import progress
from faultcast.errors import ModelFileError
from faultcast.forms.base import Floats
from faultcast.mining.cache import Cache
from faultcast.mining.codebase import Codebase
from faultcast.mining.periods import HORIZON, Period, periods_at
from faultcast.mining.source import METRICS_FORMAT
from faultcast.model.storage import pack, unpack
from faultcast.risk.forecast.backtest import record_trial
from faultcast.risk.forecast.leaning import find_leanings
from faultcast.risk.forecast.lessons import Leaning, Lesson, Method, learn
from faultcast.risk.forecast.prior import Priors, to_json
from faultcast.risk.forecast.samples import Sample
from faultcast.risk.forecast.scores import Score

_MONTH = 30
_MOST_PERIODS, _MOST_ROWS = 6, 40_000  # before the trial's; a huge repository gets fewer


class Study(NamedTuple):
    lesson: Lesson
    trial: tuple[dict[str, Any], Floats] | None = None


def study_days(first: float, today: float, n_files: int) -> list[float]:
    """The days of the periods to learn from, oldest first. The last is the trial's."""
    if today - first < HORIZON:
        return []
    trial = max((today - HORIZON) // _MONTH * _MONTH, first)
    latest = (trial - HORIZON) // HORIZON * HORIZON  # fixed days, whose files are measured already
    count = int(np.clip(_MOST_ROWS // max(n_files, 1), 1, _MOST_PERIODS))
    earlier = (latest - step * HORIZON for step in reversed(range(count)))
    return [*(day for day in earlier if day >= first), trial]


def lessons_of(
    earlier: Sequence[Sample], last: Sample, priors: Priors, method: Method
) -> tuple[Lesson, Lesson]:
    """The lesson as of the last period's day, and as of its end.

    The last period, which is the one reported, takes no part in choosing what to lean on.
    """
    for_files, for_plan = find_leanings(earlier, priors)
    then, now = (
        replace(learn(samples, priors, method), file_leaning=for_files, plan_leaning=for_plan)
        for samples in (earlier, [*earlier, last])
    )
    return then, now


def study(codebase: Codebase, priors: Priors, method: Method) -> Study:
    days = codebase.activity.timeline.days
    if not (chosen := study_days(days[0], days[-1], len(codebase.source_files(codebase.tip)))):
        return Study(Lesson())
    cache, key = Cache(codebase.repository.folder), _key(codebase, chosen, priors, method)
    if stored := cache.load("forecast", key):
        return unpack(stored["study"], "The cached forecast", _from_stored)
    result = _study(list(periods_at(codebase, chosen)), chosen[-1], priors, method)
    names = method.method if isinstance(method.method, list | tuple) else [method.method]
    if all(isinstance(name, str) for name in names):  # nothing identifies a user's own estimator
        with suppress(ModelFileError):
            cache.save("forecast", key, {"study": pack(_to_stored(result))})
    return result


def _study(periods: list[Period], trial_day: float, priors: Priors, method: Method) -> Study:
    if not periods or periods[-1].day != trial_day:
        return Study(Lesson())
    with progress.task("Learning from earlier half years"):
        *earlier, last = map(Sample.of, periods)
        then, now = lessons_of(earlier, last, priors, method)
        return Study(now, record_trial(periods[-1], then.forecast(last.features, priors)))


def _key(codebase: Codebase, days: list[float], priors: Priors, method: Method) -> list[Any]:
    """All that a study depends on. The commits and their dates are those up to the trial's end."""
    activity, selection = codebase.activity, codebase.selection
    end = activity.timeline.last_by(days[-1] + HORIZON) + 1
    changes = activity.history.up_to(end - 1).changes
    columns = activity.timeline.days, activity.fixes.fix_of, activity.experience, activity.n_files
    return [
        activity.history.ids[end - 1],
        days,
        [zlib.crc32(column[:end].tobytes()) for column in columns],
        [int(changes["traced"].sum()), codebase.repository.boundary, codebase.repository.prefix],
        [selection.include, selection.exclude, codebase.attributes],
        [zlib.crc32(to_json(priors).encode()), METRICS_FORMAT, repr(method._replace(n_jobs=None))],
    ]


def _to_stored(result: Study) -> tuple[Any, ...]:
    plain = vars(result.lesson).copy()
    files, places = plain.pop("files"), plain.pop("places")
    return files, plain | {"places": places and places.to_json()}, result.trial


def _from_stored(stored: tuple[Any, ...]) -> Study:
    files, plain, trial = stored
    plain["places"] = plain["places"] and Score.from_json(plain["places"])
    for name in ("file_leaning", "plan_leaning"):
        plain[name] = plain[name] and Leaning(*plain[name])
    return Study(Lesson(files, **plain), trial)
