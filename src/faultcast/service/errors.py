"""Why the service refuses a request, and the HTTP status of each reason."""

from faultcast.errors import FaultcastError
from faultcast.model.store import NotInStoreError, StoreError
from faultcast.tables.limits import TableTooLargeError


class Refusal(FaultcastError):
    status = 400


class NotSignedInError(Refusal):
    status = 401


class ForbiddenError(Refusal):
    status = 403


class NotFoundError(Refusal):
    status = 404


class ConflictError(Refusal):
    """The thing exists, but is in no state for this."""

    status = 409


class TooLargeError(Refusal):
    """Past a limit, so that asking again cannot help."""

    status = 413


class BusyError(Refusal):
    """Past a limit for now."""

    status = 429


class UnavailableError(Refusal):
    """The database does not answer."""

    status = 503


def status_of(error: FaultcastError) -> int:
    if isinstance(error, Refusal):
        return error.status
    if isinstance(error, NotInStoreError):
        return 404
    if isinstance(error, TableTooLargeError):
        return 413
    return 503 if isinstance(error, StoreError) else 422
