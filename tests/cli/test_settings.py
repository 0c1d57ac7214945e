import json
from pathlib import Path

import pytest

from faultcast.model.registry import STEPS


def recipe(run, *flags):
    return json.loads(run("train", "example/release-1", "--format", "json", *flags).stdout)[
        "recipe"
    ]


@pytest.mark.parametrize(
    ("file", "prefix"), [("faultcast.toml", ""), ("pyproject.toml", "tool.faultcast.")]
)
def test_the_settings_file_gives_defaults_and_flags_win(run, file, prefix):
    Path(file).write_text(
        f'{prefix}seed = 3\n{prefix}top-share = "10%"\n{prefix}train.method = "smote+logistic"\n'
        f"{prefix}steps.smote.ratio = 0.5\n{prefix}steps.logistic.penalty = 2\n"
    )

    from_file = recipe(run)
    from_flags = recipe(run, "--seed", "4", "--miss-cost", "3", "--set", "smote.ratio=0.75")

    assert (from_file["seed"], from_file["top_share"]) == (3, 0.1)
    assert from_file["methods"] == ["smote(ratio=0.5)+logistic(penalty=2)"]
    assert (from_flags["seed"], from_flags["top_share"], from_flags["miss_cost"]) == (4, None, 3)
    assert from_flags["methods"] == ["smote(ratio=0.75)+logistic(penalty=2)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead = 3", "Did you mean 'seed'?"),
        ("[trian]", "Did you mean 'train'?"),
        ("[predict]\nseed = 3", "'seed' under [predict]"),
        ('output = "x"', "Put it under a command"),
        ('scheduler = "tcp://127.0.0.1:1"', "only the flag --scheduler"),
        ("seed = 1.5", "'seed' is not valid"),
        ("label = [1]", "plain value"),
        ("[steps.smot]", "Did you mean 'smote'?"),
        ("[steps.smote]\nratoi = 1", "Did you mean 'ratio'?"),
        ("seed =", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_an_error(run, text, message):
    Path("faultcast.toml").write_text(text)

    assert message in run("train", "example/release-1", code=2).stderr


def test_methods_lists_every_step_with_its_source_and_settings(run):
    listed = json.loads(run("methods", "--format", "json").stdout)["methods"]
    settings = json.loads(run("methods", "bagged-c45", "--format", "json").stdout)["settings"]

    assert [step["name"] for step in listed if step["summary"] and step["source"]] == list(STEPS)
    assert {"name": "confidence", "default": 0.25, "tuned": []} in settings


def test_datasets_come_with_their_credit(run):
    listing = run("datasets").stdout

    assert "nasa-dpp/PC4" in listing and "Shepperd" in listing and "vuejs/core" in listing


@pytest.fixture
def project(repo):
    repo.commit("Start", {"app/a.py": "x = 1\n", "app/b.py": "y = 1\n"})
    repo.commit("Change x for APP-1", {"app/a.py": "x = 2\n"})
    return repo


def test_a_folder_brings_its_own_settings_with_paths_from_their_file(run, project):
    Path("faultcast.toml").write_text("misspelt = 1")
    project.write({"faultcast.toml": "fix-list = 'bugs.txt'\nformat = 'csv'", "bugs.txt": "APP-1"})

    assert "listed ticket APP-1" in run("fixes", "project/app").stdout
    assert run("measure", "project/app/a.py").stdout.startswith("path,")
    assert run("fixes", "--format", "json", "project").stdout.startswith("{")


@pytest.mark.parametrize("key", ["output", "html", "fix-list"])
@pytest.mark.parametrize("path", ["../mine.txt", "{}/mine.txt", "link/mine.txt", ".git/config"])
def test_settings_cannot_lead_out_of_their_repository(run, project, tmp_path, key, path):
    Path("mine.txt").write_text("APP-1")
    (project.path / "link").symlink_to(tmp_path)
    project.write({"faultcast.toml": f"[scan]\n{key} = '{path.format(tmp_path)}'"})

    assert f"only the flag --{key}" in run("scan", project, code=2).stderr
    assert Path("mine.txt").read_text() == "APP-1"


def test_a_settings_file_cannot_be_a_link_to_elsewhere(run, project, tmp_path):
    Path("private.toml").write_text("secret = 1")
    (project.path / "faultcast.toml").symlink_to(tmp_path / "private.toml")

    assert "leads out" in run("fixes", project, code=2).stderr


@pytest.mark.parametrize(
    ("text", "code"), [("[tool.other", 0), ("tool = 1", 0), ("[tool.faultcast]\ntop =", 2)]
)
def test_a_broken_pyproject_matters_only_if_it_has_our_settings(run, project, text, code):
    project.write({"pyproject.toml": text})

    run("fixes", project, code=code)


def test_a_scan_takes_its_method_only_from_its_own_section(run, project):
    project.write({"faultcast.toml": "method = 'unheard-of'\nset = 'smote.ratio=1'"})
    run("scan", project)

    project.write({"faultcast.toml": "[scan]\nmethod = 'unheard-of'"})
    assert "unheard-of" in run("scan", project, code=2).stderr
