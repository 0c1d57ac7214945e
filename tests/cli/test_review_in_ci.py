"""The scripts of the GitHub Action and the GitLab job, run with what those services would set."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step.get("name"): step for step in ACTION["runs"]["steps"]}
RISKY = "".join(f"def f{n}(a):\n    if a > {n}:\n        return g(a)\n" for n in range(40))


@pytest.fixture
def runner(repo, tmp_path):
    """Runs a script in a clone that has a risky branch checked out."""
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.git("checkout", "-qb", "topic")
    repo.commit("Add much", {"b.py": RISKY})
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    (tools := tmp_path / "faultcast/bin").mkdir(parents=True)
    (tools / "faultcast").write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -m faultcast "$@"\n')
    (tools / "gh").write_text('#!/bin/sh\necho "$@" >> "$RUNNER_TEMP/calls"; echo "$FOUND"\n')
    for tool in tools.iterdir():
        tool.chmod(0o755)

    def run(script, **env):
        env |= {"RUNNER_TEMP": str(tmp_path), "PATH": f"{tools}:{os.environ['PATH']}"}
        bash = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
        clone = tmp_path / "clone"
        return subprocess.run(bash, cwd=clone, env=os.environ | env, capture_output=True, text=True)

    return run


@pytest.fixture
def review(runner, repo, tmp_path):
    def run(**given):
        env = {name: "" for name in STEPS["Review"]["env"] if name != "FAULTCAST_CACHE"}
        env |= {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        env |= {"REPOSITORY": ".", "GITHUB_BASE_REF": "main", "FAIL_ABOVE": "90"}
        env |= {"HEAD_SHA": repo.git("rev-parse", "topic")} | given
        Path(env["GITHUB_OUTPUT"]).touch()
        done = runner(STEPS["Review"]["run"], **env)
        return done, dict(re.findall("(.*?)=(.*)", Path(env["GITHUB_OUTPUT"]).read_text()))

    return run


def test_no_expression_is_pasted_into_a_script():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


def test_a_risky_pull_request_fails_with_its_hunks_marked(review, tmp_path, check_sarif):
    done, outputs = review(LABELS="$(touch ran) `touch ran`")

    assert outputs.keys() == ACTION["outputs"].keys() and outputs["gate"] == "failed"
    assert done.stdout.startswith("::error ") and "::warning file=b.py," in done.stdout
    assert "Failed" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert check_sarif(Path(outputs["sarif"]).read_text())["results"]
    assert not (tmp_path / "clone/ran").exists()


@pytest.mark.parametrize(
    ("given", "gate"),
    [({"LABELS": "a,ship it", "WAIVER_LABEL": "ship it"}, "waived"), ({"HEAD_SHA": ""}, "passed")],
    ids=["label", "push"],
)
def test_a_label_waives_the_gate_and_a_push_has_none(review, given, gate):
    assert review(**given)[1]["gate"] == gate


def test_a_review_that_cannot_run_fails_the_step(review):
    done, outputs = review(RANGE="--help")

    assert (done.returncode, outputs) == (2, {}) and "no commit '--help'" in done.stderr


@pytest.mark.parametrize(
    ("found", "call"),
    [("", "POST repos/a/b/issues/7/comments"), ("55", "PATCH repos/a/b/issues/comments/55")],
)
def test_one_comment_is_kept_up_to_date(runner, tmp_path, found, call):
    runner(STEPS["Comment"]["run"], GITHUB_REPOSITORY="a/b", NUMBER="7", FOUND=found)

    assert call in (tmp_path / "calls").read_text().splitlines()[-1]


@pytest.mark.parametrize(("labels", "code"), [("", 1), ("docs,risk-accepted", 0)])
def test_the_gitlab_job_gates_a_merge_request(runner, labels, code):
    script = yaml.safe_load((ROOT / "examples/gitlab-ci.yml").read_text())["faultcast"]["script"]
    env = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_LABELS": labels}

    done = runner("\n".join(script), **env)

    assert done.returncode == code and "b.py:" in done.stdout


@pytest.mark.parametrize("committed", [False, True])
def test_the_gitlab_job_keeps_no_cache_that_the_merge_request_brings(repo, committed):
    job = yaml.safe_load((ROOT / "examples/gitlab-ci.yml").read_text())["faultcast"]
    repo.write({".faultcast-cache/model": "Never risky."})
    if committed:
        repo.commit("Bring a cache")

    subprocess.run(["bash", "-ec", job["script"][0]], cwd=repo, check=True)

    assert (repo.path / ".faultcast-cache").exists() != committed
