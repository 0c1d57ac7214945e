"""The scan, on repositories as they really come."""

import json
import os
import shutil
from itertools import pairwise

import pytest
from sklearn.tree import DecisionTreeClassifier

import faultcast
from faultcast.errors import FaultcastError
from faultcast.risk.forecast import studying

FRAGILE = {f"app/part_{number:02}.py" for number in range(4)}
CODE = "def f(x):\n    if x > {}:\n        return 1\n    return 0\n"


@pytest.fixture(scope="module")
def grown(make_repo, tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("grown") / "project").grow()


@pytest.fixture(scope="module")
def result(grown):
    return faultcast.scan(grown)


@pytest.fixture
def copy(grown, make_repo, tmp_path):
    shutil.copytree(grown.path, tmp_path / "copy" / "project")
    repo = make_repo(tmp_path / "copy" / "project")
    repo.day = grown.day
    return repo


def snapshot_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_the_often_fixed_functions_lead_every_list(result):
    assert {file.path for file in result.files[:4]} == FRAGILE
    for places in (result.functions, result.plan):
        assert {(p.path, p.name) for p in places[:4]} == {(path, "step_0") for path in FRAGILE}


def test_ranks_have_no_ties_and_probabilities_agree(result):
    of_file = {file.path: file.probability for file in result.files}

    assert all(1 > a.probability > b.probability > 0 for a, b in pairwise(result.files))
    assert all(place.probability < of_file[place.path] for place in result.functions)
    assert sum(p.expected_fixes for p in result.functions) == pytest.approx(result.expected_fixes)


@pytest.mark.parametrize(
    ("budget", "lines"), [("100", 100), (45, 45), ("10%", 105), (0.1, 105), ("1,000", 1000)]
)
def test_the_plan_fits_its_budget_with_the_most_for_each_line_first(grown, budget, lines):
    result = faultcast.scan(grown, budget=budget)
    rates = [place.expected_fixes / place.lines for place in result.plan]

    assert result.plan_size.total_lines == 5 * sum(6 + number % 7 for number in range(24)) == 1050
    assert lines - 12 < sum(p.end_line - p.start_line + 1 for p in result.plan) <= lines
    assert result.plan_size.places == len(result.plan)
    assert rates == sorted(rates, reverse=True)


@pytest.mark.parametrize("budget", ["0", "0%", "101%", "-5", "1.5", "many", "", "nan", True])
def test_a_budget_that_makes_no_sense_is_refused(budget):
    with pytest.raises(FaultcastError, match="budget must be"):
        faultcast.scan(budget=budget)


def test_reasons_cite_the_last_fix_and_never_a_person(grown, result):
    top = result.files[0]
    commit, subject = grown.git("log", "-1", "--grep=Fix", "--format=%H %s", top.path).split(" ", 1)

    assert f'{commit[:8]} "{subject}"' in top.reasons[0]
    assert top.earlier_fixes == int(
        grown.git("rev-list", "--count", "--grep=Fix", "HEAD", top.path)
    )
    assert "example.com" not in json.dumps(result.to_dict())


def test_the_backtest_counts_the_fixes_that_git_shows(grown, result):
    test = result.backtest
    window = f"--until={test.until}T00:00Z", f"{test.revision}..HEAD"

    assert test.fixes == int(grown.git("rev-list", "--count", "--grep=Fix", *window))
    assert test.plan > 0.6 * test.fixes > test.largest_first
    assert f"held {test.plan:g} of the next {test.fixes} fixes" in test.sentence


def test_the_backtests_plan_is_made_without_its_window(copy):
    """Rewording every message after the backtest's day changes its fixes and not its plan."""
    plans, record = [], studying.record_trial
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(studying, "record_trial", lambda p, f: plans.append(f) or record(p, f))
        first = faultcast.scan(copy)
        later = copy.git("rev-list", "--grep=Raise", f"{first.backtest.revision}..HEAD").split()
        earlier = copy.git("rev-list", "--grep=Fix", first.backtest.revision).split()
        (copy.path / "list.txt").write_text("\n".join([*earlier, *later]))
        second = faultcast.scan(copy, fix_list=copy.path / "list.txt")

    assert first.backtest.plan != second.backtest.plan
    for one, other in zip(*plans, strict=True):
        assert one.tolist() == other.tolist()


def test_a_revision_sees_nothing_after_it(grown, copy):
    copy.git("reset", "-q", "--hard", "HEAD~70")

    assert faultcast.scan(grown, rev="HEAD~70").to_dict() == faultcast.scan(copy).to_dict()


def test_a_rescan_equals_a_first_scan_and_learns_nothing_anew(copy, monkeypatch, tmp_path):
    faultcast.scan(copy)
    copy.commit("Fix it", {"app/part_09.py": CODE.format(1)}, day=copy.day)
    with monkeypatch.context() as patch:
        patch.setattr(studying, "lessons_of", None)
        again = faultcast.scan(copy)
    monkeypatch.setenv("FAULTCAST_CACHE", str(tmp_path / "fresh"))

    assert again.to_dict() == faultcast.scan(copy).to_dict()


