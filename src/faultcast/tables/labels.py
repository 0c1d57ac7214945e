"""Which column says whether a module was defective, and how it says so."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faultcast.errors import DataError
from faultcast.tables import words
from faultcast.tables.columns import Column, fold
from faultcast.tables.sheet import Sheet

_DEFECTIVE = {"buggy", "bug", "defective", "defect", "faulty", "fault", "defectprone", "faultprone"}
_CLEAN = {"clean", "bugfree", "defectfree", "faultfree"} | {
    negation + word for negation in ("no", "non", "not") for word in _DEFECTIVE
}
_YES = {"y", "yes", "t", "true", "1", "positive", "fail", "failed", "broken"} | _DEFECTIVE
_NO = {"n", "no", "f", "false", "0", "negative", "ok", "none", "pass", "passed"} | _CLEAN


@dataclass(frozen=True)
class Label:
    """A label column once read. ``defective`` is false wherever ``known`` is."""

    name: str
    rule: str
    defective: NDArray[np.bool_]
    known: NDArray[np.bool_]
    is_count: bool = False

    def agrees_with(self, other: Label) -> bool:
        return bool((self.defective == other.defective)[self.known & other.known].all())


def read_label(column: Column, positive: str | None = None) -> Label:
    """Read yes or no, a count of defects, or whether each cell is ``positive``."""
    name, cells = column.name, column.categories()
    levels, codes = list(cells.categories), np.asarray(cells.codes)
    if not levels:
        raise DataError(f"The label {name!r} is empty.")
    # Numbers are compared by value, so that 1 is 1.0.
    numbers = np.full(len(levels) + 1, np.nan)
    numbers[codes] = column.numbers.values
    spelt = [
        words.squash(fold(level)) if np.isnan(number) else f"{number:g}"
        for level, number in zip(levels, numbers, strict=False)
    ]

    def label(chosen: list[bool], rule: str) -> Label:
        defective = np.array([*chosen, False])[codes]
        return Label(name, f"{name} {rule}", defective, codes >= 0, is_count=rule == "> 0")

    if positive is not None:
        wanted = fold(positive.strip())
        same = [wanted in (fold(level), word) for level, word in zip(levels, spelt, strict=True)]
        return label(same, f"= {positive}")
    is_yes_or_no = set(spelt) <= _YES | _NO or set(spelt) == {"-1", "1"}
    if is_yes_or_no and words.means_no_defects(name) and not set(spelt) <= _DEFECTIVE | _CLEAN:
        problem = "seems to mark the modules without defects"
    elif is_yes_or_no:
        meant = [level for level, word in zip(levels, spelt, strict=True) if word in _YES]
        rule = f"= {' or '.join(meant)}" if meant else f"is not {levels[0]}"
        return label([word in _YES for word in spelt], rule)
    elif (numbers[:-1] >= 0).all():
        return label(list(numbers[:-1] > 0), "> 0")
    else:
        unknown = [
            level
            for level, word, number in zip(levels, spelt, numbers, strict=False)
            if word not in _YES | _NO and not number >= 0
        ]
        problem = f"holds {words.listing(unknown or levels, 4)}, not yes, no or a count of defects"
    raise DataError(
        f"The label {name!r} {problem}. Say which value means defective with --positive, or "
        "correct the cells."
    )


def label_candidates(sheet: Sheet) -> list[Column]:
    """The columns that could be the label by their names or their words, the likeliest only."""
    plain, qualified = [], []
    for name, column in sheet.columns.items():
        if words.means_all_defects(name) or (words.means_label(name) and _is_verdict(column)):
            plain.append(column)
        elif words.tells_of_defects(name):
            qualified.append(column)
    return plain or [c for c in sheet.columns.values() if _says_defective(c)] or qualified


def is_another_label(column: Column) -> bool:
    """Whether a column that was not chosen as the label also seems to give a verdict."""
    if words.tells_of_defects(column.name) or words.means_no_defects(column.name):
        return True
    if words.means_label(column.name) and column.is_numeric and column.distinct == 2:
        return True
    return _says_defective(column)


def _is_verdict(column: Column) -> bool:
    """A column called ``class`` may as well hold class names."""
    return column.distinct <= 2 or (words.squash(column.name) != "class" and column.is_numeric)


def _says_defective(column: Column) -> bool:
    if column.is_numeric or column.distinct > 6 or words.tells_of_history(column.name):
        return False
    return {words.squash(level) for level in column.categories().categories} <= _DEFECTIVE | _CLEAN


def find_label(sheet: Sheet, name: str | None = None, positive: str | None = None) -> Label:
    """The named label, or the only one that the sheet offers."""
    candidates = label_candidates(sheet) if name is None else [sheet.require(name, "--label")]
    labels, failures = [], []
    for column in candidates:
        try:
            labels.append(read_label(column, positive))
        except DataError as error:
            failures.append(error)
    if positive is not None:
        labels = [label for label in labels if label.defective.any()] or labels
    if name is None:
        labels = [label for label in labels if _is_whole(sheet.columns[label.name])]
    if not labels:
        raise DataError(f"{sheet.name}: {failures[0]}") if failures else _no_label(sheet)
    if not all(label.agrees_with(labels[0]) for label in labels):
        raise DataError(
            f"{sheet.name} has several columns that could be the label, and they disagree: "
            f"{words.listing(label.name for label in labels)}. Choose one with --label."
        )
    return min(labels, key=lambda label: (-label.known.sum(), label.is_count))


def find_label_among_others(sheet: Sheet, name: str | None, positive: str | None) -> Label:
    """As `find_label`, where ``positive`` may have been meant for a file spelt differently."""
    label = find_label(sheet, name, positive)
    if positive is not None and not label.defective.any():
        with suppress(DataError):
            usual = find_label(sheet, name)
            if 0 < usual.defective.sum() < usual.known.sum():
                return usual
    return label


def _is_whole(column: Column) -> bool:
    """A density or a predicted probability is no count of defects."""
    return not (column.numbers.values % 1 > 0).any()


def _no_label(sheet: Sheet) -> DataError:
    likely = [name for name, column in sheet.columns.items() if column.distinct == 2]
    choices = "Columns with two values" if likely else "Its last columns"
    return DataError(
        f"{sheet.name} has no column that clearly says which modules were defective. Name it "
        f"with --label. {choices}: {words.listing(likely or list(sheet.columns)[-8:])}."
    )
