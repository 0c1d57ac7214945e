"""Tables to train on, and what can be named in a job."""

from typing import Annotated

from fastapi import File
from pydantic import BaseModel, Field

from faultcast.service.answers import TheService
from faultcast.service.api.common import Id, Limit, Offset, TableForm, api_router
from faultcast.service.uploads import Choices, Upload
from faultcast.tables import datasets

router = api_router("", "Uploads")


class PublicTable(BaseModel, from_attributes=True):
    name: str
    rows: int
    features: int
    defective: int
    shipped: bool
    credit: str
    terms: str
    source: str


class PublicName(BaseModel, extra="forbid"):
    name: str = Field(max_length=100, examples=["example/release-1"])


@router.post("/uploads", status_code=201)
def add_upload(form: Annotated[TableForm, File()], service: TheService) -> Upload:
    """Keep a labelled table, and find what each of its columns is for."""
    return service.uploads.add(form.sent())


@router.get("/datasets")
def list_datasets() -> list[PublicTable]:
    """The public data sets, with their credit and terms."""
    return [PublicTable.model_validate(each) for each in datasets()]


@router.post("/datasets/upload", status_code=201)
def add_public_upload(public: PublicName, service: TheService) -> Upload:
    """Make an upload of a public data set, which the server downloads if it must."""
    return service.uploads.add_public(public.name)


@router.get("/uploads")
def list_uploads(service: TheService, limit: Limit = 100, offset: Offset = 0) -> list[Upload]:
    """Newest first."""
    return service.uploads.all(limit, offset)


@router.get("/uploads/{id}")
def get_upload(id: Id, service: TheService) -> Upload:
    """A table's columns and their roles."""
    return service.uploads.get(id)


@router.put("/uploads/{id}/choices")
def correct_upload(id: Id, choices: Choices, service: TheService) -> Upload:
    """Correct the roles. This replaces any earlier correction."""
    return service.uploads.correct(id, choices)


@router.delete("/uploads/{id}", status_code=204)
def delete_upload(id: Id, service: TheService) -> None:
    """Delete a table that no unfinished job needs."""
    service.uploads.delete(id)
