"""Asking for a job, watching it, reading its outcome and publishing its model."""

import re
from pathlib import PurePath

from fastapi import APIRouter, Request, Response

from faultcast.errors import FaultcastError
from faultcast.service.answers import TheService, page
from faultcast.service.api.common import Id, Offset
from faultcast.service.core import Service
from faultcast.service.jobs.requests import TrainRequest
from faultcast.service.web import job_form
from faultcast.service.web.forms import Fields, Form, checked, go_to
from faultcast.service.web.reports import report_parts, side_by_side
from faultcast.service.web.tables import PAGE
from faultcast.stats.scores import TITLES

router = APIRouter(prefix="/jobs", include_in_schema=False)


@router.get("")
def jobs_page(request: Request, service: TheService, offset: Offset = 0) -> Response:
    jobs = service.jobs.all(PAGE + 1, offset)
    return page(request, "jobs.html", jobs=jobs, offset=offset, size=PAGE)


@router.get("/new")
def new_job_page(
    request: Request, service: TheService, table: str = "", like: str = "", train: str = ""
) -> Response:
    """Filled in as the job ``like`` was, perhaps to ``train`` one of its methods."""
    if not like:
        tables = [table] if table else [each.id for each in service.uploads.all(1)]
        usual = {"kind": "train", "learn": "auto", "sample": job_form.NO_SAMPLER}
        return _form(request, service, Fields.of(usual | {"table": tables}))
    earlier = service.jobs.get(checked(Id, like)).request
    if train:
        bare = re.sub(r"\([^()]*\)", "", train)  # its label spells out the form's settings
        method = bare if bare in earlier.methods and train not in earlier.methods else train
        shared = earlier.model_dump(include=set(TrainRequest.model_fields))
        earlier = checked(TrainRequest, shared | {"kind": "train", "methods": [method]})
    return _form(request, service, job_form.fill_form(earlier))


@router.post("/new")
def start_job(request: Request, service: TheService, form: Form) -> Response:
    try:
        job = service.jobs.submit(job_form.read_form(form))
    except FaultcastError as error:
        return _form(request, service, form, error)
    return go_to(f"/jobs/{job.id}")


@router.get("/{id}")
def job_page(id: Id, request: Request, service: TheService) -> Response:
    return _job(request, service, id)


@router.post("/{id}/publish")
def publish_model(id: Id, request: Request, service: TheService, form: Form) -> Response:
    try:
        version = service.publish(
            form["name"], service.jobs.model(id), promote=bool(form["promote"])
        )
    except FaultcastError as error:
        return _job(request, service, id, form, error)
    return go_to(f"/models/{version.name}?published={version.version}")


@router.post("/{id}/cancel")
def stop_job(id: Id, service: TheService) -> Response:
    service.jobs.cancel(id)
    return go_to(f"/jobs/{id}")


@router.post("/{id}/delete")
def forget_job(id: Id, service: TheService) -> Response:
    service.jobs.delete(id)
    return go_to("/jobs")


def _form(
    request: Request, service: Service, form: Fields, error: FaultcastError | None = None
) -> Response:
    return page(
        request,
        "new_job.html",
        error,
        form=form,
        tables=service.uploads.all(1000),
        offers=job_form.offers(),
        metrics=TITLES,
    )


def _job(
    request: Request,
    service: Service,
    id: str,
    form: Fields | None = None,
    error: FaultcastError | None = None,
) -> Response:
    job = service.jobs.get(id)
    if job.state != "done":
        return page(request, "job.html", error, job=job, workers=service.jobs.workers())
    result = service.jobs.result(id)
    shown = {"job": job, **report_parts(service.jobs.report(id))}
    if job.request.kind == "compare":
        return page(request, "compared.html", error, **shown, **side_by_side(result))
    form = form or Fields.of({"name": _model_name(result["data"])})
    return page(request, "trained.html", error, **shown, form=form, names=service.store.names())


def _model_name(table: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", PurePath(table).stem.lower()))[:60]
