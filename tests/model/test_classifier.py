import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from faultcast import DefectClassifier, load_model, load_table
from faultcast.errors import DataError, FitError, ModelFileError
from faultcast.learners import RealAdaBoostClassifier
from faultcast.model.pipeline import Pipeline
from faultcast.model.registry import STEPS

NUMERIC = ["loc", "complexity", "comments"]
LEARNERS = [name for name, entry in STEPS.items() if entry.role == "learn"]
CHAINS = ["smote+boosted-c45", "gain-ratio+smote+adaboost", "adasyn+rus+forest", "ros+bayesnet"]


@pytest.fixture(scope="module")
def table(make_modules):
    frame = make_modules()
    frame.loc[::17, "comments"] = np.nan
    return load_table(frame)


@parametrize_with_checks(
    [DefectClassifier("logistic"), DefectClassifier("logistic", calibrate=False, threshold=0.5)],
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", LEARNERS + CHAINS)
def test_every_method_saves_loads_predicts_and_explains(method, table, make_modules, tmp_path):
    fitted = DefectClassifier(method).fit(table)
    fitted.save(tmp_path / "model")
    loaded, new = load_model(tmp_path / "model"), make_modules(seed=1)

    assert_array_equal(loaded.predict_proba(new), fitted.predict_proba(new))
    riskiest = loaded.rank(new).records(top=1)[0]
    assert riskiest["reasons"][0].startswith("lines of code" if method == "size" else "complexity")


@pytest.mark.parametrize("method", ["auto", "smote+logistic", "rus+forest", "ros+adaboost"])
def test_probabilities_are_near_the_true_risk_even_after_sampling(method, make_modules):
    new, risk = make_modules(3000, seed=1, with_risk=True)

    said = DefectClassifier(method).fit(load_table(make_modules(2000))).predict_proba(new)[:, 1]

    assert said.mean() == pytest.approx(risk.mean(), abs=0.02)
    for third in np.array_split(said.argsort(), 3):
        assert said[third].mean() == pytest.approx(risk[third].mean(), abs=0.06)


def test_the_threshold_is_near_the_one_that_the_true_risks_call_for(make_modules):
    frame, risk = make_modules(4000, with_risk=True)
    cuts = np.linspace(0.05, 0.8, 76)

    best = cuts[np.argmax([np.corrcoef(risk, risk >= cut)[0, 1] for cut in cuts])]

    fitted = DefectClassifier("logistic").fit(load_table(frame))
    assert fitted.threshold_ == pytest.approx(best, abs=0.04)


@pytest.mark.parametrize("calibrate", [True, False])
def test_a_cost_or_a_share_can_set_the_threshold(make_modules, calibrate):
    table, (new, risk) = load_table(make_modules(2000)), make_modules(4000, 1, with_risk=True)

    def share_flagged(**rule):
        fitted = DefectClassifier("smote+logistic", calibrate=calibrate, **rule).fit(table)
        return fitted.predict(new).mean()

    assert share_flagged(top_share=0.1) == pytest.approx(0.1, abs=0.02)
    assert share_flagged(miss_cost=9) == pytest.approx((risk >= 0.1).mean(), abs=0.05)


def test_without_the_wrappers_a_method_is_its_learner(make_modules):
    frame = make_modules()
    X, y = frame[NUMERIC], frame["bug"]

    bare = DefectClassifier("adaboost", calibrate=False, threshold=0.5).fit(X, y)

    learner = RealAdaBoostClassifier().fit(X, y)
    assert_array_equal(bare.predict_proba(X), learner.predict_proba(X))
    assert_array_equal(bare.predict(X), learner.predict(X))


def test_words_say_which_class_is_defective(make_modules):
    frame = make_modules()
    X, words = frame[NUMERIC], np.where(frame["bug"], "buggy", "clean")

    by_word = DefectClassifier("logistic", top_share=0.1).fit(X, words)

    by_number = DefectClassifier("logistic", top_share=0.1).fit(X, frame["bug"])
    assert by_word.classes_.tolist() == ["buggy", "clean"]
    assert_array_equal(by_word.predict_proba(X)[:, 0], by_number.predict_proba(X)[:, 1])
    assert_array_equal(by_word.predict(X) == "buggy", by_number.predict(X) == 1)


def test_pos_label_names_the_defective_class_when_words_do_not(make_modules):
    frame = make_modules()

    fitted = DefectClassifier("logistic", top_share=0.1, pos_label="a").fit(
        frame[NUMERIC], np.where(frame["bug"], "a", "b")
    )

    assert (fitted.predict(frame[NUMERIC]) == "a").mean() == pytest.approx(0.1, abs=0.02)


def test_columns_are_matched_by_name_and_unknown_categories_count_as_missing(table):
    fitted = DefectClassifier("logistic").fit(table)
    rows = pd.DataFrame(
        {"LANGUAGE": ["Ada", None], "extra": 1, "comments": 3, "Complexity": 9, "loc": 7}
    )

    unknown, missing = fitted.predict_proba(rows)

    assert_array_equal(unknown, missing)
    with pytest.raises(DataError, match="'loc'"):
        fitted.predict(rows.drop(columns="loc"))


def test_dropping_incomplete_rows_equals_never_having_had_them(table):
    complete = table.take(table.X.notna().all(axis=1).to_numpy())

    dropped = DefectClassifier(missing="drop").fit(table)

    assert_array_equal(
        dropped.predict_proba(table), DefectClassifier().fit(complete).predict_proba(table)
    )


@pytest.mark.parametrize("method", ["auto", "smote+bagged-c45", ["net-lm", "forest"]])
def test_the_seed_alone_decides_the_model(table, method):
    one, three, other = (
        DefectClassifier(method, seed, n_jobs=jobs).fit(table).predict_proba(table)
        for seed, jobs in [(0, 1), (0, 3), (1, 1)]
    )

    assert_array_equal(one, three)
    assert not np.array_equal(one, other)


@pytest.mark.parametrize("choose", ["mcc", "fuzzy"])
def test_the_choice_goes_to_the_method_that_finds_the_cause(table, choose):
    assert DefectClassifier(["size", "logistic"], choose=choose).fit(table).method_ == "logistic"


def test_a_method_that_diverges_is_left_out_of_the_choice(table, caplog):
    wild = "gan(epochs=20,learning_rate=1000)+logistic"
    caplog.set_level("INFO", "faultcast")

    model = DefectClassifier([wild, "size", "logistic"]).fit(table)

    assert model.method_ == "logistic"
    assert caplog.text.count(f"{wild} was left out") == 1
    with pytest.raises(FitError, match=r"Every method failed.*diverged"):
        DefectClassifier([wild, wild.replace("logistic", "c45")]).fit(table)


def test_the_runner_up_wins_if_the_winner_diverges_on_all_the_rows(table, monkeypatch):
    fit = Pipeline.fit

    def fragile(pipeline, method, shared):
        if str(method) == "logistic" and len(pipeline.X) == len(table):
            raise FitError("It diverged.")
        return fit(pipeline, method, shared)

    monkeypatch.setattr(Pipeline, "fit", fragile)

    assert DefectClassifier(["size", "logistic"]).fit(table).method_ == "size"


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestClassifier(20, random_state=0),
        make_pipeline(SMOTE(random_state=0), LogisticRegression(max_iter=999)),
    ],
)
def test_scikit_learns_forests_and_linear_models_save_as_plain_data(
    estimator, make_modules, tmp_path
):
    frame, new = make_modules(), make_modules(seed=1)[NUMERIC] + 0.5
    X, y = frame[NUMERIC], frame["bug"]

    DefectClassifier(estimator, calibrate=False, threshold=0.5).fit(X, y).save(tmp_path / "model")

    expected = estimator.fit(X, y).predict_proba(new)
    assert_allclose(load_model(tmp_path / "model").predict_proba(new), expected, atol=1e-12)


@pytest.mark.parametrize(
    "estimator",
    [
        LinearSVC(),
        make_pipeline(make_column_transformer(("passthrough", ["complexity"])), GaussianNB()),
    ],
)
def test_any_other_classifier_predicts_but_cannot_be_saved(estimator, table, tmp_path):
    fitted = DefectClassifier(estimator).fit(table)

    assert fitted.score(table.X, table.y) > 0.75
    with pytest.raises(ModelFileError, match="cannot be saved"):
        fitted.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
