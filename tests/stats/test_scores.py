import warnings
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from faultcast.stats.bootstrap import paired_intervals
from faultcast.stats.scores import Outcome


def random_outcome(seed, n=60):
    random = np.random.default_rng(seed)
    truth = np.arange(n) < random.integers(1, n)
    probability = (0.3 * truth + 0.7 * random.random(n)).round(1)  # with many ties
    return Outcome(truth, probability, probability >= 0.5, random.integers(1, 99, n).astype(float))


@given(st.integers(0, 10**6))
def test_scores_equal_scikit_learns_under_any_weights(seed):
    outcome = random_outcome(seed)
    weights = np.random.default_rng(seed).integers(1, 4, 60).astype(float)
    truth, chance, flags = outcome.defective, outcome.probability, outcome.flagged

    def theirs(score, answer, **options):
        with warnings.catch_warnings(action="ignore"):
            return score(truth, answer, sample_weight=weights, **options)

    expected = {
        "mcc": theirs(metrics.matthews_corrcoef, flags),
        "auc": theirs(metrics.roc_auc_score, chance),
        "average_precision": theirs(metrics.average_precision_score, chance),
        "precision": theirs(metrics.precision_score, flags),
        "recall": theirs(metrics.recall_score, flags),
        "specificity": theirs(metrics.recall_score, flags, pos_label=False),
        "f1": theirs(metrics.f1_score, flags),
        "weighted_f1": theirs(metrics.f1_score, flags, average="weighted"),
        "accuracy": theirs(metrics.accuracy_score, flags),
        "brier": theirs(metrics.brier_score_loss, chance),
        "mse": theirs(metrics.mean_squared_error, chance),
        "r2": theirs(metrics.r2_score, chance),
    }
    ours = outcome.weighted_scores(weights[None])
    assert {name: ours[name][0] for name in expected} == pytest.approx(expected)


@given(st.integers(0, 10**6))
def test_the_order_of_rows_never_counts(seed):
    outcome = random_outcome(seed)

    backwards = Outcome(*(values[::-1] for values in astuple(outcome)[:4]))

    assert backwards.scores() == pytest.approx(outcome.scores())


def test_always_clean_has_no_precision_and_an_mcc_of_zero():
    scores = Outcome(np.array([True, False]), np.zeros(2), np.zeros(2, bool)).scores()

    assert (scores["mcc"], scores["auc"], scores["recall"]) == (0, 0.5, 0)
    assert np.isnan(scores["precision"]) and np.isnan(scores["found_in_20"])


def test_defects_found_go_by_risk_per_line():
    # Twenty of the 100 lines buy the second module and half of the third.
    lines, risk = np.array([70.0, 10, 20]), np.array([0.9, 0.5, 0.6])

    scores = Outcome(np.array([True, True, True]), risk, risk > 0, lines).scores()

    assert scores["found_in_20"] == pytest.approx(1.5 / 3)


def test_the_interval_of_accuracy_is_the_binomial_one():
    truth = np.arange(400) % 2 == 0
    flags = truth ^ (np.arange(400) < 80)
    outcome = Outcome(truth, flags.astype(float), flags)

    ours, _, gain = paired_intervals(outcome, outcome, seed=0)

    half_width = 1.96 * np.sqrt(0.8 * 0.2 / 400)
    assert ours["accuracy"].low == pytest.approx(0.8 - half_width, abs=0.006)
    assert ours["accuracy"].high == pytest.approx(0.8 + half_width, abs=0.006)
    assert (gain["accuracy"].low, gain["accuracy"].high) == (0, 0)


def test_copies_within_a_group_do_not_narrow_the_interval():
    once = random_outcome(1, n=40)
    copied = Outcome(*(np.repeat(values, 9) for values in astuple(once)[:4]))

    plain = paired_intervals(once, once, 0)[0]["accuracy"]
    grouped = paired_intervals(copied, copied, 0, np.repeat(np.arange(40), 9))[0]["accuracy"]

    assert vars(grouped) == pytest.approx(vars(plain))


def test_folds_on_different_scales_are_ranked_apart():
    # Each fold is ranked and flagged perfectly, but the one with more defects scores lower.
    truth = np.array([1, 1, 1, 0, 1, 0, 0, 0], dtype=bool)
    risk = np.array([0.4, 0.3, 0.2, 0.1, 0.9, 0.8, 0.7, 0.6])

    scores = Outcome(truth, risk, truth, fold=np.repeat([0, 1], 4)).scores()

    assert (scores["auc"], scores["average_precision"], scores["mcc"]) == (1, 1, 1)


def test_flags_that_only_tell_folds_apart_earn_no_mcc():
    truth, fold = np.array([1, 1, 1, 0, 1, 0, 0, 0], dtype=bool), np.repeat([0, 1], 4)

    assert Outcome(truth, 1.0 - fold, fold == 0).scores()["mcc"] == 0.5
    assert Outcome(truth, 1.0 - fold, fold == 0, fold=fold).scores()["mcc"] == 0
