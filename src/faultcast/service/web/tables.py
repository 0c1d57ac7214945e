"""Uploading a table or picking a public one, and confirming its columns."""

from itertools import groupby

from fastapi import APIRouter, Request, Response

from faultcast.errors import FaultcastError
from faultcast.service.answers import TheService, page
from faultcast.service.api.common import Id, Offset
from faultcast.service.core import Service
from faultcast.service.web import columns
from faultcast.service.web.forms import NO_FIELDS, Fields, Form, go_to
from faultcast.tables import catalogue

PAGE = 50
router = APIRouter(prefix="/tables", include_in_schema=False)


@router.get("")
def tables_page(request: Request, service: TheService, offset: Offset = 0) -> Response:
    return _tables(request, service, offset)


@router.post("")
def add_table(request: Request, service: TheService, form: Form) -> Response:
    try:
        uploads, public = service.uploads, form["public"]
        upload = uploads.add_public(public) if public else uploads.add(form.file())
    except FaultcastError as error:
        return _tables(request, service, 0, form, error)
    return go_to(f"/tables/{upload.id}")


@router.get("/{id}")
def columns_page(id: Id, request: Request, service: TheService) -> Response:
    return _columns(request, service, id)


@router.post("/{id}")
def confirm_columns(id: Id, request: Request, service: TheService, form: Form) -> Response:
    upload = service.uploads.get(id)
    try:
        choices = columns.read_form(upload, form)
        untouched = columns.read_form(upload, columns.fill_form(upload))
        if choices != untouched or upload.problem:
            service.uploads.correct(id, choices)
    except FaultcastError as error:
        return _columns(request, service, id, form, error)
    return go_to(f"/jobs/new?table={id}" if form["then"] == "continue" else f"/tables/{id}")


@router.post("/{id}/delete")
def delete_table(id: Id, service: TheService) -> Response:
    service.uploads.delete(id)
    return go_to("/tables")


def _tables(
    request: Request,
    service: Service,
    offset: int,
    form: Fields = NO_FIELDS,
    error: FaultcastError | None = None,
) -> Response:
    suites = groupby(catalogue.datasets(), lambda each: each.name.partition("/")[0])
    return page(
        request,
        "tables.html",
        error,
        tables=service.uploads.all(PAGE + 1, offset),
        offset=offset,
        size=PAGE,
        suites=[(suite, list(members)) for suite, members in suites],
        form=form,
    )


def _columns(
    request: Request,
    service: Service,
    id: str,
    form: Fields | None = None,
    error: FaultcastError | None = None,
) -> Response:
    upload = service.uploads.get(id)
    return page(
        request,
        "columns.html",
        error,
        table=upload,
        columns=columns.describe(upload),
        roles=columns.ROLES,
        form=form or columns.fill_form(upload),
        public=catalogue.find(upload.name),
    )
