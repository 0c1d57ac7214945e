"""Tables to train on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from faultcast.errors import DataError
from faultcast.tables import dates, identifiers, words
from faultcast.tables.columns import StackedColumn
from faultcast.tables.features import effort, feature_frame
from faultcast.tables.labels import Label, find_label, find_label_among_others, label_candidates
from faultcast.tables.reading import Source, read_sheet
from faultcast.tables.roles import Choices, assign_roles
from faultcast.tables.sheet import Sheet, as_names
from faultcast.tables.table import Roles, Table

Times = NDArray[np.float64] | None


def load_table(
    source: Source,
    *more_sources: Source,
    label: str | None = None,
    positive: object = None,
    keep: str | Iterable[str] = (),
    drop: str | Iterable[str] = (),
    id: str | Iterable[str] = (),
    time: str | None = None,
    label_known: str | None = None,
    group: str | None = None,
    size: str | None = None,
) -> Table:
    """Read labelled modules, and find what each column is for.

    Parameters
    ----------
    source, *more_sources : path, str or DataFrame
        Files, ``"-"`` for standard input, or names from `datasets`. Several are stacked.
    label, positive : str, optional
        The column that says which modules were defective, and the value that means so.
    keep, drop : str or list of str
        Names or shell patterns of columns that must, or must not, be features. ``keep`` wins.
    id : str or list of str
        Columns that name the rows.
    time, group : str, optional
        The column to split by when quality is estimated.
    label_known : str, optional
        The column that says when each label was known, if it is not called ``label_known``.
    size : str, optional
        The column of lines of code.
    """
    sheets = [read_labelled(each, label) for each in (source, *more_sources)]
    value = None if positive is None else str(positive)
    labels = _find_labels(sheets, label, value)
    y = np.concatenate([each.defective[each.known] for each in labels])
    rows = [np.flatnonzero(each.known) for each in labels]
    sheet, unshared = _stack([_labelled(*pair) for pair in zip(sheets, labels, strict=True)])
    rule = "; ".join(dict.fromkeys(each.rule for each in labels))
    _require_both_classes(sheet.name, y, rule)

    settled = {name.casefold() for name in unshared}
    dropped = [name for name in as_names(drop) if name.casefold() not in settled]
    choices = Choices(as_names(keep), dropped, as_names(id), time, group, size, label_known)
    _refuse_second_role(labels[0].name, choices)
    roles = assign_roles(sheet, y, choices)
    roles = replace(
        roles,
        label=labels[0].name,
        positive=rule,
        positive_value=value,
        excluded=roles.excluded | dict.fromkeys(unshared, "not in every table"),
    )
    columns = sheet.columns
    times, known = _times(sheet, roles)
    shown = roles.ids[: len(choices.id)] or roles.ids
    return Table(
        name=sheet.name,
        ids=identifiers.row_names([columns[name] for name in shown], every=bool(choices.id)),
        lines=effort(sheet, roles.size),
        groups=columns[roles.group].strings() if roles.group else None,
        X=feature_frame(
            {name: columns[name] for name in roles.features}, roles.levels, sheet.notes
        ),
        y=y,
        rows=np.concatenate(rows),
        times=times,
        label_known=known,
        sources=np.repeat(np.arange(len(rows)), [len(part) for part in rows]),
        roles=roles,
        notes=tuple(dict.fromkeys(sheet.notes)),
    )


def read_labelled(source: Source, label: str | None = None) -> Sheet:
    """Read one source. Of a workbook, take the sheet whose label has been filled in."""

    def has_labels(sheet: Sheet) -> bool:
        found = label_candidates(sheet) if label is None else [sheet.find(label)]
        return any(column and column.distinct for column in found) and len(sheet.columns) > 2

    return read_sheet(source, has_labels)


def _times(sheet: Sheet, roles: Roles) -> tuple[Times, Times]:
    """When each row was measured, and when its label was known."""
    if roles.time is None:
        return None, None
    try:
        times = dates.read_times(sheet.columns[roles.time])
    except DataError as error:
        raise DataError(f"--time cannot order the rows of {sheet.name}, as {error}.") from None
    if roles.label_known is None:
        return times, None
    try:
        return dates.read_windows(sheet.columns[roles.time], sheet.columns[roles.label_known])
    except DataError as error:
        raise DataError(
            f"{roles.label_known!r} cannot say when the labels of {sheet.name} were known, as "
            f"{error}. Write it as {roles.time!r} is written, or leave it out with --drop."
        ) from None


def _find_labels(sheets: Sequence[Sheet], name: str | None, positive: str | None) -> list[Label]:
    """Each sheet's label. What the user named need only fit some of several sheets."""
    if name is not None and not any(sheet.find(name) for sheet in sheets):
        sheets[0].require(name, "--label")
    names = [name if name is not None and sheet.find(name) else None for sheet in sheets]
    pairs = list(zip(sheets, names, strict=True))
    labels = [find_label(*pair, positive) for pair in pairs]
    if positive is None or not any(label.defective.any() for label in labels):
        return labels
    return [find_label_among_others(*pair, positive) for pair in pairs]


def _labelled(sheet: Sheet, label: Label) -> Sheet:
    """The rows that have a label, without the label itself."""
    columns = {name: column for name, column in sheet.columns.items() if name != label.name}
    if not label.known.all():
        rows = np.flatnonzero(label.known)
        columns = {name: column.take(rows) for name, column in columns.items()}
        sheet.notes.append(
            f"Left out {words.count(len(sheet) - len(rows), 'row')} of {sheet.name} where "
            f"{label.name!r} is blank."
        )
    return replace(sheet, columns=columns)


def _stack(sheets: Sequence[Sheet]) -> tuple[Sheet, list[str]]:
    """One sheet of the columns that all share, and the names of the others."""
    if len(sheets) == 1:
        return sheets[0], []
    found = [sheet.find_all(sheets[0].columns) for sheet in sheets]
    shared = [name for name in sheets[0].columns if all(name in each for each in found)]
    if not shared:
        raise DataError(
            f"{words.listing(sheet.name for sheet in sheets)} share no column but the label. "
            "Only tables of the same metrics can be stacked."
        )
    columns = {name: StackedColumn([each[name] for each in found]) for name in shared}
    used = {part for column in columns.values() for part in column.parts}
    unshared = [c.name for sheet in sheets for c in sheet.columns.values() if c not in used]
    names = [sheet.name for sheet in sheets]
    title = " + ".join(names) if len(names) <= 3 else f"{names[0]} + {len(names) - 1} more"
    notes = [note for sheet in sheets for note in sheet.notes]
    return Sheet(title, dict(columns), notes), list(dict.fromkeys(unshared))


def _require_both_classes(name: str, y: NDArray[np.bool_], rule: str) -> None:
    if y.all() or not y.any():
        raise DataError(
            f"{'Every' if y.any() else 'No'} labelled row of {name} is defective ({rule}), and a "
            "model must see both defective and clean modules. Check --label and --positive, "
            "fill in any blank labels, or add another release."
        )


def _refuse_second_role(label: str, choices: Choices) -> None:
    for flag, names in vars(choices).items():
        if label.casefold() in map(str.casefold, as_names(names)):
            flag = flag.replace("_", "-")
            raise DataError(
                f"{label!r} is the label, so it cannot also be given to --{flag}. If another "
                "column is the label, name it with --label."
            )
