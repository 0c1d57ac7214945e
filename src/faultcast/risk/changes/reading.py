"""A pending change, traced on top of its base so that it is measured just as past ones were."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from faultcast import progress
from faultcast.forms.base import Floats
from faultcast.mining import edits
from faultcast.mining.activity import Activity
from faultcast.mining.codebase import Codebase
from faultcast.mining.edits import Counts, Edit
from faultcast.mining.effects import Effects
from faultcast.mining.fixes import FixRules
from faultcast.mining.git import as_text
from faultcast.mining.history import History
from faultcast.mining.log import Commit
from faultcast.mining.patches import FileChange
from faultcast.mining.pending import Pending, unsigned
from faultcast.mining.selection import Role, Selection
from faultcast.mining.tracing import Tracer
from faultcast.risk.changes.features import Past, gather

# For code that differs where no hunk shows how, as when a line break ends a statement.
_ONE_LINE = Counts(written=1, erased=1, places=1)


class File(NamedTuple):
    """A file whose code the whole change alters. ``row`` is its place in the table of changes."""

    path: str
    change: FileChange
    row: int
    edits: list[Edit]


class Part(NamedTuple):
    """What is scored as one: a commit of a range, or without ``commit`` all that is left."""

    commit: Commit | None
    features: Floats


class Reading:
    """The whole change lands at once, with no author or message, on the day of its base.

    Attributes
    ----------
    n_commits
        The length of the base's history, after which the change's own rows begin.
    facts
        Those of ``files``.
    settings
        All that decides what is learned from a given history.
    """

    def __init__(
        self, pending: Pending, include: Sequence[str], exclude: Sequence[str], rules: FixRules
    ) -> None:
        repository = pending.repository
        selection, history = Selection(include, exclude), History()
        self.settings: list[object] = [include, exclude, rules.pattern, sorted(rules.listed)]
        if pending.target and pending.base:
            codebase = Codebase(repository, pending.target, include=include, exclude=exclude)
            selection, history = codebase.selection, codebase.history_of(pending.base)
            self.settings += [codebase.attributes, history.absent, repository.boundary]
        self.effects, self.n_commits = Effects(repository, selection), len(history.ids)

        tracer = Tracer(repository, history)
        time = int(history.commits["committed"][-1]) if history.ids else 0
        whole = list(self.effects.in_source(pending.files))
        read = tracer.add(unsigned("", time=time), whole)
        self.files = self._sift(whole, read, len(history.changes))
        self.tested = Role.TEST in self.effects.count_others(pending.files) or any(
            edit.in_tests for its_edits in read for edit in its_edits
        )
        commits = self._trace_commits(pending, tracer, time) if self.files else {}
        tracer.add(unsigned("", time=time)._replace(on_mainline=True), [])

        self.past = Past(Activity(repository, tracer.history([]), selection, rules))
        self.facts = self._facts(np.array([file.row for file in self.files], np.intp))
        for position, file in enumerate(self.files):
            for name, value in counts_of(file.edits)._asdict().items():
                self.facts[name][position] = value
        self.parts = self._split(commits)

    def _sift(self, whole: list[FileChange], read: list[list[Edit]], first: int) -> list[File]:
        files = []
        with progress.task("Reading the change", len(whole)) as advance:
            for row, (change, its_edits) in enumerate(zip(whole, read, strict=True), first):
                if self.effects.alters_code(change):
                    self.effects.set_tests_aside(change, its_edits)
                    path = as_text(self.effects.moved_out.get(change.path, change.path))
                    files.append(File(path, change, row, its_edits))
                advance(1)
        return files

    def _trace_commits(self, pending: Pending, tracer: Tracer, time: int) -> dict[int, Commit]:
        """Add the commits of a range, and give each by its position."""
        commits, position, merges = {}, self.n_commits, []
        for commit, files, own_work in pending.diffs():
            tracer.add(unsigned("", commit.parents, time), list(self.effects.in_source(files)))
            commits[position := position + 1] = commit
            merges += [(commit, own_work)] * (len(commit.parents) > 1)
        for commit, own_work in merges:  # last, as no later commit may build on part of a diff
            tracer.add(unsigned("", time=time), list(self.effects.in_source(own_work)))
            commits[position := position + 1] = commit
        return commits

    def _facts(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return self.past.facts(rows) | {"untested": np.full(len(rows), not self.tested)}

    def _split(self, commits: dict[int, Commit]) -> list[Part]:
        """Work on a file that ends up with the code it had does not count."""
        changes = self.past.activity.history.changes
        altered = changes["file"][[file.row for file in self.files]]
        counted = (changes["commit"] > self.n_commits) & np.isin(changes["file"], altered)
        rows = np.flatnonzero(counted & self.past.activity.effective)
        positions, group = np.unique(changes["commit"][rows], return_inverse=True)
        features = gather(self._facts(rows), group, len(positions))
        parts = [Part(commits[at], row) for at, row in zip(positions, features, strict=True)]
        # The parser has judged the whole files, and may see logic that the commits' hunks hide.
        logic = changes["written"][rows] + changes["moved"][rows]
        shown = np.bincount(changes["file"][rows], logic, len(changes))[altered]
        is_left = ~np.isin(altered, changes["file"][rows]) | (2 * shown < self.facts["written"])
        if is_left.any():
            parts.append(Part(None, gather(self.facts, is_left.astype(np.intp), 2)[1]))
        return parts


def counts_of(its_edits: Sequence[Edit]) -> Counts:
    """For edits that are known to alter the code."""
    counts = edits.count(its_edits)
    return counts if counts.written or counts.erased or counts.moved else _ONE_LINE
