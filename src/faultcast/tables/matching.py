"""Tables to predict on, which must give the columns that a model was trained with."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from faultcast.errors import DataError, did_you_mean
from faultcast.tables import dates, identifiers, words
from faultcast.tables.columns import Column, to_cells
from faultcast.tables.features import effort, feature_frame
from faultcast.tables.labels import Label, find_label_among_others, label_candidates
from faultcast.tables.reading import Source, read_sheet
from faultcast.tables.sheet import Sheet, as_names, build_sheet
from faultcast.tables.table import Roles, Table


def load_like(
    source: Source, roles: Roles, *, label: str | None = None, id: str | Iterable[str] = ()
) -> Table:
    """Read every row of ``source`` with the features of a training table.

    ``y`` is None unless every row has a usable label. The result's roles name the label and
    identifiers that this source has.
    """
    sheet = read_sheet(source, lambda sheet: all(map(sheet.find, roles.features)))
    features = _features(sheet, roles)
    rest = sheet.without(set(features.values()))
    found = _label(sheet if label else rest, roles, label)
    named = [sheet.require(name, "--id") for name in as_names(id)]
    ids = named or identifying_columns(rest, roles, found)
    levels = {name: roles.levels.get(name, ()) for name in roles.categories}
    group = sheet.find(roles.group) if roles.group else None
    return Table(
        name=sheet.name,
        y=found.defective if found else None,
        ids=identifiers.row_names(ids, every=bool(named)),
        rows=np.arange(len(sheet)),
        lines=effort(sheet, roles.size),
        times=_times(sheet, roles),
        groups=group.strings() if group else None,
        sources=np.zeros(len(sheet), np.intp),
        roles=replace(
            roles,
            label=found.name if found else None,
            positive=found.rule if found else "",
            ids=tuple(column.name for column in ids),
        ),
        X=feature_frame(features, levels, sheet.notes),
        notes=tuple(sheet.notes),
    )


def as_features(frame: pd.DataFrame) -> pd.DataFrame:
    """Type every column as a feature: float64 if it holds numbers, a category if not."""
    cells = [to_cells(values) for _, values in frame.items()]
    columns = build_sheet("the DataFrame", list(frame.columns), cells).columns
    return feature_frame(columns, {n: () for n, c in columns.items() if not c.is_numeric}, [])


def _features(sheet: Sheet, roles: Roles) -> dict[str, Column]:
    features = sheet.find_all(roles.features)
    if missing := [name for name in roles.features if name not in features]:
        spare = sheet.without(set(features.values())).columns
        hint = did_you_mean(missing[0], spare) if len(missing) == 1 and spare else ""
        remedy = f"{hint} Then rename it." if hint.endswith("?") else "Add what is missing."
        raise DataError(
            f"{sheet.name} lacks {words.count(len(missing), 'column')} that the model was "
            f"trained on: {words.listing(missing, 20)}. {remedy} Or train again with --drop."
        )
    for name, column in features.items():
        values, strays, _ = column.numbers
        if name not in roles.categories and len(strays) and np.isnan(values).all():
            raise DataError(
                f"{name!r} held numbers in training, but in {sheet.name} it holds only text, such "
                f"as {words.listing([column.text[strays[0]].as_py()])}. Correct or empty the cells."
            )
    return features


def _label(sheet: Sheet, roles: Roles, name: str | None) -> Label | None:
    if name is None and roles.label is not None and sheet.find(roles.label):
        name = roles.label
    if name is None:
        # What training set aside, such as a count of major bugs, is not the label now either.
        aside = {sheet.find(name) for name in roles.excluded if not words.means_all_defects(name)}
        sheet = sheet.without({*aside, *map(sheet.find, roles.ids)})
        if not label_candidates(sheet):
            return None
    try:
        label = find_label_among_others(sheet, name, roles.positive_value)
    except DataError as error:
        sheet.notes.append(f"The predictions are not scored. {error}")
        return None
    if blank := int((~label.known).sum()):
        sheet.notes.append(
            f"The predictions are not scored, as {label.name!r} is blank in "
            f"{words.count(blank, 'row')}."
        )
        return None
    return label


def identifying_columns(sheet: Sheet, roles: Roles, label: Label | None) -> list[Column]:
    """Training's identifiers, since a few rows cannot show which columns tell rows apart."""
    known = [column for name in roles.ids if (column := sheet.find(name)) is not None]
    if known and known[0] is sheet.find(roles.ids[0]):
        start = sheet.find("start_line")  # tells apart functions of one name
        return known if start is None or start in known else [*known, start]
    others = (roles.label, roles.time, label and label.name, *roles.excluded)
    taken = {sheet.find(name) for name in others if name}
    spare = [c for c in sheet.without(taken).columns.values() if not dates.holds_dates(c)]
    # Any text will do: no category of this file is a feature.
    named = [
        column for column in spare if not column.is_numeric or identifiers.is_identifier(column)
    ]
    return identifiers.most_telling_first(named)


def _times(sheet: Sheet, roles: Roles) -> NDArray[np.float64] | None:
    with suppress(DataError):
        if roles.time and (column := sheet.find(roles.time)):
            return dates.read_times(column)
    return None
