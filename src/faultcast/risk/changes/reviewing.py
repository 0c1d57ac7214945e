"""Reviewing a change: its risk, where to look, and whether it passes the gate."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from faultcast.errors import check_number
from faultcast.mining.cache import Cache
from faultcast.mining.fixes import FixRules
from faultcast.mining.messages import subject_of
from faultcast.mining.pending import Pending, open_pending
from faultcast.mining.selection import Role, Selection
from faultcast.risk.changes import reasons
from faultcast.risk.changes.hunks import rank_hunks
from faultcast.risk.changes.learning import FEWEST_RANKED, Learned, learn
from faultcast.risk.changes.reading import Reading
from faultcast.risk.changes.result import CommitRisk, Gate, Review
from faultcast.tables.words import count

_USUAL_GATE, _MOST_OMISSIONS = 90, 4
_SETTINGS = (b"faultcast.toml", b".gitattributes")


def review(
    range: str | None = None,
    repo: str | os.PathLike[str] = ".",
    *,
    staged: bool = False,
    worktree: bool = False,
    fail_above: float | None = None,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    fix_pattern: str | None = None,
    fix_list: str | os.PathLike[str] | None = None,
) -> Review:
    """Score a commit, a range such as ``"main..HEAD"``, the staged changes or the working tree.

    With none of them chosen, it is the working tree, or the last commit if that is clean.
    The keywords are the flags of ``faultcast review``. No settings file is read.
    """
    rules = FixRules.of(fix_pattern, fix_list)
    with open_pending(repo, range, staged=staged, worktree=worktree) as pending:
        return assess(pending, Selection(include, exclude), rules, fail_above)


def assess(
    pending: Pending,
    patterns: Selection,
    rules: FixRules,
    fail_above: float | None,
    waiver: str | None = None,
) -> Review:
    """``waiver`` is the label that lets this change through, if it has it."""
    if fail_above is not None:
        check_number("fail_above", fail_above, 0, 100)
    reading = Reading(pending, patterns.include, patterns.exclude, rules)
    cache = Cache(pending.repository.folder)
    learned = learn(reading.past, reading.n_commits, cache, reading.settings)

    risks = [float(learned.form.probability(part.features[None])[0]) for part in reading.parts]
    ranked = [(risks[i], reading.parts[i]) for i in np.argsort(np.negative(risks), kind="stable")]
    risk, why = 0.0, [_why_harmless(pending)]
    if ranked:
        risk, why = ranked[0][0], reasons.for_change(ranked[0][1].features, learned.form)
        why += islice(reasons.omissions(reading), _MOST_OMISSIONS)
    percentile = learned.percentile(risk)
    return Review(
        change=pending.title,
        base=pending.base,
        head=pending.head,
        probability=risk,
        percentile=percentile,
        reasons=why,
        hunks=rank_hunks(reading, learned.form),
        commits=[
            CommitRisk(commit.id, subject_of(commit.message), own, learned.percentile(own))
            for own, (commit, _) in ranked
            if commit
        ],
        gate=None if fail_above is None else _gate(percentile, fail_above, waiver),
        backtest=learned.backtest.at(_USUAL_GATE if fail_above is None else fail_above),
        basis=_basis(learned),
        notes=list(_notes(pending, reading)),
    )


def _gate(percentile: float, fail_above: float, waiver: str | None) -> Gate:
    if percentile <= fail_above:
        return Gate(fail_above, "passed", waiver)
    return Gate(fail_above, "waived" if waiver else "failed", waiver)


def _why_harmless(pending: Pending) -> str:
    if not pending.files:
        return "No file's content changes. Links, submodules and modes are not scored"
    return (
        "No effect on code: only comments, layout, file names or files that are not source change"
    )


def _basis(learned: Learned) -> str:
    model = "No change to code here is a year old, so the model is the shipped prior."
    if learned.n_settled:
        model = (
            f"Learned from the shipped prior and {count(learned.n_settled, 'change')} to code "
            f"here, with {learned.n_fixed:,} fixed within a year."
        )
    others = ", and other projects' too" * (len(learned.risks) < FEWEST_RANKED)
    if not len(learned.risks):
        return f"{model} Ranked among other projects' commits."
    return f"{model} Ranked among the latest {count(len(learned.risks), 'commit')}{others}."


def _notes(pending: Pending, reading: Reading) -> Iterator[str]:
    yield from dict.fromkeys(reading.effects.notes)
    if others := reading.effects.count_others(pending.files):
        kinds = (count(others[role], f"{role} file") for role in Role if role in others)
        yield f"Not scored: {', '.join(kinds)}."
    if any(change.path.rpartition(b"/")[2] in _SETTINGS for change in pending.files):
        yield "The change edits faultcast.toml or .gitattributes. That counts once it is merged."
    if pending.repository.boundary:
        yield "The clone is shallow. For the whole history, run: git fetch --unshallow"
