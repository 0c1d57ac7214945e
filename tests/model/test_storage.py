import json
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from faultcast import train
from faultcast.errors import ModelFileError
from faultcast.model import storage
from faultcast.model.storage import model_from_bytes, model_to_bytes


@pytest.fixture(scope="module")
def model(make_modules):
    return train(make_modules(100), "auto(n_estimators=2)").model


def resigned(model, change):
    """The file with its header changed, and a checksum to match."""
    arrays = safetensors.numpy.load(model_to_bytes(model))
    header = json.loads(arrays.pop("header").tobytes())
    del arrays["sha256"]
    change(header)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    return safetensors.numpy.save(arrays | {"sha256": storage._checksum(arrays)})


def test_a_loaded_model_saves_to_the_same_bytes(model):
    content = model_to_bytes(model)

    assert model_to_bytes(model_from_bytes(content, "m")) == content


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_any_cut_or_changed_byte_is_noticed(model, where, cut):
    content = bytearray(model_to_bytes(model))
    at = int(where * len(content))
    content[at] ^= 0x55

    with pytest.raises(ModelFileError, match=r"cut off|altered"):
        model_from_bytes(bytes(content[:at] if cut else content), "m")


def test_indices_are_checked_even_under_a_valid_checksum(model):
    inputs = model.predictor.form
    stray = replace(model.predictor, form=replace(inputs, column=inputs.column + 1))

    with pytest.raises(ModelFileError, match="known columns"):
        model_from_bytes(model_to_bytes(replace(model, predictor=stray)), "m")


def test_a_later_format_asks_for_an_upgrade(model):
    with pytest.raises(ModelFileError, match=r"format 2.*Upgrade"):
        model_from_bytes(resigned(model, lambda header: header.update(format=2)), "m")


@pytest.mark.parametrize("wrong", [None, "os.system", 7, [], {"kind": "eval", "fields": {}}])
@pytest.mark.parametrize("field", ["roles", "predictor", "profile", "seen", "classes"])
def test_a_header_of_another_shape_is_refused(model, field, wrong):
    content = resigned(model, lambda header: header["model"]["fields"].update({field: wrong}))

    with pytest.raises(ModelFileError, match="not a sound model"):
        model_from_bytes(content, "m")


@pytest.mark.parametrize(
    "change",
    [{"size": 0}, {"ids": "loc"}, {"features": ["loc"] * 4}, {"positive_value": float("nan")}],
)
def test_roles_of_another_shape_are_refused(model, change):
    content = resigned(model, lambda h: h["model"]["fields"]["roles"]["fields"].update(change))

    with pytest.raises(ModelFileError, match="not a sound model"):
        model_from_bytes(content, "m")
