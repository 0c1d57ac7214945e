"""Tokens, health and metrics."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from faultcast.service.answers import TheService
from faultcast.service.api.common import REFUSALS, Id, answers_with, api_router
from faultcast.service.tokens import NewToken, Scope, Token

tokens = api_router("/tokens", "Tokens")
router = APIRouter(tags=["Operations"])
_OPEN: dict[str, list[str]] = {"security": []}


class TokenRequest(BaseModel, extra="forbid"):
    name: str = Field(min_length=1, max_length=100, description="Who or what will hold it.")
    scope: Scope = "predict"


class Readiness(BaseModel):
    database: bool
    store: bool


@tokens.post("", status_code=201)
def create_token(wanted: TokenRequest, service: TheService) -> NewToken:
    """Make a token."""
    return service.tokens.create(wanted.name, wanted.scope)


@tokens.get("")
def list_tokens(service: TheService) -> list[Token]:
    """Every token, without its secret."""
    return service.tokens.all()


@tokens.delete("/{id}", status_code=204)
def revoke_token(id: Id, service: TheService) -> None:
    """Revoke a token, and sign out every browser that used it."""
    service.tokens.revoke(id)


@router.get("/health", openapi_extra=_OPEN)
async def health() -> dict[str, str]:
    """Whether the process answers. It needs no token."""
    return {"status": "ok"}


@router.get("/ready", openapi_extra=_OPEN, responses={503: {"model": Readiness}})
def ready(response: Response, service: TheService) -> Readiness:
    """Whether the database and the store answer too, or else 503. It needs no token."""
    working = service.readiness()
    response.status_code = 200 if all(working.values()) else 503
    return Readiness(**working)


@router.get("/metrics", response_class=Response, responses=REFUSALS | answers_with("text/plain"))
def metrics(service: TheService) -> Response:
    """For Prometheus."""
    return Response(service.prometheus(), media_type=CONTENT_TYPE_LATEST)
