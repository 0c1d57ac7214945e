"""Scans of repositories."""

from typing import Annotated

from fastapi import Path, Response

from faultcast.report.exports import as_json
from faultcast.service.answers import TheService
from faultcast.service.api.common import Id, api_router
from faultcast.service.scans import REPOSITORY, Repository, Scan, ScanDocument

router = api_router("/repositories", "Scans")
Name = Annotated[str, Path(pattern=REPOSITORY)]


@router.post("/{name}/scans", status_code=201, responses={200: {"model": Scan}})
def add_scan(name: Name, document: ScanDocument, response: Response, service: TheService) -> Scan:
    """Keep a scan. One of a known revision replaces the earlier one, and is answered with 200."""
    scan, is_new = service.scans.add(name, document)
    response.status_code = 201 if is_new else 200
    return scan


@router.get("")
def list_repositories(service: TheService) -> list[Repository]:
    """Every repository, with its latest scan."""
    return service.scans.repositories()


@router.get("/{name}/scans")
def list_scans(name: Name, service: TheService) -> list[Scan]:
    """A repository's trend, oldest first."""
    return service.scans.of(name)


@router.get("/{name}/scans/{id}", response_model=ScanDocument)
def get_scan(name: Name, id: Id, service: TheService) -> Response:
    """A scan as it was sent."""
    # In ASCII, since a path from git can hold bytes that are not UTF-8.
    return Response(as_json(service.scans.document(name, id)), media_type="application/json")


@router.delete("/{name}/scans/{id}", status_code=204)
def delete_scan(name: Name, id: Id, service: TheService) -> None:
    """Forget a scan."""
    service.scans.delete(name, id)
