"""A repository's commits as a table, to train on or to predict."""

from collections import defaultdict

import numpy as np
import pandas as pd

from faultcast.errors import RepositoryError
from faultcast.mining.activity import Activity, Numbers
from faultcast.mining.codebase import Codebase
from faultcast.mining.partners import Partners
from faultcast.mining.timeline import as_date
from faultcast.risk.changes.examples import HORIZON, Examples, reviewable
from faultcast.risk.changes.features import FEATURES, Past


def commit_table(codebase: Codebase, *, labelled: bool = True) -> pd.DataFrame:
    """A row for each commit that is `HORIZON` days old, and whether a fix repaired it in them.

    ``date`` is when it landed, and ``label_known`` the day after those ended. If a subfolder was
    opened, only the commits that touch it are listed. Unless ``labelled``, the rows are the younger
    commits instead.
    """
    activity = codebase.activity
    history, days = activity.history, activity.timeline.days
    commits = reviewable(activity)
    if prefix := codebase.repository.prefix:
        inside = np.array([word.startswith(prefix) for word in history.words])
        commits = np.intersect1d(
            commits, history.changes["commit"][inside[history.changes["path"]]]
        )
    is_settled = days[commits] + HORIZON <= days[-1]
    if not len(commits := commits[is_settled if labelled else ~is_settled]):
        raise RepositoryError(
            f"No commit is {HORIZON} days older than the last one, so none has had the time to be "
            "found out. Mine a longer history."
            if labelled
            else f"No commit of the last {HORIZON} days touches this folder."
        )
    past = Past(activity)
    examples = Examples.of(past, commits, len(days) - 1)
    table = pd.DataFrame(
        {
            "commit": [history.ids[commit] for commit in commits.tolist()],
            "date": list(map(as_date, examples.day)),
            "label_known": list(map(as_date, np.ceil(examples.day + HORIZON))),
            "lines_added": examples.added,
            **dict(zip(FEATURES, examples.features.round(3).T, strict=True)),
            "missing_partners": _count_missing_partners(activity, commits, past.n_before),
            "experience": activity.experience[commits],
            "defective": examples.defective.astype(int),
        }
    )
    return table if labelled else table.drop(columns=["label_known", "defective"])


def _count_missing_partners(activity: Activity, commits: Numbers, n_before: Numbers) -> list[int]:
    partners, files = Partners(activity), defaultdict(set)
    for commit, file in activity.history.changes[activity.effective][["commit", "file"]].tolist():
        files[commit].add(file)
    return [
        len({found.partner for found in partners.missing(files[commit], n_before[commit])})
        for commit in commits.tolist()
    ]
