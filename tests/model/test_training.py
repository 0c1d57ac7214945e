import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from faultcast import DefectClassifier, load_table, train
from faultcast.errors import DataError
from faultcast.model.pipeline import Pipeline


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("auto", {}),
        ("gain-ratio+smote+adaboost", {}),
        (["logistic", "c45"], {"choose": "fuzzy"}),
        ("smote+logistic", {"trials": 4}),
    ],
)
def test_nothing_about_a_test_row_shapes_the_model_that_scores_it(make_modules, method, options):
    frame = make_modules().assign(project=np.arange(300) % 6)
    frame.loc[::11, "comments"] = np.nan
    before, rows = train(load_table(frame, group="project"), method, **options).tests[0]
    altered = frame.copy()
    altered.loc[rows, "bug"] = 1 - frame.loc[rows, "bug"]
    altered.loc[rows, ["loc", "complexity", "comments"]] *= 50

    training = train(load_table(altered, group="project"), method, **options)

    after, X = training.tests[0][0], training.model.encode(frame)
    assert_array_equal(after.probability(X), before.probability(X))
    assert after.decision == before.decision


@pytest.mark.parametrize("method", ["auto", "smote+forest"])
def test_random_labels_never_beat_size(make_modules, method):
    frame = make_modules(500).assign(bug=np.random.default_rng(1).random(500) < 0.2)

    quality = train(frame, method).quality

    assert quality.model["auc"].low < 0.5
    assert quality.standing in ("no better", "worse")


def test_a_real_cause_beats_size_by_what_new_rows_bear_out(make_modules):
    training = train(make_modules(800))

    later = training.model.rank(make_modules(4000, seed=1)).quality

    assert training.quality.standing == later.standing == "better"
    estimate = training.quality.model["auc"]
    assert estimate.low < later.model["auc"].value < estimate.high


def test_train_gives_the_model_that_the_classifier_fits(make_modules):
    table = load_table(make_modules())

    trained, fitted = train(table, "smote+c45").model, DefectClassifier("smote+c45").fit(table)

    assert_array_equal(trained.predict_proba(table), fitted.predict_proba(table))


@pytest.mark.parametrize(
    ("method", "options", "expected"),
    [("auto", {}, 6), ("c45", {}, 16), ("c45", {"calibrate": False, "threshold": 0.5}, 6)],
)
def test_it_runs_as_many_fits_as_it_announces(
    make_modules, monkeypatch, caplog, method, options, expected
):
    fitted, fit = [], Pipeline.fit
    monkeypatch.setattr(Pipeline, "fit", lambda *a: (fitted.append(str(a[1])), fit(*a))[1])
    caplog.set_level("INFO", "faultcast")

    train(make_modules(), method, **options)

    assert fitted.count(method) == expected
    assert f"{expected} fits" in caplog.text


@pytest.mark.parametrize("options", [{}, {"trials": 2}])
def test_dated_rows_are_tested_on_their_future(make_modules, options):
    dates = pd.date_range("2020-01-01", periods=300).to_numpy()[
        np.random.default_rng(0).permutation(300)
    ]

    training = train(make_modules().assign(date=dates), "logistic", **options)

    assert training.quality.how.endswith("forward in date")
    assert dates[training.tested].min() > np.sort(dates)[149]


def test_a_module_repeated_across_files_is_split_by_file(make_modules):
    training = train(load_table(make_modules(), make_modules(200, 1)), "logistic")

    assert training.quality.how == "2-fold cross-validation by file"
    assert [len(rows) for _, rows in training.tests] == [300, 200]


def test_three_defective_rows_are_too_few_and_five_are_enough(make_modules):
    frame = make_modules(60)

    with pytest.raises(DataError, match=r"3 defective and 57 clean.*at least 5"):
        train(frame.assign(bug=np.arange(60) % 20 == 0))
    assert len(train(frame.assign(bug=np.arange(60) % 12 == 0), "smote+c45").tested) == 60


def test_a_model_does_not_score_itself_on_its_training_rows(make_modules):
    frame = make_modules()

    ranking = train(frame, "forest").model.rank(frame.sample(100, random_state=0))

    assert ranking.quality is None
    assert "trained on these rows" in ranking.notes[-1]


def test_the_sample_report_sees_that_ros_only_copies(make_modules):
    table = load_table(make_modules())

    assert train(table, "ros+logistic").sample_quality.copies.samples == 1
    assert train(table, "smote+logistic").sample_quality.copies.samples < 0.05
    assert train(table, "rus+logistic").sample_quality is None
