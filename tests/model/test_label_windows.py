"""A commit's label looks a year ahead, and no fit may learn it before the year is out."""

import numpy as np
import pandas as pd
import pytest

import faultcast
from faultcast.errors import DataError
from faultcast.model import estimate
from faultcast.stats.splits import Folds
from faultcast.study.data import DataSet, Sources
from faultcast.study.protocols import ByTime, NextRelease


@pytest.fixture(scope="module")
def commits(make_repo, tmp_path_factory):
    repo = make_repo(tmp_path_factory.mktemp("commits")).grow(days=3000)
    return faultcast.mine(repo, level="commit")


@pytest.fixture
def inner_splits(monkeypatch):
    seen, inner = [], Folds.inner

    def spy(*arguments):
        seen.extend(splits := inner(*arguments))
        return splits

    monkeypatch.setattr(Folds, "inner", spy)
    return seen


def are_apart(frame, splits):
    return bool(splits) and all(
        frame.label_known[train].max() <= frame.date[test].min() for train, test in splits
    )


@pytest.mark.parametrize("options", [{}, {"tune": True, "trials": 2}])
def test_calibration_and_tuning_keep_the_gap(commits, inner_splits, options):
    faultcast.train(commits, "logistic", **options)

    assert are_apart(commits, inner_splits)


@pytest.mark.parametrize("many_rows", [100, 100_000])
def test_the_estimate_keeps_the_gap_also_with_one_hold_out(commits, monkeypatch, many_rows):
    planned, plan = [], estimate.plan_splits
    monkeypatch.setattr(estimate, "MANY_ROWS", many_rows)
    monkeypatch.setattr(estimate, "plan_splits", lambda *a: planned.extend(plan(*a)) or planned)

    faultcast.train(commits, "logistic")

    assert are_apart(commits, planned[0])


def test_the_classifier_keeps_the_gap(commits, inner_splits):
    X, classifier = commits[["lines_added", "calls"]], faultcast.DefectClassifier("logistic")

    classifier.fit(faultcast.load_table(commits))
    classifier.fit(X, commits.defective, times=commits.date, label_known=commits.label_known)

    assert are_apart(commits, inner_splits)
    with pytest.raises(DataError, match="give both"):
        classifier.fit(X, commits.defective, label_known=commits.label_known)


def test_a_study_keeps_the_gap_in_time_and_between_releases(commits):
    releases = Sources({"app-1": commits[:600], "app-2": commits[600:]}, {})
    [pair] = NextRelease().data_sets(releases)

    assert are_apart(commits, ByTime().splits(DataSet("all", faultcast.load_table(commits)), 0))
    assert are_apart(commits, NextRelease().splits(pair, 0))


@pytest.mark.parametrize("command", ["train", "compare"])
def test_a_table_within_one_window_is_refused(run, commits, command):
    commits[-120:].rename(columns={"label_known": "settled"}).to_csv("short.csv", index=False)

    failed = run(command, "short.csv", "-m", "logistic", "--label-known", "settled", code=2)

    assert "whose label was known, by 'settled'" in failed.stderr


def test_the_model_file_remembers_the_role(commits, tmp_path):
    faultcast.train(commits, "size").save(tmp_path / "model")

    assert faultcast.load_model(tmp_path / "model").roles.label_known == "label_known"


def test_versions_of_both_columns_share_one_order(make_modules):
    frame = make_modules(60).assign(release=["1.9", "1.10"] * 30, label_known=["1.10", "2.0"] * 30)

    table = faultcast.load_table(frame, time="release")

    assert np.column_stack([table.times, table.label_known])[:2].tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize(
    ("cell", "cause"), [(None, "blank"), ("2001-01-01", "before 'date'"), ("soon", "no date")]
)
def test_an_unusable_date_is_an_error(commits, cell, cause):
    known = pd.Series([cell, *commits.label_known[1:]])

    with pytest.raises(DataError, match=cause):
        faultcast.load_table(commits.assign(label_known=known))
