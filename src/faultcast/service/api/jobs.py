"""Training and comparison jobs."""

from typing import Annotated, Any

from fastapi import Body, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from faultcast.model.store import NAME, Version
from faultcast.service.answers import TheService, download
from faultcast.service.api.common import Id, Limit, Offset, answers_with, api_router, as_response
from faultcast.service.api.models import BINARY
from faultcast.service.jobs.board import Job
from faultcast.service.jobs.requests import CompareRequest, TrainRequest

router = api_router("/jobs", "Jobs")


class Publication(BaseModel, extra="forbid"):
    name: str = Field(pattern=f"^{NAME}$")
    promote: bool = Field(
        default=False, description="A model's first version is promoted in any case."
    )


@router.post("", status_code=202)
def submit_job(
    request: Annotated[TrainRequest | CompareRequest, Body(discriminator="kind")],
    service: TheService,
) -> Job:
    """Queue a job."""
    return service.jobs.submit(request)


@router.get("")
def list_jobs(service: TheService, limit: Limit = 100, offset: Offset = 0) -> list[Job]:
    """Newest first."""
    return service.jobs.all(limit, offset)


@router.get("/{id}")
def get_job(id: Id, service: TheService) -> Job:
    """Its state and progress."""
    return service.jobs.get(id)


@router.post("/{id}/cancel")
def cancel_job(id: Id, service: TheService) -> Job:
    """Stop a job. One that has finished stays as it is."""
    return service.jobs.cancel(id)


@router.delete("/{id}", status_code=204)
def delete_job(id: Id, service: TheService) -> None:
    """Stop a job and forget it, with its outcome."""
    service.jobs.delete(id)


@router.get("/{id}/result", response_model=dict[str, Any])
def get_result(id: Id, service: TheService) -> Response:
    """What faultcast train or compare prints with --format json."""
    return as_response(service.jobs.result(id))


@router.get("/{id}/report", response_class=Response, responses=answers_with("text/html"))
def get_report(id: Id, service: TheService) -> Response:
    """The self-contained report, as with --html."""
    return HTMLResponse(service.jobs.report(id))


@router.get("/{id}/model", response_class=Response, responses=answers_with(BINARY))
def get_trained_model(id: Id, service: TheService) -> Response:
    """Download the model of a training job."""
    return download(service.jobs.model(id), "model.faultcast", BINARY)


@router.post("/{id}/publish", status_code=201)
def publish_job(id: Id, publication: Publication, service: TheService) -> Version:
    """Push the model of a training job to the store."""
    return service.publish(publication.name, service.jobs.model(id), promote=publication.promote)
