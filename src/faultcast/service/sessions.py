"""Browser sessions. A cookie holds a secret of its own, which lasts no longer than its token."""

import hmac
import secrets
import time

import sqlalchemy as sa

from faultcast.service.database import Database
from faultcast.service.schema import sessions, tokens
from faultcast.service.tokens import Token, digest

COOKIE = "faultcast_session"
SESSION_SECONDS = 14 * 86_400
LINK_SECONDS = 86_400


def csrf_token(session: str) -> str:
    """What a form must send back. Another site can neither read nor compute it."""
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, token: Token) -> str:
        """The secret for a new cookie."""
        return self._add(token, SESSION_SECONDS, is_link=False)

    def link_code(self, token: Token) -> str:
        """A code that signs in once, so that no token lands in a browser's history."""
        return self._add(token, LINK_SECONDS, is_link=True)

    def find(self, session: str) -> Token | None:
        return self._token(session, is_link=False)

    def redeem(self, code: str) -> Token | None:
        token = self._token(code, is_link=True)
        return token if token and self.end(code) else None

    def end(self, secret: str) -> bool:
        return self._database.change(sessions.delete().filter_by(digest=digest(secret)))

    def _add(self, token: Token, seconds: int, *, is_link: bool) -> str:
        secret, now = secrets.token_urlsafe(32), time.time()
        self._database.change(sessions.delete().where(sessions.c.expires < now))
        self._database.change(
            sessions.insert().values(
                digest=digest(secret), token=token.id, is_link=is_link, expires=now + seconds
            )
        )
        return secret

    def _token(self, secret: str, *, is_link: bool) -> Token | None:
        row = self._database.row(
            sa.select(tokens)
            .join(sessions)
            .where(
                sessions.c.digest == digest(secret),
                sessions.c.is_link == is_link,
                sessions.c.expires > time.time(),
                tokens.c.revoked.is_(None),
            )
        )
        return row and Token(**row)
