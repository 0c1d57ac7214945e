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
from faultcast.study.store import Store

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


def start_cluster(stack, folders, n_workers):
    """An address, its scheduler and its workers, each with a folder and a cache of its own."""

    def dask_process(role, *arguments):
        home = folders.mktemp(role)
        env = os.environ | {"FAULTCAST_CACHE": str(home), "TMPDIR": str(home)}
        command = "-m", f"distributed.cli.dask_{role}", *arguments, *LOOPBACK
        return start(stack, *command, cwd=home, env=env, stderr=subprocess.DEVNULL)

    file = folders.mktemp("address") / "scheduler.json"
    scheduler = dask_process("scheduler", "--port", "0", "--scheduler-file", file)
    wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    address = json.loads(file.read_text())["address"]
    worker = "worker", address, "--no-nanny", "--nthreads", "1"
    return address, scheduler, [dask_process(*worker) for _ in range(n_workers)]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield start_cluster(stack, tmp_path_factory, 2)


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(
    study, cluster, Scripted, tmp_path
):
    (address, _, workers), log = cluster, tmp_path / "log"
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


def test_a_fit_on_a_cluster_is_stored_before_its_job_ends(study, cluster, monkeypatch):
    stored, put = [], Store.put
    monkeypatch.setattr(Store, "put", lambda *pair: stored.append(pair[1]) or put(*pair))

    study(["smote+logistic", "smote+bayesnet"], repeats=1).run(scheduler=cluster[0])

    # Once as it finishes, and once more with the rest of its job.
    early, late = (result for result in stored if result.fitted == "smote+logistic")
    assert early == late


def test_losing_the_scheduler_is_a_clear_error(study, tmp_path_factory):
    running = study(repeats=500)
    with (
        ExitStack() as stack,
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        pytest.raises(ClusterError, match="Lost the scheduler"),
    ):
        address, scheduler, _ = start_cluster(stack, tmp_path_factory, 1)
        for _ in running.steps(scheduler=address):
            scheduler.kill()

    assert 0 < running.count()[1] < 1000


def test_workers_end_with_a_killed_command_and_leave_no_tables_behind(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    options = {"repeats": 2000, "store": str(tmp_path / "s")}
    script = (
        f"import faultcast; faultcast.compare('example/release-1', 'size', n_jobs=2, **{options})"
    )
    first_fit = Study("example/release-1", "size", **options | {"repeats": 1})
    with ExitStack() as stack:
        env = os.environ | {"TMPDIR": str(scratch)}
        run = start(stack, "-c", script, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        wait_for(lambda: first_fit.count() == (1, 0))
        run.kill()
        run.communicate(timeout=60)  # the pipe closes with the last worker

    assert not list(scratch.iterdir())
