"""``faultcast review``: its gate, whose settings it obeys, and its formats."""

import csv
import json
import re
import subprocess
import sys

import pytest

RISKY = "".join(f"def f{n}(a):\n    if a > {n}:\n        return g(a)\n" for n in range(40))
STRICT, LOOSE = "[review]\nfail-above = 10\n", "exclude = ['*']\n[review]\nfail-above = 100\n"


@pytest.fixture
def review(run, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    return lambda *arguments, code=0: run("review", *arguments, code=code)


def test_the_gate_states_its_yield(review, repo):
    repo.grow().commit("Add much", {"app/new.py": RISKY})

    failed = review("--fail-above", 90, code=1).stdout
    result = json.loads(review("--fail-above", 100, "--format", "json").stdout)

    assert re.search(r"riskiest 10% of changes would have caught \d+% .* size alone, \d+%", failed)
    assert result["percentile"] > 90 and 0 < result["probability"] < 1 and result["reasons"]
    assert len(result["hunks"]) == 40 and result["gate"]["status"] == "passed"


@pytest.mark.parametrize("settings", [LOOSE, "not toml", None])
def test_a_change_cannot_loosen_its_own_gate(review, repo, settings):
    repo.commit("Start", {"faultcast.toml": STRICT})
    repo.write({"faultcast.toml": settings, "a.py": RISKY})
    review(code=1)
    repo.git("add", "-A")
    review("--staged", code=1)
    repo.commit("Loosen")

    assert "counts once it is merged" in review("HEAD", code=1).stdout
    review("HEAD~..HEAD", "--fail-above", 100)


def test_a_branch_cannot_start_from_before_the_gate(review, repo):
    repo.commit("Start", {".gitattributes": "a.py linguist-vendored\n"})
    repo.git("branch", "topic")
    strict = STRICT.replace("[review]", "[tool.faultcast.review]")
    repo.commit("Add the gate", {"pyproject.toml": strict, ".gitattributes": None})
    repo.git("checkout", "-q", "topic")
    repo.commit("Add much", {"a.py": RISKY})

    review("main..topic", code=1)


@pytest.mark.parametrize("flags", [(), ("--fix-list", "bugs.txt")])
def test_the_list_of_fixes_is_the_targets(review, repo, flags):
    settings = {"faultcast.toml": "fix-list = 'bugs.txt'\n", "bugs.txt": "APP-1\n"}
    repo.commit("APP-1 Start", {"a.py": "a = 1\n"} | settings)
    repo.commit("Change", {"a.py": "a = 2\n", "bugs.txt": "APP-2\n"})

    assert "Fixed here once" in review("HEAD", *flags).stdout


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("[review]\nfail-abov = 3", "Did you mean 'fail-above'"),
        ("[review]\npr-labels = 'risk-accepted'", "only the flag"),
        ("fix-list = 'nowhere.txt'", "not in the revision"),
    ],
)
def test_bad_settings_in_the_target_are_an_error(review, repo, settings, complaint):
    repo.commit("Start", {"faultcast.toml": settings})

    assert complaint in review("--staged", code=2).stderr


@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown", "sarif", "github"])
def test_a_waiver_shows_and_no_author_does(review, repo, format):
    who = {"author": "Zelda Quux <zelda@example.com>"}
    repo.commit("Start", {"faultcast.toml": STRICT, "a.py": "a = 1\n"}, **who)
    repo.commit("Fix it", {"a.py": "a = 2\n"}, **who)
    repo.git("checkout", "-qb", "topic")
    repo.commit("Add much", {"a.py": RISKY}, **who)
    repo.git("checkout", "-q", "main")
    repo.merge("topic", "Merge pull request #1 from zelda/topic")

    review("--format", format, "--pr-labels", "risk,not-risk-accepted", code=1)
    shown = review("--format", format, "--pr-labels", "docs, Risk-Accepted").stdout.lower()

    assert "waived" in shown and ("risk-accepted" in shown or format == "csv")
    assert "zelda" not in shown and "quux" not in shown


@pytest.fixture
def shown(review, repo):
    """A review whose paths and subjects try to be more than text."""
    name = "=a|`b`,<i>%\n::error::\x1b[2J@all.py"
    repo.commit("Fix @all <img src=x> #1 [x](http://y) \x1b[31m%0A", {name: "a = 1\n"})
    repo.commit("Change", {name: "a = 2\n"})
    return lambda format: review("--format", format).stdout


def test_users_text_stays_text(shown, check_sarif):
    markdown, annotations = shown("markdown"), shown("github").splitlines()
    outside_code = re.sub(r"`` .*? ``", "", markdown)

    assert "\x1b" not in shown("table") + markdown + "".join(annotations)
    assert not re.search(r"@all|#1|(?<!\\)<i|://|(?<!\\)\[", outside_code)
    assert [line.split()[0] for line in annotations] == ["::notice", "::notice"]
    assert r"file==a|`b`%2C<i>%25\n%3A%3Aerror%3A%3A\x1b[2J@all.py,line=1," in annotations[1]
    assert annotations[1].endswith("%250A")
    assert next(csv.DictReader(shown("csv").splitlines()))["path"].startswith("'=a")
    assert len(check_sarif(shown("sarif"))["results"]) == 1


def test_a_review_loads_nothing_heavy(repo):
    repo.grow().commit("Add much", {"app/new.py": RISKY})

    command = [sys.executable, "-X", "importtime", "-m", "faultcast", "review", "--repo", repo]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert not re.findall(r"\| +(sklearn|scipy|pandas|numba|matplotlib)\n", loaded)
