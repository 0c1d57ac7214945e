import sqlite3
from contextlib import closing

import numpy as np
import pytest
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from pytest import approx
from sklearn import metrics
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import FunctionTransformer

import faultcast
from faultcast.errors import SettingsError
from faultcast.model.pipeline import Pipeline
from faultcast.study import Contender, KFold, contenders
from faultcast.study.identity import fingerprint
from faultcast.study.store import StoreError


def methods_of(fits_run):
    names = [method for method, _ in fits_run]
    fits_run.clear()
    return names


def test_all_methods_and_the_baseline_get_the_same_splits(study, fits_run):
    study(["logistic", GaussianNB()]).run(1)

    rows = [tuple(rows) for _, rows in fits_run]
    assert methods_of(fits_run) == ["logistic", "GaussianNB", "size"] * 2
    assert len(set(rows[:3])) == len(set(rows[3:])) == 1 and rows[0] != rows[3]


def test_scores_by_fold_and_pooled_equal_scikit_learns(study, make_modules, fits_run):
    frame = make_modules(200)[["loc", "complexity", "bug"]]
    result = study(GaussianNB(), frame, protocol=KFold(4), repeats=1).run(1).select("GaussianNB")

    X, y = frame.to_numpy()[:, :2], frame["bug"].to_numpy()
    chance, by_fold = np.empty(200), []
    for _, train in fits_run[::2]:
        test = np.setdiff1d(np.arange(200), train)
        chance[test] = GaussianNB().fit(X[train], y[train]).predict_proba(X[test])[:, 1]
        by_fold.append(metrics.matthews_corrcoef(y[test], chance[test] >= 0.5))

    assert result.fits["mcc"].tolist() == approx(by_fold)
    assert result.pooled().fits[["auc", "weighted_f1", "r2", "mse"]].iloc[0].tolist() == approx(
        [
            metrics.roc_auc_score(y, chance),
            metrics.f1_score(y, chance >= 0.5, average="weighted"),
            metrics.r2_score(y, chance),
            metrics.mean_squared_error(y, chance),
        ]
    )


def test_only_what_is_new_runs(study, table, make_modules, fits_run):
    first = study().run(1)
    fits_run.clear()

    assert study().run(1).fits.equals(first.fits) and not fits_run
    study(["bayesnet", Contender("logistic", "renamed")]).run(1)
    assert methods_of(fits_run) == ["bayesnet"] * 2
    assert study(repeats=3).count() == (6, 2)
    assert study(data=[make_modules(seed=5), table]).count() == (8, 4)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"threshold": 0.4},
        {"calibrate": True},
        {"methods": "logistic(penalty=3)"},
        {"settings": {"logistic": {"penalty": 3}}},
        {"protocol": KFold(2)},
    ],
)
def test_a_changed_option_is_not_answered_from_old_results(study, change):
    study().run(1)

    assert set(study(**change).stored().fits.query("method != 'size'")["status"]) == {"pending"}


def test_changed_data_is_not_answered_from_old_results(study, make_modules, tmp_path):
    frame, path = make_modules(), tmp_path / "modules.csv"
    frame.to_csv(path, index=False)
    study(data=path).run(1)
    assert study(data=path).count() == (4, 0)
    assert study(data=path, size="complexity").count() == (4, 4)

    frame.loc[7, "comments"] += 1
    frame.to_csv(path, index=False)

    assert study(data=path).count() == (4, 4)


def test_another_version_is_not_answered_from_old_results(study, monkeypatch):
    study().run(1)

    monkeypatch.setattr(contenders, "versions", lambda gans: {"faultcast": "99"})

    assert study().count() == (4, 4)


def test_estimators_are_known_by_their_parameters_not_their_repr():
    weights = np.ones(5000)
    other = weights.copy()
    other[2500] = 2
    a, b = GaussianNB(priors=weights), GaussianNB(priors=other)

    assert repr(a) == repr(b)
    assert fingerprint(a) == fingerprint(GaussianNB(priors=weights.copy())) != fingerprint(b)


def test_a_library_pipeline_is_reused_until_it_changes(study):
    def pipeline(C):
        steps = FunctionTransformer(np.log1p), RandomUnderSampler(), LogisticRegression(C=C)
        return make_pipeline(*steps)

    assert set(study(pipeline(1)).run(1).fits["status"]) == {"done"}

    assert study(pipeline(1)).count() == (4, 0)
    assert study(pipeline(2)).count() == (4, 2)


def test_a_frozen_estimator_is_known_by_what_it_learned(study):
    a, b = (FrozenEstimator(GaussianNB().fit([[0], [x]], [0, 1])) for x in (1, 2))

    assert study(a).entrants[0].key != study(b).entrants[0].key


