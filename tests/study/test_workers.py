"""Real processes: joblib's workers, killed commands, and a Dask cluster on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import dask
import pytest
from distributed import Client
from pandas.testing import assert_frame_equal

from faultcast.study import Contender, KFold, Study
from faultcast.study.cluster import ClusterError

METHODS = ["logistic", "smote+logistic", "smote+bayesnet"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def assert_same_results(a, b):
    for ours, theirs in ((a.fits, b.fits), (a.pooled().fits, b.pooled().fits)):
        assert set(ours["status"]) == {"done"}
        assert_frame_equal(*(f.drop(columns="seconds") for f in (ours, theirs)), check_exact=True)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(stack, *arguments, **options):
    process = stack.enter_context(subprocess.Popen([sys.executable, *arguments], **options))
    stack.callback(process.kill)
    return process


def test_results_do_not_depend_on_the_number_of_workers(study, tmp_path):
    one, two = (study(METHODS, protocol=KFold(3), store=tmp_path / str(n)).run(n) for n in (1, 2))

    assert_same_results(one, two)


def test_workers_are_processes_with_one_blas_thread(study, Scripted, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "4")

    study(Scripted(log=str(tmp_path / "log"))).run(2)

    fits = [line.split() for line in (tmp_path / "log").read_text().splitlines()]
    assert [(int(pid) != os.getpid(), threads) for pid, threads in fits] == [(True, "1")] * 2


def test_a_fit_that_kills_its_process_fails_alone(study, Scripted):
    fits = study([Scripted("die"), "logistic"], repeats=1).run(2).fits

    assert fits["status"].tolist() == ["failed", "done", "done"]
    assert "process died" in fits["error"][0]


def test_a_killed_run_resumes_and_two_runs_can_share_a_store(tmp_path, fits_run):
    options = {"repeats": 150, "calibrate": False, "threshold": 0.5, "store": str(tmp_path / "s")}
    script = (
        f"import faultcast; faultcast.compare('example/release-1', 'c45', n_jobs=1, **{options})"
    )
    study = Study("example/release-1", "c45", **options)
    with ExitStack() as stack:
        runs = [start(stack, "-c", script) for _ in range(2)]
        wait_for(lambda: study.count()[1] < 290)
        assert all(run.poll() in (None, 0) for run in runs)
    _, left = study.count()

    fits = study.run(1).fits

    assert len(fits_run) == left < 290
    assert set(fits["status"]) == {"done"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler's address and its two workers, each with a folder and a cache of its own."""
    with ExitStack() as stack:

        def dask_process(role, *arguments):
            home = tmp_path_factory.mktemp(role)
            env = os.environ | {"FAULTCAST_CACHE": str(home), "TMPDIR": str(home)}
            command = "-m", f"distributed.cli.dask_{role}", *arguments, *LOOPBACK
            return start(stack, *command, cwd=home, env=env, stderr=subprocess.DEVNULL)

        file = tmp_path_factory.mktemp("address") / "scheduler.json"
        dask_process("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        workers = [dask_process("worker", address, "--no-nanny", "--nthreads", "1") for _ in "ab"]
        yield address, workers


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(
    study, cluster, Scripted, tmp_path
):
    (address, workers), log = cluster, tmp_path / "log"
    methods = [*METHODS, Contender(Scripted(log=str(log)), version="1")]
    remote = study(methods, protocol=KFold(5), repeats=8)

    def busy_workers():
        return (
            {int(line.split()[0]) for line in log.read_text().splitlines()} if log.exists() else ()
        )

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
    killed_with = None
    for left in remote.steps(scheduler=address):
        if killed_with is None and (pids := busy_workers()) and left < 180:
            next(worker for worker in workers if worker.pid in pids).kill()
            killed_with = left

    assert killed_with
    local = study(methods, protocol=KFold(5), repeats=8, store=tmp_path / "local").run(1)
    assert_same_results(remote.stored(), local)


def test_a_cluster_with_other_versions_is_refused(study, cluster, monkeypatch):
    monkeypatch.setattr("faultcast.study.engine.versions", lambda gans: {"numpy": "0.1"})

    with pytest.raises(ClusterError, match=r"of numpy, where this machine has 0\.1"):
        study().run(scheduler=cluster[0])


def test_an_absent_scheduler_is_a_clear_error(study):
    with closing(socket.socket()) as silent:
        silent.bind(("127.0.0.1", 0))
        with (
            dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}),
            pytest.raises(ClusterError, match="Cannot reach"),
        ):
            study().run(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
