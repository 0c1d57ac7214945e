"""The form that corrects the roles of a table's columns. It knows a column by its position."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from faultcast.errors import SettingsError
from faultcast.service.uploads import Choices, Upload
from faultcast.service.web.forms import Fields, checked
from faultcast.tables import Roles, words
from faultcast.tables.columns import to_cells
from faultcast.tables.sheet import Sheet, as_names, build_sheet

ROLES = {
    "keep": "Metric",
    "size": "Size",
    "id": "Name",
    "time": "Time",
    "group": "Group",
    "drop": "Ignore",
}
_FOR_ONE_COLUMN = ("size", "time", "group")


class Column(NamedTuple):
    name: str
    examples: list[str]
    role: str
    remark: str


def describe(upload: Upload) -> list[Column]:
    return [
        Column(name, cells, *(_use(name, upload.roles) if upload.roles else ("", "")))
        for name, cells in upload.columns.items()
    ]


def _use(name: str, roles: Roles) -> tuple[str, str]:
    single = {
        roles.label: ("Label", f"defective if {roles.positive}"),
        roles.size: ("Size", "a metric, and the effort of reading"),
        roles.time: ("Time", "tests run forward in it"),
        roles.label_known: ("Time", "when each label was known"),
        roles.group: ("Group", "its rows stay together"),
    }
    if name in single:
        return single[name]
    if name in roles.features:
        levels = roles.levels.get(name)
        return (
            "Metric",
            "" if levels is None else f"a category of {words.count(len(levels), 'value')}",
        )
    return ("Name", "") if name in roles.ids else ("Ignored", roles.excluded.get(name, ""))


def fill_form(upload: Upload) -> Fields:
    choices, places = upload.choices, {name: index for index, name in enumerate(upload.columns)}
    sheet = _headings(upload)
    label = next((places[name] for name in _meant(sheet, choices.label)), "")
    values = {"label": label, "positive": choices.positive or ""}
    for role in sorted(ROLES, key=lambda role: role != "drop"):  # any other role wins over drop
        for name in _meant(sheet, getattr(choices, role)):
            values[f"role-{places[name]}"] = role
    return Fields.of(values)


def _headings(upload: Upload) -> Sheet:
    return build_sheet(upload.name, list(upload.columns), [to_cells([])] * len(upload.columns))


def _meant(sheet: Sheet, chosen: str | list[str] | None) -> Iterator[str]:
    """The columns of a choice, which the API also takes as patterns or spelt loosely."""
    for text in as_names(chosen):
        yield from sheet.matching(text)


def read_form(upload: Upload, form: Fields) -> Choices:
    others = {str(index): name for index, name in enumerate(upload.columns)}
    choices: dict[str, Any] = {
        "label": others.pop(form["label"], None),
        "positive": form["positive"] or None,
    }
    asked = {name: form[f"role-{index}"] for index, name in others.items()}
    for role, title in ROLES.items():
        names = [name for name in asked if asked[name] == role]
        if role in _FOR_ONE_COLUMN and len(names) > 1:
            raise SettingsError(
                f"{words.listing(names)} all have the role “{title}”, which is for one column. "
                "Change the others."
            )
        choices[role] = next(iter(names), None) if role in _FOR_ONE_COLUMN else names
    known = upload.choices.label_known  # it has no field, and stays until its column gets a role
    if any(asked.get(name) == "" for name in _meant(_headings(upload), known)):
        choices["label_known"] = known
    return checked(Choices, choices)
