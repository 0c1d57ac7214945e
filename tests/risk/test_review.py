"""Reviews of commits and ranges: what is scored, what it is told, and what it must not know."""

import shutil
import subprocess
import tracemalloc

import pytest

import faultcast
from faultcast.errors import RepositoryError
from faultcast.mining.log import list_commits
from faultcast.risk.changes import learning


def logic(n, name="extra"):
    checks = (f"    if value > {i}:\n        value = {name}_{i}(value)\n" for i in range(n))
    return f"def {name}(value):\n{''.join(checks)}    return value\n"


@pytest.fixture(scope="module")
def template(make_repo, tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("grown")).grow()


@pytest.fixture
def grown(template, repo):
    shutil.copytree(template.path, repo.path, dirs_exist_ok=True)
    repo.day = template.day
    return repo


def edited(repo, part, old="total += value", new="total -= value"):
    path = f"app/part_{part:02}.py"
    return {path: (repo.path / path).read_text().replace(old, new, 1)}


def risk_of(repo, files):
    repo.write(files)
    review = faultcast.review(repo=repo)
    repo.git("checkout", "-q", ".")
    repo.git("clean", "-qfd")
    return review.probability


def test_the_same_edit_is_riskier_where_fixes_gather(grown):
    assert risk_of(grown, edited(grown, 0)) > 2 * risk_of(grown, edited(grown, 21))


def test_more_logic_is_never_safer_and_the_rest_never_riskier(grown):
    edit = edited(grown, 0)
    risks = [risk_of(grown, edit | {"app/new.py": logic(n)}) for n in (0, 1, 5, 40)]
    plain = risk_of(grown, edit)
    [(path, text)] = edit.items()

    assert [plain, *risks] == sorted({plain, *risks})
    assert risk_of(grown, {path: "# Why.\n" * 50 + text, "README.md": "Words.\n" * 500}) == plain
    assert risk_of(grown, edit | edited(grown, 1, " > ", "  >  ")) == plain
    assert risk_of(grown, edit | {"tests/test_a.py": logic(99)}) <= plain


def test_hunks_start_with_the_function_that_was_fixed_before(grown):
    grown.commit("Change two", edited(grown, 0) | edited(grown, 21))

    first, second = faultcast.review("HEAD", grown).hunks

    last_fix = grown.git("log", "-1", "--format=%H", "--grep=Fix limit 0 of part 0$")[:10]
    assert (first.path, first.function, first.start_line) == ("app/part_00.py", "step_0", 5)
    assert last_fix in first.reasons[-1] and second.path == "app/part_21.py"


def test_a_new_file_is_split_at_its_functions(repo):
    repo.commit("Start", {"a.py": logic(1, "small") + "\n\n" + logic(9, "large")})

    review = faultcast.review(repo=repo)

    spans = [(hunk.function, hunk.start_line, hunk.end_line) for hunk in review.hunks]
    assert spans == [("large", 7, 26), ("small", 1, 4)]
    assert review.base is None and review.backtest is None and "shipped prior" in review.basis


def test_a_usual_partner_that_is_left_alone_is_named(repo):
    for n in range(4):
        repo.commit("Change both", {"read.py": f"a = {n}\n", "write.py": f"b = {n}\n"})
    repo.commit("Change one", {"read.py": "a = 9\n"})

    assert faultcast.review("HEAD", repo).reasons[-2:] == [
        "No test changes with it",
        "Leaves write.py alone, which changed in 4 of the last 4 commits to read.py",
    ]


def test_neither_the_future_nor_the_author_nor_the_cache_alters_a_review(grown, monkeypatch):
    commit = grown.commit("Change it", edited(grown, 0))
    before = faultcast.review(commit, grown)
    grown.commit("Fix the sign", edited(grown, 0, "-=", "+="))
    grown.commit("Much later", day=grown.day + 900)
    faultcast.review("HEAD", grown)

    assert faultcast.review(commit, grown) == before
    monkeypatch.setenv("FAULTCAST_CACHE", str(grown.path.parent / "cold"))
    assert faultcast.review(commit, grown) == before
    grown.git("reset", "-q", "--hard", f"{commit}~")
    grown.commit("Fix a crash", edited(grown, 0), author="New <new@example.com>")
    assert faultcast.review("HEAD", grown).probability == before.probability


def test_reviews_of_branches_and_old_commits_keep_what_is_cached(grown, monkeypatch):
    grown.commit("Make it even")  # so that one more commit stays within the step
    faultcast.review("main..main", grown)
    grown.git("checkout", "-qb", "old", "main~200")
    for n in range(3):
        grown.commit("Work", {"app/old.py": f"a = {n}\n"})
    faultcast.review("HEAD", grown)
    grown.git("checkout", "-q", "main")
    read = []

    def listing(*arguments):
        read.extend(commits := list_commits(*arguments))
        return commits

    monkeypatch.setattr("faultcast.mining.log.list_commits", listing)
    faultcast.review("main..main", grown)
    monkeypatch.delattr(learning, "_learn")
    faultcast.review("main..main", grown)

    assert read == []


