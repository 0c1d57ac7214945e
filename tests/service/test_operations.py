from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from faultcast.model.store import ModelStore
from faultcast.model.store.shelf import Shelf
from faultcast.service import schema
from faultcast.service.core import Service
from faultcast.service.database import Database
from faultcast.service.errors import BusyError, UnavailableError
from faultcast.service.jobs.attempt import Attempt
from faultcast.service.jobs.requests import TrainRequest
from faultcast.service.limits import Limits, Turns


@pytest.fixture
def service(site):
    with closing(Database(site.database)) as database:
        database.migrate()
        yield Service(ModelStore(site.registry), database, Limits())


def test_the_migrations_build_the_schema_that_the_code_uses(service):
    options = {
        "include_name": lambda name, kind, _: kind != "table" or name in schema.metadata.tables
    }
    with service.database.begin() as connection:
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, schema.metadata) == []


def test_the_database_of_a_newer_release_is_refused(service):
    service.database.change(sa.text("UPDATE alembic_version SET version_num = 'future'"))

    with pytest.raises(UnavailableError, match="Upgrade faultcast"):
        service.database.migrate()


def test_replicas_that_start_at_once_make_one_first_token(service):
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(service.tokens.first, [None] * 4))) == 1


def test_the_environment_neither_widens_nor_revives_a_token(service):
    narrow, revoked = (service.tokens.create("x", scope) for scope in ("predict", "full"))
    service.tokens.revoke(revoked.id)
    for token in (narrow, revoked):
        service.tokens.first(token.secret)

    assert service.tokens.find(narrow.secret).scope == "predict"
    assert service.tokens.find(revoked.secret) is None


def test_a_try_that_was_taken_over_or_cancelled_cannot_finish_its_job(service):
    upload = service.uploads.add_public("example/release-1")
    job = service.jobs.submit(TrainRequest(kind="train", data=[upload.id]))
    stale, fresh = (Attempt.begin(service.database, job.id) for _ in range(2))

    stale.succeed(verdict="stale")
    assert service.jobs.get(job.id).state == "running"
    service.jobs.cancel(job.id)
    fresh.succeed(verdict="late")
    assert (service.jobs.get(job.id).state, service.jobs.get(job.id).verdict) == ("cancelled", None)


def test_a_model_still_serves_while_its_store_is_damaged(service, site, model_files):
    served = service.models.get(service.publish("app", model_files[0]).name)
    Shelf(site.registry).write("app/promoted.json", b"{")

    service.models.refresh()

    assert service.models.get("app") is served


def test_readiness_names_the_part_that_does_not_answer(service, tmp_path):
    assert service.readiness() == {"database": True, "store": True}
    service.database = Database(str(tmp_path / "absent" / "service.sqlite"))
    assert service.readiness() == {"database": False, "store": True}


def test_work_beyond_those_waiting_is_turned_away():
    turns = Turns(Limits(), working=1, waiting=0)
    with ExitStack() as stack, pytest.raises(BusyError):
        for _ in range(2):
            stack.enter_context(turns.take())
    with turns.take():
        pass


def test_metrics_count_rows_and_requests(server, name, row):
    server.post(f"models/{name}/predict", {"rows": [row] * 3})
    lines = server.call("GET", "/metrics").text.splitlines()

    assert f'faultcast_predicted_rows_total{{model="{name}"}} 3.0' in lines
    assert f'faultcast_model_version{{model="{name}"}} 1.0' in lines
    assert any(each.startswith('faultcast_requests_total{route="predict",') for each in lines)


def test_a_taken_port_and_a_misspelt_limit_are_explained(server, run):
    site = ["--registry", server.site.registry, "--database", server.site.database]

    assert "Did you mean 'rows'?" in run("serve", "--limit", "row=5", *site, code=2).stderr
    taken = run("serve", "--port", server.url.rpartition(":")[2], *site, code=2)
    assert "Choose another --port" in taken.stderr
