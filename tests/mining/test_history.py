"""Line origins and the cache, against git's own answers."""

import os
import random
import tempfile

import numpy as np
import pytest

from faultcast.mining import log
from faultcast.mining.aligning import align
from faultcast.mining.cache import Cache
from faultcast.mining.git import Repository
from faultcast.mining.history import TABLES, blob_key
from faultcast.mining.patches import parse_diff
from faultcast.mining.timeline import Timeline
from faultcast.mining.updating import read_history


def history_of(repo, revision="HEAD"):
    with Repository(repo) as repository:
        return read_history(repository, repository.resolve(revision), ())


def origins(repo, path):
    history = history_of(repo)
    key = blob_key(repo.git("rev-parse", f"HEAD:{path}"))
    lines = np.array(history.versions().lines(history.versions_at(history.word_index[path])[key]))
    return [history.ids[c] for c in history.changes["commit"][history.lines["change"][lines]]]


def blame(repo, path):
    return [line[:40] for line in repo.git("blame", "-wsl", "--root", path).splitlines()]


def counts(repo):
    return history_of(repo).changes[-1]


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def contents(history):
    """All that a history says, with its words spelt out, since their numbers may differ."""
    words = np.array(history.words)
    tables = {
        f"{table}.{column}": (
            words[values] if column in ("path", "author", "verdict") else values
        ).tolist()
        for table in TABLES
        for column in TABLES[table].names
        for values in [getattr(history, table)[column]]
    }
    return history.ids, history.messages, history.patches, tables


@pytest.mark.parametrize("seed", range(3))
def test_origins_agree_with_blame_through_random_edits_merges_and_renames(repo, seed):
    chance, serial = random.Random(seed), iter(range(10**6))
    path = "a.c"

    def edit(part):
        """Changes stay within one half of the file, so that branches never conflict."""
        lines = (repo.path / path).read_text().splitlines()
        middle = lines.index("int middle4;")
        low, high = (0, middle - 4) if part == 0 else (middle + 5, len(lines))
        at = chance.randint(low, high)
        end = min(at + chance.randint(0, 3), high)
        fresh = [f"call({next(serial)});" for _ in range(chance.randint(0, 3))]
        lines[at:end] = fresh if chance.random() < 0.8 else [f"  {line}" for line in lines[at:end]]
        repo.commit("Work", {path: text(lines)})

    ends = [f"call({next(serial)});" for _ in range(30)]
    repo.commit(
        "Start", {path: text([*ends[:15], *(f"int middle{i};" for i in range(9)), *ends[15:]])}
    )
    for round in range(3):
        repo.git("switch", "-qc", f"topic{round}")
        edit(0)
        repo.git("switch", "-q", "main")
        edit(1)
        repo.git("switch", "-q", f"topic{round}")
        repo.merge("main", "Catch up")
        edit(0)
        repo.git("switch", "-q", "main")
        edit(1)
        repo.merge(f"topic{round}", "Merge")
        repo.git("mv", path, path := f"b{round}.c")
        edit(1)

    assert origins(repo, path) == blame(repo, path)
    assert len(set(history_of(repo).changes["file"])) == 1


