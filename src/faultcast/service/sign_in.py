"""Signing a browser in, with a token or a link, and out again."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from faultcast.service.answers import TheService, page
from faultcast.service.core import Service
from faultcast.service.errors import ForbiddenError
from faultcast.service.sessions import COOKIE, SESSION_SECONDS
from faultcast.service.tokens import Token

router = APIRouter(include_in_schema=False)


@router.get("/sign-in")
def sign_in_page(
    request: Request, service: TheService, code: str = "", next: str = "/"
) -> Response:
    if code and (token := service.sessions.redeem(code)):
        return _enter(request, service, token, next)
    return _form(request, next, code and "This link was used already, or is too old. Use a token.")


@router.post("/sign-in")
def sign_in(
    request: Request,
    service: TheService,
    token: Annotated[str, Form()] = "",
    next: Annotated[str, Form()] = "/",
) -> Response:
    if found := service.tokens.find(token.strip()):
        return _enter(request, service, found, next)
    return _form(request, next, "This token is unknown here, or was revoked.")


@router.post("/sign-out")
def sign_out(request: Request, service: TheService) -> Response:
    service.sessions.end(request.cookies.get(COOKIE, ""))
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(COOKIE)
    return response


def _form(request: Request, next: str, error: str) -> Response:
    return page(request, "sign_in.html", ForbiddenError(error) if error else None, next=next[:500])


def _enter(request: Request, service: Service, token: Token, next: str) -> Response:
    is_here = re.fullmatch(r"/(?![/\\])[^\x00-\x1f]*", next)  # //host is another site
    response = RedirectResponse(next if is_here else "/", 303)
    response.set_cookie(
        COOKIE,
        service.sessions.start(token),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="lax",
        secure=request.scope["scheme"] == "https",
    )
    return response
