"""The service's tables. A change here needs a revision in ``migrations/versions``.

Times are seconds since 1970, which SQLite and PostgreSQL store alike.
"""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("revoked", Double),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("token", Text, ForeignKey("tokens.id"), nullable=False),
    Column("is_link", Boolean, nullable=False),
    Column("expires", Double, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created", Double, nullable=False),
    Column("size", Integer, nullable=False),
    Column("about", JSON, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("state", Text, nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("request", JSON, nullable=False),
    Column("tables", JSON, nullable=False),
    Column("seconds", Integer, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("progress", JSON, nullable=False),
    Column("created", Double, nullable=False),
    Column("started", Double),
    Column("finished", Double),
    Column("error", Text),
    Column("verdict", Text),
    Column("result", JSON),
    Column("report", Text),
    Column("model", LargeBinary),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("seen", Double, nullable=False),
)

drift = Table(
    "drift",
    metadata,
    Column("name", Text, primary_key=True),
    Column("sha256", Text, primary_key=True),
    Column("counts", JSON, nullable=False),
)

scans = Table(
    "scans",
    metadata,
    Column("id", Text, primary_key=True),
    Column("repository", Text, nullable=False),
    Column("identity", Text, nullable=False),
    Column("revision", Text),
    Column("date", Double, nullable=False),
    Column("received", Double, nullable=False),
    Column("expected_fixes", Double, nullable=False),
    Column("files", Integer, nullable=False),
    Column("lines", Double, nullable=False),
    Column("highest_risk", Double, nullable=False),
    Column("document", JSON, nullable=False),
    UniqueConstraint("repository", "identity"),
)
