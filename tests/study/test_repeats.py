"""Nothing that is repeated counts twice, and nothing that differs counts as the same."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from faultcast import load_table
from faultcast.errors import SettingsError
from faultcast.report.comparison import render
from faultcast.study import Contender


@pytest.fixture(scope="module")
def noise(make_modules):
    return make_modules().assign(bug=np.random.default_rng(1).random(300) < 0.3)


@pytest.mark.parametrize("protocol", ["holdout", "kfold"])
def test_copies_of_noise_earn_no_score(study, noise, protocol):
    twice = load_table(pd.concat([noise, noise]))

    result = study("forest", twice, protocol=protocol, metric="auc").run(1)

    assert result.overall.loc["forest", "mean"] < 0.62


def test_a_release_is_scored_on_its_changed_modules_only(study, noise, make_modules):
    changed = make_modules(100, seed=5)
    new = {"a-1": noise, "a-2": pd.concat([noise, changed])}, {"a-1": noise, "a-2": changed}

    with_copies, without = (
        study("forest", d, protocol="release", metric="auc").run(1) for d in new
    )

    assert with_copies.means.equals(without.means)


def test_seeds_on_one_split_are_one_measurement(study, make_modules):
    releases = {"a-1": make_modules(), "a-2": make_modules(seed=1)}

    result = study("logistic", releases, protocol="release", repeats=5).run(1)

    assert result.effects().empty
    assert "one score for each method" in render(result, "table")


def test_names_that_begin_to_repeat_are_a_changed_input(study, noise):
    study(data=load_table(noise)).run(1)

    renamed = load_table(noise.assign(file=[f"src/{i % 100}.py" for i in range(300)]), id="file")

    assert study(data=renamed).count() == (4, 4)


def test_closures_of_one_version_are_told_apart(study):
    def first(k):
        return make_pipeline(FunctionTransformer(lambda X: X.iloc[:, :k]), GaussianNB())

    def keys():
        methods = {f"first {k}": Contender(first(k), version="1") for k in (1, 3)}
        return [entrant.key for entrant in study(methods).entrants]

    assert len(set(keys())) == 3 and keys() == keys()


def test_a_wrong_setting_stops_the_study(study):
    with pytest.raises(SettingsError, match="confidence"):
        study("c45(confidence=7)").run(1)
