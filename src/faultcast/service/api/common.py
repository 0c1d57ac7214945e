"""Parameters and answers that several routes have."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response, UploadFile
from pydantic import BaseModel, Field
from pydantic_core import to_json

from faultcast.model.store import NAME, REFERENCE
from faultcast.service.answers import received
from faultcast.service.database import ID
from faultcast.tables import TableFile

Id = Annotated[str, Path(pattern=ID)]
ModelName = Annotated[str, Path(pattern=f"^{NAME}$")]
Reference = Annotated[
    str,
    Path(
        pattern=f"^{REFERENCE}$",
        description="NAME for the promoted version, NAME@3, NAME@latest or NAME@previous.",
    ),
]
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


class Problem(BaseModel):
    """Every refusal has this form."""

    detail: str = Field(description="What was found, why it cannot work and what to try.")


class TableForm(BaseModel):
    file: UploadFile = Field(description="CSV, ARFF, Excel, Parquet or JSON, perhaps compressed.")
    sheet: str | None = Field(default=None, description="The sheet of a workbook.")

    def sent(self) -> TableFile:
        return received(self.file, self.sheet)


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "Refused."},
    503: {"model": Problem, "description": "The database or the store does not answer."},
}


def api_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(prefix=f"/api/v1{prefix}", tags=[tag], responses=REFUSALS)


def as_response(document: Any) -> Response:
    """For plain data, which FastAPI would first copy value by value."""
    return Response(to_json(document, inf_nan_mode="null"), media_type="application/json")


def answers_with(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {each: {} for each in media_types}}}
