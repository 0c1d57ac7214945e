"""Predictions from a file or a form. The server keeps neither the rows nor the answer."""

from base64 import b64encode
from typing import Any, NamedTuple

from fastapi import APIRouter, Request, Response

from faultcast.errors import DataError, FaultcastError
from faultcast.model.reasons import column_titles
from faultcast.model.trained import Model
from faultcast.service.answers import TheService, page
from faultcast.service.api.common import Reference
from faultcast.service.api.predict import USUAL_REASONS
from faultcast.service.core import Service
from faultcast.service.live import Served
from faultcast.service.predictions import Options
from faultcast.service.web.forms import NO_FIELDS, Fields, Form
from faultcast.service.web.reports import report_parts

REASONS_FOR_ONE = 6
router = APIRouter(prefix="/models", include_in_schema=False)


class Metric(NamedTuple):
    field: str
    column: str
    title: str
    typical: float
    levels: list[str] | None


@router.get("/{name}/predict")
def predict_page(name: Reference, request: Request, service: TheService) -> Response:
    return _ask(request, service.models.get(name), NO_FIELDS)


@router.post("/{name}/predict")
def answer_page(name: Reference, request: Request, service: TheService, form: Form) -> Response:
    served = service.models.get(name)
    try:
        if form["from"] == "form":
            return _ask(request, served, form, answer=_one_module(service, served, form))
        options = Options(reasons=USUAL_REASONS, per_line=bool(form["per_line"]))
        report, csv, notes = service.predictions.for_people(served, form.file(), options)
    except FaultcastError as error:
        return _ask(request, served, form, error)
    return page(
        request,
        "predicted.html",
        served=served,
        **report_parts(report),
        notes=notes,
        csv=b64encode(csv.encode("utf-8-sig")).decode(),  # or Excel takes it for another encoding
    )


def _one_module(service: Service, served: Served, form: Fields) -> dict[str, Any]:
    row = {metric.column: form[metric.field] for metric in _metrics(served.model)}
    if not any(row.values()):
        raise DataError("Every metric is blank, so there is nothing to judge by. Fill some in.")
    return service.predictions.for_rows(served, [row], Options(reasons=REASONS_FOR_ONE))


def _metrics(model: Model) -> list[Metric]:
    """The most influential first."""
    roles, profile, titles = model.roles, model.profile, column_titles(model.roles)
    metrics = [
        Metric(
            f"metric-{index}", name, titles[index], profile.typical[index], roles.levels.get(name)
        )
        for index, name in enumerate(roles.features)
    ]
    return [metrics[index] for index in (-profile.influence).argsort(kind="stable")]


def _ask(
    request: Request,
    served: Served,
    form: Fields,
    error: FaultcastError | None = None,
    answer: dict[str, Any] | None = None,
) -> Response:
    metrics = _metrics(served.model)
    return page(
        request, "predict.html", error, served=served, metrics=metrics, form=form, answer=answer
    )
