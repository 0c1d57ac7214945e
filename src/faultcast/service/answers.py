"""What routes share: the service, pages, and one form for every refusal."""

import json
import logging
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from starlette.datastructures import UploadFile

from faultcast.errors import FaultcastError
from faultcast.report.pages import render_page
from faultcast.report.text import printable
from faultcast.service.core import Service
from faultcast.service.errors import UnavailableError, status_of
from faultcast.service.wording import for_browser
from faultcast.tables import TableFile

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


async def _service(request: Request) -> Service:
    return request.app.state.service


TheService = Annotated[Service, Depends(_service)]


def page(
    request: Request,
    template: str,
    error: FaultcastError | None = None,
    *,
    status: int = 200,
    **content: Any,
) -> HTMLResponse:
    """A template of ``report/templates/service``. An ``error`` heads it, and sets its status."""
    html = render_page(
        f"service/{template}",
        token=request.state.token,
        csrf=request.state.csrf,
        place=request.scope["path"].strip("/").partition("/")[0],
        address=str(request.base_url).rstrip("/"),
        limits=request.app.state.service.limits,
        error=error and _message(error),
        for_browser=for_browser,
        **content,
    )
    return HTMLResponse(html.encode(errors="replace"), status_of(error) if error else status)


def received(file: UploadFile, sheet: str | None) -> TableFile:
    """The one way from a caller to the table readers, which would take text for a path."""
    name = printable(file.filename or "table")[-200:]
    return TableFile(name, file.file.read(), sheet[:100] if sheet else None)


def download(content: bytes | str, name: str, media_type: str) -> Response:
    """``name`` is of the service's own making, never a caller's file name."""
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=media_type, headers=disposition)


def refusal(request: Request, error: FaultcastError) -> Response:
    return problem(request, status_of(error), _message(error))


def _message(error: FaultcastError) -> str:
    if isinstance(error, UnavailableError):  # its address is for the log, and not for strangers
        logging.getLogger("faultcast").warning("%s", error)
        return "The server cannot use its database, and its log says why. Try again."
    return str(error)


def wants_page(request: Request) -> bool:
    is_api = request.scope["path"].startswith("/api/")
    return not is_api and "text/html" in request.headers.get("accept", "")


def problem(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    """A page for a browser, and ``{"detail": message}`` for a program."""
    path = request.scope["path"]
    response: Response
    if not wants_page(request):
        response = Response(json.dumps({"detail": message}), status, None, "application/json")
    elif status == 401:
        asked = f"{quote(path)}?{request.scope['query_string'].decode('latin-1')}".rstrip("?")
        back = f"?{urlencode({'next': asked})}" if request.method == "GET" and path != "/" else ""
        return RedirectResponse(f"/sign-in{back}", 303)
    else:
        title = HTTPStatus(status).phrase
        response = page(request, "problem.html", status=status, title=title, message=message)
    response.headers.update({**_HEADERS.get(status, {}), **(headers or {})})
    return response


def in_words(errors: Iterable[Mapping[str, Any]]) -> str:
    """The first few of pydantic's complaints, without the values that caused them."""
    said = [
        f"{'.'.join(map(str, error['loc']))[:200] or 'body'}: {error['msg'][:300]}."
        for error, _ in zip(errors, range(5), strict=False)
    ]
    return " ".join(said)
