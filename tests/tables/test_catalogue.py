"""Naming a data set in place of a path."""

import hashlib
import socket
import threading
from contextlib import nullcontext
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from faultcast import progress
from faultcast.errors import DataError
from faultcast.tables import catalogue, datasets, download, load_table

CONTENT = b"@relation r\n@attribute loc real\n@attribute Defective {Y,N}\n@data\n5,N\n90,Y\n"


class Upstream(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def upstream(monkeypatch, tmp_path):
    """A loopback server that stands in for the host of nasa-dpp/CM1."""
    server = HTTPServer(("127.0.0.1", 0), Upstream)
    server.asked, server.content, server.status = [], CONTENT, 200
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    entry = replace(catalogue.find("nasa/CM1"), sha256=hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(catalogue._catalogue(), "nasa-dpp/cm1", entry)
    monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("FAULTCAST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("FAULTCAST_DATA", raising=False)
    yield server
    server.shutdown()
    server.server_close()


def test_a_data_set_is_downloaded_once_from_its_pinned_commit(upstream, capfd):
    tasks, listener = [], progress.Listener()
    listener.task = lambda description, total: nullcontext(tasks.append(description))

    with progress.reporting_to(listener):
        tables = [load_table("nasa/cm1"), load_table("nasa-dpp/CM1")]

    assert [list(table.y) for table in tables] == [[False, True]] * 2
    assert upstream.asked == [
        "/klainfo/NASADefectDataset/9a25ad697a4f3177ea541392e9ed21005d5f7aa1"
        "/CleanedData/MDP/D%27%27/CM1.arff"
    ]
    assert tasks == ["Downloading nasa-dpp/CM1"]
    assert capfd.readouterr() == ("", "")


def test_a_download_that_fails_its_checksum_is_not_kept(upstream, tmp_path):
    upstream.content = CONTENT.replace(b"90", b"91")

    with pytest.raises(DataError, match="checksum"):
        load_table("nasa/CM1")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("mishap", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), DataError)],
)
def test_a_download_that_stops_halfway_is_not_kept(upstream, monkeypatch, tmp_path, mishap, raised):
    def halfway(response, **_):
        yield CONTENT[:20]
        raise mishap

    monkeypatch.setattr("requests.Response.iter_content", halfway)

    with pytest.raises(raised, match=getattr(mishap, "strerror", None)):
        load_table("nasa/CM1")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_damaged_copy_in_the_cache_is_replaced(upstream):
    catalogue.find("nasa/CM1").fetch().write_bytes(CONTENT[:20])

    assert len(load_table("nasa/CM1")) == 2


def test_a_failed_download_says_what_works_offline(upstream, monkeypatch):
    upstream.status = 404
    with pytest.raises(DataError, match=r"FAULTCAST_DATA.*example/release-1"):
        load_table("nasa/CM1")

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(DataError, match="Check the connection"):
            load_table("nasa/CM1")


def test_a_data_folder_replaces_downloads(upstream, monkeypatch, tmp_path):
    monkeypatch.setenv("FAULTCAST_DATA", str(tmp_path))
    with pytest.raises(DataError, match="FAULTCAST_DATA is set"):
        load_table("nasa/CM1")

    (tmp_path / "nasa-dpp").mkdir()
    (tmp_path / "nasa-dpp/CM1.arff").write_bytes(CONTENT)

    assert len(load_table("nasa/CM1")) == 2
    assert not upstream.asked


def test_an_existing_path_wins_over_a_name(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "example").mkdir()
    (tmp_path / "example/release-1").write_bytes(CONTENT)

    assert len(load_table("example/release-1")) == 2


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(DataError, match=r"Did you mean 'promise/tomcat'\?"):
        load_table("promise/tomcatt")


@pytest.mark.parametrize("dataset", datasets()[:2], ids=lambda dataset: dataset.name)
def test_the_examples_are_as_listed_and_credited(dataset):
    table = load_table(dataset.name)

    assert (*table.X.shape, table.y.sum()) == (dataset.rows, dataset.features, dataset.defective)
    assert hashlib.sha256(dataset.fetch().read_bytes()).hexdigest() == dataset.sha256
    assert dataset.shipped and dataset.repository in dataset.credit
    assert table.notes == ()


def test_the_first_examples_labels_are_known_before_the_second_is_measured():
    both = load_table("example/release-1", "example/release-2")

    assert both.label_known[both.sources == 0].max() < both.times[both.sources == 1].min()
