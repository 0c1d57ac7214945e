"""Giving each column of a training table its role."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faultcast.errors import DataError
from faultcast.tables import dates, identifiers, leaks, words
from faultcast.tables.columns import Column
from faultcast.tables.labels import is_another_label
from faultcast.tables.sheet import Sheet
from faultcast.tables.table import Roles

_ROWS_PER_GROUP = 10


@dataclass(frozen=True)
class Choices:
    """The roles that the user has set."""

    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    id: Sequence[str] = ()
    time: str | None = None
    group: str | None = None
    size: str | None = None
    label_known: str | None = None


def assign_roles(sheet: Sheet, y: NDArray[np.bool_], choices: Choices) -> Roles:
    """Decide on every column of a sheet whose label has been taken out. Adds to its notes."""
    keep, drop = _matching(sheet, choices.keep, "--keep"), _matching(sheet, choices.drop, "--drop")
    named_ids = [sheet.require(name, "--id").name for name in choices.id]
    time = choices.time and sheet.require(choices.time, "--time").name
    group = choices.group and sheet.require(choices.group, "--group").name
    known = choices.label_known and sheet.require(choices.label_known, "--label-known").name
    known = known or _label_known(sheet, {*keep, *drop, *named_ids, time, group})

    if choices.size is not None:
        keep |= {sheet.require(choices.size, "--size").name} - drop

    features, ids, dated, excluded = [], [], [], {}
    for name, column in sheet.columns.items():
        if name in keep:
            features.append(column)
        elif name in (time, known, group, *named_ids):
            continue
        elif name in drop:
            excluded[name] = "dropped on request"
        elif is_another_label(column):
            excluded[name] = "tells of defects"
        elif original := _original(sheet, column):
            excluded[name] = f"repeats {original!r}"
        elif words.means_remarks(name) and not column.is_numeric:
            excluded[name] = "holds free text"
        elif words.means_position(name):
            excluded[name] = "says where the code is"
        elif dates.holds_dates(column):
            dated.append(column)
        elif identifiers.is_identifier(column):
            ids.append(column)
        else:
            features.append(column)

    size = _size(sheet, features, choices.size)
    for column in features:
        if column.name not in keep and (reason := _leak(sheet, column, y, column.name == size)):
            excluded[column.name] = reason
    features = [column for column in features if column.name not in excluded]
    if not features:
        reasons = "".join(f" {name!r}: {why}." for name, why in list(excluded.items())[:5])
        raise DataError(
            f"{sheet.name} has no metrics to learn from.{reasons} Add columns of metrics, or "
            "name one with --keep."
        )

    if not time and not group:
        time = _time(sheet, dated)
        group = None if time else _group(sheet, ids)
    excluded |= {column.name: "holds dates" for column in dated if column.name != time}
    if known and not time:
        if choices.label_known:
            sheet.notes.append(f"{known!r} is not used, as no time orders the rows. See --time.")
        excluded[known], known = "holds dates", None
    if group and group not in named_ids:
        ids = [*(column for column in ids if column.name != group), sheet.columns[group]]
    levels = {c.name: list(c.categories().categories) for c in features if not c.is_numeric}
    return Roles(
        ids=(*named_ids, *(column.name for column in identifiers.most_telling_first(ids))),
        size=size,
        time=time,
        label_known=known,
        group=group,
        features=tuple(column.name for column in features),
        categories=tuple(levels),
        levels=levels,
        excluded=excluded,
    )


def _matching(sheet: Sheet, patterns: Sequence[str], flag: str) -> set[str]:
    found = set()
    for pattern in patterns:
        found.update(sheet.matching(pattern) or [sheet.require(pattern, flag).name])
    return found


def _original(sheet: Sheet, column: Column) -> str | None:
    """The column that this one repeats, name and cells alike."""
    name, _, repeat = column.name.rpartition(".")
    is_copy = repeat.isdigit() and name in sheet.columns
    return name if is_copy and sheet.columns[name].text.equals(column.text) else None


def _size(sheet: Sheet, features: list[Column], asked: str | None) -> str | None:
    if asked is not None:
        if not _has_numbers(column := sheet.require(asked, "--size")):
            raise DataError(f"--size needs a column of numbers, and {column.name!r} is not one.")
        return column.name
    size = words.first_named(words.SIZES, [c.name for c in features if _has_numbers(c)])
    if size is None:
        sheet.notes.append("No column looks like a size in lines. Name one with --size.")
    elif words.squash(size) in words.ADDED and (sheet.columns[size].numbers.values % 1 > 0).any():
        sheet.notes.append(f"{size!r} holds fractions, so effort is relative and not in lines.")
    return size


def _has_numbers(column: Column) -> bool:
    return column.is_numeric and not np.isnan(column.numbers.values).all()


def _leak(sheet: Sheet, column: Column, y: NDArray[np.bool_], is_size: bool) -> str | None:
    if not column.is_numeric:
        return leaks.gives_away(_codes(column), y, ordered=False)
    values = column.numbers.values
    if not is_size and (reason := leaks.gives_away(values, y, ordered=True)):
        return reason
    if len(y) >= 10 and leaks.splits(values, y):
        sheet.notes.append(
            f"{column.name!r} alone parts the defective rows from the clean ones. If it was "
            "not known before the defects were, leave it out with --drop."
        )
    return None


def _codes(column: Column) -> NDArray[np.float64]:
    codes = np.asarray(column.categories().codes)
    return np.where(codes < 0, np.nan, codes)


def _time(sheet: Sheet, dated: list[Column]) -> str | None:
    usable = []
    for column in dated:
        try:
            if np.ptp(dates.read_times(column)):
                usable.append(column.name)
        except DataError as error:
            sheet.notes.append(f"Rows are not ordered by time, as {error}.")
    if len(usable) > 1:
        sheet.notes.append(
            f"Of the dates in {words.listing(usable)}, the first orders the rows. Choose "
            "another with --time."
        )
    return usable[0] if usable else None


def _label_known(sheet: Sheet, taken: set[str | None]) -> str | None:
    column = sheet.find("label_known")
    return None if column is None or column.name in taken else column.name


def _group(sheet: Sheet, ids: list[Column]) -> str | None:
    """Pooled releases repeat their modules, so a random split would test on training rows."""
    for means in (words.means_project, words.means_release):
        for column in ids:
            if means(column.name) and 2 <= column.distinct <= len(column) / _ROWS_PER_GROUP:
                sheet.notes.append(
                    f"Rows are grouped by the {column.distinct} values of {column.name!r}. "
                    "Choose another column with --group, or leave this one out with --drop."
                )
                return column.name
    return None
