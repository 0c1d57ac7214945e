"""A quotation mark must not pass the lines below it to the commit that touches it."""

import pytest

from faultcast.mining.git import Repository
from faultcast.mining.updating import read_history

REST = "".join(f"call({number}); // step {number}\n" for number in range(80))


def last_change(repo, path, before, after):
    repo.commit("Start", {path: before})
    repo.commit("Change", {path: after})
    with Repository(repo) as repository:
        return read_history(repository, repository.resolve("HEAD"), ()).changes[-1]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.go", "trim(path, `\\`)"),
        ("a.js", "if (/^[(`+]/u.test(token)) stop();"),
        ("a.ts", "const quoted = /`/.test(name); // or not"),
        ("a.rs", 'warn("Use\n`main");'),
    ],
)
def test_comments_are_still_told_below_a_backtick_that_opens_no_string(repo, path, line):
    before = f"{line}\n{REST}"

    change = last_change(repo, path, before, before.replace("step 40", "stage 40"))

    assert change[["written", "erased"]].tolist() == (0, 0)


def test_a_comment_within_a_template_is_code(repo):
    before = "half = a /2; page = `\n// one\n`;\n"

    change = last_change(repo, "a.js", before, before.replace("one", "two"))

    assert change[["written", "erased"]].tolist() == (1, 1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_string_that_is_misread_as_open_costs_only_its_own_line(repo, order):
    versions = [f'Split(@"""a");\n{REST}', f"Split(quote);\n{REST}"][::order]

    change = last_change(repo, "a.cs", *versions)

    assert change[["added", "removed", "written", "erased"]].tolist() == (1, 1, 1, 1)
