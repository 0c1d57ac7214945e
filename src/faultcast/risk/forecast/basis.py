"""Saying what a forecast rests on."""

from faultcast.mining.codebase import Codebase
from faultcast.mining.features import Features
from faultcast.risk.forecast.lessons import Leaning, Lesson
from faultcast.risk.forecast.orders import SIMPLE
from faultcast.risk.forecast.result import Basis
from faultcast.tables.words import count

_CODE_ALONE = (
    "so the ranking is from size and complexity alone, and probabilities are typical ones."
)


def without_history(why: str) -> Basis:
    return Basis("none", 0, 0, 0, None, 0.0, None, None, [f"{why}, {_CODE_ALONE}"])


def with_history(codebase: Codebase, features: Features, lesson: Lesson, method: str) -> Basis:
    activity, is_shallow = codebase.activity, bool(codebase.activity.is_cut.any())
    commits, fixes = len(activity.history.ids), len(activity.fixes.why)
    days = int(activity.timeline.days[-1] - activity.timeline.days[0])
    sentences = []
    if features.days_known is None:
        sentences.append(f"The history shows at most one change to this code, {_CODE_ALONE}")
    else:
        span = f"{days / 365.25:.0f} years" if days > 730 else count(max(days, 1), "day")
        known = f"Read {count(commits, 'commit')} over {span}, of which {fixes:,} fixed code."
        sentences += [known, _what_was_learned(lesson, method)]
    if is_shallow:
        sentences.append("This is a shallow clone. For a better forecast: git fetch --unshallow")
    if absent := len(activity.history.absent):
        sentences.append(
            f"This copy lacks the content of {count(absent, 'file version')}. A change to one "
            "counts for its file, but not for its functions."
        )
    for subject, leaning in (
        ("files lean", lesson.file_leaning),
        ("plan leans", lesson.plan_leaning),
    ):
        if leaning:
            sentences.append(
                f"In earlier half years, {SIMPLE[leaning.ranking]} did better here than the model, "
                f"so the {subject} on it, with a weight of {leaning.weight:.0%}."
            )
    return Basis(
        "shallow" if is_shallow else "full",
        commits,
        fixes,
        days,
        method if lesson.files else None,
        round(lesson.weight, 3),
        _name(lesson.file_leaning),
        _name(lesson.plan_leaning),
        sentences,
    )


def _what_was_learned(lesson: Lesson, method: str) -> str:
    if not lesson.n_periods:
        return "Too few fixes are old enough to learn from, so the model is the shipped prior."
    own = f" ({method}, with a weight of {lesson.weight:.0%})" if lesson.files else ""
    periods = count(lesson.n_periods, "half year")
    return f"The shipped prior is blended with a model of {periods} of this code{own}."


def _name(leaning: Leaning | None) -> str | None:
    return leaning.ranking if leaning else None
