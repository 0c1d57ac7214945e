import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import faultcast
from faultcast.model.storage import model_from_bytes
from faultcast.model.store import ModelStore
from faultcast.service.drift import Bins


@pytest.fixture
def locally(run, model_files, make_modules):
    """What ``faultcast predict`` prints for next.csv with version 1."""
    Path("model.faultcast").write_bytes(model_files[0])
    make_modules(80, seed=1).to_csv("next.csv", index=False)
    return lambda *flags: run("predict", "model.faultcast", "next.csv", *flags).stdout


def test_a_file_many_rows_and_one_row_answer_as_the_command(server, name, locally, make_modules):
    expected = json.loads(locally("--format", "json"))
    rows = make_modules(80, seed=1).to_dict("records")
    file = {"file": ("next.csv", Path("next.csv").read_bytes())}
    riskiest = expected["predictions"][0]

    by_file = server.post(f"models/{name}/predict-file?reasons=3", files=file)
    by_rows = server.post(f"models/{name}/predict", {"rows": rows, "reasons": True})
    alone = server.post(f"models/{name}/predict?reasons=3", {"rows": [rows[riskiest["row"]]]})
    bare = server.post(f"models/{name}/predict", {"rows": [rows[riskiest["row"]]]})

    assert {key: by_file[key] for key in expected} == expected
    assert by_rows["predictions"] == expected["predictions"]
    assert alone["predictions"] == [riskiest | {"row": 0}]
    assert bare["predictions"] == [riskiest | {"row": 0, "reasons": []}]
    assert bare.keys() == by_file.keys()
    assert (bare["model"], bare["version"]) == (name, 1)


def test_the_command_line_predicts_against_a_server(server, name, run, locally, monkeypatch):
    def remotely(*flags, code=0):
        return run("predict", name, "next.csv", "--server", server.url, *flags, code=code)

    monkeypatch.setenv("FAULTCAST_TOKEN", server.token)
    flags = ["--format", "csv", "--per-line", "--top", "7", "--id", "language"]

    assert remotely(*flags).stdout == locally(*flags)
    assert json.loads(locally("--format", "json"))["quality"]["verdict"] in remotely(*flags).stderr
    assert remotely().stdout.splitlines()[1:30] == locally().splitlines()[1:30]
    remotely("-o", "page.html")
    assert "Modules to test in next.csv" in Path("page.html").read_text()
    monkeypatch.setenv("FAULTCAST_TOKEN", "wrong")
    assert "401: This token is unknown" in remotely(code=2).stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"rows": [{"loc": 1, "complexty": 2, "comments": 3, "language": "C"}]}, "'complexty'?"),
        ({"rows": [{"loc": "big", "complexity": 2, "comments": 3, "language": "C"}]}, "only text"),
        ({"rows": []}, "at least 1"),
        ({"loc": 1}, '{"rows": [{"column": value}]}'),
    ],
)
def test_bad_rows_are_explained(server, name, body, message):
    assert message in server.post(f"models/{name}/predict", body, 422)["detail"]


def test_promotions_reach_every_replica_and_fail_no_request(replicas, name, row, eventually):
    def ask(replica, reference=name):
        answer = replica.post(f"models/{reference}/predict", {"rows": [row]})
        return answer["version"], answer["predictions"][0]["probability"]

    def keep_asking(replica):
        answers = set()
        while not stop.wait(0.02):
            answers.add(ask(replica))
        return answers

    first, second = replicas
    stop, pinned = threading.Event(), [ask(first, f"{name}@{number}") for number in (1, 2)]
    with ThreadPoolExecutor() as pool:
        asking = [pool.submit(keep_asking, replica) for replica in replicas]
        try:
            assert ask(second) == pinned[0]
            first.post(f"models/{name}/promote", {"version": 2})
            assert ask(first) == pinned[1]
            eventually(lambda: ask(second) == pinned[1])
            ModelStore(first.site.registry).promote(f"{name}@previous")
            eventually(lambda: ask(first) == ask(second) == pinned[0])
        finally:
            stop.set()

    assert all(set() < each.result() <= set(pinned) for each in asking)


def test_drift_is_pooled_over_replicas_and_fades(replicas, name, make_modules, eventually):
    def send(replica, frame):
        return replica.post(f"models/{name}/predict", {"rows": frame.to_dict("records")})["notes"]

    first, second = replicas
    usual = make_modules(2000, seed=2).drop(columns="bug")
    assert first.get(f"models/{name}/drift")["status"] == "too few rows"
    assert send(first, usual[:200]) == []
    assert first.get(f"models/{name}/drift")["status"] == "steady"

    notes = send(second, usual[:400].assign(loc=usual["loc"] * 8))
    eventually(lambda: first.get(f"models/{name}/drift")["rows"] == 600)
    columns = first.get(f"models/{name}/drift")["columns"]

    assert "drifted from the training data in 'loc'." in notes[0]
    assert [each["column"] for each in columns if each["drifted"]] == ["loc"]
    assert f'faultcast_drifted_columns{{model="{name}"}} 1.0' in first.call("GET", "/metrics").text
    send(first, usual)
    assert first.get(f"models/{name}/drift")["status"] == "steady"


def test_chance_is_not_drift_but_a_shift_or_a_lost_column_is(model_files, make_modules):
    model = model_from_bytes(model_files[0], "model")
    bins, frame = Bins(model), make_modules(10_000, seed=3)

    def drifted(X):
        return [each.column for each in bins.judge(bins.count(X)).columns if each.drifted]

    assert not any(map(drifted, model.encode(frame).reshape(100, 100, -1)))
    assert drifted(model.encode(frame.assign(language="Go"))) == ["language"]
    assert drifted(model.encode(frame.assign(complexity=None))) == ["complexity"]
    assert drifted(model.encode(frame.assign(comments=frame["comments"] - 3))) == ["comments"]


def test_a_shift_raises_an_alarm_only_where_the_model_looks(make_modules):
    frame = make_modules(1000).assign(age=np.arange(1000) % 97)
    model = faultcast.train(frame, "logistic").model
    bins = Bins(model)

    aged, grown = (
        bins.judge(bins.count(model.encode(frame.assign(**{name: frame[name] + 20}))))
        for name in ("age", "complexity")
    )

    assert (aged.status, aged.drifted) == ("steady", [])
    assert "shifted only in 'age'" in aged.summary
    assert (grown.status, grown.drifted) == ("drifted", ["complexity"])