def test_a_range_ranks_as_its_riskiest_commit_and_starts_at_the_merge_base(grown):
    grown.git("checkout", "-qb", "topic")
    riskiest = grown.commit("Add a step", {"app/new.py": logic(6)})
    for part in range(5, 24):
        grown.commit("Nudge", edited(grown, part))
    grown.git("checkout", "-q", "main")
    grown.commit("Move on", {"app/other.py": logic(80)})

    review = faultcast.review("main..topic", grown)

    assert review.probability == faultcast.review(riskiest, grown).probability
    assert (review.commits[0].commit, len(review.commits), len(review.hunks)) == (riskiest, 20, 20)
    assert faultcast.review("main...topic", grown).hunks == review.hunks
    merge = grown.merge("topic", "Merge topic")
    assert faultcast.review(merge, grown).commits[0].commit == riskiest


def test_work_that_a_range_undoes_does_not_count(repo):
    base = repo.commit("Start", {"a.py": "a = 1\n"})
    repo.commit("Try", {"b.py": logic(30)})
    repo.commit("Undo", {"b.py": None})
    assert faultcast.review(f"{base}..", repo).probability == 0

    small = repo.commit("Nudge", {"a.py": "a = 2\n"})
    assert [each.commit for each in faultcast.review(f"{base}..", repo).commits] == [small]


@pytest.mark.parametrize("slipped_in", ["", logic(30, "hidden")])
def test_a_merge_in_a_range_is_scored_for_its_own_work_alone(repo, slipped_in):
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.git("checkout", "-qb", "topic")
    nudge = repo.commit("Nudge", {"a.py": "a = 2\n"})
    repo.git("checkout", "-q", "main")
    repo.commit("Move on", {"b.py": logic(80)})
    repo.git("checkout", "-q", "topic")
    repo.git("merge", "-q", "--no-commit", "main")
    repo.write({"a.py": "a = 2\n" + slipped_in})
    repo.git("add", "-A")
    staged = faultcast.review(repo=repo, staged=True)
    merge = repo.commit("Merge main")

    review = faultcast.review("main..topic", repo)

    assert [each.commit for each in review.commits] == [merge] * bool(slipped_in) + [nudge]
    assert {hunk.path for hunk in staged.hunks} == ({"a.py"} if slipped_in else set())


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        ({}, []),
        ({"logo.png": b"\x89PNG\0\1"}, []),
        ({"a.py": None, "lib/b.py": logic(9)}, []),
        ({"a.py": None}, ["a.py"]),
        ({"empty.py": ""}, []),
        ({"a.py": b"\0\1\2"}, ["a.py"]),
        ({"big.c": "int a = 1;\n" + " " * 6_000_000}, ["big.c"]),
        ({"caf\udce9 \n.py": b"x = '\xe9'\n"}, ["caf\\xe9 \n.py"]),
    ],
    ids=["empty", "binary", "rename", "deletion", "no code", "now binary", "huge", "odd name"],
)
def test_odd_changes_work(repo, files, paths):
    repo.commit("Start", {"a.py": logic(9)})
    repo.write(files)
    uncommitted = faultcast.review(repo=repo, worktree=True)
    repo.commit("Change")

    review = faultcast.review("HEAD", repo, fail_above=0)

    assert [hunk.path for hunk in review.hunks] == paths
    assert [hunk.path for hunk in uncommitted.hunks] == paths
    assert review.failed == bool(paths)


EDITED = logic(20).replace("> 7", "< 7")


@pytest.mark.parametrize(
    ("files", "path", "note"),
    [
        ({"a.py": "# Generated by a tool. DO NOT EDIT.\n" + EDITED}, "a.py", "now generated"),
        ({"a.py": None, "tests/a.py": EDITED}, "tests/a.py", "is renamed to"),
        ({"a.py": None, "vendor/a.py": EDITED}, "vendor/a.py", "is renamed to"),
        ({"a.py": None, "a.txt": EDITED}, "a.txt", "is renamed to"),
        ({"a.py": EDITED, ".gitattributes": "* -diff linguist-generated\n"}, "a.py", "once it is"),
        ({"tests/b.py": None, "b.py": logic(9, "b")}, "b.py", ""),
    ],
)
def test_a_change_cannot_hide(repo, files, path, note):
    repo.commit("Start", {"a.py": logic(20), "tests/b.py": logic(9, "b")})
    repo.commit("Change", files)

    review = faultcast.review("HEAD", repo, fail_above=0)

    assert review.failed and review.hunks[0].path == path and note in " ".join(review.notes)


