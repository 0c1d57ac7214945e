"""The store: versions, promotion and drift."""

from fastapi import APIRouter, Request, Response

from faultcast.errors import FaultcastError, ModelFileError
from faultcast.model.store import StoreError
from faultcast.service.answers import TheService, page
from faultcast.service.api.common import ModelName
from faultcast.service.web.forms import NO_FIELDS, Form, go_to

router = APIRouter(prefix="/models", include_in_schema=False)


@router.get("")
def models_page(request: Request, service: TheService) -> Response:
    return page(request, "models.html", models=service.store.listings(), form=NO_FIELDS)


@router.post("")
def add_model(request: Request, service: TheService, form: Form) -> Response:
    try:
        version = service.publish(form["name"], form.file().content, promote=bool(form["promote"]))
    except FaultcastError as error:
        return page(request, "models.html", error, models=service.store.listings(), form=form)
    return go_to(f"/models/{version.name}?published={version.version}")


@router.get("/{name}")
def model_page(
    name: ModelName, request: Request, service: TheService, published: int | None = None
) -> Response:
    drift = error = None
    try:
        drift = service.drift.report(service.models.get(name))
    except (StoreError, ModelFileError) as damage:  # the way out is on this page: promote another
        error = damage
    return page(
        request,
        "versions.html",
        error,
        promoted=service.store.find(name),
        versions=service.store.versions(name)[::-1],
        drift=drift,
        published=published,
    )


@router.post("/{name}/promote")
def choose_version(name: ModelName, service: TheService, form: Form) -> Response:
    service.models.promote(f"{name}@{form['version']}")
    return go_to(f"/models/{name}")
