"""The papers' declarations, their leaking protocols and the reading of their results."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from faultcast import compare, load_table
from faultcast.forms import Inputs
from faultcast.forms.dense import DenseNetwork
from faultcast.model.examples import Examples
from faultcast.model.fitting import Fitter
from faultcast.model.methods import as_method
from faultcast.model.pipeline import Pipeline
from faultcast.model.recipe import Recipe
from faultcast.stats.splits import Split
from faultcast.study import DataSet, KFold
from faultcast.study.papers import PAPERS, Reproduction, reproduction
from faultcast.study.papers.gan_boost import HoldOutWithUndersampling
from faultcast.study.papers.leaking import AlsoScoredOnAllRows, SmoteBeforeFolds
from faultcast.study.papers.paper import published
from faultcast.study.papers.smote_ensembles import MODELS, PROPOSED
from faultcast.study.papers.unstopped import UnstoppedNetwork

PLAIN = {"calibrate": False, "threshold": 0.5}


def noise(n=200, defective=40, seed=0):
    """A table in which nothing can be learned."""
    frame = pd.DataFrame(np.random.default_rng(seed).random((n, 6)), columns=list("abcdef"))
    return load_table(frame.assign(bug=np.arange(n) < defective))


@pytest.fixture
def read(monkeypatch, tmp_path):
    """A paper's reading of made-up fits. ``score`` gives a fit's scores, or None if not run."""
    monkeypatch.setattr(reproduction, "load_table", lambda *_, **__: noise())

    def reading(paper, data, score):
        study = Reproduction(paper, data=data, repeats=4, store=tmp_path / "fits.sqlite")
        results = {}
        for name, part in study.stored().parts.items():
            places = part.fits[["data", "method", "repeat"]].itertuples(index=False)
            made = pd.DataFrame([score(*place) or {} for place in places])
            status = np.where(made.reindex(columns=["mcc"])["mcc"].isna(), "pending", "done")
            results[name] = replace(part, fits=part.fits.assign(**made, status=status))
        return study.paper.read(results)

    return reading


def figures(reading, caption):
    [exhibit] = [each for each in reading.exhibits if caption in each.caption]
    return {(r["row"], r["column"], r["source"]): r["value"] for r in exhibit.records()}


def test_published_gan_effects_add_up_to_the_papers_totals():
    paper = published("gan-boost", "data", "method")

    def totals(column):
        counts = paper.groupby(["method", column]).size().unstack(fill_value=0)
        bands = ["negligible", "small", "medium", "large"]
        return counts.reindex(["GAN", "CWGAN-GP", "CTGAN"], columns=bands, fill_value=0)

    assert_array_equal(totals("tuning_effect"), [[4, 3, 2, 1], [4, 0, 1, 5], [1, 5, 2, 2]])
    assert_array_equal(totals("undersampling_effect"), [[7, 0, 1, 2], [8, 0, 0, 2], [9, 0, 1, 0]])
    assert_allclose(paper["tuned"] - paper["default"], paper["gain"], atol=0.0101)


def test_published_network_figures_match_an_independent_transcription():
    audit = pd.read_csv(Path(__file__).parents[1] / "reference" / "fused_network_audit.csv")

    assert_array_equal(published("fused-network", "data", "method"), audit.iloc[:, 4:12])


@given(st.integers(2, 40), st.integers(0, 2**32 - 1))
def test_smote_before_the_folds_balances_the_table_and_keeps_its_rows(defective, seed):
    table = noise(80, defective)

    grown = SmoteBeforeFolds().prepare(DataSet("noise", table), seed).table

    assert grown.y.sum() == (~grown.y).sum() == 80 - defective
    assert_array_equal(grown.X[:80], table.X)
    assert (grown.X[80:] <= table.X[:defective].max()).all(axis=None)


def test_smote_before_the_folds_finds_signal_in_noise_and_says_that_it_leaks(tmp_path):
    def auc(method, protocol):
        options = {"protocol": protocol, "store": tmp_path / "fits", "metric": "auc", **PLAIN}
        return compare(noise(), method, n_jobs=1, **options).pooled().means[method].item()

    assert auc("bagged-c45", SmoteBeforeFolds(5)) > 0.7
    assert auc("smote+bagged-c45", KFold(5)) < 0.6
    assert "leaks" in str(SmoteBeforeFolds())


def test_always_answering_clean_scores_its_accuracy_on_every_pooled_measure():
    zeros, ones = np.zeros(6), np.ones(6)
    clean = DenseNetwork(zeros, ones, zeros[None], zeros[:1], np.zeros((2, 1)), np.array([1.0, 0]))
    form = Inputs(clean, np.arange(6), np.full(6, -1))
    fitted = SimpleNamespace(predictor=SimpleNamespace(form=form))

    scores = AlsoScoredOnAllRows().measure(fitted, Examples.of(noise(200, 40)), None)

    for measure in ("specificity", "precision", "recall", "f1", "accuracy", "auc"):
        assert scores[f"leaked.{measure}"] == pytest.approx(0.8)
    assert scores["leaked.mse"] == pytest.approx(0.2)
    assert scores["leaked.r2"] == pytest.approx(0.6)


def test_the_unstopped_network_memorises_its_rows():
    X = np.random.default_rng(0).random((120, 4))
    y = np.sin(6 * X[:, 0]) > 2 * X[:, 1] - 1

    assert UnstoppedNetwork(random_state=0).fit(X, y).score(X, y) > 0.95


def test_undersampling_closes_half_of_the_gap_from_training_rows_alone(monkeypatch):
    examples, rows = Examples.of(noise()), np.arange(200)
    split = Split(rows[rows % 5 > 0], rows[rows % 5 == 0])  # 32 defective and 128 clean train
    [fitted] = Fitter(examples, Recipe.of("smote+adaboost", **PLAIN)).fit([split.train])
    seen, learn = [], Pipeline.learn
    monkeypatch.setattr(Pipeline, "learn", lambda *given: seen.append(given[2]) or learn(*given))

    as_gan = replace(fitted, method=as_method("gan+adaboost"))
    scores = HoldOutWithUndersampling().measure(as_gan, examples, split)

    [sampled] = seen
    assert sampled.defective.sum() == (~sampled.defective).sum() == 80
    assert np.isin(sampled.X[:, 0], examples.X[split.train, 0]).sum() == 80 + 32
    assert not np.isin(sampled.X[:, 0], examples.X[split.test, 0]).any()
    assert "undersampled.mcc" in scores


def gan_scores(data, method, repeat):
    """Tuning adds 0.2 and undersampling takes 0.1. CM1 lacks one tuned split."""
    if (data, repeat) == ("CM1", 3) and "tuned" in method:
        return None
    means = {"SMOTE": 0.2, "auto": 0.35, "Bagged DT": 0.4 if data == "CM1" else 0.1}
    mcc = means.get(method, 0.1) + 0.2 * ("tuned" in method) + repeat / 100
    return {"mcc": mcc, "undersampled.mcc": mcc - 0.1}


def test_gan_tables_count_a_data_set_only_once_all_its_splits_have_run(read):
    reading = read("gan-boost", ["MC2", "CM1"], gan_scores)

    tuned = figures(reading, "MCC when tuned")
    assert tuned["MC2", "CTGAN", "paper"] == 0.25
    assert tuned["MC2", "CTGAN", "ours"] == pytest.approx(0.315)
    assert {row for row, _, source in tuned if source == "ours"} == {"MC2"}
    assert figures(reading, "Table 6")["MC2", "GAN", "ours"] == "+large"
    assert figures(reading, "Table 7")["MC2", "GAN", "ours, tuned"] == pytest.approx(0.215)
    assert figures(reading, "Table 8")["CM1", "GAN", "ours, untuned"] == "−large"
    assert [claim.held for claim in reading.claims] == [True, True, True]


def test_claims_about_tuned_gans_stay_open_without_them(read):
    def untuned(data, method, repeat):
        return None if "tuned" in method else gan_scores(data, method, repeat)

    assert [claim.held for claim in read("gan-boost", ["MC2"], untuned).claims] == [None] * 3


def test_gans_that_do_not_beat_smote_fail_their_claim(read):
    def strong_smote(data, method, repeat):
        return gan_scores(data, method, repeat) | ({"mcc": 0.5} if method == "SMOTE" else {})

    claim = read("gan-boost", ["MC2"], strong_smote).claims[1]

    assert claim.held is False
    assert "0.315 to SMOTE's 0.500, and beats it on 0 of 1" in claim.evidence


def test_auto_faces_the_best_method_overall_and_the_best_on_each_set(read):
    exhibit = read("gan-boost", ["MC2", "CM1"], gan_scores).exhibits[-1]

    [frame] = exhibit.sources.values()
    assert_allclose(frame["Bagged DT"], [0.115, 0.415, 0.265])
    assert_allclose(frame["Best on the set"], [0.315, 0.415, 0.365])
    assert list(frame["Which"][:2]) == ["GAN tuned", "Bagged DT"]


def test_the_published_protocol_keeps_the_best_run_and_the_honest_one_the_mean(read):
    def scores(data, method, repeat):
        leaked = dict.fromkeys(["specificity", "precision", "recall", "f1", "auc", "r2"], 0.9)
        leaked |= {"mse": 0.1, "accuracy": [0.8, 0.9, 0.85, 0.8][repeat] + 0.05 * (method == "BR")}
        honest = {"mcc": 0.1, "accuracy": 0.5 + repeat / 10, "fitted": "net-lm(patience=6)"}
        return honest | {f"leaked.{name}": value for name, value in leaked.items()}

    reading = read("fused-network", ["CM1"], scores)

    accuracy, choice = figures(reading, "13. Accuracy"), figures(reading, "fuzzy choice")
    assert accuracy["CM1", "BR", "paper"] == 97.4006
    assert accuracy["CM1", "BR", "as published"] == pytest.approx(95)
    assert accuracy["CM1", "BR", "honest"] == pytest.approx(65)
    assert (choice["CM1", "Choice", "as published"], choice["CM1", "Choice", "honest"]) == (
        "BR",
        "LM",
    )
    assert figures(reading, "Table 14")["CM1", "Always clean", "honest"] == 80
    assert [claim.held for claim in reading.claims] == [False] * 3


def test_a_study_costs_in_proportion_to_its_repeats_and_trials(monkeypatch, tmp_path):
    monkeypatch.setattr(reproduction, "load_table", lambda *_, **__: noise())

    def cost(**scale):
        return Reproduction("gan-boost", data="mc2", store=tmp_path / "fits", **scale).cost()

    small, large = cost(repeats=1, trials=5), cost(repeats=2, trials=15)

    assert large["default"] == pytest.approx(2 * small["default"])
    assert large["tuned"] == pytest.approx(6 * small["tuned"])


def test_gan_boost_has_the_data_of_the_papers_third_table(public_data):
    expected = {"MC2": (125, 39), "CM1": (327, 37), "Zxing": (399, 51), "Lucene": (691, 17)}
    expected |= {"PC2": (745, 36), "MC1": (1988, 38), "Eclipse-2.0": (6729, 31), "JM1": (7782, 21)}

    data_sets = Reproduction("gan-boost", data=expected).studies["default"].data_sets

    assert {data.name: data.table.X.shape for data in data_sets} == expected


def test_boosted_trees_score_as_in_weka_with_and_without_the_leak(public_data, tmp_path):
    paper = PAPERS["smote-ensembles"]

    def scores(methods, protocol):
        [model] = [each for each in methods if each.label == PROPOSED]
        result = compare(paper.data, model, protocol=protocol, n_jobs=1, store=tmp_path / "fits")
        return [result.pooled().by(name).means[PROPOSED].mean() for name in ("accuracy", "auc")]

    leaking = paper.parts["leaking"]
    assert_allclose(scores(leaking.methods, leaking.protocol), [0.859, 0.920], atol=0.02)
    assert_allclose(scores(MODELS, KFold(10)), [0.789, 0.768], atol=0.02)
