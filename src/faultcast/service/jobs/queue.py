"""What the server and the workers must agree on to share a DBOS queue."""

import sqlalchemy as sa
from dbos import DBOSPortableJSONSerializer

from faultcast.service.database import Database
from faultcast.service.schema import workers

APPLICATION, QUEUE, WORKFLOW = "faultcast", "jobs", "run_job"
# DBOS resumes only workflows of its own version, and by default that is a hash of the code.
WORKFLOW_VERSION = "1"
SERIALIZER = DBOSPortableJSONSerializer()  # its default is pickle
LEASE_SECONDS = 10  # of silence, after which a worker's job goes to another


def live_workers(database: Database) -> set[str]:
    query = sa.select(workers.c.id).where(workers.c.seen > database.now - LEASE_SECONDS)
    return {row["id"] for row in database.rows(query)}


def beat(database: Database, worker: str) -> None:
    """Renew a worker's lease."""
    if not database.change(workers.update().filter_by(id=worker).values(seen=database.now)):
        database.change(workers.delete().where(workers.c.seen < database.now - LEASE_SECONDS))
        database.change(workers.insert().values(id=worker, seen=database.now))
