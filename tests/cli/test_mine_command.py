import io
import json
from pathlib import Path

import pandas as pd
import pytest

import faultcast

NOT_FEATURES = {"path", "name", "commit", "start_line", "end_line", "date", "label_known"}


@pytest.fixture(scope="module")
def grown(make_repo, tmp_path_factory):
    repo = make_repo(tmp_path_factory.mktemp("grown")).grow(days=1800)
    repo.commit("Start a script", {"app/run.sh": "echo 1\n"})
    return repo


def code(a, b):
    return f"def a():\n    return {a}\n\n\ndef b():\n    return {b}\n"


@pytest.fixture
def small(repo):
    repo.commit("Start", {"app/one.py": code(1, 1), "lib/two.py": code(5, 5)}, day=0)
    repo.commit("Fix a", {"app/one.py": code(2, 1)}, day=10.9)
    repo.commit("Fix b", {"lib/two.py": code(5, 6)}, day=190.9)
    repo.commit("Fix b again", {"app/one.py": code(2, 2)}, day=191.1)
    repo.commit("Raise a", {"lib/two.py": code(7, 6)}, day=400)
    return repo


def test_features_end_with_the_date_and_labels_with_the_window(small):
    files = faultcast.mine(small, at="2020-01-11")
    functions = faultcast.mine(small, at="2020-01-11", level="function")

    assert files[["path", "date", "label_known", "earlier_fixes", "defective"]].values.tolist() == [
        ["app/one.py", "2020-01-11", "2020-07-09", 1, 0],
        ["lib/two.py", "2020-01-11", "2020-07-09", 0, 1],
    ]
    fixed = functions.query("defective == 1")[["path", "name", "start_line", "end_line"]]
    assert fixed.values.tolist() == [["lib/two.py", "b", 5, 6]]


def test_snapshots_go_back_from_the_last_closed_window(small):
    assert list(faultcast.mine(small).date.unique()) == ["2020-02-10", "2020-08-08"]
    assert list(faultcast.mine(small, periods=1).label_known.unique()) == ["2021-02-04"]
    assert set(faultcast.mine(small.path / "lib").path) == {"lib/two.py"}


@pytest.mark.parametrize("level", ["file", "function"])
def test_no_feature_knows_the_future(grown, level):
    then = faultcast.mine(grown, level=level, rev="HEAD~200", labelled=False)
    later = faultcast.mine(grown, level=level, at=then.date[0])

    pd.testing.assert_frame_equal(later.drop(columns=["label_known", "defective"]), then)


@pytest.mark.parametrize(
    ("level", "name", "size"),
    [
        ("file", "path", "code_lines"),
        ("function", "path", "code_lines"),
        ("commit", "commit", "lines_added"),
    ],
)
def test_a_mined_table_trains_predicts_and_compares_with_no_flags(run, grown, level, name, size):
    run("mine", grown, "--level", level, "-o", "past.csv")
    run("mine", grown, "--level", level, "--unlabelled", "-o", "today.csv")

    trained = json.loads(run("train", "past.csv", "-m", "logistic", "--format", "json").stdout)
    predicted = run("predict", "model.faultcast", "today.csv", "--format", "json")
    compared = run("compare", "past.csv", "-m", "logistic", "-j", 1)

    roles, today = trained["columns"], pd.read_csv("today.csv")
    assert [roles[role] for role in ("label", "size", "time")] == ["defective", size, "date"]
    assert name in roles["ids"] and roles["label_known"] == "label_known"
    assert set(roles["features"]) == set(today) - NOT_FEATURES
    assert trained["notes"] == []
    assert len(json.loads(predicted.stdout)["predictions"]) == len(today)
    assert "forward in time" in compared.stdout


def test_every_commit_is_either_labelled_or_left_to_predict(grown):
    old, new = (faultcast.mine(grown, level="commit", labelled=flag) for flag in (True, False))

    assert [*old.commit, *new.commit] == grown.git("rev-list", "--reverse", "HEAD").split()


def test_a_folder_that_no_commit_touches_has_none_to_predict(run, small):
    (folder := Path(small) / "new").mkdir()

    refusal = run("mine", folder, "--level", "commit", "--unlabelled", code=2).stderr

    assert "No commit of the last 365 days touches this folder" in refusal


def test_every_format_holds_the_same_table(run, grown):
    printed = pd.read_csv(io.StringIO(run("mine", grown, "--unlabelled").stdout))
    for ending in ("json", "parquet"):
        run("mine", grown, "--unlabelled", "-o", f"table.{ending}")

    rows = json.loads(Path("table.json").read_text())["rows"]
    pd.testing.assert_frame_equal(pd.DataFrame(rows), printed)
    pd.testing.assert_frame_equal(pd.read_parquet("table.parquet"), printed)
    assert "25 unlabelled rows" in run("mine", grown, "--unlabelled", "--format", "table").stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--at 2020-08-09", "Give a date up to 2020-08-08"),
        ("--at 2019-01-01", "history starts on 2020-01-01"),
        ("--at 01/02/2020", "such as 2024-01-31"),
        ("--at 2020-02-01 --periods 2", "one of them"),
        ("--level commit --periods 2", "their own dates"),
        ("--rev HEAD~3", "Labels need 180 days"),
        ("--rev nowhere", "no commit 'nowhere'"),
        ("--exclude *.py", "no source code"),
        ("-o table.xlsx", ".csv, .json, .parquet"),
    ],
)
def test_what_cannot_be_mined_is_explained(run, small, flags, message):
    assert message in run("mine", small, *flags.split(), code=2).stderr


@pytest.mark.parametrize("level", ["file", "function"])
def test_the_manual_lists_every_column(small, level):
    manual = (Path(__file__).parents[2] / "docs/mining.md").read_text(encoding="utf-8")

    assert [name for name in faultcast.mine(small, level=level) if f"`{name}`" not in manual] == []
