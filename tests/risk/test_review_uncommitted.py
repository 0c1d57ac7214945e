"""Staged changes and the working tree are read without running or writing anything."""

import os
import sys

import pytest

import faultcast
from faultcast.errors import RepositoryError, SettingsError


def paths(repo, **how):
    return sorted(hunk.path for hunk in faultcast.review(repo=repo, **how).hunks)


def state_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


@pytest.fixture
def busy(repo):
    """With a file in each state."""
    names = ["staged.py", "edited.py", "gone.py", "lib/same.py"]
    repo.commit("Start", {name: f"a = '{name}'\n" for name in names} | {".gitignore": "out.py\n"})
    repo.write({"staged.py": "a = 2\n", "meant.py": "b = 1\n"})
    repo.git("add", "staged.py")
    repo.git("add", "--intent-to-add", "meant.py")
    repo.write({"edited.py": "a = 3\n", "gone.py": None, "new.py": "c = 1\n", "out.py": "d = 1\n"})
    repo.write({".git/info/exclude": "mine.py\n", "mine.py": "e = 1\n"})
    (repo.path / "link.py").symlink_to("new.py")
    return repo


EVERYTHING = ["edited.py", "gone.py", "meant.py", "new.py", "staged.py"]


@pytest.mark.parametrize(
    "layout",
    ["status", "update-index --split-index", "sparse-checkout set --cone --sparse-index none"],
)
def test_each_kind_of_index_is_read_and_left_untouched(busy, layout):
    busy.git(*layout.split())
    before = state_of(busy.path)

    assert paths(busy, staged=True) == ["staged.py"]
    assert paths(busy, worktree=True) == paths(busy) == EVERYTHING
    assert state_of(busy.path) == before


def test_a_stray_file_does_not_stand_in_for_the_last_commit(repo):
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.write({"review.json": "{}"})

    assert (paths(repo), paths(repo, worktree=True)) == (["a.py"], [])


def test_a_subfolder_stands_for_its_repository(busy):
    assert paths(busy.path / "lib") == EVERYTHING


def test_nothing_that_the_repository_configures_is_run(busy):
    mark = busy.path.parent / "ran"
    for key in "filter.x.clean", "diff.x.textconv", "diff.external", "core.fsmonitor":
        busy.git("config", key, f"touch {mark}")
    busy.write({".gitattributes": "* filter=x diff=x\n"})

    assert paths(busy) == EVERYTHING and not mark.exists()


def test_line_endings_that_git_converts_are_no_change(repo):
    repo.commit("Start", {"a.py": "a = 1\nb = 2\n", "b.sh": "#!/bin/sh\necho 1\n"})
    repo.git("config", "core.autocrlf", "true")
    repo.write({"a.py": "a = 1\r\nb = 3\r\n", "b.sh": "#!/bin/sh\r\necho 1\r\n"})

    assert [(h.path, h.start_line) for h in faultcast.review(repo=repo).hunks] == [("a.py", 2)]


def test_a_first_commit_can_be_reviewed_before_it_is_made(repo):
    assert paths(repo, staged=True) == []
    with pytest.raises(RepositoryError, match="no commits yet"):
        paths(repo)
    repo.write({"a.py": "a = 1\n"})
    assert paths(repo) == ["a.py"]
    repo.git("add", "-A")
    assert paths(repo, staged=True) == ["a.py"]


def test_a_linked_worktree_has_its_own_changes(busy, tmp_path):
    busy.git("worktree", "add", "-q", str(linked := tmp_path / "linked"))
    assert faultcast.review(repo=linked).change.startswith("commit ")
    (linked / "other.py").write_text("a = 1\n")

    assert (paths(linked), paths(linked, staged=True)) == (["other.py"], [])


def test_a_hook_sees_what_commit_all_is_about_to_commit(repo, tmp_path):
    repo.commit("Start", {"a.py": "a = 1\n"})
    hook, seen = repo.path / ".git/hooks/pre-commit", tmp_path / "seen"
    hook.write_text(f"#!/bin/sh\n'{sys.executable}' -m faultcast review --staged > '{seen}'\n")
    hook.chmod(0o755)
    repo.write({"a.py": "a = 2\n"})

    repo.git("commit", "-qam", "Change")

    assert "a.py:1" in seen.read_text()


def test_another_repositorys_index_is_not_used(busy, make_repo, tmp_path, monkeypatch):
    other = make_repo(tmp_path / "other")
    other.commit("Start", {"other.py": "a = 1\n"})
    monkeypatch.setenv("GIT_INDEX_FILE", os.fspath(other.path / ".git/index"))

    assert paths(busy, staged=True) == ["staged.py"]


def test_what_cannot_be_reviewed_is_refused(busy, tmp_path):
    busy.git("clone", "-q", "--bare", ".", str(bare := tmp_path / "bare.git"))

    assert faultcast.review(repo=bare).hunks
    with pytest.raises(RepositoryError, match="no work tree"):
        faultcast.review(repo=bare, staged=True)
    with pytest.raises(RepositoryError, match="not in a git repository"):
        faultcast.review(repo=tmp_path)
    with pytest.raises(RepositoryError, match="no commit '--all'"):
        faultcast.review("--all", busy)
    with pytest.raises(SettingsError, match="only one"):
        faultcast.review("HEAD", busy, staged=True)
    with pytest.raises(SettingsError, match="empty text"):
        faultcast.review("", busy)
