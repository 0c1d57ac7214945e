import json
import re

import psutil
import pytest

import faultcast

ENDLESS = {"kind": "compare", "methods": ["forest"], "repeats": 2000}


def submit(server, upload, status=202, **request):
    return server.post("jobs", {"kind": "train", "data": [upload["id"]], **request}, status)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_table_is_corrected_trained_on_published_and_served(replicas, make_modules, row):
    server, other = replicas  # the other has no worker of its own
    frame = make_modules(150).rename(columns={"bug": "<b>went_wrong"})
    frame["file"] = "<script>" + frame["file"]
    upload = other.upload(frame, "<i>.csv")
    assert upload["roles"] is None and "Name it" in upload["problem"]
    assert upload["columns"]["file"][0] == "<script>src/module_0.py"
    assert "Correct the columns" in submit(other, upload, 409)["detail"]

    choices = {"label": "<b>went_wrong", "drop": ["comments"]}
    other.call("PUT", f"uploads/{upload['id']}/choices", 422, json={"label": "absent"})
    corrected = other.call("PUT", f"uploads/{upload['id']}/choices", json=choices).json()
    assert corrected["roles"]["features"] == ["loc", "complexity", "language"]
    settings = {"fused-network": {"hidden": 3, "epochs": 8, "validation_share": 0.2}}
    job = other.outcome(submit(other, upload, methods=["fused-network"], settings=settings))
    assert (job["state"], job["error"]) == ("done", None)

    expected = faultcast.train(frame, "fused-network", settings=settings, n_jobs=1, **choices)
    result, report = (server.call("GET", f"jobs/{job['id']}/{x}") for x in ("result", "report"))
    assert result.json()["quality"] == expected.quality.to_json()
    assert job["verdict"] == expected.quality.verdict
    assert "Memberships" in report.text and "Rules that fired for net-lm" in report.text
    assert "&lt;script&gt;src/" in report.text and not re.search("<script>src|<i>", report.text)

    other.post(f"jobs/{job['id']}/publish", {"name": "trained"}, 201)
    answer = server.post("models/trained/predict", {"rows": [row]})["predictions"][0]
    assert answer["probability"] == expected.model.probability([[300, 80, "Go"]])[0]
    stored = server.site.dump()
    assert "portable_json" in stored and "py_pickle" not in stored


def test_a_comparison_outlives_its_process_and_its_worker(server, make_modules, eventually):
    frames = {f"{seed}.csv": make_modules(100, seed) for seed in (4, 5)}
    data = [server.upload(frame, name)["id"] for name, frame in frames.items()]
    request = {"methods": ["logistic"], "repeats": 3, "test_share": 0.3}
    job = server.post("jobs", {"kind": "compare", "data": data, **request})

    (runner,) = eventually(lambda: server.runners(job))
    runner.kill()
    (successor,) = eventually(lambda: set(server.runners(job)) - {runner})
    successor.parent().kill()
    job = server.outcome(job)

    assert (job["state"], job["attempt"]) == ("done", 3)
    assert has_ended(successor)
    result = json.dumps(server.get(f"jobs/{job['id']}/result"))
    assert "hold-out of 30%" in result and "5.csv" in result
    assert "no model" in server.post(f"jobs/{job['id']}/publish", {"name": "x"}, 409)["detail"]


def test_another_worker_adopts_the_job_of_a_killed_replica(site, make_modules, eventually):
    with site.serve() as doomed:
        job = submit(doomed, doomed.upload(make_modules(100)), methods=["logistic"])
        (runner,) = eventually(lambda: doomed.runners(job))
        for process in (doomed.process, runner.parent(), runner):
            process.kill()
    with site.serve("--workers=0") as server, site.start("worker"):
        job = server.outcome(job)

    assert (job["state"], job["attempt"]) == ("done", 2)


def test_cancelling_ends_the_work_and_frees_the_queue(replicas, make_modules, eventually):
    server, strict = replicas
    upload = server.upload(make_modules(100))
    running = submit(server, upload, **ENDLESS)
    waiting = submit(server, upload)
    eventually(lambda: server.get(f"jobs/{running['id']}")["progress"]["done"])
    (runner,) = server.runners(running)
    assert psutil.CONN_LISTEN not in [each.status for each in runner.parent().net_connections()]

    assert server.get(f"jobs/{running['id']}")["progress"]["total"] == 4000
    assert "queue is full" in submit(strict, upload, 429)["detail"]
    server.call("DELETE", f"uploads/{upload['id']}", 409)
    for job in (waiting, running):
        assert strict.post(f"jobs/{job['id']}/cancel")["state"] == "cancelled"
    eventually(lambda: has_ended(runner), 20)
    assert server.get(f"jobs/{waiting['id']}")["attempt"] == 0
    server.call("DELETE", f"uploads/{upload['id']}", 204)


def test_a_job_fails_in_words_on_too_few_rows_or_too_long(local_site, make_modules):
    few = make_modules(30).assign(bug=[1, 1, *[0] * 28])
    with local_site.serve() as server:
        job = server.outcome(submit(server, server.upload(few)))
        assert job["state"] == "failed" and "at least 5 of each" in job["error"]
    with local_site.serve("--limit=job-seconds=1") as server:
        job = server.outcome(submit(server, server.upload(make_modules()), **ENDLESS))
        assert job["state"] == "failed" and "limit of 1 seconds" in job["error"]


@pytest.mark.parametrize(
    ("request_", "status", "message"),
    [
        ({"methods": ["forrest"]}, 422, "Did you mean 'forest'?"),
        ({"methods": ["sklearn.svm.SVC"]}, 422, "no method step"),
        ({"methods": ["bagged-c45(estimator=os.system)"]}, 422, "no setting 'estimator'"),
        ({"data": ["example/release-1"]}, 422, "pattern"),
        ({"kind": "compare", "store": "fits.sqlite"}, 422, "not permitted"),
        ({"kind": "compare", "protocol": "release", "folds": 3}, 422, "no use for folds"),
        ({"methods": ["forest(n_estimators=100000000)"]}, 413, "million cells"),
        ({"kind": "compare", "repeats": 10_000, "folds": 100}, 413, "million cells"),
        ({"methods": ["fused-network"], "trials": 10_000}, 413, "million cells"),
    ],
)
def test_a_bad_or_costly_job_is_refused_at_once(server, make_modules, request_, status, message):
    assert message in submit(server, server.upload(make_modules(50)), status, **request_)["detail"]
