"""Telling whether a method is still the one that a stored result came from."""

import hashlib
import io
import json
import pickle
import pkgutil
import platform
import sys
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from faultcast._version import __version__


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
        if (release := _release(thing, name)) or (self.trust_code and isinstance(thing, type)):
            return f"{name} {release}"
        if self.trust_code and isinstance(thing, FunctionType):
            # Closures and lambdas share their names, and differ in what they hold and do.
            code, cells = thing.__code__, [cell.cell_contents for cell in thing.__closure__ or ()]
            constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
            held = cells, thing.__defaults__, thing.__kwdefaults__, code.co_code, code.co_names
            if state := fingerprint((held, constants), trust_code=True):
                return f"{name} {state}"
        raise pickle.PicklingError(f"{name} is not part of a released library")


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
    file = Path(getattr(sys.modules[code.__module__], "__file__", None) or "")
    version = getattr(sys.modules[package], "__version__", None)
    return version if {"site-packages", "dist-packages"} & set(file.parts) else None
