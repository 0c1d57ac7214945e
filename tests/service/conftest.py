"""Real servers in processes of their own: on SQLite and a folder, and on PostgreSQL and S3."""

import os
import re
import secrets
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest
import requests
import sqlalchemy as sa

import faultcast
from faultcast.model.storage import model_to_bytes
from faultcast.service.database import Database

TOKEN = "a-token-for-the-tests"


def wait_for(condition, seconds=240):
    """The first true value of ``condition``. The limit only keeps a fault from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


class Site:
    """An empty store and database, which any number of replicas can share."""

    def __init__(self, backend, folder):
        self.folder, name = folder, f"test_{secrets.token_hex(6)}"
        self.registry, self.database = str(folder / "models"), str(folder / "service.sqlite")
        if backend == "shared":
            postgres, bucket = (os.environ.get(f"FAULTCAST_TEST_{s}") for s in ("POSTGRES", "S3"))
            if not (postgres and bucket):
                pytest.skip("needs PostgreSQL and S3: run pytest through .ci/with-servers")
            engine = Database(postgres).engine
            with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.execute(sa.text(f"CREATE DATABASE {name}"))
            engine.dispose()
            self.registry, self.database = (
                f"{bucket}/{name}",
                f"{postgres.rpartition('/')[0]}/{name}",
            )

    @contextmanager
    def start(self, *arguments, token=TOKEN):
        """Run ``faultcast`` on this site until the block ends."""
        log = self.folder / f"{secrets.token_hex(4)}.log"
        environment = os.environ | {
            "FAULTCAST_REGISTRY": self.registry,
            "FAULTCAST_DATABASE": self.database,
            "FAULTCAST_TOKEN": token,
            "FAULTCAST_CACHE": str(self.folder / "cache"),
            "FAULTCAST_DATA": str(self.folder),  # so that nothing is ever downloaded
        }
        command = [sys.executable, "-m", "faultcast", *arguments]
        with log.open("w") as output:
            process = psutil.Popen(
                command, env=environment, cwd=self.folder, stdout=output, stderr=subprocess.STDOUT
            )
        try:
            yield Replica(self, process, log, token)
        finally:
            if process.poll() is None:
                process.terminate()
            process.wait()

    def serve(self, *flags, **options):
        return self.start("serve", "--port", "0", *flags, **options)

    def dump(self):
        """Every cell of every table, DBOS's included, as text."""
        engine = Database(self.database).engine
        tables = sa.MetaData()
        for schema in set(sa.inspect(engine).get_schema_names()) - {"information_schema"}:
            tables.reflect(engine, schema)
        with engine.connect() as connection:
            text = str([connection.execute(each.select()).all() for each in tables.tables.values()])
        engine.dispose()
        return text


class Replica:
    def __init__(self, site, process, log, token):
        self.site, self.process, self.log, self.token = site, process, log, token

    def said(self, pattern):
        def found():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())

        return wait_for(found)[1]

    @property
    def url(self):
        return self.said(r"Serving on (\S+)\. ")

    def call(self, method, path, status=None, token=None, **content):
        """A relative path is under the API. ``status=...`` takes any, ``token=""`` sends none."""
        token = self.token if token is None else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with requests.Session() as session:
            session.trust_env = False
            response = session.request(
                method,
                self.url + (path if path.startswith("/") else f"/api/v1/{path}"),
                headers=headers | content.pop("headers", {}),
                allow_redirects=False,
                **content,
            )
        assert status in (..., response.status_code) if status else response.ok, response.text
        return response

    def get(self, path, status=None, **content):
        return self.call("GET", path, status, **content).json()

    def post(self, path, json=None, status=None, **content):
        return self.call("POST", path, status, json=json, **content).json()

    def push(self, name, content):
        return self.post(f"models/{name}/versions", files={"file": content})

    def upload(self, frame, name="modules.csv", status=None):
        return self.post("uploads", None, status, files={"file": (name, frame.to_csv(index=False))})

    def outcome(self, job):
        wait_for(lambda: self.get(f"jobs/{job['id']}")["finished"])
        return self.get(f"jobs/{job['id']}")

    def runners(self, job):
        """Its living descendants that do this job's work."""
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.Error):
                found += [child] * (job["id"] in child.cmdline())
        return found


@pytest.fixture(scope="session")
def eventually():
    return wait_for


@pytest.fixture(scope="session", params=["local", "shared"])
def backend(request):
    return request.param


@pytest.fixture(scope="session")
def make_site(tmp_path_factory):
    return lambda backend: Site(backend, tmp_path_factory.mktemp(backend))


@pytest.fixture
def site(backend, make_site):
    return make_site(backend)


@pytest.fixture
def local_site(make_site):
    return make_site("local")


@pytest.fixture(scope="session")
def replicas(backend, make_site):
    """Two that start at once on an empty database. The second runs no jobs, and has low limits."""
    site = make_site(backend)
    low = ["body-mb=1", "unpacked-mb=2", "rows=500", "explained-rows=50", "queue=2"]
    with ExitStack() as stack:
        first = stack.enter_context(site.serve())
        second = stack.enter_context(site.serve("--workers=0", *(f"--limit={x}" for x in low)))
        yield first, second
    assert "Traceback" not in first.log.read_text() + second.log.read_text()


@pytest.fixture(scope="session")
def server(replicas):
    return replicas[0]


@pytest.fixture(scope="session")
def strict(replicas):
    return replicas[1]


@pytest.fixture(scope="session")
def model_files(make_modules):
    """The bytes of two models that give different answers."""
    methods = ("forest", "logistic")
    return [model_to_bytes(faultcast.train(make_modules(), each).model) for each in methods]


@pytest.fixture
def name(server, model_files):
    """A new model with two versions, of which the first is promoted."""
    name = f"model-{secrets.token_hex(4)}"
    for content in model_files:
        server.push(name, content)
    return name


@pytest.fixture(scope="session")
def row():
    return {"file": "a.py", "loc": 300, "complexity": 80, "comments": 4, "language": "Go"}
