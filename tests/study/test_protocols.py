import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from faultcast import load_table
from faultcast.errors import DataError, SettingsError
from faultcast.study import ByTime, DataSet, HoldOut, KFold, Protocol
from faultcast.study.releases import release_of


@pytest.fixture
def files(make_modules, tmp_path):
    def write(*names, **columns):
        paths = [tmp_path / name for name in names]
        for seed, path in enumerate(paths):
            path.parent.mkdir(exist_ok=True)
            make_modules(60 + seed, seed).assign(**columns).to_csv(path, index=False)
        return paths

    return write


@given(st.integers(0, 2**32 - 1), st.floats(0.1, 0.9))
def test_a_hold_out_tests_its_share_of_each_class(table, seed, share):
    [(train, test)] = HoldOut(share).splits(DataSet("t", table), seed)

    assert sorted([*train, *test]) == list(range(len(table)))
    for label in (table.y, ~table.y):
        assert abs(label[test].sum() - share * label.sum()) <= 0.5


@given(st.integers(0, 2**32 - 1), st.integers(2, 10))
def test_folds_test_each_row_once_and_spread_the_defects(table, seed, folds):
    splits = KFold(folds).splits(DataSet("t", table), seed)

    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(table)))
    assert np.ptp([table.y[test].sum() for _, test in splits]) <= 1


@pytest.mark.parametrize("protocol", [HoldOut(), KFold(3)])
def test_groups_stay_whole_and_differ_between_repeats(table, protocol):
    groups = np.arange(len(table)) % 20
    data = DataSet("t", replace(table, groups=groups))

    splits = [next(iter(protocol.splits(data, seed))) for seed in (1, 2)]

    assert all(not set(groups[train]) & set(groups[test]) for train, test in splits)
    assert set(splits[0].test) != set(splits[1].test)


def test_dated_rows_are_by_default_tested_after_all_training_rows(study, make_modules):
    days = np.random.default_rng(0).permutation(pd.date_range("2020-01-01", periods=100).repeat(2))
    dated = study(data=make_modules(200).assign(date=days))

    splits = dated.protocol.splits(dated.data_sets[0], 0)

    assert dated.protocol == ByTime() and len(splits) == 5
    assert all(days[train].max() < days[test].min() for train, test in splits)


@pytest.mark.parametrize(
    "ordered",
    [
        ["ant-1.2.csv", "ant-1.9.csv", "ant-1.9.1.csv", "ant-1.10.csv", "ant-2.csv"],
        ["xerces-init", "xerces-1.2", "xerces-1.3"],
        ["groovy-1_5_7", "groovy-1_6_BETA_1", "groovy-1_6_BETA_2", "groovy-1_6_BETA_10"],
        ["app_v2.0-alpha", "app_v2.0b1", "app_v2.0.0-rc1", "app_v2.0", "app_v2.0-sp1"],
        ["log4j-1.0.csv.gz", "log4j1.1.arff"],
        ["app/v1.9.csv", "app/1.10.csv"],
    ],
)
def test_releases_are_ordered_by_version_number(ordered):
    shuffled = random.Random(0).sample(ordered, len(ordered))

    assert sorted(shuffled, key=lambda name: release_of(name).version) == ordered
    assert len({release_of(name).project for name in ordered}) == 1


def test_a_number_inside_a_name_is_no_version():
    assert [release_of(name)[1:] for name in ("nasa/PC1", "PC2.arff")] == [
        ("pc1", None),
        ("pc2", None),
    ]


def test_each_release_trains_for_the_next_of_its_project(study, files, fits_run):
    paths = files("a-1.10.csv", "b/2.csv", "a-1.9.csv", "b/1.csv", "a-1.11.csv")

    result = study(data=paths, protocol="release", repeats=1).run(1)

    assert result.data_sets == [
        "a-1.9.csv → a-1.10.csv",
        "a-1.10.csv → a-1.11.csv",
        "b/1.csv → 2.csv",
    ]
    assert [len(rows) for method, rows in fits_run if method == "logistic"] == [62, 60, 63]
    assert [data["rows"] for data in result.record["data"]] == [60, 64, 61]


@pytest.mark.parametrize("read", [lambda path: path, load_table])
def test_all_editions_of_a_project_are_left_out_together(study, files, read):
    paths = files("ant-1.3.csv", "ivy-1.1.csv", "ant-1.7.csv", "poi.csv")

    ant, ivy, poi = study(data=list(map(read, paths)), protocol="project").data_sets

    assert (ant.name, ivy.name, poi.name) == ("ant", "ivy", "poi")
    assert set(ant.table.sources[ant.tested]) == {0, 2}
    # Inner folds go by these groups.
    assert set(ivy.table.groups[np.isin(ivy.table.sources, [0, 2])]) == {"ant"}


def test_with_one_project_to_learn_from_inner_folds_keep_its_files_whole(study, files):
    _, ivy = study(
        data=files("ant-1.3.csv", "ant-1.7.csv", "ivy.csv"), protocol="project"
    ).data_sets

    assert ivy.table.groups is None and set(ivy.table.sources[~ivy.tested]) == {0, 1}


def test_a_column_can_name_the_projects(study, make_modules):
    frame = make_modules(200).assign(project=["ant-1.3", "ant-1.7", "team-1", "team-2"] * 50)

    left_out = study(data=frame, protocol="project").data_sets

    assert {data.name: data.tested.sum() for data in left_out} == {
        "ant": 100,
        "team-1": 50,
        "team-2": 50,
    }


@pytest.mark.parametrize(
    ("names", "protocol", "message"),
    [
        (["a-1.csv", "a-2.csv"], "project", "one project"),
        (["a-1.csv", "a-2.csv", "b-1.csv"], "release", "no other release of 'b-1.csv'"),
        (["a.csv", "b.csv"], "release", "no version"),
        (["a-1.csv", "a-1.0.csv"], "release", "same release"),
        (["a.csv"], "time", "no dates"),
        (["a.csv"], KFold(50), "too few"),
        (["a.csv", "a.csv"], "holdout", "given twice"),
    ],
)
def test_data_that_cannot_be_split_is_refused_before_any_fit(
    study, files, names, protocol, message
):
    with pytest.raises(DataError, match=message):
        study(data=files(*names), protocol=protocol)


def test_a_protocol_of_ones_own_can_prepare_split_and_measure(study, fits_run):
    class Halves(Protocol):
        def prepare(self, data, seed):
            return replace(data, table=data.table.take(np.arange(100)))

        def splits(self, data, seed):
            yield np.arange(50)[::-1], np.arange(50, 100)

        def measure(self, fitted, examples, split):
            return {"rows_seen": len(fitted.rows) + len(examples.X)}

    result = study(protocol=Halves()).run(1).by("rows_seen")

    assert list(fits_run[0][1]) == list(range(50))
    assert result.overall["mean"].tolist() == [150, 150]


def test_a_split_outside_the_table_is_refused(study):
    class Beyond(Protocol):
        def splits(self, data, seed):
            yield np.arange(50), np.array([200])

    with pytest.raises(SettingsError, match="positions from 0 to 199"):
        study(protocol=Beyond())