@pytest.mark.parametrize("method", ["logistic", "smote+c45", DecisionTreeClassifier(max_depth=2)])
def test_any_method_can_learn_from_the_repository(grown, result, method):
    other = faultcast.scan(grown, method=method)

    assert {file.path for file in other.files[:4]} == FRAGILE
    assert other.files[0].probability != result.files[0].probability


def test_no_git_setting_alters_the_result_runs_or_is_written_to(
    copy, result, monkeypatch, tmp_path
):
    trap = tmp_path / "trap.sh"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/sprung\n")
    trap.chmod(0o755)
    programs = (
        "diff.external diff.x.command diff.x.textconv filter.x.clean core.fsmonitor core.pager"
    )
    settings = dict.fromkeys(programs.split(), str(trap)) | {
        "diff.noprefix": "true",
        "diff.renames": "false",
        "diff.algorithm": "patience",
        "color.ui": "always",
        "log.showSignature": "true",
        "i18n.logOutputEncoding": "UTF-16",
        "core.abbrev": "5",
    }
    for name, value in settings.items():
        copy.git("config", name, value)
    copy.write({".git/info/attributes": "* diff=x filter=x -diff\n"})
    copy.git("replace", "--graft", "HEAD~5")
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=9")
    monkeypatch.setenv("GIT_DIR", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(copy.path / ".git/config"))
    before = snapshot_of(copy.path)

    assert faultcast.scan(copy).to_dict() == result.to_dict()
    assert snapshot_of(copy.path) == before
    assert not (tmp_path / "sprung").exists()


def test_bare_clones_and_worktrees_give_the_same_result(copy, result, tmp_path):
    copy.git("clone", "-q", "--bare", ".", tmp_path / "project.git")
    copy.git("worktree", "add", "-q", tmp_path / "tree")

    for path in ("project.git", "tree"):
        assert faultcast.scan(tmp_path / path).to_dict() == result.to_dict()


def test_a_shallow_clones_first_commit_is_not_a_change(grown, tmp_path):
    for depth in (1, 3):
        grown.git("clone", "-q", f"--depth={depth}", grown.path.as_uri(), tmp_path / str(depth))
        result = faultcast.scan(tmp_path / str(depth))

        assert sum(file.changes_last_year or 0 for file in result.files) == depth - 1
        assert result.basis.history == "shallow"
        assert not result.backtest.available


def test_a_clone_without_old_blobs_is_ranked_and_nothing_is_fetched(copy, tmp_path):
    copy.git("config", "uploadpack.allowFilter", "true")
    copy.git("clone", "-q", "--filter=blob:none", copy.path.as_uri(), tmp_path / "partial")
    before = snapshot_of(tmp_path / "partial")

    result = faultcast.scan(tmp_path / "partial")

    assert {file.path for file in result.files[:4]} == FRAGILE
    assert "lacks the content" in " ".join(result.basis.sentences)
    assert snapshot_of(tmp_path / "partial") == before


def test_a_clone_without_old_trees_is_told_the_command_that_mends_it(repo, make_repo, tmp_path):
    for limit in range(3):
        repo.commit("Work", {"a.py": CODE.format(limit)})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=tree:0", repo.path.as_uri(), tmp_path / "clone")

    with pytest.raises(FaultcastError, match="partial clone") as error:
        faultcast.scan(tmp_path / "clone")
    make_repo(tmp_path / "clone").git(*str(error.value).partition("Run: git ")[2].split())

    assert faultcast.scan(tmp_path / "clone").basis.commits == 3


def test_only_a_repository_needs_the_git_program(repo, tmp_path, monkeypatch):
    repo.commit("Start", {"a.py": CODE.format(0)})
    shutil.copytree(repo.path, tmp_path / "plain", ignore=shutil.ignore_patterns(".git"))
    monkeypatch.setenv("PATH", str(tmp_path))

    assert faultcast.scan(tmp_path / "plain").basis.history == "none"
    with pytest.raises(FaultcastError, match="git program was not found"):
        faultcast.scan(repo)


def test_uncommitted_source_is_named_and_alters_nothing(repo, caplog):
    caplog.set_level("INFO", "faultcast")
    repo.commit("Start", {name: CODE.format(0) for name in ("a.py", "b.py", "same.py")})
    clean = faultcast.scan(repo)
    repo.write({"same.py": CODE.format(0), "notes.txt": "Words."})
    faultcast.scan(repo)
    assert not caplog.text
    repo.write({"a.py": CODE.format(1)})
    repo.git("add", "a.py")
    repo.write({"b.py": None, "new.py": CODE.format(2)})

    assert faultcast.scan(repo) == clean
    assert "uncommitted changes to 'a.py', 'b.py', 'new.py'." in caplog.text


