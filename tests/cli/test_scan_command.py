"""``faultcast scan``: where its result goes."""

import json
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import faultcast


@pytest.fixture(scope="module")
def project(make_repo, tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("scan") / "shop").grow(days=500, n_files=8)


@pytest.fixture
def service(monkeypatch):
    """Keeps what is posted to it, and answers with its ``status``."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.posted[self.path] = json.loads(body)
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(b'{"received": "now"}')

    monkeypatch.setenv("FAULTCAST_TOKEN", "token")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posted, server.status, server.url = {}, 201, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("folder", [".", "app", ".."])
def test_a_place_leads_to_its_line_from_the_working_folder(run, project, monkeypatch, folder):
    monkeypatch.chdir(project.path / folder)

    places = re.findall(r"(\S+\.py):(\d+)  (step_\d)", run("scan", project).stdout)

    assert len(places) == 5
    for path, line, name in places:
        assert Path(path).read_text().splitlines()[int(line) - 1] == f"def {name}(values):"


def test_the_ending_picks_the_format(run, project, check_sarif):
    starts = {"txt": "Scan of shop", "md": "### Scan", "csv": "rank,path", "html": "<!doctype"}
    for ending in [*starts, "json", "sarif"]:
        assert not run("scan", project, "-o", f"out.{ending}").stdout

    assert all(Path(f"out.{e}").read_text().startswith(start) for e, start in starts.items())
    assert (scan := json.loads(Path("out.json").read_text())) == faultcast.scan(project).to_dict()
    assert len(check_sarif(Path("out.sarif").read_text())["results"]) == len(scan["plan"])
    assert "Cannot tell" in run("scan", project, "-o", "out.pdf", code=2).stderr


def test_a_csv_is_clean_and_still_comes_with_its_backtest(run, project):
    result = run("scan", project, "--format", "csv", "--level", "functions", "--html", "a.html")

    assert len(result.stdout.splitlines()) == 1 + 8 * 5
    assert "Six months ago" in result.stderr and "Six months ago" in Path("a.html").read_text()


def test_the_whole_scan_is_published(run, project, service):
    run("scan", project.path / "app", "--top", 1, "--publish", service.url)
    run("scan", project, "--publish", service.url, "--name", "web")

    assert [path.split("/")[4] for path in service.posted] == ["shop-app", "web"]
    assert [len(scan["files"]) for scan in service.posted.values()] == [8, 8]


def test_the_result_outlives_a_refusal(run, project, service):
    service.status = 403

    result = run("scan", project, "--format", "json", "--publish", service.url, code=2)

    assert len(json.loads(result.stdout)["files"]) == 8 and "answered 403" in result.stderr


def test_publishing_is_checked_before_the_scan(run, service, monkeypatch):
    def refusal(*arguments):
        return run("scan", "no-such-folder", "--publish", *arguments, code=2).stderr

    assert "address looks like" in refusal("nonsense")
    assert "no slash" in refusal(service.url, "--name", "a/b")
    monkeypatch.delenv("FAULTCAST_TOKEN")
    assert "Set FAULTCAST_TOKEN" in refusal(service.url)


def test_a_folder_that_holds_its_namesake_is_not_taken_for_the_root(run, repo, monkeypatch):
    long = "".join(f"def f{n}(x):\n    if x:\n        return {n}\n" for n in range(30))
    repo.commit("Start", {"shop/urls.py": long, "shop/shop/urls.py": "def g():\n    return 1\n"})
    monkeypatch.chdir(repo)

    shown = run("scan", "shop", "--level", "files").stdout

    assert re.findall(r"\S*urls.py", shown) == ["shop/urls.py", "shop/shop/urls.py"]


def test_a_notebook_shows_the_page(project):
    assert re.match("<iframe .*Where the risk lies", faultcast.scan(project)._repr_html_(), re.S)


def test_no_format_loads_a_heavy_library(project, run):
    run("scan", project, "-o", "scan.json")
    script = """
import json, sys
from faultcast.report.scan import render
for format in "table", "html":
    render(json.load(open("scan.json")), format)
    print(*{"jinja2", "matplotlib", "numpy", "rich"} & sys.modules.keys(), end=";")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == ";jinja2;"
