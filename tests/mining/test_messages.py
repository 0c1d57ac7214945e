import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from faultcast.mining.messages import is_bot, title_of, why_fix

GITHUB = "Merge pull request #12 from ada/{}\n\n{}"
GITLAB = "Merge branch '{}' into 'main'\n\n{}\n\nSee merge request team/app!12"
BITBUCKET = "Merged in {} (pull request #12)\n\n{}\n\nApproved-by: Ada"

FIXES = {
    "fix: keep the last row": 'conventional commit "fix:"',
    "fix(parser)!: keep comments after a comma": 'conventional commit "fix:"',
    "fix(build): keep the last chunk": 'conventional commit "fix:"',
    "[BUGFIX] Keep the last row": 'tagged "[bugfix]"',
    "🐛 Keep the last row": "gitmoji 🐛",
    "🚑️ Keep the last row": "gitmoji 🚑",
    ":bug: Keep the last row": "gitmoji :bug:",
    "Fix tests": 'says "fix"',  # if that took a change to the product, which the diff decides
    "Fixed #123 -- Kept the last row.": "fixed #123",
    "Keep the last row, closes #123": "closes #123",
    "Keep the last row\n\nFixes https://example.org/team/app/issues/123": "fixes #123",
    'Revert "Cache the rows"\n\nThis reverts commit 0123abc.': "reverts a commit",
    "revert: cache the rows": "reverts a commit",
    "APP-12: Fix the order of rows": 'says "fix"',
    "\ufeff\r\nFIX the order of rows\r\n": 'says "fix"',
    "Fix a typo and fix the order of rows": 'says "fix"',
    "Fix a crash in the comment parser": 'says "fix"',
    "Fix comment parsing": 'says "fix"',
    "Fix the error message for empty files": 'says "fix"',
    "Fix compile error on Solaris": 'says "fix"',
    "Add paging and fix the order of rows": 'says "fix"',
    "Don't crash on an empty file": 'says "crash"',
    "reader: avoid overflow": 'says "overflow"',
    "Add a lock to prevent a race": 'says "race"',
    "Add missing unlock": 'says "missing"',
    "APP-12 Export doesn’t work offline": 'says "doesn\'t work"',
    "reader: keep the last row\n\nReported-by: Ada\nCloses #12": 'has a "Reported-by:" trailer',
    "reader: keep the last row\n\nBug: https://example.org/12": 'has a "Bug:" trailer',
    "reader: keep the last row\n\nFixes: 0123abcd4567": 'has a "Fixes:" trailer',
    "Close the socket first\n\nIt leaked on a timeout.": 'body says "leaked"',
    "Merge branch 'fix/last-row'": "merges a branch named as a fix",
    "Merge branch 'hotfix-last-row' into develop": "merges a branch named as a fix",
}

OTHERS = [
    "",
    "fix(docs): describe paging",
    "fix(deps): update rich",
    "fix: typo",
    "chore: fix lint",
    "feat: paging, fixes #12",
    "test: cover the crash",
    "refactor: fix the names",
    "docs: revert the new heading",
    "✨ Paging, fixes #12",
    "Add paging\n\nFixes #12",
    "Add paging (#12)\n\n* paging\n\n* fix review comments",
    "Paging (#12)\n\n* first try\n\n* fix off by one",
    "Add a test for the crash",
    "Fix typo",
    "Fix compiler warnings",
    "Fix lint errors",
    "Fix a flaky test",
    "Fix the comment",
    "Fix formatting",
    "Fix SIM118",
    "Doc fixes",
    "Correct the spelling",
    "Reorder the rows\n\nThis does not fix anything, and it is not a bug.",
    "Strip the prefix from each fixture",
    "Use a fixed-size buffer",
    "Reword the error message",
    "Central error handling",
    "More debug output",
    "Rows in pages\n\nSee https://example.org/bug/fix-crash",
    "Rows in pages\n\nSigned-off-by: Ada Crash <bug@example.org>",
    "reader: rows in pages\n\nCloses #12",
    'Revert "Revert "Cache the rows""',
    "Merge branch 'main' into fix-foo",
    "Merge branch 'main' into 'fix-foo'",
    "Merge branch 'fix-foo' of example.org:team/app into fix-foo",
    "Merge branch 'bugfix'",
    "Merge branch '2.3.x'",
    "Merge branch 'bugfix/2.3.x'",
    "Merge branch 'fix-typo'",
    "Merge branch 'prefix-rows'",
]


@pytest.mark.parametrize(("message", "reason"), FIXES.items())
def test_a_fix_comes_with_its_reason(message, reason):
    assert why_fix(message) == reason


@pytest.mark.parametrize("message", OTHERS)
def test_other_work_is_no_fix(message):
    assert why_fix(message) is None


@pytest.mark.parametrize("merge", [GITHUB, GITLAB, BITBUCKET])
def test_a_pull_request_is_judged_by_its_title_or_else_its_branch(merge):
    assert title_of(merge.format("rows", "Avoid a crash")) == "Avoid a crash"
    assert why_fix(merge.format("rows", "Avoid a crash")) == 'says "crash"'
    assert why_fix(merge.format("fix/rows", "Add paging")) is None
    assert why_fix(merge.format("fix/rows", "")) == "merges a branch named as a fix"
    assert why_fix(merge.format("rows", "")) is None


@pytest.mark.parametrize(
    ("message", "title"),
    [
        ("Keep the last row\r\n\r\nIt was lost.", "Keep the last row"),
        ("Merged PR 12: Keep the last row", "Keep the last row"),
        ("Merge pull request 12 from rows into main\n\nKeep the last row", "Keep the last row"),
        ("Merge branch 'rows'\n\nConflicts:\n\trows.py", "Merge branch 'rows'"),
        ("", ""),
    ],
)
def test_the_title_is_the_subject_or_that_of_the_pull_request(message, title):
    assert title_of(message) == title


def test_bots_are_told_from_people():
    assert is_bot("dependabot[bot]", "1+dependabot[bot]@example.org")
    assert is_bot("Renovate Bot", "updates@example.org")
    assert is_bot("Releases", "release-bot@example.org")
    assert not is_bot("Ada Talbot", "talbot@example.org")
    assert not is_bot("Ada", "weblate@example.org")
    assert not is_bot("Ada Botha", "ada@robot.example.org")


@pytest.mark.parametrize("filler", ["a", " ", "\n", "a: ", "a-1 ", "[", "fix typo, ", "not "])
def test_a_trailer_is_found_after_a_megabyte(filler):
    message = f"Rows\n\n{filler * 1_000_000}\nReported-by: Ada"

    assert why_fix(message) == 'has a "Reported-by:" trailer'


@given(st.text(), st.sampled_from([*FIXES, *OTHERS]), st.text())
def test_any_text_gets_a_printable_reason_or_none(before, message, after):
    reason = why_fix(before + message + after)

    assert reason is None or reason.isprintable()


def test_held_out_labels_agree_as_well_as_the_docs_say(public_data):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "fixes.py"))
    rows, scores = benchmark["labelled"](public_data, "held-out"), benchmark["scores"]

    pooled = scores(rows, why_fix)
    by_source = [scores(part, why_fix)["F1"] for _, part in rows.groupby("source")]

    assert len(rows) == 1360
    assert pooled["F1"] >= 0.80
    assert pooled["precision"] >= 0.87
    assert min(by_source) >= 0.75
