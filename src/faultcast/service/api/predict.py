"""Predictions."""

from typing import Annotated, Any, Literal

from fastapi import File, Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool

from faultcast.errors import DataError
from faultcast.report.exports import as_csv
from faultcast.service.answers import TheService, download, in_words
from faultcast.service.api.common import (
    Reference,
    TableForm,
    answers_with,
    api_router,
    as_response,
)
from faultcast.service.core import Service
from faultcast.service.predictions import Options

QUICK_BODY = 16_384  # bytes that are parsed without leaving the event loop
USUAL_REASONS = 3
router = api_router("/models", "Predictions")


class Rows(BaseModel, extra="forbid"):
    rows: list[dict[str, Any]] = Field(
        min_length=1, fail_fast=True, description="Each module as {column: value}."
    )
    reasons: bool | Annotated[int, Field(ge=0, le=20)] | None = Field(
        default=None, description="As the parameter of this name. true is 3."
    )

    def options(self, asked: Options) -> Options:
        if self.reasons is None:
            return asked
        count = USUAL_REASONS if self.reasons is True else int(self.reasons)
        return asked.model_copy(update={"reasons": count})


class FileOptions(Options):
    format: Literal["json", "csv", "html"] = "json"


class Prediction(BaseModel):
    rank: int
    row: int = Field(description="Its place among the rows that were sent, from 0.")
    id: str | None
    probability: float
    defective: bool = Field(description="Whether the probability reaches the threshold.")
    lines: int | None
    actual: bool | None = Field(description="Its label, if one was sent.")
    reasons: list[str]


class Answer(BaseModel):
    """The JSON of `faultcast predict`, and the version that gave it."""

    model: str
    version: int
    verdict: str | None = Field(description="How good the model was found to be in training.")
    data: str
    method: str
    threshold: float
    rows: int
    flagged: int
    notes: list[str] = Field(description="What to know of these rows, such as their drift.")
    quality: dict[str, Any] | None = Field(description="Scores, if the rows have labels.")
    predictions: list[Prediction] = Field(description="The riskiest first.")


_BODY = {"required": True, "content": {"application/json": {"schema": Rows.model_json_schema()}}}


@router.post("/{name}/predict", response_model=Answer, openapi_extra={"requestBody": _BODY})
async def predict(
    name: Reference, asked: Annotated[Options, Query()], request: Request
) -> Response:
    """Rank one row or many, sent as {"rows": [{column: value}]}. Columns are matched by name."""
    service: Service = request.app.state.service
    body = await request.body()
    # One row takes less time than a thread does to wake. All else would hold up other callers.
    if len(body) < QUICK_BODY and (served := service.models.loaded(name)):
        sent = _parse(body)
        if len(sent.rows) == 1 and not (options := sent.options(asked)).reasons:
            answer = service.predictions.for_one_row(served, sent.rows[0], options)
            if answer:
                return as_response(answer)

    def at_leisure() -> Response:
        served, sent = service.models.get(name), _parse(body)
        return as_response(service.predictions.for_rows(served, sent.rows, sent.options(asked)))

    return await run_in_threadpool(at_leisure)


@router.post(
    "/{name}/predict-file", response_model=Answer, responses=answers_with("text/csv", "text/html")
)
def predict_file(
    name: Reference,
    options: Annotated[FileOptions, Query()],
    form: Annotated[TableForm, File()],
    service: TheService,
) -> Response:
    """Rank the modules of a file. The header Faultcast-Model names the version that did."""
    served, predictions = service.models.get(name), service.predictions
    response: Response
    if options.format == "html":
        response = HTMLResponse(predictions.report_for_file(served, form.sent(), options))
    elif options.format == "csv":
        records = predictions.for_file(served, form.sent(), options)["predictions"]
        response = download(as_csv(records), "predictions.csv", "text/csv")
    else:
        response = as_response(predictions.for_file(served, form.sent(), options))
    response.headers["Faultcast-Model"] = str(served.version)
    return response


def _parse(body: bytes) -> Rows:
    try:
        return Rows.model_validate_json(body)
    except ValidationError as error:
        complaints = in_words(error.errors(include_input=False))
        raise DataError(f'{complaints} Send {{"rows": [{{"column": value}}]}}.') from error
