"""Scanning a repository or a folder."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from faultcast import progress
from faultcast.files import expand_home
from faultcast.mining.codebase import Codebase, open_repository, require_commit
from faultcast.mining.features import Features, features_of
from faultcast.mining.fixes import FixRules
from faultcast.mining.git import GitError, as_text
from faultcast.mining.languages import language_of
from faultcast.mining.periods import HORIZON, periods_at
from faultcast.mining.selection import Role, nothing_to_measure
from faultcast.mining.snapshot import Snapshot
from faultcast.mining.timeline import SECONDS_A_DAY
from faultcast.model.recipe import Recipe
from faultcast.risk.forecast import basis, listing
from faultcast.risk.forecast.backtest import Backtest, backtest
from faultcast.risk.forecast.lessons import Lesson, Method
from faultcast.risk.forecast.orders import Budget
from faultcast.risk.forecast.prior import shipped_priors
from faultcast.risk.forecast.reasons import NO_PAST, Past, pasts_of
from faultcast.risk.forecast.result import Basis, Scan
from faultcast.risk.forecast.studying import study
from faultcast.tables import words


class _Subject(NamedTuple):
    """What was found out, before any forecast."""

    name: str
    snapshot: Snapshot
    features: Features
    pasts: tuple[list[Past], list[Past]]
    basis: Basis
    backtest: Backtest
    left_out: Mapping[Role, int]
    lesson: Lesson
    revision: str | None = None
    date: str | None = None


def scan(
    path: str | os.PathLike[str] = ".",
    *,
    rev: str | None = None,
    budget: str | float = "20%",
    method: Any = "auto",
    settings: Any = None,
    random_state: int = 0,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    fix_pattern: str | None = None,
    fix_list: str | os.PathLike[str] | None = None,
    n_jobs: int | None = -1,
) -> Scan:
    """Rank files and functions by their risk of a fix in the next 180 days, and plan a review.

    Parameters
    ----------
    path
        A repository, a folder in one, or a plain folder. In a repository, it is the commit that is
        scanned and not the files on disk.
    rev
        The revision, by default the one checked out. Nothing after it is seen.
    budget
        How much to read: a share of the functions' lines, such as ``"20%"``, or a number of lines.
    method, settings, random_state
        As for `DefectClassifier`, for the model of this repository's own past.
    include, exclude
        Patterns as in a .gitignore file.
    fix_pattern, fix_list
        A regular expression, and a file of ticket keys or commit ids, to tell fixes by.
    """
    limit, rules = Budget.of(budget), FixRules.of(fix_pattern, fix_list)
    recipe = Recipe.of(method, settings=settings, seed=random_state)
    path = expand_home(path)
    with open_repository(path) as repository:
        if rev is None and (repository is None or not repository.resolve("HEAD")):
            why = "The repository has no commits" if repository else "This is not a git repository"
            return _forecast(_read_folder(path, why, include, exclude, n_jobs), limit)
        tip = require_commit(repository, path, rev)
        assert repository
        codebase = Codebase(
            repository, tip, include=include, exclude=exclude, rules=rules, n_jobs=n_jobs
        )
        if rev is None and repository.prefix and not _files_within(codebase):
            why = "Git tracks nothing in this folder"
            return _forecast(_read_folder(path, why, include, exclude, n_jobs), limit)
        if rev is None:
            _note_uncommitted(codebase)
        how, name = (
            Method(method, random_state, settings, n_jobs),
            ", ".join(map(str, recipe.methods)),
        )
        try:
            return _forecast(_read_repository(codebase, how, name, limit), limit)
        finally:
            codebase.sources.save()


def _note_uncommitted(codebase: Codebase) -> None:
    """It stays out of the result, which is the same for any copy of the commit."""
    with suppress(GitError, OSError):  # a scan needs no index, so a damaged one does not stop it
        if paths := codebase.uncommitted():
            progress.note(
                f"Scanning commit {codebase.tip[:10]}, without the uncommitted changes to "
                f"{words.listing(paths, 3)}. For those, run: faultcast review"
            )


def _read_folder(
    path: Path, why: str, include: Iterable[str], exclude: Iterable[str], n_jobs: int | None
) -> _Subject:
    from faultcast.mining.measures import measure
    from faultcast.mining.source import Source

    found = measure(path, include=include, exclude=exclude, n_jobs=n_jobs)
    sources = found.sources | {file: Source(skipped=why) for file, why in found.skipped.items()}
    snapshot = Snapshot.of({as_text(os.fsencode(file)): each for file, each in sources.items()})
    if not snapshot.paths:
        raise nothing_to_measure(path, snapshot.skipped, found.left_out)
    return _Subject(
        name=as_text(os.fsencode(path.resolve().name)),
        snapshot=snapshot,
        features=features_of(snapshot),
        pasts=([NO_PAST] * len(snapshot.paths), [NO_PAST] * len(snapshot.places)),
        basis=basis.without_history(why),
        backtest=Backtest(False, "No backtest: there is no history."),
        left_out=found.left_out,
        lesson=Lesson(),
    )


def _read_repository(
    codebase: Codebase, method: Method, method_name: str, budget: Budget
) -> _Subject:
    repository = codebase.repository
    roles = (codebase.selection.role(file) for file in _files_within(codebase) if language_of(file))
    left_out: Counter[Role] = Counter(role for role in roles if role is not Role.SOURCE)
    present = Snapshot.of(codebase.sources.of(codebase.source_files(codebase.tip)))
    if not present.paths:
        raise nothing_to_measure(repository.path, present.skipped, left_out)

    activity = codebase.activity
    lesson, trial = study(codebase, shipped_priors(), method)
    [now] = periods_at(codebase, [activity.timeline.days[-1]])
    file_past, place_past = now.bearings.past
    holder = "this shallow clone" if activity.is_cut.any() else "the repository"
    untestable = f"No backtest: {holder} has less than {HORIZON} days of this code's history."
    return _Subject(
        name=repository.name,
        snapshot=now.snapshot,
        features=now.features,
        pasts=(
            pasts_of(activity, file_past, len(now.snapshot.paths), now.day),
            pasts_of(activity, place_past, len(now.snapshot.places), now.day),
        ),
        basis=basis.with_history(codebase, now.features, lesson, method_name),
        backtest=backtest(*trial, budget) if trial else Backtest(False, untestable),
        left_out=left_out,
        lesson=lesson,
        revision=codebase.tip,
        date=datetime.fromtimestamp(round(now.day * SECONDS_A_DAY), UTC).isoformat(),
    )


def _files_within(codebase: Codebase) -> list[str]:
    return [file for file in codebase.files if file.startswith(codebase.repository.prefix)]


def _forecast(subject: _Subject, budget: Budget) -> Scan:
    snapshot, features = subject.snapshot, subject.features
    forecast = subject.lesson.forecast(features, shipped_priors())
    places = listing.describe_places(snapshot, features, forecast, *subject.pasts)
    plan, plan_size = listing.make_plan(places, features, forecast, budget)
    return Scan(
        repository=subject.name,
        revision=subject.revision,
        date=subject.date,
        expected_fixes=float(forecast.expected.sum()),
        files=listing.rank_files(snapshot, features, forecast, subject.pasts[0]),
        functions=listing.rank_functions(snapshot, places, forecast),
        plan=plan,
        plan_size=plan_size,
        backtest=subject.backtest,
        basis=subject.basis,
        skipped=snapshot.skipped,
        left_out={str(role): number for role, number in sorted(subject.left_out.items())},
    )
