"""The model store, and drift."""

from typing import Annotated, Literal

from fastapi import File, Response, UploadFile
from pydantic import BaseModel, Field

from faultcast.model.store import Listing, Version
from faultcast.service.answers import TheService, download
from faultcast.service.api.common import ModelName, Reference, answers_with, api_router
from faultcast.service.drift import Drift
from faultcast.tables import Roles

BINARY = "application/octet-stream"
router = api_router("/models", "Models")


class Described(BaseModel):
    version: Version
    threshold: float
    columns: Roles = Field(description="Rows must have those under features.")


class ModelForm(BaseModel):
    file: UploadFile = Field(description="From faultcast train.")
    promote: bool = False


class Promotion(BaseModel, extra="forbid"):
    version: Annotated[int, Field(ge=1, lt=10**9)] | Literal["latest", "previous"]


@router.get("")
def list_models(service: TheService) -> list[Listing]:
    """Every model, with its promoted version."""
    return service.store.listings()


@router.get("/{name}")
def get_model(name: Reference, service: TheService) -> Described:
    """One version, with the columns that it needs."""
    served = service.models.get(name)
    model = served.model
    return Described(version=served.version, threshold=model.threshold, columns=model.roles)


@router.get("/{name}/versions")
def list_versions(name: ModelName, service: TheService) -> list[Version]:
    """Every version of a model, oldest first."""
    return service.store.versions(name)


@router.post("/{name}/versions", status_code=201)
def push_model(name: ModelName, form: Annotated[ModelForm, File()], service: TheService) -> Version:
    """Add a model file as the next version."""
    return service.publish(name, form.file.file.read(), promote=form.promote)


@router.get("/{name}/file", response_class=Response, responses=answers_with(BINARY))
def pull_model(name: Reference, service: TheService) -> Response:
    """Download a version as it was pushed."""
    version = service.store.find(name)
    return download(service.store.read(version), f"{version}.faultcast", BINARY)


@router.post("/{name}/promote")
def promote_model(name: ModelName, promotion: Promotion, service: TheService) -> Version:
    """Choose the version that the name stands for. An older one rolls back."""
    return service.models.promote(f"{name}@{promotion.version}")


@router.get("/{name}/drift")
def get_drift(name: Reference, service: TheService) -> Drift:
    """Whether the rows that a version was recently asked about look like its training data."""
    return service.drift.report(service.models.get(name))
