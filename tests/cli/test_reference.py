"""The commands agree with each other, with their reference and with the shell."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from faultcast.cli import cli

ROOT = Path(__file__).parents[2]


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts/make_command_reference.py"))

    page = script["PAGE"].read_text(encoding="utf-8")
    assert page == script["reference"](), "run python scripts/make_command_reference.py"


def test_every_variable_is_in_the_settings_reference():
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("src/**/*.py"))
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")

    assert [name for name in re.findall(r'"(FAULTCAST_\w+)"', source) if name not in page] == []


@pytest.mark.parametrize("flag", ["--seed", "--jobs", "--html", "--set", "--store", "--scheduler"])
def test_a_shared_flag_reads_the_same_everywhere(flag):
    found = [p for command in cli.commands.values() for p in command.params if flag in p.opts]

    assert len(found) > 1
    assert len({(*each.opts, each.help, each.default) for each in found}) == 1


def test_an_outputs_ending_outranks_the_settings_file_but_not_the_flag(run):
    Path("faultcast.toml").write_text('format = "json"')
    Path("a.py").write_text("x = 1\n")

    run("measure", "-o", "ending.csv")
    run("measure", "-o", "flag.csv", "--format", "json")

    assert Path("ending.csv").read_text().startswith("path,")
    assert Path("flag.csv").read_text().startswith("{")


@pytest.mark.parametrize(
    ("line", "work", "advice"),
    [
        ("train a.csv", "load_table", "fewer rows or columns, or --jobs 1"),
        ("predict a.faultcast a.csv", "model.storage.load_model", "fewer rows or columns"),
        ("scan", "risk.forecast.scanning.scan", "less code or history, or --jobs 1"),
        ("review", "mining.pending.open_repository", "less code or history"),
    ],
)
def test_running_out_of_memory_gets_advice_that_suits_the_command(
    run, monkeypatch, line, work, advice
):
    def exhaust(*arguments, **keywords):
        raise MemoryError

    monkeypatch.setattr(f"faultcast.{work}", exhaust)

    assert run(*line.split(), code=2).stderr == f"Error: Out of memory. Use {advice}.\n"


@pytest.mark.parametrize("command", ["train", "scan", "measure", "fixes", "mine -o rows.csv"])
def test_a_name_that_begins_with_a_tilde_need_not_be_a_home(run, command):
    assert "~$book.xlsx" in run(*command.split(), "~$book.xlsx", code=2).stderr


def complete(line, *python_flags):
    words = {"COMP_WORDS": f"faultcast {line}", "COMP_CWORD": str(line.count(" ") + 1)}
    return subprocess.run(
        [sys.executable, *python_flags, "-m", "faultcast"],
        env=os.environ | words | {"_FAULTCAST_COMPLETE": "bash_complete"},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("rep", ["reproduce"]),
        ("scan --level f", ["file", "function"]),
        ("compare --metric fo", ["found_in_20"]),
        ("train -m smo", ["smote+", "smoteboost"]),
        ("train -m smote+r", ["smote+rus+", "smote+rusboost"]),
        ("train -m rus+smote", ["rus+smoteboost"]),
        ("methods bay", ["bayesnet"]),
        ("predict m exa", ["exam.csv", "example/release-1", "example/release-2"]),
    ],
)
def test_the_shell_is_offered(run, line, offers):
    Path("exam.csv").touch()

    assert complete(line).stdout.split() == [f"plain,{offer}" for offer in offers]


@pytest.mark.parametrize("line", ["train zz", "predict zz", "scan zz", "review --repo zz"])
def test_paths_are_left_to_the_shell(run, line):
    assert complete(line).stdout == "file,zz\n"


@pytest.mark.parametrize("line", ["train -m ctg", "train nas"])
def test_completion_imports_nothing_slow(run, line):
    done = complete(line, "-X", "importtime")

    assert len(done.stdout.split()) > 5
    assert not re.search(r"\| +(numpy|pandas|rich)$", done.stderr, re.MULTILINE)