@pytest.mark.parametrize(
    ("path", "before", "after", "logic"),
    [
        ("a.c", "f(a, b);\n", "// why\nf(a, b); /* because */\n", 0),
        ("a.c", "f(a, b);\n", "f(\n  a,\n  b\n);\n", 0),
        ("a.c", "f(a);\ng(b);\n", "f(a);\r\ng(b);\r\n", 0),
        ("a.c", "f(a);\n", "\ufefff(a);", 0),
        ("a.c", "/*\n * one\n */\nf();\n", "/*\n * one\n two(x);\n */\nf();\n", 0),
        ("a.c", "f();\ng();\nh();\n", "f();\n/*\ng();\n*/\nh();\n", 1),
        ("a.c", 'f("a b");\n', 'f("ab");\n', 2),
        ("a.c", 'f("http://a");\n', 'f("http://b");\n', 2),
        ("a.c", "if (a) {\nb();\n}\n", "if (!a) {\n  b();\n}\n", 2),
        (
            "a.py",
            'def f():\n    """One.\n\n    """\n',
            'def f():\n    """One.\n\n    x = 1\n    """\n',
            0,
        ),
        ("a.py", 'Q = """\nselect a\n"""\n', 'Q = """\nselect b\n"""\n', 2),
        ("a.py", "x = ['a', 'b']\n", 'x = [\n    "a",\n    "b",\n]\n', 0),
        ("a.py", "if a:\n\tb()\n\tc()\n", "if a:\n    b()\n    c()\n", 0),
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", 1),
        ("a.py", "f(a,\n  b)\nif a:\n    b()\n", "f(a,\n      b)\nif a:\n    b()\n", 0),
        (
            "a.rs",
            "#[cfg(test)]\nmod tests {\n    a();\n}\n",
            "#[cfg(test)]\nmod tests {\n    b();\n}\n",
            0,
        ),
    ],
)
def test_only_changes_to_the_code_count_as_logic(repo, path, before, after, logic):
    repo.commit("Start", {path: before})
    repo.commit("Change", {path: after})

    assert counts(repo)["written"] + counts(repo)["erased"] == logic


def test_a_block_that_moves_to_another_file_is_not_new_logic(repo):
    block = text(f"int value_{i} = compute({i});" for i in range(4))
    rest = text(f"int other_{i};" for i in range(20))
    repo.commit("Start", {"a.c": block + rest, "b.c": "int b;\n"})
    repo.commit("Move", {"a.c": rest, "b.c": "int b;\n" + block})

    last = history_of(repo).changes[-2:]

    assert last[["written", "erased", "moved"]].tolist() == [(0, 0, 0), (0, 0, 4)]


def test_the_cache_reads_only_new_commits_and_equals_a_fresh_pass(repo, monkeypatch, tmp_path):
    read, merges = [], log.plain_merges
    monkeypatch.setattr(log, "plain_merges", lambda r, c: read.append(len(c)) or merges(r, c))
    checked = []

    def check():
        warm = history_of(repo)
        checked.append(sum(read))
        with monkeypatch.context() as fresh:
            fresh.setenv("FAULTCAST_CACHE", str(tmp_path / f"fresh{len(checked)}"))
            assert contents(warm) == contents(history_of(repo))
        read.clear()

    for number in range(4):
        repo.commit("Work", {"a.py": f"a = {number}\n", "b.py": "b = 0\n"})
    check()
    repo.git("switch", "-qc", "topic", "HEAD~2")
    repo.commit("Fix b", {"b.py": "b = 1\n"})
    check()
    repo.git("rebase", "-q", "main")
    check()
    repo.git("commit", "-q", "--amend", "-m", "Change b")
    check()
    repo.git("switch", "-q", "main")
    check()
    repo.merge("topic", "Merge")
    check()

    assert checked == [4, 1, 1, 1, 0, 2]


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:-9] + b"x" * 9, lambda b: b""])
def test_a_damaged_cache_is_made_again(repo, damage):
    repo.commit("Start", {"a.py": "a = 1\n"})
    whole = contents(history_of(repo))
    file = Cache((repo.path / ".git").resolve()).folder / "history"
    file.write_bytes(damage(file.read_bytes()))

    assert contents(history_of(repo)) == whole


