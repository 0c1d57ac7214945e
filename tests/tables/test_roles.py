"""Finding the label, identifiers, size, time and group of a stranger's table."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from faultcast.errors import DataError
from faultcast.tables import Roles, load_table

METRICS = ("loc", "ratio", "team")


def labelled(modules, name, yes, no):
    return modules.drop(columns="bugs").assign(**{name: np.where(modules.bugs > 0, yes, no)})


@pytest.mark.parametrize(
    ("name", "yes", "no", "rule"),
    [
        ("Defective", "Y", "N", "= Y"),
        ("is_buggy", True, False, "= true"),
        ("class", "buggy", "clean", "= buggy"),
        ("outcome", "Defective", "Non-defective", "= Defective"),
        ("QA verdict", "faulty", "not faulty", "= faulty"),
        ("label", 1, -1, "= 1"),
        ("No. of defects", 3, 0, "> 0"),
        ("POSTRELEASEFAILURES", 2.0, 0.0, "> 0"),
    ],
)
def test_the_label_is_found_however_it_is_spelt(name, yes, no, rule, modules):
    table = load_table(labelled(modules, name, yes, no))

    assert (table.roles.label, table.roles.positive) == (name, f"{name} {rule}")
    assert_array_equal(table.y, modules.bugs > 0)
    assert table.roles.features == METRICS


@pytest.mark.parametrize(("name", "yes", "no"), [("label", "rot", "grün"), ("bug_free", "N", "Y")])
def test_unknown_or_inverted_words_need_positive(name, yes, no, modules):
    frame = labelled(modules, name, yes, no)

    with pytest.raises(DataError, match="--positive"):
        load_table(frame)
    assert_array_equal(load_table(frame, positive=yes.upper()).y, modules.bugs > 0)


def test_an_unknown_label_column_needs_label(modules):
    frame = labelled(modules, "Fehler", "Y", "N")

    with pytest.raises(DataError, match=r"--label.*'Fehler'"):
        load_table(frame)
    assert load_table(frame, label="fehler").roles.label == "Fehler"


def test_labels_that_disagree_are_named_with_the_flag_that_settles_it(modules):
    frame = modules.assign(defective=modules.bugs > 1)

    with pytest.raises(DataError, match=r"'bugs', 'defective'.*--label"):
        load_table(frame)
    assert list(load_table(frame, label="BUGS").roles.excluded) == ["defective"]


def test_rows_without_a_label_are_left_out(modules):
    table = load_table(modules.assign(bugs=modules.bugs.mask(modules.index.isin([1, 2]))))

    assert list(table.rows[:3]) == [0, 3, 4]
    assert table.ids[1] == "src/módulo_3.py"
    assert "Left out 2 rows" in table.notes[0]


@pytest.mark.parametrize(
    ("bugs", "message"),
    [
        (0, "No labelled row"),
        ([1, 2] * 30, "Every labelled row"),
        (np.nan, "is empty"),
        (["Y", "N", "maybe"] * 20, "'maybe'"),
    ],
)
def test_an_unusable_label_is_refused(bugs, message, modules):
    with pytest.raises(DataError, match=message):
        load_table(modules.assign(bugs=bugs))


def test_a_table_with_no_metrics_is_refused(modules):
    with pytest.raises(DataError, match="no metrics"):
        load_table(modules[["file", "bugs"]])


def test_constant_and_empty_columns_stay_features(modules):
    table = load_table(modules.assign(flat=3, empty=None))

    assert table.X.flat.eq(3).all()
    assert table.X["empty"].isna().all()
    assert table.X["empty"].dtype == float


def test_infinities_and_text_among_numbers_are_missing_and_noted(modules):
    table = load_table(modules.assign(ratio=["inf", "#DIV/0!", "n/a", *modules.ratio[3:]]))

    assert_array_equal(table.X.ratio, [np.nan] * 3 + list(modules.ratio[3:]))
    assert "text in 1 cell, such as '#DIV/0!'" in table.notes[0]
    assert "infinite in 1 cell" in table.notes[1]


def test_identifiers_keep_their_spelling_and_join_to_tell_rows_apart(saved):
    rows = ["ant,1.10,007,5,0", "ant,1.10,008,6,1", "ant,1.1,007,7,0", "ant,1.1,009,7,1"]

    table = load_table(saved("\n".join(["project,version,module,loc,bug", *rows])))

    assert list(table.ids) == ["007 1.10", "008 1.10", "007 1.1", "009 1.1"]


def test_a_file_name_is_shown_in_place_of_a_serial_number_or_remark(modules):
    frame = modules.assign(id=range(500, 560), notes=["see me", *[None] * 59])

    table = load_table(frame)

    assert_array_equal(table.ids, modules.file)
    assert table.roles.features == METRICS


def test_options_override_the_rules_in_any_case(modules):
    frame = modules.assign(lint_errors=range(60), cc_max=1, cc_sum=2, effort=7.0)

    roles = load_table(
        frame, keep=["LINT*", "cc_sum"], drop="CC_*", id="Team", size="EFFORT", time="Ratio"
    ).roles

    assert roles.features == ("loc", "lint_errors", "cc_sum", "effort")
    assert (roles.ids[0], roles.size, roles.time) == ("team", "effort", "ratio")
    assert roles.excluded == {"cc_max": "dropped on request"}


@pytest.mark.parametrize("option", ["label", "keep", "drop", "id", "time", "group", "size"])
def test_a_misspelt_option_names_its_flag_and_the_nearest_column(option, modules):
    with pytest.raises(DataError, match=f"--{option}. Did you mean 'ratio'"):
        load_table(modules, **{option: "ration"})


def test_the_label_cannot_be_kept_as_a_feature(modules):
    with pytest.raises(DataError, match="is the label"):
        load_table(modules, keep="bugs")
    assert "bugs" not in load_table(modules, keep="*").X


def test_a_commit_costs_the_lines_it_adds_and_deletes():
    table = load_table(pd.DataFrame({"la": [5, 0, None], "ld": [1, 2, 3], "bug": [1, 0, 0]}))

    assert table.roles.size == "la"
    assert list(table.lines) == [6, 2, 4]  # the median stands in for the missing one


@pytest.mark.parametrize(
    "written",
    [
        lambda days: days,
        lambda days: days.strftime("%Y-%m-%dT%H:%M:%SZ"),
        lambda days: days.strftime("%d.%m.%Y"),
        lambda days: days.strftime("%m/%d/%Y"),
        lambda days: days.strftime("%b %d, %Y"),
        lambda days: days.strftime("%Y%m%d"),
        lambda days: 45292 + np.arange(60),
        lambda days: 1704067200 + 86400 * np.arange(60),
    ],
)
def test_a_date_column_orders_the_rows(written, modules):
    table = load_table(modules.assign(date=written(pd.date_range("2024-01-01", periods=60))))

    assert_array_equal(table.times, 1704067200 + 86400 * np.arange(60))
    assert table.roles.features == METRICS


def test_dates_that_read_two_ways_are_not_guessed(modules):
    frame = modules.assign(date=["01/02/2024", "02/01/2024"] * 30)

    assert load_table(frame).times is None
    assert "day and month" in load_table(frame).notes[0]
    with pytest.raises(DataError, match="day and month"):
        load_table(frame, time="date")


def test_versions_are_ordered_as_versions(modules):
    frame = modules.assign(version=["1.10", "1.9", "1.10-beta", "1.10.1"] * 15)

    assert list(load_table(frame, time="version").times[:4]) == [2, 0, 1, 3]


def test_pooled_releases_are_grouped_unless_that_column_is_dropped(modules):
    frame = modules.assign(release=np.repeat(["1.1", "1.10"], 30))

    assert_array_equal(load_table(frame).groups, frame.release)
    assert load_table(frame, drop="release").groups is None
    assert load_table(frame[:30]).groups is None


def test_sources_are_stacked_by_column_name_whatever_their_labels(modules, saved):
    later = labelled(modules, "Defective", "Y", "N").rename(columns=str.upper).assign(extra=1)
    path = saved(later.iloc[:20, ::-1].to_csv(index=False, sep=";", decimal=","))

    table = load_table(modules, path)

    assert table.X.to_dict("list") == pd.concat([modules, modules[:20]])[[*METRICS]].to_dict("list")
    assert_array_equal(table.y[60:], modules.bugs[:20] > 0)
    assert list(table.sources) == [0] * 60 + [1] * 20
    assert list(table.rows) == [*range(60), *range(20)]
    assert table.roles.excluded == {"extra": "not in every table"}


def test_sources_with_no_metric_in_common_are_refused(modules):
    with pytest.raises(DataError, match="share no column"):
        load_table(modules, pd.DataFrame({"wmc": [1, 2], "bug": [0, 1]}))


def test_a_table_shares_no_memory_with_its_dataframe(modules):
    before = modules.copy()

    table = load_table(modules)
    table.X.iloc[0, 1] = table.lines[0] = -1

    pd.testing.assert_frame_equal(modules, before)


def test_take_keeps_every_array_in_step(modules):
    table = load_table(modules, group="team")

    part = table.take([8, 1])

    assert (list(part.rows), list(part.y), list(part.X.index)) == ([8, 1], [True, False], [0, 1])
    assert list(part.lines) == list(part.X["loc"]) == list(modules["loc"][[8, 1]])
    assert list(part.groups) == list(modules.team[[8, 1]])
    assert len(table.take(table.y)) == 15


def test_the_checksum_changes_with_a_cell_or_a_label(modules):
    frames = [modules, modules.assign(ratio=modules.ratio + 1e-9), modules.assign(bugs=[0, 1] * 30)]

    assert len({load_table(frame).checksum for frame in frames}) == 3


def test_roles_survive_json(modules):
    roles = load_table(modules.assign(major_bugs=0)).roles

    assert Roles.from_json(json.loads(json.dumps(roles.to_json()))) == roles
