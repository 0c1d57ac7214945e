"""In every parsed language, logic outranks any amount of comment, however the change is given."""

import pytest

import faultcast

# The comment mark, and a file whose "==" is to be inverted.
FILES = {
    "auth.py": (
        "#",
        "def check(key, secret):\n    if key == secret:\n        return 1\n    return 0\n",
    ),
    "Auth.java": ("//", "class Auth {\n  int check(int key, int secret) {\n BODY  }\n}\n"),
    "auth.c": ("//", "int check(int key, int secret) {\nBODY}\n"),
    "auth.cpp": ("//", "int check(int key, int secret) {\nBODY}\n"),
    "Auth.cs": ("//", "class Auth {\n  int check(int key, int secret) {\nBODY  }\n}\n"),
    "auth.js": ("//", "function check(key, secret) {\nBODY}\n"),
    "auth.ts": ("//", "function check(key: number, secret: number): number {\nBODY}\n"),
    "auth.go": ("//", "package auth\n\nfunc check(key int, secret int) int {\nBODY}\n"),
    "auth.rs": ("//", "fn check(key: i32, secret: i32) -> i32 {\nBODY}\n"),
    "Auth.kt": ("//", "fun check(key: Int, secret: Int): Int {\nBODY}\n"),
    "auth.rb": ("#", "def check(key, secret)\n  if key == secret\n    return 1\n  end\n  0\nend\n"),
    "auth.php": ("//", "<?php\nfunction check() {\nBODY}\n"),
}
BODY = "    if (key == secret) {\n        return 1;\n    }\n    return 0;\n"


def text_of(name):
    return FILES[name][1].replace("BODY", BODY)


def commented(name):
    prose = "".join(f"{FILES[name][0]} if step {n} fails, raise an error\n" for n in range(200))
    head, _, tail = text_of(name).partition("\n")
    return f"{head}\n{prose}{tail}"


def every_way(repo, files):
    """Review the change in the working tree, staged, as a commit and in a range."""
    repo.write(files)
    reviews = [faultcast.review(repo=repo, worktree=True, fail_above=0)]
    repo.git("add", "-A")
    reviews.append(faultcast.review(repo=repo, staged=True, fail_above=0))
    repo.commit("Change it")
    reviews.append(faultcast.review("HEAD", repo, fail_above=0))
    repo.commit("Describe it", {"README.md": "Words.\n"})
    reviews.append(faultcast.review("HEAD~2..HEAD", repo, fail_above=0))
    repo.git("reset", "-q", "--hard", "HEAD~2")
    return reviews


@pytest.mark.parametrize("name", FILES)
def test_an_inverted_check_outranks_200_comment_lines(repo, name):
    repo.commit("Start", {name: text_of(name)})
    line = text_of(name).partition("==")[0].count("\n") + 1

    comments = every_way(repo, {name: commented(name)})
    inverted = every_way(repo, {name: text_of(name).replace("==", "!=")})

    assert {(each.probability, each.percentile, each.failed) for each in comments} == {
        (0, 0, False)
    }
    assert len({(each.probability, each.percentile) for each in inverted}) == 1
    for review in inverted:
        [hunk] = review.hunks
        assert review.probability > 0 and review.failed
        assert (hunk.path, hunk.start_line, hunk.end_line) == (name, line, line)
        assert hunk.function.endswith("check") and "Changes conditions" in hunk.reasons


PYTHON = text_of("auth.py")
RUST = (
    text_of("auth.rs")
    + "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {\n        a(1);\n    }\n}\n"
)


@pytest.mark.parametrize(
    ("name", "old", "new", "is_code"),
    [
        ("a.py", PYTHON, PYTHON.replace("    return 0", "        return 0"), True),
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", True),
        ("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n", True),
        ("a.py", PYTHON, PYTHON.replace("    return 0", "    # return 0"), True),
        (
            "a.py",
            'q = f(\n    """\n    a b\n    """\n)\n',
            'q = f(\n    """\n    ab\n    """\n)\n',
            True,
        ),
        ("a.py", PYTHON, PYTHON.replace("    ", "\t"), False),
        ("a.py", PYTHON, PYTHON.replace("(key, secret)", "(\n    key,\n    secret,\n)"), False),
        ("a.py", PYTHON, PYTHON.replace(":\n", ':\n    """Say\n    if x."""\n', 1), False),
        ("a.py", PYTHON, PYTHON.replace("\n", "\r\n"), False),
        ("a.c", text_of("auth.c"), "/*\n" + text_of("auth.c") + "*/\n", True),
        ("a.c", text_of("auth.c"), text_of("auth.c").replace(" {", "\n{"), False),
        ("a.js", "function f() {\n  return 1\n}\n", "function f() {\n  return\n  1\n}\n", True),
        ("a.rs", RUST, RUST.replace("a(1);", "if b() { a(2); }"), False),
        ("a.rs", RUST, RUST + "fn late() -> i32 {\n    1\n}\n", True),
    ],
)
def test_only_a_change_to_code_can_fail_the_gate(repo, name, old, new, is_code):
    repo.commit("Start", {name: old})
    repo.commit("Change it", {name: new})

    review = faultcast.review("HEAD", repo, fail_above=0)

    assert (review.failed, bool(review.hunks)) == (is_code, is_code)
