import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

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


def test_a_test_share_holds_out_a_stratified_part_whole_groups_or_the_future(make_modules):
    frame, days = make_modules(), np.random.default_rng(0).permutation(300)
    dated = frame.assign(date=pd.date_range("2020-01-01", periods=300).to_numpy()[days])
    grouped = load_table(frame.assign(project=days % 10), group="project")

    plain, later, apart = (train(t, "logistic", test_share=0.3) for t in (frame, dated, grouped))

    assert plain.quality.how == "one hold-out of 30% of the rows"
    assert frame["bug"][plain.tested].sum() == round(0.3 * frame["bug"].sum())
    assert sorted(days[later.tested]) == list(range(210, 300))
    assert (len(apart.tested), len(set(days[apart.tested] % 10))) == (90, 3)
    with pytest.raises(DataError, match="Choose another share"):
        train(frame, "logistic", test_share=0.99)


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


def with_rate(frame, risk, shift, seed):
    """The same modules in a project whose odds of a defect differ by ``shift`` in logs."""
    odds = risk / (1 - risk) * np.exp(shift)
    return frame.assign(bug=np.random.default_rng(seed).random(len(frame)) < odds / (1 + odds))


def test_releases_with_different_defect_rates_keep_scores_and_risks_meaningful(make_modules):
    mild, severe = (
        with_rate(*make_modules(400, seed, with_risk=True), shift, seed + 9)
        for seed, shift in [(0, -1.5), (1, 3)]
    )

    training = train(load_table(mild, severe))

    assert training.quality.model["auc"].value > 0.75
    low, high = np.quantile(training.model.probability(make_modules(seed=2)), [0.05, 0.95])
    assert low < 0.15 and high > 0.7


def test_the_baseline_scores_what_sorting_by_size_does(make_modules):
    frame = make_modules(100)

    training = train(frame, "logistic")

    by_fold = [roc_auc_score(frame["bug"][rows], frame["loc"][rows]) for _, rows in training.tests]
    assert training.quality.baseline["auc"].value == pytest.approx(np.mean(by_fold))


@pytest.mark.parametrize("known_by", ["metrics", "name"])
def test_repeated_modules_do_not_turn_noise_into_quality(make_modules, known_by):
    once = make_modules().assign(bug=np.random.default_rng(1).random(300) < 0.3)
    again = (
        once.assign(loc=once["loc"] + 1)
        if known_by == "name"
        else once.assign(file=once["file"] + "2")
    )

    training = train(pd.concat([once, again]), "forest")

    assert training.quality.model["auc"].low < 0.5
    assert np.ptp(training.model.probability(make_modules(seed=2))) < 0.3


def test_one_file_given_twice_has_nothing_to_test_on(make_modules):
    with pytest.raises(DataError, match="too few new"):
        train(load_table(make_modules(), make_modules()))


def test_a_grown_table_is_scored_on_its_new_rows_only(make_modules):
    frame = make_modules(400)

    ranking = train(frame.head(300), "forest").model.rank(frame)

    assert ranking.quality.outcome.defective.tolist() == (frame["bug"][300:] == 1).tolist()
    assert "300 rows seen in training" in ranking.notes[-1]


def test_a_table_too_coarse_to_know_rows_by_is_still_known_whole(make_modules):
    old, new = (make_modules(seed=seed)[["complexity", "bug"]] for seed in (0, 1))

    model = train(old, "logistic").model

    assert model.rank(old).quality is None
    assert len(model.rank(new).quality.outcome.defective) == 300


def test_predict_tells_of_lost_columns_and_of_too_few_labels(make_modules):
    new = make_modules(seed=1).assign(complexity=np.nan, bug=np.arange(300) == 0)
    new.loc[0, "loc"] = np.nan

    ranking = train(make_modules(), "logistic", label="bug").model.rank(new)

    assert ranking.quality is None
    assert "'complexity'" in ranking.notes[-2] and "needs 5 defective" in ranking.notes[-1]
    assert [r["row"] for r in ranking.records(reasons=0) if r["lines"] is None] == [0]


@pytest.mark.parametrize("seed", range(4))
def test_a_single_tree_flags_the_share_that_it_states(make_modules, seed):
    frame = make_modules(seed=seed)

    model = train(frame, "c45", top_share=0.05).model

    share = model.predict(frame).mean()
    assert share > 0 and f"about {share:.0%} " in model.predictor.decision.why


def test_a_share_holds_on_a_riskier_table_and_a_lone_module_gets_the_threshold(make_modules):
    model = train(make_modules(), "logistic", top_share=0.2).model
    riskier = make_modules(200, seed=1).eval("complexity = 3 * complexity")

    ranking = model.rank(riskier)

    assert model.predict(riskier).mean() > 0.4
    assert ranking.flagged[ranking.order].tolist() == [True] * 40 + [False] * 160
    assert model.rank(riskier.head(1)).threshold == model.threshold