@pytest.mark.parametrize(
    "disguise",
    [
        lambda code: code + "# \0\n",
        lambda code: code.encode("utf-16"),
        lambda code: "# Old line endings.\r" + code.replace("\n", "\r"),
        lambda code: code + f"#{'.' * 99_999}\n" * 22,
        lambda code: code + f"#{'.' * 999}\n" * 5100,
    ],
    ids=["zero byte", "UTF-16", "carriage returns", "2 MB", "5 MB"],
)
def test_a_large_change_is_not_one_line_where_git_shows_none(repo, disguise):
    repo.commit("Start", {"a.py": logic(1)})
    plain = risk_of(repo, {"b.py": logic(50)})

    assert risk_of(repo, {"b.py": disguise(logic(50))}) > 0.7 * plain


def test_one_line_of_utf_16_is_one_line_and_a_video_is_no_more(repo):
    repo.commit("Start", {"a.py": logic(20).encode("utf-16")})
    repo.commit(
        "Change", {"a.py": EDITED.encode("utf-16"), "clip.ts": b"G@" + bytes(range(256)) * 99}
    )

    hunks = faultcast.review("HEAD", repo).hunks

    found = {(hunk.path, hunk.start_line, hunk.reasons[0]) for hunk in hunks}
    assert found == {("a.py", 16, "Rewrites 1 line"), ("clip.ts", 1, "Rewrites 1 line")}


def test_code_below_inline_tests_counts_in_a_range(repo):
    start = "fn a() -> u8 {\n    1\n}\n#[cfg(test)]\nmod tests {\n    fn t() {}\n}\n"
    more = "fn b() {\n" + "".join(f"    if c({i}) {{ d(); }}\n" for i in range(50)) + "}\n"
    repo.commit("Start", {"a.rs": start})
    repo.commit("Add", {"a.rs": start + more})
    repo.commit("Tweak", {"a.rs": start.replace("1", "2") + more})

    whole, first = (faultcast.review(range, repo) for range in ("HEAD~2..HEAD", "HEAD~"))

    assert whole.probability >= first.probability


def test_many_hunks_in_one_huge_function_take_little_memory(repo):
    for name in "ac":
        blocks = (f"    {name} = {i}\n" + "    b = 1\n" * 9 for i in range(600))
        repo.commit("Work", {"a.py": "def f():\n" + "".join(blocks)})

    tracemalloc.start()
    hunks, (_, peak) = faultcast.review("HEAD", repo).hunks, tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert len(hunks) == 600 and peak < 60e6


def test_a_clock_that_turns_out_wrong_is_not_remembered(grown, monkeypatch, tmp_path):
    grown.commit("Change", edited(grown, 0), day=1200)
    grown.commit("Change ahead of time", edited(grown, 1), day=1700)
    grown.commit("Change", edited(grown, 2), day=1201)
    faultcast.review("HEAD", grown)
    grown.commit("Change", edited(grown, 3))  # too soon to learn anew, but for the clock

    warm = faultcast.review("HEAD", grown)
    monkeypatch.setenv("FAULTCAST_CACHE", str(tmp_path / "cold"))

    assert warm == faultcast.review("HEAD", grown)


def test_a_file_that_was_generated_before_is_left_out(repo):
    header = "# Generated by a tool. DO NOT EDIT.\n"
    repo.commit("Start", {"a.py": header + logic(20)})
    repo.commit("Regenerate", {"a.py": header + EDITED})

    review = faultcast.review("HEAD", repo)

    assert review.probability == 0 and "already generated" in review.notes[0]


@pytest.mark.parametrize("range", ["HEAD", "HEAD~2..HEAD", "main..HEAD", "origin/main..HEAD"])
def test_a_shallow_clone_is_told_the_command_that_mends_it(repo, tmp_path, range):
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.git("checkout", "-qb", "topic")
    for n in (2, 3):
        repo.commit("Nudge", {"a.py": f"a = {n}\n"})
    clone = tmp_path / "clone"
    repo.git("clone", "-q", "--depth=1", "-b", "topic", repo.path.as_uri(), str(clone))

    with pytest.raises(RepositoryError, match=r"shallow.*Run: git fetch") as error:
        faultcast.review(range, clone)
    command = str(error.value).partition("Run: ")[2]
    subprocess.run(command, shell=True, cwd=clone, check=True, capture_output=True)

    assert faultcast.review(range, clone).probability > 0


def test_a_shallow_clone_that_has_the_base_works_and_says_what_it_lacks(grown, tmp_path):
    grown.git("clone", "-q", "--depth=2", grown.path.as_uri(), str(tmp_path / "clone"))

    review = faultcast.review("HEAD", tmp_path / "clone")

    assert len(review.hunks) == 1 and "--unshallow" in review.notes[-1]
