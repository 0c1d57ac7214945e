"""What the commits mean, under one user's settings: who worked, when, on what, and what for."""

import re
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from faultcast.mining.fixes import NO_FIX, FixRules, find_fixes
from faultcast.mining.git import Repository
from faultcast.mining.history import History, Link, follow
from faultcast.mining.messages import is_bot
from faultcast.mining.selection import Role, Selection
from faultcast.mining.timeline import Timeline
from faultcast.mining.versions import UNKNOWN_LINE, Versions

Numbers = NDArray[np.intp]
_CONTACT = re.compile(r"(.*) <(.*)>", re.DOTALL)


class Activity:
    """Facts about each commit and each change. None depends on what came after its landing.

    Attributes
    ----------
    in_source
        For each change, whether it is to the product's own source.
    effective
        For each change, whether it alters the code of a source file. One to comments or layout does
        not, nor does a merge or the first commit of a shallow clone.
    n_files
        For each commit, the number of its effective changes.
    tested
        For each commit, whether it or the branch that it came with changed a test.
    """

    def __init__(
        self, repository: Repository, history: History, selection: Selection, rules: FixRules
    ) -> None:
        self._repository, self.history = repository, history
        self.timeline = Timeline(history)
        changes, commits = history.changes, history.commits

        paths, path = np.unique(changes["path"], return_inverse=True)
        roles = np.array([selection.role(history.words[word]) for word in paths.tolist()], object)
        self.in_source, in_tests = (roles == Role.SOURCE)[path], (roles == Role.TEST)[path]

        self.is_cut = np.zeros(len(commits), bool)
        cuts = set(repository.boundary)
        roots = np.flatnonzero(commits["parents"] == 0)
        self.is_cut[roots] = [history.ids[root] in cuts for root in roots]
        counted = ((commits["parents"] < 2) & ~self.is_cut)[changes["commit"]]
        has_effect = (changes["written"] + changes["erased"] + changes["moved"] > 0) | (
            changes["traced"] == 0  # without the lines, it can only be assumed
        )
        self.effective = counted & self.in_source & has_effect
        self.n_files = np.bincount(changes["commit"][self.effective], minlength=len(commits))
        tests = counted & (in_tests | (changes["tests"] > 0))
        with_tests = self.timeline.landing[changes["commit"][tests]]
        self.tested = np.isin(self.timeline.landing, with_tests)

        words, self._author = np.unique(commits["author"], return_inverse=True)
        self._contacts = [history.words[word] for word in words.tolist()]
        bots = [is_bot(*_name_and_email(contact)) for contact in self._contacts]
        self.by_bot = np.array(bots, bool)[self._author]
        self.fixes = find_fixes(history, self.timeline.landing, self.effective, self.by_bot, rules)

    @cached_property
    def versions(self) -> Versions:
        return self.history.versions()

    @cached_property
    def link_changes(self) -> Numbers:
        """The change of each link, laid out for searching."""
        return self.history.links["change"].astype(np.intp)

    @cached_property
    def first_written(self) -> Numbers:
        """For each line, the one that first held its code, before any move or reformatting."""
        links = self.history.links
        kept = links[(links["kind"] & Link.KEPT > 0) & (links["old"] != UNKNOWN_LINE)]
        step = np.arange(len(self.history.lines))
        step[kept["new"]] = kept["old"]
        return follow(step)

    @cached_property
    def work(self) -> Numbers:
        """For each commit, the one that stands for it: a pull request that is a fix counts once."""
        fix_of = self.fixes.fix_of
        return np.where(fix_of == NO_FIX, np.arange(len(fix_of)), fix_of)

    @cached_property
    def person(self) -> Numbers:
        """A number for each commit's author, by e-mail address after the revision's .mailmap."""
        contacts = self._contacts
        if self._repository.describe(mailmap := f"{self.history.ids[-1]}:.mailmap".encode()):
            asked = "".join(f"{contact}\n" for contact in contacts).encode()
            mapping = ("-c", f"mailmap.blob={mailmap.decode()}", "check-mailmap", "--stdin")
            answers = self._repository.run(*mapping, input=asked).decode(errors="replace")
            contacts = answers.split("\n")[:-1]
        keys = [(email or name).casefold() for name, email in map(_name_and_email, contacts)]
        return np.unique(np.array(keys, object), return_inverse=True)[1][self._author]

    @cached_property
    def experience(self) -> Numbers:
        """For each commit, how many its author had made before it."""
        order = np.argsort(self.person, kind="stable")
        earlier = np.empty(len(order), np.intp)
        earlier[order] = np.arange(len(order)) - np.searchsorted(
            self.person[order], self.person[order]
        )
        return earlier


def _name_and_email(contact: str) -> tuple[str, str]:
    found = _CONTACT.fullmatch(contact)
    return (found[1], found[2]) if found else ("", contact.strip("<>"))
