"""What every request passes first. A route that is not listed here needs a full token.

The caller is known before any of the body is read, so a stranger cannot make the server hold much.
"""

import base64
import hashlib
import hmac
import re
import time

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from faultcast.errors import FaultcastError
from faultcast.report.pages import render_page
from faultcast.service.answers import refusal
from faultcast.service.core import Service
from faultcast.service.errors import BusyError, ForbiddenError, NotSignedInError, TooLargeError
from faultcast.service.limits import MEGABYTE
from faultcast.service.sessions import COOKIE, csrf_token
from faultcast.service.tokens import Token

# Each is matched against the whole of "METHOD /path".
OPEN = [r"(GET|HEAD) /(health|ready)", r"(GET|POST) /sign-in"]
FOR_PREDICT_TOKENS = [
    r"POST /api/v1/models/[^/]+/predict(-file)?",
    r"GET /api/v1/models(/[^/]+(/drift|/versions)?)?",
    r"GET /(docs|openapi\.json|metrics)?",
    r"GET /(models(/[^/]+)?|static/[^/]+)",
    r"(GET|POST) /models/[^/]+/predict",
    r"POST /sign-out",
]
OPEN_BODY = 4096  # bytes
SMALL_BODY = 65_536
MOST_FIELDS = 10_000
LARGE_BODIES = 8  # held at once, counted as if each were of the largest size

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_CROSS_SITE = "This form came from another site, or is out of date. Load its page again."


class Gate:
    """Sets ``request.state.token``, and ``request.state.csrf`` for a signed-in browser."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service
        self._open, self._for_predict = (
            re.compile("|".join(routes)) for routes in (OPEN, FOR_PREDICT_TOKENS)
        )
        self._headers = _security_headers()
        self._largest = service.limits.body_mb * MEGABYTE
        self._held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, own = message["status"], message.get("headers", [])
                names = {name for name, _ in own}
                message["headers"] = [*own, *(h for h in self._headers if h[0] not in names)]
            await send(message)

        request = Request(scope, receive)
        try:
            await self._admit(request, send_safely)
        except FaultcastError as error:
            await refusal(request, error)(scope, receive, send_safely)
        except ClientDisconnect:
            status = 499
        finally:
            route = getattr(scope.get("route"), "name", "none")
            self._service.metrics.answered(route, status, time.perf_counter() - started)
        return None

    async def _admit(self, request: Request, send: Send) -> None:
        route = f"{request.method} {request.scope['path']}"
        request.state.token = request.state.csrf = None
        if is_open := self._open.fullmatch(route):
            _check_origin(request)
        else:
            token = request.state.token = await self._identify(request)
            if token.scope != "full" and not self._for_predict.fullmatch(route):
                raise ForbiddenError("This token can only predict. Use a full one.")
        body = bytearray()
        try:
            await self._read(request, body, OPEN_BODY if is_open else self._largest)
            content = bytes(body)
            if request.state.csrf and request.method not in _SAFE_METHODS:
                await _check_csrf(Request(request.scope, _replay(content, request.receive)))
            await self._app(request.scope, _replay(content, request.receive), send)
        finally:
            self._held -= len(body)

    async def _identify(self, request: Request) -> Token:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        tokens, token = self._service.tokens, None
        if scheme.lower() == "bearer":
            token = tokens.remembered(secret) or await run_in_threadpool(tokens.find, secret)
            if token is None:
                raise NotSignedInError("This token is unknown here, or was revoked.")
        elif session := request.cookies.get(COOKIE):
            _check_origin(request)
            if token := await run_in_threadpool(self._service.sessions.find, session):
                request.state.csrf = csrf_token(session)
        if token is None:
            raise NotSignedInError('This needs a token, sent as "Authorization: Bearer TOKEN".')
        return token

    async def _read(self, request: Request, body: bytearray, limit: int) -> None:
        _check_size(int(request.headers.get("content-length", 0)), limit)
        async for chunk in request.stream():
            body += chunk
            self._held += len(chunk)
            _check_size(len(body), limit)
            if len(body) > SMALL_BODY and self._held > LARGE_BODIES * self._largest:
                raise BusyError("The server has too many files in hand. Try again in a moment.")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        most = f"{limit // MEGABYTE:,} MB" if limit >= MEGABYTE else f"{limit:,} bytes"
        raise TooLargeError(
            f"The request is larger than {most}, which is the limit. Split the table, or send it "
            "as a compressed file."
        )


def _replay(body: bytes, afterwards: Receive) -> Receive:
    waiting = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return waiting.pop() if waiting else await afterwards()

    return receive


def _check_origin(request: Request) -> None:
    """Refuse a change that the browser itself says another origin has asked for."""
    if request.method in _SAFE_METHODS:
        return
    if site := request.headers.get("sec-fetch-site"):
        is_own = site in ("same-origin", "none")
    else:
        origin = request.headers.get("origin")
        is_own = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not is_own:
        raise ForbiddenError(_CROSS_SITE)


async def _check_csrf(request: Request) -> None:
    if (sent := request.headers.get("x-csrf-token")) is None:
        try:
            async with request.form(max_fields=MOST_FIELDS) as form:
                sent = str(form.get("csrf"))
        except HTTPException, ValueError:
            sent = ""
    if not hmac.compare_digest(sent.encode(errors="replace"), request.state.csrf.encode()):
        raise ForbiddenError(_CROSS_SITE)


def _security_headers() -> list[tuple[bytes, bytes]]:
    """Scripts run only from this server's files, or if they are the reports' own."""
    scripts = re.findall(r"(?s)<script>(.*?)</script>", render_page("base.html", title=""))
    digests = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in scripts)
    allowed = "".join(f" 'sha256-{digest.decode()}'" for digest in digests)
    headers = {
        "content-security-policy": (
            f"default-src 'none'; script-src 'self'{allowed}; style-src 'self' 'unsafe-inline'; "
            "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
            "frame-ancestors 'none'"
        ),
        "x-content-type-options": "nosniff",
        "referrer-policy": "same-origin",
        "cache-control": "no-store",
    }
    return [(name.encode(), value.encode()) for name, value in headers.items()]
