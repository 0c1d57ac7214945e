"""Reading what a browser sends, and leading it on."""

from collections.abc import AsyncIterator, Iterable, Mapping
from typing import Annotated, Any, Self

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import UploadFile

from faultcast.errors import DataError, SettingsError
from faultcast.service.answers import in_words, received
from faultcast.service.gate import MOST_FIELDS
from faultcast.tables import TableFile


class Fields:
    """A form's values. One that was not sent, or is of the wrong kind, counts as empty."""

    def __init__(self, sent: Iterable[tuple[str, str | UploadFile]] = ()) -> None:
        self._texts: dict[str, list[str]] = {}
        self._file: UploadFile | None = None
        for name, value in sent:
            if isinstance(value, str):
                self._texts.setdefault(name, []).append(value.strip())
            else:
                self._file = value

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """What a browser would send for these values, or lists of them."""
        return cls(
            (name, str(each))
            for name, value in values.items()
            for each in (value if isinstance(value, list) else [value])
            if each is not None
        )

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        return self._texts.get(name, [])

    def file(self) -> TableFile:
        if not ((file := self._file) and file.filename):
            raise DataError("No file was sent. Choose one first.")
        return received(file, self["sheet"])


async def _fields(request: Request) -> AsyncIterator[Fields]:
    async with request.form(max_fields=MOST_FIELDS) as data:
        yield Fields(data.multi_items())


Form = Annotated[Fields, Depends(_fields)]
NO_FIELDS = Fields()


def checked[T](shape: type[T], values: Any) -> T:
    """``values`` as the API would take them."""
    try:
        return TypeAdapter(shape).validate_python(values)
    except ValidationError as error:
        raise SettingsError(in_words(error.errors())) from error


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)
