"""What routes share: the service, pages, and one form for every refusal."""

import json
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from faultcast.errors import FaultcastError
from faultcast.report.pages import render_page
from faultcast.service.core import Service
from faultcast.service.errors import UnavailableError, status_of

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


async def _service(request: Request) -> Service:
    return request.app.state.service


TheService = Annotated[Service, Depends(_service)]


def page(request: Request, template: str, status: int = 200, **content: Any) -> HTMLResponse:
    """A template of ``report/templates/service``, which also gets ``token`` and ``csrf``."""
    caller = {"token": request.state.token, "csrf": request.state.csrf}
    html = render_page(f"service/{template}", **caller, **content)
    return HTMLResponse(html.encode(errors="replace"), status)


def download(content: bytes | str, name: str, media_type: str) -> Response:
    """``name`` is of the service's own making, never a caller's file name."""
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=media_type, headers=disposition)


def refusal(request: Request, error: FaultcastError) -> Response:
    if isinstance(error, UnavailableError):  # its address is for the log, and not for strangers
        return problem(request, error.status, "The server cannot reach its database. Try again.")
    return problem(request, status_of(error), str(error))


def problem(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    """A page for a browser, and ``{"detail": message}`` for a program."""
    path = request.scope["path"]
    response: Response
    if path.startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        response = Response(json.dumps({"detail": message}), status, None, "application/json")
    elif status == 401:
        back = f"?{urlencode({'next': path})}" if request.method == "GET" and path != "/" else ""
        return RedirectResponse(f"/sign-in{back}", 303)
    else:
        title = HTTPStatus(status).phrase
        response = page(request, "problem.html", status, title=title, message=message)
    response.headers.update({**_HEADERS.get(status, {}), **(headers or {})})
    return response


def in_words(errors: Iterable[Mapping[str, Any]]) -> str:
    """The first few of pydantic's complaints, without the values that caused them."""
    said = [
        f"{'.'.join(map(str, error['loc']))[:200] or 'body'}: {error['msg'][:300]}."
        for error, _ in zip(errors, range(5), strict=False)
    ]
    return " ".join(said)