def test_a_merge_with_no_title_does_not_name_its_branchs_owner(repo):
    repo.commit("Start", {"a.py": CODE.format(0)})
    repo.git("switch", "-qc", "topic")
    repo.commit("Work", {"a.py": CODE.format(1)})
    repo.git("switch", "-q", "main")
    repo.merge("topic", "Merge pull request #3 from alice/fix-crash")
    repo.git("revert", "--no-edit", "-m1", "HEAD")

    fixes = faultcast.scan(repo).files[0].latest_fixes

    assert [fix.subject for fix in fixes] == ['Revert "Merge #3"', "Merge #3"]


def test_a_mass_reformatting_changes_no_count(copy, result):
    files = {path: path.read_text().replace("    ", "\t") for path in copy.path.glob("app/*")}
    copy.commit("Fix the indentation bug", files, day=copy.day)

    after = faultcast.scan(copy)

    assert [(f.path, f.probability) for f in after.files] == [
        (f.path, pytest.approx(f.probability)) for f in result.files
    ]


def test_a_subfolder_is_ranked_alone_with_paths_from_the_root(repo):
    repo.commit("Start", {"one/a.py": CODE.format(1), "two/b.py": CODE.format(2)})

    assert [file.path for file in faultcast.scan(repo.path / "two").files] == ["two/b.py"]


def test_a_folder_with_no_history_is_ranked_from_its_code(repo, tmp_path):
    repo.write(
        {"small.py": CODE.format(1), "large.py": CODE.format(2) * 30, "s.swift": "let a = 1\n"}
    )
    shutil.copytree(repo.path, tmp_path / "plain", ignore=shutil.ignore_patterns(".git"))

    for path, why in ((repo, "no commits"), (tmp_path / "plain", "not a git repository")):
        result = faultcast.scan(path)

        assert result.files[0].path == "large.py"
        assert {file.path for file in result.files[1:]} == {"small.py", "s.swift"}
        assert why in result.basis.sentences[0]
        assert (result.revision, result.files[0].earlier_fixes) == (None, None)


def test_a_young_repository_is_ranked_by_its_fixes_in_any_language(repo):
    files = {f"{name}.swift": f"let {name} = 0\n" * 9 for name in "abcdef"}
    repo.commit("Start", files, day=0)
    for number in range(1, 5):
        repo.commit("Fix a crash", {"d.swift": files["d.swift"] + f"run({number})\n"}, day=0)

    result = faultcast.scan(repo, budget="100%")

    assert result.files[0].path == result.plan[0].path == "d.swift"
    assert result.functions == []


def test_odd_files_are_ranked_or_reported_and_links_are_passed_over(repo):
    odd = os.fsdecode(b'caf\xe9 "x"\n.py')
    files = {
        odd: CODE.format(0),
        "bom.py": "\ufeff" + CODE.format(0),
        "broken.py": "def f(:\n  x\n",
    }
    files |= {"blob.c": b"\x7fELF\2\1\1" + bytes(64), "min.js": "a=b+1;" * 200_000, "empty.py": ""}
    (repo.path / "link.py").symlink_to("bom.py")
    first = repo.commit("Start", files)
    repo.write({odd: CODE.format(1)})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{first},module.py")
    repo.git("commit", "-q", "-F", "-", "--", odd, input=b"Fix caf\xe9 \x1b[31m")
    repo.git("commit", "-qm", "Add a submodule")

    result = faultcast.scan(repo)

    assert result.files[0].path == 'caf\\xe9 "x"\n.py'
    assert {file.path for file in result.files[1:]} == {"bom.py", "broken.py"}
    assert result.skipped == {"blob.c": "binary", "min.js": "minified"}
    assert result.files[0].earlier_fixes == 1


def test_attributes_and_patterns_choose_the_files(repo):
    files = dict.fromkeys(["a.py", "made.py", "old/b.py", "vendor/ours/c.py"], CODE.format(0))
    repo.commit("Start", files | {".gitattributes": "made.py linguist-generated\n"})
    repo.commit("Fix a comment bug", {"vendor/ours/c.py": CODE.format(0) + "# note\n"})
    repo.commit("Fix a crash", {"vendor/ours/c.py": CODE.format(1)})

    result = faultcast.scan(repo, include=["vendor/ours/"], exclude=["old/"])

    assert {file.path: file.earlier_fixes for file in result.files} == {
        "vendor/ours/c.py": 1,
        "a.py": 0,
    }
    assert result.left_out == {"excluded": 1, "generated": 1}


@pytest.mark.parametrize(
    ("path", "rev", "message"),
    [
        ("absent", None, "does not exist"),
        ("notes.md", None, "is a file"),
        (".", "nowhere", "has no commit 'nowhere'"),
        (".", "--all", "has no commit '--all'"),
        (".", None, "no file there holds source code"),
    ],
)
def test_what_cannot_be_scanned_is_explained(repo, path, rev, message):
    repo.commit("Start", {"notes.md": "Nothing yet\n"})

    with pytest.raises(FaultcastError, match=message):
        faultcast.scan(repo.path / path, rev=rev)
