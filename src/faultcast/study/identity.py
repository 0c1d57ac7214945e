"""Telling whether a method is still the one that a stored result came from."""

import hashlib
import io
import json
import pickle
import pkgutil
import platform
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from faultcast._version import __version__

_NOT_CODE = {"__doc__", "__firstlineno__"}


def key_of(*parts: Any) -> bytes:
    """A digest of values that JSON can hold."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def fingerprint(thing: Any, *, trust_code: bool = False) -> str | None:
    """A digest of an object's classes, functions and values, or ``None`` if it may hide a change.

    A released library's code is known by its version. Any other code can change unseen, along
    with whatever it calls, so it has no fingerprint unless the caller trusts it by its name.
    """
    stream = io.BytesIO()
    try:
        _Describer(stream, trust_code).dump(thing)
    except Exception:  # unknown code, or any of the ways in which an object resists pickling
        return None
    return hashlib.sha256(stream.getvalue()).hexdigest()


class _Describer(pickle.Pickler):
    """Pickle only as a walk over everything in an object. The bytes are hashed, never loaded."""

    def __init__(self, stream: io.BytesIO, trust_code: bool) -> None:
        super().__init__(stream, protocol=5)
        self.trust_code = trust_code
        self.fast = True  # no memo, so that equal values look alike whether shared or not

    def persistent_id(self, thing: Any) -> str | None:
        if not isinstance(thing, type | FunctionType):
            return None
        name = f"{thing.__module__}:{thing.__qualname__}"
        if release := _release(thing, name):
            return f"{name} {release}"
        if self.trust_code and isinstance(thing, type):
            return f"{name} {list(_own_code(thing, set()))}"
        if self.trust_code and isinstance(thing, FunctionType):
            # Closures and lambdas share their names, and differ in what they hold and do.
            cells = [cell.cell_contents for cell in thing.__closure__ or ()]
            held = cells, thing.__defaults__, thing.__kwdefaults__, list(_own_code(thing, set()))
            if state := fingerprint(held, trust_code=True):
                return f"{name} {state}"
        raise pickle.PicklingError(f"{name} is not part of a released library")


def _own_code(thing: Any, seen: set[int]) -> Iterator[object]:
    """The user's code in a class or function, with the functions and constants that it names.

    So a cell that was edited and run again is noticed, even if its version was left as it was.
    """
    thing = getattr(thing, "__func__", getattr(thing, "fget", thing))  # static methods, properties
    if isinstance(thing, int | float | str):
        yield thing
    if not isinstance(thing, type | FunctionType) or id(thing) in seen:
        return
    seen.add(id(thing))
    if _is_installed(thing):
        return
    if isinstance(thing, type):
        parts = [*thing.__bases__, *(v for k, v in vars(thing).items() if k not in _NOT_CODE)]
    else:
        parts, codes = [], [thing.__code__]
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
            constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
            steady = [sorted(map(repr, c)) if isinstance(c, frozenset) else c for c in constants]
            yield code.co_code, code.co_names, steady
            parts += map(thing.__globals__.get, code.co_names)
    for part in parts:
        yield from _own_code(part, seen)


def _is_installed(code: type | FunctionType) -> bool:
    module = code.__module__ or ""
    file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    if module.partition(".")[0] in {"faultcast", *sys.stdlib_module_names}:
        return True
    return bool({"site-packages", "dist-packages"} & set(file.parts))


def _release(code: type | FunctionType, name: str) -> str | None:
    package = code.__module__.partition(".")[0]
    if package == "builtins":
        return "builtin"
    if "<" in name or pkgutil.resolve_name(name) is not code:  # a closure, lambda or wrapper
        return None
    if package == "faultcast":
        return __version__
    if package in sys.stdlib_module_names:
        return platform.python_version()
    return getattr(sys.modules[package], "__version__", None) if _is_installed(code) else None
