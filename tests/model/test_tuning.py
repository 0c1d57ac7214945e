from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from faultcast import DefectClassifier, load_model, load_table
from faultcast.model import tuning
from faultcast.model.examples import Examples
from faultcast.model.methods import as_method
from faultcast.model.pipeline import Pipeline
from faultcast.model.recipe import Recipe
from faultcast.model.registry import STEPS


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTCAST_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def fits(monkeypatch):
    """The method of every fit that is run."""
    seen, learn = [], Pipeline.learn
    monkeypatch.setattr(Pipeline, "learn", lambda *a: (seen.append(str(a[1])), learn(*a))[1])
    return seen


def search(frame, method, **options):
    examples = Examples.of(load_table(frame))
    return tuning.tune(
        as_method(method), examples, np.arange(len(frame)), Recipe.of(method, **options)
    )


@pytest.mark.parametrize(
    ("method", "axes"),
    [
        ("smote+rus+adaboost", ["smote.ratio", "adaboost.n_estimators"]),
        ("smote+rus(ratio=1)+bagged-c45", ["bagged-c45.n_estimators"]),
        ("ctgan(batch_size=64)+adaboost", ["ctgan.epochs", "ctgan.learning_rate"]),
        ("size", []),
    ],
)
def test_given_settings_are_not_searched(method, axes):
    assert [".".join(axis) for axis in tuning.search_space(as_method(method))] == axes


def test_the_best_settings_are_fitted_and_recorded(make_modules, tmp_path):
    fitted = DefectClassifier("smote+adaboost", trials=6).fit(load_table(make_modules()))
    fitted.save(tmp_path / "model")

    [record] = (model := load_model(tmp_path / "model")).record["searches"]
    scores = {trial["method"]: trial["mcc"] for trial in record["trials"]}
    assert len(scores) == 6
    assert model.method == record["best"] == max(scores, key=scores.get)


def test_a_search_finds_the_one_ratio_that_flags_anything():
    # One module in six is defective where x is 1, so only full balancing lifts those over a half.
    frame = pd.DataFrame({"x": np.arange(900) % 5 < 4, "bug": np.arange(900) % 15 < 2}).astype(int)

    found = search(frame, "ros+logistic(penalty=0.1)", calibrate=False, threshold=0.5)

    assert str(found.best) == "ros(ratio=1.0)+logistic(penalty=0.1)"


def test_an_interrupted_search_goes_on_where_it_stopped(make_modules, fits, monkeypatch, tmp_path):
    frame = make_modules()
    search(frame, "smote+adaboost", trials=5)
    fits.clear()

    resumed = search(frame, "smote+adaboost", trials=12)

    assert len(fits) == 7 * 3
    monkeypatch.setenv("FAULTCAST_CACHE", str(tmp_path / "another"))
    assert resumed.trials == search(frame, "smote+adaboost", trials=12).trials


def test_other_rows_or_a_damaged_file_are_never_answered_from_the_cache(
    make_modules, fits, tmp_path
):
    search(make_modules(), "logistic", trials=2)
    search(make_modules(seed=1), "logistic", trials=2)
    for file in (tmp_path / "cache" / "tuning").iterdir():
        file.write_text('{"format": 1, "scores": [3')
    search(make_modules(), "logistic", trials=2)

    assert len(fits) == 3 * 2 * 3


def test_a_time_limit_still_scores_one_setting(make_modules):
    assert len(search(make_modules(), "adaboost", tune_seconds=0).trials) == 1


def test_epochs_read_from_one_run_score_as_separate_fits_do(make_modules, monkeypatch):
    frame, short = make_modules(), {"epochs": (2, 4, 6), "learning_rate": (1e-4, 5e-4)}
    monkeypatch.setitem(STEPS, "gan", replace(STEPS["gan"], space=short))

    staged = dict(search(frame, "gan+rus+logistic").trials)

    assert len(staged) == 6
    for name in list(staged)[-2:]:
        alone = tuning._Scorer(
            as_method(name), {}, Examples.of(load_table(frame)), np.arange(300), Recipe.of(name), 1
        )
        assert alone.score(()) == staged[name]


def test_a_run_that_lags_is_stopped_before_its_later_epochs(make_modules, monkeypatch):
    runs = {}

    def each_run_worse_than_the_last(self, method, point):
        return -runs.setdefault(point[1:], len(runs)) / 100

    monkeypatch.setattr(tuning._Scorer, "_measure", each_run_worse_than_the_last)

    trials = search(make_modules(), "gan+logistic", trials=14).trials

    later_runs = [name for name, score in trials if score < 0][:4]
    assert len(later_runs) == 4 and all("epochs=100," in name for name in later_runs)