def test_a_cache_that_cannot_be_written_costs_only_time(repo, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FAULTCAST_CACHE", str(tmp_path / "file"))
    commit = repo.commit("Start", {"a.py": "a = 1\n"})

    assert history_of(repo).ids == [commit]


def test_a_wrong_clock_does_not_move_its_neighbours(repo):
    for day in (10, 20, 25_000, 30, -9000, 40):
        repo.commit("Work", day=day)

    days = Timeline(history_of(repo)).days - repo.START / 86_400

    assert days.tolist() == [10, 20, 30, 30, 40, 40]


@pytest.mark.parametrize(
    ("dated", "mended"),
    [((10, 20, 25_000), [10, 20, 20]), ((-16_000, 10, 20), [10, 10, 20]), ((0, 4000), [0, 4000])],
)
def test_a_wrong_clock_at_either_end_is_told_from_a_long_pause(repo, dated, mended):
    for day in dated:
        repo.commit("Work", day=day)

    assert (Timeline(history_of(repo)).days - repo.START / 86_400).tolist() == mended


def test_a_link_that_becomes_a_file_has_its_lines_followed(repo):
    (repo.path / "a.py").symlink_to("b.py")
    repo.commit("Link")
    repo.write({"a.py": None})
    written = repo.commit("Write", {"a.py": "a = 1\nb = 2\n"})

    assert origins(repo, "a.py") == [written] * 2


def test_a_huge_rewrite_keeps_the_lines_that_are_only_indented(repo):
    repo.commit("Start", {"a.c": text(f"int a{i} = {i};" for i in range(20_000))})
    repo.commit("Rewrite", {"a.c": text(f" int a{i} = {i + i % 2};" for i in range(20_000))})

    assert (counts(repo)["written"], counts(repo)["erased"]) == (10_000, 10_000)


@pytest.mark.parametrize("kinds", [3, 150, 10**6])
def test_long_lists_are_aligned_in_order_however_their_lines_repeat(kinds):
    old = [b"%d" % each for each in np.random.default_rng(0).integers(kinds, size=3000)]
    shuffled = sorted(old)

    pairs = sorted(align(old, shuffled).items())

    assert pairs and all(shuffled[j] == old[i] for j, i in pairs)
    assert [i for _, i in pairs] == sorted({i for _, i in pairs})
    assert align(old, [b"new"] * 1500 + old) == {1500 + i: i for i in range(3000)}


@pytest.mark.parametrize(("shown", "path"), [(rb'"a\t\303\""', b'a\t\xc3"'), (b'"\\x', b'"\\x')])
def test_only_a_path_in_gits_own_quoting_is_unquoted(shown, path):
    [change] = parse_diff(b":100644 100644 a b M\t" + shown + b"\n")

    assert change.path == path


def test_what_a_killed_run_left_is_swept_and_a_running_ones_is_not(repo, monkeypatch, tmp_path):
    repo.commit("Start", {"a.py": "a = 1\n"})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (cache := Cache(repo.path / ".git").folder).mkdir(parents=True)
    dead = [tmp_path / "faultcast-git-dead", cache / ".dead.draft"]
    alive = [tmp_path / "faultcast-git-alive", cache / ".alive.draft"]
    for folder, draft in (dead, alive):
        (folder / "objects").mkdir(parents=True)
        draft.touch()
    for path in dead:
        os.utime(path, (0, 0))

    history_of(repo)

    assert [path for path in dead + alive if path.exists()] == alive


def test_a_branch_is_dated_by_its_merge(repo):
    repo.commit("Start", day=0)
    repo.git("switch", "-qc", "topic")
    repo.commit("Early work", day=1)
    repo.git("switch", "-q", "main")
    repo.commit("Later work", day=99)
    repo.merge("topic", "Merge")
    history = history_of(repo)

    assert [history.message(i).strip() for i in range(4)] == [
        "Start",
        "Later work",
        "Early work",
        "Merge",
    ]
    assert (Timeline(history).days - repo.START / 86_400).tolist() == [0, 99, 100, 100]
    assert (Timeline(history).made - repo.START / 86_400).tolist() == [0, 99, 1, 100]


def test_a_missing_blob_hides_only_its_own_lines_until_it_arrives(repo):
    repo.commit("Start", {"big.c": "int a;\n", "small.c": "int b;\n"})
    blob = repo.git("rev-parse", "HEAD:big.c")
    repo.commit("Work", {"big.c": "int c;\n", "small.c": "int d;\n"})
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()

    assert history_of(repo).absent == [blob]
    assert history_of(repo).changes["traced"].tolist() == [0, 1, 0, 1]
    repo.git("hash-object", "-w", "--stdin", input=b"int a;\n")
    assert history_of(repo).changes["traced"].tolist() == [1, 1, 1, 1]


def test_sha256_repositories_are_read(make_repo, tmp_path):
    repo = make_repo(tmp_path / "modern", "--object-format=sha256")
    commits = [repo.commit("Work", {"a.c": "int a;\n" + more}) for more in ("", "int b;\n")]

    assert origins(repo, "a.c") == commits
