"""The model file: arrays and a JSON header in a safetensors container. Loading runs no code."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import astuple, fields, is_dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from faultcast.errors import ModelFileError
from faultcast.files import write_atomically
from faultcast.forms import FORMS, Inputs
from faultcast.forms.base import require, require_array
from faultcast.model.decision import Calibration, Decision, Predictor
from faultcast.model.reasons import Profile
from faultcast.model.trained import Model
from faultcast.tables import Roles

FORMAT = 1
LARGEST_FILE = 2**31
DEEPEST = 32

_KINDS: dict[str, type] = {
    **FORMS,
    "model": Model,
    "roles": Roles,
    "predictor": Predictor,
    "decision": Decision,
    "calibration": Calibration,
    "profile": Profile,
}
_KIND_OF = {cls: kind for kind, cls in _KINDS.items()}
Arrays = dict[str, np.ndarray]


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write the model whole or not at all."""
    write_atomically(path, model_to_bytes(model))


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model file, checking its checksum and every index in it."""
    return model_from_bytes(read_model_file(path), os.fspath(path))


def read_model_file(path: str | os.PathLike[str]) -> bytes:
    if not Path(path).exists():
        raise ModelFileError(f"There is no model file {path}. Make one with faultcast train.")
    if Path(path).stat().st_size > LARGEST_FILE:
        raise ModelFileError(f"{path} is over 2 GiB, the limit for a model file.")
    return Path(path).read_bytes()


def model_to_bytes(model: Model) -> bytes:
    return pack(model)


def model_from_bytes(content: bytes, name: str) -> Model:
    return unpack(content, name, _checked)


def pack(value: Any) -> bytes:
    """A model, or any tuple of its parts, arrays and plain dictionaries."""
    arrays: Arrays = {}
    header = {"format": FORMAT, "model": _flatten(value, arrays)}
    arrays["header"] = np.frombuffer(json.dumps(header, allow_nan=False).encode(), np.uint8)
    return safetensors.numpy.save(arrays | {"sha256": _checksum(arrays)})


def unpack[Checked](content: bytes, name: str, check: Callable[[Any], Checked]) -> Checked:
    """Undo `pack`. ``check`` returns the value, or raises `ValueError` if it is not safe to use."""
    try:
        arrays = safetensors.numpy.load(content)
        checksum, header = arrays.pop("sha256"), arrays["header"]
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelFileError(
            f"{name} is not a faultcast model, or it was cut off. Copy or train it again."
        ) from error
    if not np.array_equal(checksum, _checksum(arrays)):
        raise ModelFileError(f"{name} was altered after it was saved. Copy or train it again.")
    try:
        document = json.loads(header.tobytes(), parse_constant=_refuse)
        if (version := document["format"]) == FORMAT:
            return check(_rebuild(document["model"], arrays, 0))
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise ModelFileError(f"{name} is not a sound model ({error}). Train it again.") from error
    raise ModelFileError(
        f"{name} has format {version}, and this faultcast reads format {FORMAT}. Upgrade faultcast."
    )


def _refuse(constant: str) -> None:
    raise ValueError(f"expected no {constant}")


def _checksum(arrays: Arrays) -> np.ndarray:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(array.tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


def _flatten(value: Any, arrays: Arrays) -> Any:
    """``value`` as JSON, with its arrays moved to ``arrays``."""
    if isinstance(value, np.ndarray):
        arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
        return {"array": name}
    if is_dataclass(value):
        if type(value) not in _KIND_OF:
            raise ModelFileError(
                f"{type(getattr(value, 'estimator', value)).__name__} cannot be saved: a model "
                "file holds plain data and never code. faultcast's own methods can be saved, and "
                "so can scikit-learn's trees, forests and logistic regression, alone or after "
                "samplers."
            )
        parts = {
            field.name: _flatten(getattr(value, field.name), arrays) for field in fields(value)
        }
        return {"kind": _KIND_OF[type(value)], "fields": parts}
    if isinstance(value, tuple):
        return [_flatten(item, arrays) for item in value]
    if isinstance(value, dict):
        return {"plain": value}
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(stored: Any, arrays: Arrays, depth: int) -> Any:
    require(depth <= DEEPEST, f"at most {DEEPEST} levels")
    match stored:
        case {"array": name}:
            return arrays.pop(name)  # each serves once, so a small file cannot stand for a huge one
        case {"kind": kind, "fields": parts}:
            return _KINDS[kind](**{k: _rebuild(v, arrays, depth + 1) for k, v in parts.items()})
        case {"plain": dict(plain)}:
            return plain
        case list():
            return tuple(_rebuild(item, arrays, depth + 1) for item in stored)
    return stored


def _checked(model: Model) -> Model:
    roles = model.roles
    require(isinstance(model, Model) and isinstance(model.record, dict), "a model")
    require(isinstance(roles.levels, dict) and isinstance(roles.excluded, dict), "roles")
    lists = [roles.features, roles.ids, roles.categories, *roles.levels.values()]
    require([isinstance(names, tuple | list) for names in lists], "lists of names")
    texts = [model.method, roles.positive, *roles.excluded.values(), *chain(*lists)]
    require([isinstance(text, str) for text in texts], "names to be text")
    named = roles.label, roles.positive_value, roles.size, roles.time, roles.group
    require([isinstance(name, str | None) for name in (*named, roles.label_known)], "single names")
    require(len(set(roles.features)) == len(roles.features), "columns with different names")
    require(set(roles.levels) == set(roles.categories) <= set(roles.features), "known categories")
    require(len(model.classes) == len(model.classes_) == 2, "two classes")
    require_array(model.seen, "seen", np.uint32, (None,))
    model.profile.check(len(roles.features))
    for predictor in (model.predictor, model.baseline):
        require(isinstance(predictor.form, Inputs), "inputs")
        predictor.form.check(len(roles.features))
        require(0 <= predictor.decision.threshold <= 1, "a threshold from 0 to 1")
        require(0 <= (predictor.decision.share or 0) <= 1, "a share from 0 to 1")
        if (curve := predictor.decision.calibration) is not None:
            require(min(curve.margin, curve.width, curve.slope) > 0, "a rising calibration")
            require(np.isfinite(astuple(curve)), "a finite calibration")
    return model
