"""Results of ``faultcast scan``, one for each revision of a repository."""

import hashlib
import json
import time
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from faultcast.errors import DataError
from faultcast.service.database import Database, new_id
from faultcast.service.errors import NotFoundError
from faultcast.service.schema import scans

REPOSITORY = r"^[^/\x00-\x1f]{1,100}$"
_Count = Annotated[int, Field(ge=0, le=10**9)]
_SUMMARIES = sa.select(*(column for column in scans.c if column.name != "document"))
_IN_ORDER = (scans.c.date, scans.c.received)
_LAST_DATE = datetime(2500, 1, 1, tzinfo=UTC).timestamp()


class ScannedFile(BaseModel, extra="allow"):
    path: str
    lines: _Count
    probability: float = Field(ge=0, le=1)
    reasons: list[str]


class ScannedPart(BaseModel, extra="allow"):
    path: str
    name: str | None
    start_line: _Count
    end_line: _Count


class ScanDocument(BaseModel, extra="allow"):
    """The JSON of `faultcast scan`. Keys that are not listed are kept as they are."""

    format: Literal[1]
    repository: str
    revision: str | None = Field(default=None, pattern=r"^[^\x00-\x1f]{1,200}$")
    date: datetime | None = None
    expected_fixes: float = Field(ge=0, le=1e12)
    files: list[ScannedFile] = Field(fail_fast=True)
    functions: list[ScannedPart] = Field(fail_fast=True)
    plan: list[ScannedPart] = Field(fail_fast=True)
    backtest: dict[str, Any]


class Scan(BaseModel):
    """A point of a repository's trend."""

    id: str
    repository: str
    revision: str | None
    date: datetime = Field(description="That of the revision, or else when the scan arrived.")
    received: datetime
    expected_fixes: float
    files: int
    lines: int
    highest_risk: float


class Repository(BaseModel):
    name: str
    scans: int
    latest: Scan


class Scans:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, repository: str, document: ScanDocument) -> tuple[Scan, bool]:
        """The stored scan, and whether it is new. Another of the same revision is replaced."""
        try:
            plain = document.model_dump(mode="json", exclude_unset=True)
        except ValueError as error:
            raise DataError(
                "The scan nests too deeply, or holds text that is not UTF-8."
            ) from error
        text = json.dumps(plain, sort_keys=True)
        key = {
            "repository": repository,
            "identity": document.revision or hashlib.sha256(text.encode()).hexdigest(),
        }
        row = key | {
            "revision": document.revision,
            "date": _seconds(document.date) if document.date else time.time(),
            "received": time.time(),
            "expected_fixes": document.expected_fixes,
            "files": len(document.files),
            "lines": sum(file.lines for file in document.files),
            "highest_risk": max((file.probability for file in document.files), default=0),
            "document": json.loads(text, parse_constant=lambda _: None),  # NaN is not JSON
        }
        with self._database.exclusively() as connection:
            known = connection.scalar(sa.select(scans.c.id).filter_by(**key))
            row["id"] = known or new_id()
            statement = scans.update().filter_by(id=known) if known else scans.insert()
            connection.execute(statement.values(row))
        return Scan.model_validate(row), not known

    def repositories(self) -> list[Repository]:
        each = scans.c.repository
        place = sa.func.row_number().over(partition_by=each, order_by=[c.desc() for c in _IN_ORDER])
        ranked = _SUMMARIES.add_columns(
            place.label("place"), sa.func.count().over(partition_by=each).label("count")
        ).subquery()
        rows = self._database.rows(sa.select(ranked).filter_by(place=1).order_by("repository"))
        return [Repository(name=r["repository"], scans=r["count"], latest=Scan(**r)) for r in rows]

    def of(self, repository: str) -> list[Scan]:
        """Oldest first."""
        query = _SUMMARIES.filter_by(repository=repository).order_by(*_IN_ORDER)
        if rows := self._database.rows(query):
            return [Scan(**row) for row in rows]
        raise NotFoundError(
            f"There are no scans of {repository!r}. Send one with faultcast scan --publish URL."
        )

    def get(self, repository: str, id: str) -> Scan:
        if row := self._database.row(_SUMMARIES.filter_by(repository=repository, id=id)):
            return Scan(**row)
        raise _missing(repository, id)

    def document(self, repository: str, id: str) -> dict[str, Any]:
        query = sa.select(scans.c.document).filter_by(repository=repository, id=id)
        if row := self._database.row(query):
            return row["document"]
        raise _missing(repository, id)

    def delete(self, repository: str, id: str) -> None:
        if not self._database.change(scans.delete().filter_by(repository=repository, id=id)):
            raise _missing(repository, id)


def _seconds(date: datetime) -> float:
    """A commit can carry any date at all, and a time without a zone is taken as UTC."""
    seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return min(max(seconds, 0), _LAST_DATE)


def _missing(repository: str, id: str) -> NotFoundError:
    return NotFoundError(f"{repository!r} has no scan {id}.")
