import json
from pathlib import Path

import pytest

import faultcast


@pytest.fixture
def ids(repo):
    found = {"start": repo.commit("Start", {"app/a.py": "x = 1\n", "lib/b.py": "y = 1\n"})}
    files = {"app/a.py": "x = 2\n", "tests/test_a.py": "assert 1\n"}
    found["fix"] = repo.commit("fix: mend x (#1234567)", files, author="Ada <ada@example.com>")
    found["comment"] = repo.commit("Fix y", {"lib/b.py": "y = 1  # why\n"})
    repo.git("checkout", "-q", "-b", "work")
    repo.commit("Raise y", {"lib/b.py": "y = 2\n"})
    repo.git("checkout", "-q", "main")
    found["merge"] = repo.merge("work", "Merge pull request #5 from o/work\n\nFix the limit")
    return found


def listed(run, *arguments):
    return json.loads(run("fixes", *arguments, "--format", "json").stdout)


def test_fixes_come_newest_first_with_their_reasons_and_files(run, repo, ids):
    assert listed(run, repo)["fixes"] == [
        {
            "commit": ids["merge"],
            "date": "2020-01-06",
            "subject": "Fix the limit",
            "why": 'merged pull request: says "fix"',
            "files": ["lib/b.py"],
        },
        {
            "commit": ids["fix"],
            "date": "2020-01-03",
            "subject": "fix: mend x (#1234567)",
            "why": 'conventional commit "fix:"',
            "files": ["app/a.py"],
        },
    ]
    assert "has 2 fixes" in (page := run("fixes", repo).stdout) and "Ada" not in page


def test_a_trailer_counts_however_long_the_message(run, repo, ids):
    log = "frame 12 in parse_rows\n" * 2000
    commit = repo.commit(f"Rows\n\n{log}\nReported-by: Ada", {"app/a.py": "x = 3\n"})

    newest = listed(run, repo)["fixes"][0]

    assert (newest["commit"], newest["why"]) == (commit, 'has a "Reported-by:" trailer')


def test_a_message_that_the_diff_belies_is_listed_as_rejected(run, repo, ids):
    [rejected] = listed(run, repo, "--rejected")["rejected"]

    assert (rejected["commit"], rejected["files"]) == (ids["comment"], ["lib/b.py"])
    assert "only comments" in rejected["why"]


def test_a_subfolder_a_revision_and_patterns_narrow_the_list(run, repo, ids):
    for audit in (
        faultcast.fixes(repo.path / "app"),
        faultcast.fixes(repo, rev=ids["comment"]),
        faultcast.fixes(repo, exclude=["lib/"]),
    ):
        assert [fix.commit for fix in audit.fixes] == [ids["fix"]]
    assert [fix["commit"] for fix in listed(run, repo, "--top", 1)["fixes"]] == [ids["merge"]]


def test_listed_entries_that_match_no_commit_are_reported(run, repo, ids):
    Path("bugs.txt").write_text(f"1234567\n{ids['merge'][:8]}\nAPP-9\n")

    result = run("fixes", repo, "--fix-list", "bugs.txt", "-o", "out.json")

    found = json.loads(Path("out.json").read_text())
    assert [fix["commit"] for fix in found["fixes"]] == [ids["merge"], ids["fix"]]
    assert found["unmatched"] == ["APP-9"]
    assert "No commit matches 1 of the 3 listed fixes: 'APP-9'" in result.stderr


def test_no_fixes_is_a_result_and_no_history_an_error(run, repo):
    assert "no commits" in run("fixes", repo, code=2).stderr
    assert "not in a git repository" in run("fixes", code=2).stderr

    repo.commit("Start", {"a.py": "x = 1\n"})
    assert run("fixes", repo, "--format", "csv").stdout == "commit,date,subject,why,files\n"
