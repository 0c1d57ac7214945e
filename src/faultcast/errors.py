"""Errors that a user can act on. The command line prints them without a traceback."""

import difflib
import importlib
import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from types import ModuleType
from typing import cast


class FaultcastError(Exception):
    """Says what was found, why it cannot work and what to try."""


class DataError(FaultcastError, ValueError):
    """A table cannot be read, or cannot support what was asked of it."""


class SettingsError(FaultcastError, ValueError):
    """A method name, flag or setting is not valid."""


class ModelFileError(FaultcastError, ValueError):
    """A model cannot be saved, or a file is not a whole, unaltered model."""


class RepositoryError(FaultcastError, ValueError):
    """A repository or revision cannot be read, or cannot support what was asked of it."""


class FitError(FaultcastError, RuntimeError):
    """Training went wrong numerically, so there is no result to pass on."""


class MissingExtraError(FaultcastError, ImportError):
    """A feature needs an optional dependency."""


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence naming the nearest valid spelling, or all of them if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = list(by_folded.values())
    return f"Choose from: {', '.join(names[:30])}{', ...' * (len(names) > 30)}."


def import_extra(module: str, *, extra: str, feature: str) -> ModuleType:
    """Import an optional dependency, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs the '{extra}' extra. In your clone of faultcast, run: "
            f'pip install ".[{extra}]"'
        ) from error


def check_number(
    name: str, value: object, low: float, high: float = math.inf, *, whole: bool = False
) -> None:
    """Require a setting to be a finite number from ``low`` to ``high``, both included."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= cast(float, value) <= high and value != math.inf):
        allowed = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:,.12g}"
        raise SettingsError(f"{name} must be a {'whole ' * whole}number {allowed}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Require a setting to be one of ``choices``."""
    if value not in list(choices):
        raise SettingsError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
