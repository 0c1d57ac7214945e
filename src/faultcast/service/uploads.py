"""Tables to train on, with the roles of their columns as found or as corrected."""

import re
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import BaseModel, Field

from faultcast.errors import DataError, did_you_mean
from faultcast.service.database import Database, new_id
from faultcast.service.errors import ConflictError, NotFoundError, TooLargeError
from faultcast.service.limits import MEGABYTE, Limits, Turns
from faultcast.service.schema import jobs, uploads
from faultcast.tables import Roles, Table, TableFile, catalogue, load_table
from faultcast.tables.loading import read_labelled

N_EXAMPLES = 5
ColumnName = Annotated[str, Field(min_length=1, max_length=300)]
ColumnNames = Annotated[list[ColumnName], Field(max_length=2000)]
_ALL_BUT_CONTENT = sa.select(uploads.c.id, uploads.c.created, uploads.c.size, uploads.c.about)


class Choices(BaseModel, extra="forbid"):
    """Corrections to the roles, as the column flags of `faultcast train`."""

    label: ColumnName | None = Field(
        default=None, description="The column that says what was defective."
    )
    positive: ColumnName | None = Field(
        default=None, description="The label value that means defective."
    )
    id: ColumnNames = Field(default=[], description="Columns that name modules.")
    size: ColumnName | None = Field(default=None, description="The size in lines.")
    time: ColumnName | None = Field(
        default=None, description="Test forward in time by this column."
    )
    label_known: ColumnName | None = Field(default=None, description="When each label was known.")
    group: ColumnName | None = Field(default=None, description="Keep rows with one value together.")
    keep: ColumnNames = Field(
        default=[], description="Columns or patterns to learn from in any case."
    )
    drop: ColumnNames = Field(default=[], description="Columns or patterns to ignore.")


class Upload(BaseModel):
    id: str
    name: str
    sheet: str | None
    created: datetime
    size: int = Field(description="In bytes.")
    rows: int
    defective: int | None
    columns: dict[str, list[str]] = Field(description="Each column with its first few cells.")
    choices: Choices
    roles: Roles | None = Field(description="What each column is for, unless there is a problem.")
    problem: str | None = Field(description="What must be corrected before a job can use it.")
    notes: list[str]


class Uploads:
    def __init__(self, database: Database, limits: Limits, turns: Turns) -> None:
        self._database, self._limits, self._turns = database, limits, turns

    def add(self, file: TableFile) -> Upload:
        """Keep a readable table, even one whose label must still be named."""
        with self._turns.take():
            about = self._outline(file)
            try:
                about |= _roles(file, Choices())
            except DataError as error:
                about["problem"] = str(error)
        row = {"id": new_id(), "created": time.time(), "size": len(file.content), "about": about}
        with self._database.exclusively() as connection:
            stored = connection.scalar(sa.select(sa.func.sum(uploads.c.size))) or 0
            if stored + len(file.content) > self._limits.uploads_mb * MEGABYTE:
                raise TooLargeError(
                    f"The uploads would take more than {self._limits.uploads_mb:,} MB, which is "
                    "the limit. Delete some."
                )
            connection.execute(uploads.insert().values(content=file.content, **row))
        return _upload(row)

    def add_public(self, name: str) -> Upload:
        """Copy in a data set of the catalogue. No other name leads anywhere."""
        if (dataset := catalogue.find(name)) is None:
            hint = did_you_mean(name, catalogue.names())
            raise NotFoundError(f"There is no public data set {name!r}. {hint}")
        return self.add(TableFile(dataset.name, dataset.fetch().read_bytes()))

    def correct(self, id: str, choices: Choices) -> Upload:
        """Replace any earlier choices. Those that cannot work raise, and change nothing."""
        about = self._row(id)["about"]
        with self._turns.take():
            about |= _roles(sent_file(self._database, id), choices)
        self._database.change(uploads.update().filter_by(id=id).values(about=about))
        return self.get(id)

    def get(self, id: str) -> Upload:
        return _upload(self._row(id))

    def all(self, limit: int = 100, offset: int = 0) -> list[Upload]:
        """Newest first."""
        query = _ALL_BUT_CONTENT.order_by(uploads.c.created.desc()).limit(limit).offset(offset)
        return [_upload(row) for row in self._database.rows(query)]

    def delete(self, id: str) -> None:
        with self._database.exclusively() as connection:
            in_use = connection.scalars(sa.select(jobs.c.tables).where(jobs.c.finished.is_(None)))
            if any(id in tables for tables in in_use.all()):
                raise ConflictError("A job still needs this upload. Wait for it, or cancel it.")
            if not connection.execute(uploads.delete().filter_by(id=id)).rowcount:
                raise _missing(id)

    def _row(self, id: str) -> Any:
        if row := self._database.row(_ALL_BUT_CONTENT.filter_by(id=id)):
            return row
        raise _missing(id)

    def _outline(self, file: TableFile) -> dict[str, Any]:
        """What can be said of a table before its label is known."""
        sheet = read_labelled(file)
        self._limits.check_rows(file.name, len(sheet))
        examples = {
            name: [_shortened(cell or "") for cell in column.text[:N_EXAMPLES].to_pylist()]
            for name, column in sheet.columns.items()
        }
        return {
            "name": file.name,
            "sheet": file.sheet,
            "rows": len(sheet),
            "defective": None,
            "columns": examples,
            "choices": {},
            "roles": None,
            "notes": sheet.notes,
        }


def sent_file(database: Database, id: str) -> TableFile:
    if (row := database.row(sa.select(uploads).filter_by(id=id))) is None:
        raise _missing(id)
    return TableFile(row["about"]["name"], row["content"], row["about"]["sheet"])


def read_table(files: Sequence[TableFile], choices: Choices) -> Table:
    """The files as one table, stacked as by `faultcast train`."""
    return load_table(*files, **choices.model_dump())


def _roles(file: TableFile, choices: Choices) -> dict[str, Any]:
    table = read_table([file], choices)
    return {
        "rows": len(table),
        "defective": None if table.y is None else int(table.y.sum()),
        "choices": choices.model_dump(),
        "roles": table.roles.to_json(),
        "problem": None,
        "notes": list(table.notes),
    }


def _shortened(cell: str) -> str:
    """A spreadsheet shows a few decimals, and holds many."""
    return re.sub(r"^(-?\d+\.\d{4})\d{5,}$", r"\1…", cell[:100])


def _upload(row: Any) -> Upload:
    return Upload(id=row["id"], created=row["created"], size=row["size"], **row["about"])


def _missing(id: str) -> NotFoundError:
    return NotFoundError(f"There is no upload {id}. It may have been deleted.")
