"""A changed model file with a matching checksum is refused, or works in every output.

python fuzz/model_file.py -max_total_time=60 -len_control=0 -max_len=60
"""

import json
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import atheris
import numpy as np
import pandas as pd
import safetensors.numpy

with atheris.instrument_imports(include=["faultcast.model.storage"]):
    from faultcast.errors import FaultcastError
    from faultcast.model import storage
    from faultcast.report.ranking import render

SAMPLES = Path(__file__).parents[1] / "tests/formats/1"
ARRAYS = safetensors.numpy.load((SAMPLES / "model.faultcast").read_bytes())
ROWS = pd.read_csv(SAMPLES / "modules.csv").head(8)
NUMBERS = [0, -1, 1, 2, 2**31 - 1, 1e-320, 1e308, -1e308, np.nan, np.inf]
VALUES = [*NUMBERS, 10**400, None, True, "", "\ud800", "loc", [], [[]], {}, {"plain": {}}]


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutated(data: bytes) -> bytes:
    pick = atheris.FuzzedDataProvider(data).PickValueInList
    arrays = {name: array.copy() for name, array in ARRAYS.items() if name.isdigit()}
    header = json.loads(ARRAYS["header"].tobytes())
    spots = list(places(header))
    for _ in range(pick([1, 2, 3])):
        (container, key), (other, other_key) = pick(spots), pick(spots)
        array = arrays[name := pick(sorted(arrays))]
        match pick(["value", "graft", "cell", "length"]):
            case "value":
                container[key] = pick(VALUES)
            case "graft":
                container[key] = json.loads(json.dumps(other[other_key]))
            case "cell" if array.size:
                with np.errstate(all="ignore"):
                    number = np.array(pick(NUMBERS)).astype(array.dtype)
                array.flat[pick(list(range(array.size)))] = number
            case "length":
                arrays[name] = array[1:].copy()
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    return safetensors.numpy.save(arrays | {"sha256": storage._checksum(arrays)})


def check(data: bytes) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ranking = storage.model_from_bytes(mutated(data), "sample").rank(ROWS)
            for format in ("json", "csv", "table"):
                render(ranking, format).encode()
    except FaultcastError:
        return
    assert ((ranking.probability >= 0) & (ranking.probability <= 1)).all()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
