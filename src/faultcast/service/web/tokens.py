"""Making and revoking tokens."""

from fastapi import APIRouter, Request, Response

from faultcast.errors import FaultcastError
from faultcast.service.answers import TheService, page
from faultcast.service.api.common import Id
from faultcast.service.api.operations import TokenRequest
from faultcast.service.core import Service
from faultcast.service.tokens import NewToken
from faultcast.service.web.forms import Fields, Form, checked, go_to

router = APIRouter(prefix="/tokens", include_in_schema=False)


@router.get("")
def tokens_page(request: Request, service: TheService) -> Response:
    return _tokens(request, service)


@router.post("")
def make_token(request: Request, service: TheService, form: Form) -> Response:
    """The answer is the page itself, since no address may hold the secret."""
    try:
        wanted = checked(TokenRequest, {"name": form["name"], "scope": form["scope"]})
    except FaultcastError as error:
        return _tokens(request, service, error=error)
    return _tokens(request, service, service.tokens.create(wanted.name, wanted.scope))


@router.post("/{id}/revoke")
def end_token(id: Id, service: TheService) -> Response:
    service.tokens.revoke(id)
    return go_to("/tokens")


def _tokens(
    request: Request,
    service: Service,
    made: NewToken | None = None,
    error: FaultcastError | None = None,
) -> Response:
    form = Fields.of({"scope": "predict"})
    return page(request, "tokens.html", error, tokens=service.tokens.all(), made=made, form=form)
