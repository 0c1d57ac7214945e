"""The answer is never a feature, and an honest predictor always is."""

import numpy as np
import pandas as pd
import pytest

from faultcast.tables import load_table
from faultcast.tables.leaks import gives_away

RNG = np.random.default_rng(1)
Y = np.arange(400) % 5 == 0
NOISE = RNG.random(400)


def roles_with(**columns):
    frame = pd.DataFrame({"loc": np.ceil(NOISE * 300), "Defective": np.where(Y, "Y", "N")})
    return load_table(frame.assign(**columns)).roles


@pytest.mark.parametrize("respell", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    "name",
    ["HeuBug", "highPriorityBugs", "defect density", "post_release_fixes", "predicted_bugs"],
)
def test_a_defect_word_excludes_a_column(name, respell):
    assert list(roles_with(**{respell(name): NOISE}).excluded) == [respell(name)]


@pytest.mark.parametrize("respell", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    "name",
    [
        *("pre", "preReleaseBugs", "prior_defects", "numberOfHighPriorityBugsFoundUntil:"),
        *("debug_calls", "CountDeclMethodDefault", "halstead_bugs", "PostfixExpression", "fix"),
    ],
)
def test_history_and_lookalikes_stay(name, respell):
    assert respell(name) in roles_with(**{respell(name): NOISE}).features


@pytest.mark.parametrize(
    "column",
    [
        pytest.param(Y * 1, id="a copy"),
        pytest.param(~Y, id="its opposite"),
        pytest.param(Y * np.ceil(NOISE * 4), id="a count"),
        pytest.param(Y ^ (np.arange(400) < 3), id="a copy with slips"),
        pytest.param(Y * (NOISE > 0.4), id="one kind of defect"),
        pytest.param(np.where(Y, np.where(NOISE > 0.5, "high", "low"), None), id="a severity"),
        pytest.param(np.where(Y & (NOISE > 0.8), NOISE, np.nan), id="hours spent on some fixes"),
        pytest.param(Y + NOISE, id="a score"),
        pytest.param(np.array([*"acbd"])[2 * Y + (NOISE > 0.5)], id="a resolution"),
    ],
)
def test_a_column_that_determines_the_label_is_excluded_under_any_name(column):
    assert list(roles_with(m7=column).excluded) == ["m7"]


def test_a_bug_count_beside_the_label_is_excluded():
    roles = roles_with(bug_count=Y * 3)

    assert (roles.label, list(roles.excluded)) == ("Defective", ["bug_count"])


@pytest.mark.parametrize("numbers", [np.arange(30), 100 + 7 * np.arange(30)])
def test_row_numbers_of_a_file_sorted_by_label_are_no_feature(numbers):
    frame = pd.DataFrame({"Lfd": numbers, "cc": NOISE[:30], "bug": np.arange(30) >= 24})

    assert load_table(frame).roles.features == ("cc",)


def test_keep_overrides_the_test():
    frame = pd.DataFrame({"loc": NOISE, "m7": Y, "bug": Y})

    assert "m7" in load_table(frame, keep="m7").X


@pytest.mark.parametrize(
    ("rows", "defective"), [(20, 3), (30, 3), (36, 8), (60, 20), (120, 25), (700, 4)]
)
def test_an_honest_predictor_of_auc_95_is_almost_never_excluded(rows, defective):
    rng, y = np.random.default_rng(rows), np.arange(rows) < defective
    scores = rng.normal(size=(500, rows)) + 2.33 * y

    for metric in (scores, np.floor(np.maximum(scores, 0))):  # a measure, and a count
        assert sum(bool(gives_away(values, y, ordered=True)) for values in metric) <= 5


def test_a_perfect_split_of_a_few_rows_is_kept_with_a_note():
    table = load_table(pd.DataFrame({"cc": NOISE[:30] + Y[:30], "bug": Y[:30]}))

    assert "cc" in table.X
    assert any("'cc' alone parts" in note for note in table.notes)
