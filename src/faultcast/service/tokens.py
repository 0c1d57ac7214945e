"""Tokens. Only their SHA-256 is stored: they are too random to guess from it."""

import hashlib
import secrets
import threading
import time
from datetime import datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from faultcast.report.text import printable
from faultcast.service.database import Database, new_id
from faultcast.service.errors import NotFoundError
from faultcast.service.schema import tokens

Scope = Literal["predict", "full"]
_LIVE = tokens.c.revoked.is_(None)


class Token(BaseModel):
    id: str
    name: str
    scope: Scope
    created: datetime
    revoked: datetime | None = None


class NewToken(Token):
    secret: str = Field(description="Shown this once.")


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Tokens:
    """The live ones are also kept in memory, so that a prediction asks the database nothing."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._live: dict[str, Token] = {}
        self._lock = threading.Lock()

    def create(self, name: str, scope: Scope) -> NewToken:
        with self._database.begin() as connection:
            return _insert(connection, name, scope)

    def first(self, secret: str | None) -> NewToken | None:
        """Add ``secret`` as a full token if it is new, or else make one if there is none.

        A known secret stays as it is, even if it was revoked or can only predict.
        """
        wanted = tokens.c.digest == digest(secret) if secret else _LIVE & (tokens.c.scope == "full")
        with self._database.exclusively() as connection:
            if connection.scalar(sa.select(tokens.c.id).where(wanted)):
                return None
            return _insert(connection, "FAULTCAST_TOKEN" if secret else "first", "full", secret)

    def remembered(self, secret: str) -> Token | None:
        """The live token with this secret, as of the last `refresh`. It never waits."""
        return self._live.get(digest(secret))

    def find(self, secret: str) -> Token | None:
        row = self._database.row(sa.select(tokens).where(_LIVE, tokens.c.digest == digest(secret)))
        return row and Token(**row)

    def all(self) -> list[Token]:
        rows = self._database.rows(sa.select(tokens).order_by(tokens.c.created))
        return [Token(**row) for row in rows]

    def revoke(self, id: str) -> None:
        when = sa.func.coalesce(tokens.c.revoked, int(time.time()))
        if not self._database.change(tokens.update().filter_by(id=id).values(revoked=when)):
            raise NotFoundError(f"There is no token with the id {id}. List the tokens to see ids.")
        self.refresh()

    def refresh(self) -> None:
        with self._lock:
            rows = self._database.rows(sa.select(tokens).where(_LIVE))
            self._live = {row["digest"]: Token(**row) for row in rows}


def _insert(
    connection: sa.Connection, name: str, scope: Scope, secret: str | None = None
) -> NewToken:
    secret = secret or f"fc_{secrets.token_urlsafe(32)}"
    row = {"id": new_id(), "name": printable(name), "scope": scope, "created": int(time.time())}
    connection.execute(tokens.insert().values(digest=digest(secret), **row))
    return NewToken.model_validate(row | {"secret": secret})
