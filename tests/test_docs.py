"""The manual's examples run, page by page, and it covers every flag."""

import re
import shlex
from pathlib import Path

import pytest

from faultcast.cli import cli
from faultcast.model.registry import STEPS

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
BLOCK = re.compile(r"^```(python|sh|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
IN_A_REPOSITORY = {"guide-team.md", "scan.md", "review.md", "mining.md"}


def read(name):
    return PAGES[name].read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [name for name in PAGES if BLOCK.search(read(name))])
def test_examples_run(page, run, request, make_repo):
    if page in IN_A_REPOSITORY:
        make_repo(Path.cwd()).grow(days=900)
    names = {"__name__": "__main__"}
    for language, code in BLOCK.findall(read(page)):
        if re.search(r"\b(nasa|promise|jira)[-\w]*/", code):
            request.getfixturevalue("public_data")
        if language == "python":
            exec(code, names)
        elif language == "toml":
            Path("faultcast.toml").write_text(code)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("faultcast "):
                    run(*shlex.split(line, comments=True)[1:])


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", read(page))

    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_every_flag_and_step_is_documented():
    manual = "".join(map(read, PAGES))
    flags = {
        max(p.opts, key=len) for c in cli.commands.values() for p in c.params if "-" in p.opts[0]
    }

    assert [name for name in [*flags, *(f"`{step}`" for step in STEPS)] if name not in manual] == []
