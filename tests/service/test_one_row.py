"""The quick way for a single row must agree with the table readers."""

import json
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultcast.model.storage import model_from_bytes
from faultcast.service.one_row import OneRow

numbers = st.none() | st.booleans() | st.integers(-5, 10**6) | st.floats(0, 1e6)
rows = st.fixed_dictionaries(
    {
        "LOC": st.none() | st.integers(0, 10**6) | st.sampled_from(["12", "0.5", ""]),
        " Complexity": numbers,
        "comments": numbers,
        "language": st.sampled_from(["Go", " java ", "c", "Rust", "", "?", None, 3]),
    },
    optional={
        "File": st.sampled_from(["a.py", " b c ", "", "n/a", None, 7, "1.10"]),
        "owner": st.sampled_from(["ann", "2024-01-31", 4, None]),
        "bug": st.sampled_from([0, 1, 3, True, "no", None]),
    },
)


@pytest.fixture(scope="module")
def model(model_files):
    return model_from_bytes(model_files[0], "model")


@settings(max_examples=150)
@given(rows)
def test_a_row_is_read_as_a_file_of_it_is(model, tmp_path_factory, row):
    file = tmp_path_factory.getbasetemp() / "row.json"
    file.write_text(json.dumps([row]))
    ranking = model.rank(file)
    (expected,) = ranking.records(reasons=0)

    module = OneRow(model).read(row)

    np.testing.assert_array_equal(module.X, model.encode(ranking.table))
    assert module[1:] == (expected["id"], expected["lines"], expected["actual"])


@pytest.mark.parametrize("change", [{"loc": "1.234,5"}, {"loc": 10**400}, {"loc": {"all": 3}}])
def test_unusual_cells_are_left_to_the_table_readers(model, row, change):
    assert OneRow(model).read(row | change) is None


def test_a_row_never_enters_pandas(model, row):
    entered = set()
    OneRow(model).read(row)  # pyarrow looks for pandas once
    sys.setprofile(lambda frame, *_: entered.add(frame.f_globals.get("__name__", "")))
    try:
        model.predictor.probability(OneRow(model).read(row | {"loc": 7}).X)
    finally:
        sys.setprofile(None)

    assert "faultcast.service.one_row" in entered
    assert not [name for name in entered if name.startswith("pandas")]
