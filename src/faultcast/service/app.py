"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from faultcast._version import __version__
from faultcast.errors import FaultcastError
from faultcast.service import api, reference, sign_in, web
from faultcast.service.answers import in_words, problem, refusal, wants_page
from faultcast.service.core import Service
from faultcast.service.gate import Gate

_NO_PAGE = "There is no page at this address. Check how it is spelt."


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.following_others():
            yield

    app = FastAPI(
        title="faultcast",
        version=__version__,
        summary="Which modules most likely hold defects, and why.",
        lifespan=lifespan,
        # FastAPI's own pages of documentation load from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    app.add_middleware(Gate, service=service)
    for router in (*api.ROUTERS, *web.ROUTERS, sign_in.router, reference.router):
        app.include_router(router)
    describe = app.openapi

    def describe_with_token() -> dict[str, Any]:
        """`Gate` checks tokens, so no route tells FastAPI of them."""
        schema = describe()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return schema | {"security": [{"token": []}]}

    app.openapi = describe_with_token  # type: ignore[method-assign]

    @app.exception_handler(FaultcastError)
    async def refused(request: Request, error: FaultcastError) -> Response:
        return refusal(request, error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        if wants_page(request) and request.method == "GET":
            return problem(request, 404, _NO_PAGE)
        return problem(request, 422, in_words(error.errors()))

    @app.exception_handler(HTTPException)
    async def unroutable(request: Request, error: HTTPException) -> Response:
        is_lost = error.status_code == 404 and wants_page(request)
        message = _NO_PAGE if is_lost else error.detail
        return problem(request, error.status_code, message, error.headers)

    return app
