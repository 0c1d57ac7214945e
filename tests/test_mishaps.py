"""Interrupted writes, full disks, damaged caches and readers that go away lose nothing."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import faultcast
from faultcast.model.store import ModelStore

# Strikes when the n-th file has been written but is not yet in its place.
STRIKE = """
import os, signal, sys
from faultcast.cli import main

left, number = int(sys.argv.pop(1)), int(sys.argv.pop(1))
def strike(file):
    global left
    if not (left := left - 1):
        os.kill(os.getpid(), number)
os.fsync = strike
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


@pytest.fixture
def files(run, make_modules):
    make_modules(100).to_csv("t.csv", index=False)
    faultcast.train("t.csv", "logistic").save("m.faultcast")


def python(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.run([sys.executable, *map(str, arguments)], **streams | options)


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_write_leaves_the_old_file(files, number, code):
    Path("out.csv").write_text("old")

    done = python("-c", STRIKE, 1, int(number), "predict", "m.faultcast", "t.csv", "-o", "out.csv")

    assert (done.returncode, Path("out.csv").read_text()) == (code, "old")
    assert "Traceback" not in done.stderr
    assert number == signal.SIGKILL or not list(Path().glob(".*.draft"))


@pytest.mark.parametrize("write", [1, 2, 3])
def test_a_push_killed_at_any_write_leaves_the_store_usable(files, write):
    store, content = ModelStore("store"), Path("m.faultcast").read_bytes()
    store.push("team", content)
    push = "models", "push", "m.faultcast", "team", "--promote", "--registry", "store"

    assert python("-c", STRIKE, write, 9, *push).returncode == -9

    assert str(store.find("team")) == "team@1"
    assert store.push("team", content).version == (3 if write == 3 else 2)
    assert {store.read(version) for version in store.versions("team")} == {content}


def test_a_full_disk_leaves_the_old_model(files, run, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = {file: file.read_bytes() for file in Path().iterdir()}
    monkeypatch.setattr(os, "fsync", full)

    result = run("train", "t.csv", "-m", "size", "-o", "m.faultcast", code=2)

    assert "m.faultcast: No space left" in result.stderr
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_reader_that_goes_away_neither_fails_the_command_nor_costs_its_file(files):
    reader, writer = os.pipe()
    os.close(reader)
    command = "-m", "faultcast", "predict", "m.faultcast", "t.csv", "--html", "r.html"

    done = python(*command, stdout=writer, stderr=writer)
    os.close(writer)

    assert done.returncode == 0
    assert Path("r.html").read_text().rstrip().endswith("</html>")


def test_a_crash_does_not_pass_for_a_failed_gate():
    done = python("-c", "import faultcast.cli as c; c.apply_settings = None; c.main()", "methods")

    assert (done.returncode, "TypeError" in done.stderr) == (2, True)


@pytest.mark.parametrize("cache", ["damaged", "unwritable"])
def test_a_study_runs_whatever_state_the_cache_is_in(files, run, monkeypatch, cache):
    monkeypatch.setenv("FAULTCAST_CACHE", "cache" if cache == "damaged" else "t.csv/cache")
    Path("cache/studies").mkdir(parents=True)
    Path("cache/studies/fits-1.sqlite").write_bytes(b"x" * 9000)

    result = run("compare", "t.csv", "-m", "logistic", "--repeats", 2, "-j", 1)

    assert "logistic" in result.stdout
    assert ("cannot be resumed" in result.stderr) == (cache == "unwritable")


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_of_kernels_is_made_again(tmp_path, ending):
    script = tmp_path / "script.py"
    script.write_text(
        "from faultcast.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"
        "print(double(21), len(double.stats.cache_hits))"
    )
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}}
    python(script, **options)
    [file] = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:100])

    assert [python(script, **options).stdout for _ in range(2)] == ["42 0\n", "42 1\n"]