def test_the_users_own_code_runs_anew_unless_it_has_a_version(study, Scripted):
    for own in (Scripted(), make_pipeline(FunctionTransformer(lambda X: X), GaussianNB())):
        study([own, Contender(own, version="1")]).run(1)

        assert study(own).count() == (4, 2)
        assert study(Contender(own, version="1")).count() == (4, 0)
        assert study(Contender(own, version="2")).count() == (4, 2)


def test_fresh_runs_everything_again(table, tmp_path, fits_run):
    for fresh in (False, True):
        faultcast.compare(table, "logistic", repeats=1, n_jobs=1, store=tmp_path / "s", fresh=fresh)

    assert methods_of(fits_run) == ["logistic", "size"] * 2


def test_a_shared_sampler_draws_once_for_each_split_and_changes_no_result(
    study, monkeypatch, tmp_path
):
    alone = study("smote+bayesnet", store=tmp_path / "other").run(1).scores("table1")
    drawn, sample = [], Pipeline.sample

    def recorded(self, method):
        drawn.extend([self.seed] * (len(method.steps) > 1))
        return sample(self, method)

    monkeypatch.setattr(Pipeline, "sample", recorded)
    together = study(["smote+logistic", "logistic", "smote+bayesnet"]).run(1).scores("table1")

    assert len(drawn) == len(set(drawn)) == 2
    assert together["smote+bayesnet"].equals(alone["smote+bayesnet"])


def test_one_study_holds_a_method_as_published_and_tuned(study):
    methods = {"plain": "logistic", "tuned": Contender("logistic", trials=2, threshold=None)}

    fits = study(methods, repeats=1).run(1).fits.set_index("method")

    assert fits.loc["plain", ["fitted", "threshold"]].tolist() == ["logistic", 0.5]
    assert fits.loc["tuned", "fitted"].startswith("logistic(penalty=")
    assert fits.loc["tuned", "threshold"] != 0.5 and (fits["seconds"] > 0).all()


def test_a_study_runs_in_order_and_can_be_read_midway(study, table, make_modules):
    halted = study(data={"first": table, "second": make_modules(seed=3)})
    with closing(halted.steps(1)) as steps:
        assert [next(steps) for _ in range(5)] == [7, 6, 5, 4, 3]

    so_far = halted.stored()

    assert so_far.summary["pending"].tolist() == [0, 0, 1, 2]
    assert so_far.ranked_on == ["first"]


@pytest.mark.parametrize(
    ("script", "error"),
    [({"act": "raise"}, "RuntimeError: it broke"), ({"answer": np.nan}, "not numbers from 0 to 1")],
)
def test_a_failed_fit_is_shown_and_later_tried_again(study, Scripted, script, error):
    failing = study([Contender(Scripted(**script), "bad"), "logistic"])

    fits = failing.run(1).fits

    assert fits["status"].tolist() == ["failed", "done", "done"] * 2
    assert error in fits["error"][0]
    assert failing.count() == (6, 2)


def test_flagging_nothing_gives_an_mcc_of_zero_and_no_precision(study, Scripted):
    fits = study(Scripted(answer=0.1)).run(1).fits.query("method == 'Scripted'")

    assert (fits["mcc"] == 0).all() and fits["precision"].isna().all()


def test_labels_are_distinct(study):
    methods = [GaussianNB(), GaussianNB(var_smoothing=1), "c45", "c45", "size"]

    labels = [entrant.label for entrant in study([*methods, Contender("c45", tune=True)]).entrants]

    assert labels == ["GaussianNB", "GaussianNB #2", "c45", "c45 (tune=True)", "size"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treshold": 0.5}, "Did you mean 'threshold'"),
        ({"methods": []}, "at least one method"),
        ({"methods": {"size": "c45"}}, "baseline's label"),
        ({"methods": [Contender("c45", "x"), Contender("logistic", "x")]}, "labelled 'x'"),
        ({"repeats": 0}, "repeats must be"),
        ({"repeats": 10**6, "protocol": "kfold"}, "the most is"),
        ({"metric": "speed"}, "metric must be"),
        ({"protocol": "random"}, "protocol must be"),
    ],
)
def test_bad_options_are_refused(study, options, message):
    with pytest.raises(SettingsError, match=message):
        study(**options)


def test_a_store_of_another_kind_is_refused_and_left_alone(study, tmp_path):
    study(store=(newer := tmp_path / "newer")).count()
    for path, statement in [
        (newer, "PRAGMA user_version=2"),
        (tmp_path / "x", "CREATE TABLE t(a)"),
    ]:
        with closing(sqlite3.connect(path)) as database:
            database.execute(statement)
    (tmp_path / "text").write_text("a,b\n1,2\n" * 100)

    for name, why in {
        "newer": "format 2",
        "x": "another program",
        "text": "not a database",
    }.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=why):
            study(store=tmp_path / name).run(1)
        assert (tmp_path / name).read_bytes() == before
