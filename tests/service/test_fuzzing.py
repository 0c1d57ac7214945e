"""No request gets a 500. A schema cannot lead a fuzzer into tables and methods, so these do."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from faultcast.model.registry import STEPS

EXAMPLES = int(os.environ.get("FAULTCAST_TEST_EXAMPLES", "8"))  # for each route
# Without things that exist, the fuzzer would meet little but 404.
KNOWN = """
[[operations]]
include-path-regex = "/models/"
parameters = {{ "path.name" = "app" }}
[[operations]]
include-path-regex = "/uploads/"
include-method = ["GET", "PUT"]
parameters = {{ "path.id" = "{upload}" }}
[[operations]]
include-path-regex = "/jobs/"
include-method = ["GET", "POST"]
parameters = {{ "path.id" = "{job}" }}
"""

briefly = settings(max_examples=4 * EXAMPLES, suppress_health_check=list(HealthCheck))
texts = st.text(max_size=6) | st.sampled_from(["\0", "\ud800", "1,5", "1e999", "#", "2024-01-31"])
scalars = st.none() | st.booleans() | st.integers() | st.floats() | texts | st.just(10**400)
values = scalars | st.lists(scalars, max_size=2) | st.dictionaries(texts, scalars, max_size=2)
COLUMNS = ["file", "loc", "complexity", "comments", "language", "bug"]
names = st.sampled_from(COLUMNS) | texts


@pytest.fixture(scope="module")
def target(backend, make_site, model_files):
    """A server with a model. It runs no jobs."""
    with make_site(backend).serve("--workers=0", "--limit=queue=100000") as server:
        server.push("app", model_files[0])
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def upload(target, make_modules):
    return target.upload(make_modules(50))["id"]


def send(target, method, path, document):
    content = {"data": json.dumps(document), "headers": {"Content-Type": "application/json"}}
    assert target.call(method, path, ..., **content).status_code < 500


@briefly
@given(st.lists(st.dictionaries(names, values, max_size=3), min_size=1, max_size=3), st.booleans())
def test_any_cells(target, row, changes, reasons):
    body = {"rows": [row | each for each in changes], "reasons": reasons}
    send(target, "POST", "models/app/predict", body)


@briefly
@given(st.data())
def test_any_damage_to_a_file(target, make_modules, data):
    frame = make_modules(12)
    whole = [frame.to_csv().encode(), frame.to_json().encode(), frame.to_parquet()]
    content = data.draw(st.sampled_from(whole))
    start = data.draw(st.integers(0, len(content)))
    content = content[:start] + data.draw(st.binary(max_size=4)) + content[start + 2 :]
    files = {"file": (data.draw(st.text(st.characters(codec="utf-8"), max_size=80)), content)}
    for path in ("uploads", "models/app/predict-file?reasons=1&format=csv"):
        assert target.call("POST", path, ..., files=files).status_code < 500


@briefly
@given(
    st.dictionaries(st.sampled_from(["label", "positive", "size", "time", "group"]), names),
    st.dictionaries(st.sampled_from(["id", "keep", "drop"]), st.lists(names, max_size=2)),
)
def test_any_choices(target, upload, single, several):
    send(target, "PUT", f"uploads/{upload}/choices", single | several)


@briefly
@given(
    st.sampled_from(["train", "compare"]),
    st.sampled_from([name for name, step in STEPS.items() if not step.slow]),
    st.sampled_from(["n_estimators", "hidden", "epochs", "ratio"]),
    scalars,
    st.dictionaries(
        st.sampled_from(["folds", "test_share", "trials", "tune_seconds"]), scalars, max_size=1
    ),
)
def test_any_job(target, upload, kind, step, setting, value, options):
    method = step if STEPS[step].role == "learn" else f"{step}+auto"
    request = {"kind": kind, "data": [upload], "methods": [method]}
    for rest in (options, {"settings": {step: {setting: value}}}):
        send(target, "POST", "jobs", request | rest)


def test_schemathesis_finds_no_server_error(target, upload, tmp_path):
    job = target.post("jobs", {"kind": "train", "data": [upload]})["id"]
    (tmp_path / "schemathesis.toml").write_text(KNOWN.format(upload=upload, job=job))
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance"

    fuzzing = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run"),
            *(f"{target.url}/openapi.json", "-H", f"Authorization: Bearer {target.token}"),
            *("--checks", checks, "--phases=fuzzing", "--seed=1", f"--max-examples={EXAMPLES}"),
            *("--exclude-operation-id=revoke_token", "--suppress-health-check=all"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert fuzzing.returncode == 0, fuzzing.stdout + fuzzing.stderr
