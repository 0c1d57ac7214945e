"""The first page, and the scripts."""

from importlib.resources import files
from typing import Literal

from fastapi import APIRouter, Request, Response

from faultcast.service.answers import TheService, page
from faultcast.service.web.forms import go_to

RECENT = 5
_SCRIPTS = {"app": "service/app.js", "tables": "tables.js", "scan": "scan.js"}
router = APIRouter(include_in_schema=False)


@router.get("/")
def home_page(request: Request, service: TheService) -> Response:
    if request.state.token.scope != "full":
        return go_to("/models")
    return page(
        request,
        "home.html",
        tables=service.uploads.all(1),
        jobs=service.jobs.all(RECENT),
        models=service.store.listings(),
        repositories=service.scans.repositories(),
    )


@router.get("/static/{name}.js")
def script(name: Literal["app", "tables", "scan"]) -> Response:
    file = files("faultcast.report") / "templates" / _SCRIPTS[name]
    return Response(file.read_bytes(), media_type="text/javascript")
