"""Giving a model the columns that it was trained with."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from faultcast.errors import DataError
from faultcast.tables import Roles, as_features, describe_column, load_like, load_table


@pytest.fixture
def trained(modules):
    return load_table(modules)


def test_columns_match_in_any_order_or_case_and_extra_ones_are_ignored(modules, trained):
    frame = modules.assign(team=modules.team.str.upper(), extra=1).iloc[:, ::-1]

    table = load_like(frame.rename(columns=str.upper), trained.roles)

    pd.testing.assert_frame_equal(table.X, trained.X)
    assert_array_equal(table.y, trained.y)
    assert_array_equal(table.ids, modules.file)


def test_missing_columns_are_named(modules, trained):
    with pytest.raises(DataError, match=r"lacks 2 columns.*'loc', 'team'"):
        load_like(modules.drop(columns=["team", "loc"]), trained.roles)


def test_names_that_differ_only_in_case_are_never_confused():
    roles = Roles(features=("n1", "N1"))

    assert load_like(pd.DataFrame({"N1": [9], "n1": [2]}), roles).X.to_numpy().tolist() == [[2, 9]]
    with pytest.raises(DataError, match="'n1'"):
        load_like(pd.DataFrame({"N1": [9]}), roles)


@pytest.mark.parametrize("heading", ["file", "Path", "Komponente"])
def test_one_row_gets_its_name_and_the_training_types(heading, trained, saved):
    table = load_like(saved(f"{heading},loc,ratio,team\nnew.py,12,,7\n"), trained.roles)

    assert (list(table.ids), table.y, table.notes) == (["new.py"], None, ())
    assert_array_equal(table.X[["loc", "ratio"]], [[12, np.nan]])
    assert list(table.X.team.cat.categories) == ["7"]


def test_a_row_of_missing_values_is_kept(trained):
    frame = pd.DataFrame([dict.fromkeys(["loc", "ratio", "team"])])

    table = load_like(frame, trained.roles)

    assert table.X.isna().all(axis=None)
    assert (len(table), table.lines, table.ids) == (1, None, None)


def test_a_column_of_text_in_place_of_numbers_is_refused(modules, trained):
    with pytest.raises(DataError, match=r"'loc' held numbers.*'large'"):
        load_like(modules.assign(loc="large"), trained.roles)


@pytest.mark.parametrize("bugs", [[1, None] * 30, "unknown", None])
def test_an_unusable_label_only_stops_the_scoring(bugs, modules, trained):
    table = load_like(modules.assign(bugs=bugs), trained.roles)

    assert (len(table), table.y) == (60, None)
    assert "not scored" in table.notes[0]


def test_a_misspelt_label_only_stops_the_scoring(modules, trained):
    table = load_like(modules, trained.roles, label="bgus")

    assert table.y is None
    assert "Did you mean 'bugs'?" in table.notes[0]


def test_a_label_under_another_name_is_found(modules, trained):
    table = load_like(modules.rename(columns={"bugs": "defects"}), trained.roles)

    assert table.roles.positive == "defects > 0"
    assert_array_equal(table.y, trained.y)


def test_a_column_excluded_in_training_is_not_taken_for_the_label(modules):
    frame = modules.assign(major_bugs=modules.bugs // 2)

    assert load_like(frame.drop(columns="bugs"), load_table(frame).roles).y is None


def test_the_positive_value_of_training_is_applied_again(modules):
    frame = modules.assign(bugs=np.where(modules.bugs > 0, "N", "Y")).rename(columns={"bugs": "qa"})
    roles = load_table(frame, label="qa", positive="N").roles

    assert_array_equal(load_like(frame, roles).y, modules.bugs > 0)
    assert not load_like(frame[1:4], roles).y.any()


def test_as_features_types_every_column_and_finds_no_roles():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None], "Int64"),
            "bugs": [True, False],
            "file": ["a.py", None],
            "written": ["1.5", "inf"],
            "coded": pd.Categorical([2, 1]),
        },
        index=["x", "y"],
    )

    X = as_features(frame)

    assert list(X.columns) == ["0", "bugs", "file", "written", "coded"]
    assert_array_equal(X.select_dtypes(float), [[1, 1, 1.5], [np.nan, 0, np.nan]])
    assert (list(X.file.cat.categories), list(X.coded)) == (["a.py"], ["2", "1"])


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("CYCLOMATIC_COMPLEXITY", "cyclomatic complexity"),
        ("v(g)", "cyclomatic complexity"),
        ("numberOfLinesOfCode", "number of lines of code"),
        ("ck_oo_cbo", "coupling between objects"),
        ("NBD_max", "maximum nesting depth"),
        ("la", "lines added"),
        ("__", "__"),
    ],
)
def test_column_names_are_put_in_plain_words(name, plain):
    assert describe_column(name) == plain


def test_heavy_libraries_load_only_when_used():
    script = """
import sys
from faultcast.tables import datasets, describe_column
assert datasets() and "pandas" not in sys.modules
from faultcast.tables import load_table
load_table("example/release-1")
print(*{"pooch", "clevercsv", "arff", "python_calamine", "sklearn", "scipy"} & set(sys.modules))
"""

    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert (done.stdout.strip(), done.stderr) == ("", "")
