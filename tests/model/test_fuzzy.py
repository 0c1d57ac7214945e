import json
import math
from functools import reduce
from operator import and_, or_
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from skfuzzy import control

from faultcast.errors import DataError
from faultcast.model.fuzzy import MEASURES, MERIT, RULES, choose, memberships

# Tables 2 to 13 of Daoud et al. (2022), doi:10.32604/iasc.2022.020362.
PAPER = pd.read_csv(Path(__file__).parents[1] / "reference/fused_network_audit.csv").assign(
    f1=lambda table: table.f_measure, accuracy=lambda table: table.accuracy_pct / 100
)
RATES = [0.02, 0.1, 0.3, 0.5, 0.9]

shares = st.floats(0, 1)
defect_rates = st.floats(0.02, 0.9)
# The coarse values make ties and dominance common.
values = st.one_of(shares, st.sampled_from([0.0, 0.5, 1.0, math.nan]))
any_measures = st.fixed_dictionaries(dict.fromkeys(MEASURES, values) | {"r2": st.floats(-5, 1)})


def measured(rate, recall, specificity, auc, r2):
    """The eight measures that follow from these four."""
    found, alarms = rate * recall, (1 - rate) * (1 - specificity)
    return {
        "specificity": specificity,
        "precision": found / (found + alarms) if found + alarms else math.nan,
        "recall": recall,
        "f1": 2 * found / (rate + found + alarms),
        "accuracy": found + (1 - rate) * specificity,
        "auc": auc,
        "r2": r2,
        "mse": (1 - r2) * rate * (1 - rate),
    }


def score(measures, rate):
    return choose({"only": measures}, rate).candidates["only"].score


def paper_pick(dataset, pooled):
    table = PAPER[PAPER.dataset == dataset].set_index("trainer")
    rate = 0.5 if pooled else table.n_defective.iloc[0] / table.n_rows.iloc[0]
    return choose(table.to_dict("index"), rate)


@pytest.mark.parametrize("pooled", [True, False])
@pytest.mark.parametrize("dataset", ["JM1", "KC1", "KC3", "MC1", "MC2", "PC4", "PC5"])
def test_bayesian_regularisation_is_picked_where_the_paper_has_it_win_everything(dataset, pooled):
    choice = paper_pick(dataset, pooled)

    assert choice.winner == "BR"
    assert max(choice.candidates, key=lambda name: choice.candidates[name].score) == "BR"
    assert [name for name, each in choice.candidates.items() if not each.dominated_by] == ["BR"]


def test_the_documented_picks_on_the_papers_other_tables_hold():
    picks = {name: paper_pick(name, True).winner for name in ["CM1", "MW1", "PC1", "PC2", "PC3"]}

    assert picks == {"CM1": "BR", "MW1": "LM", "PC1": "LM", "PC2": "LM", "PC3": "BR"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning:skfuzzy")
@pytest.mark.parametrize("rate", [0.02, 0.2, 0.9])
def test_scores_agree_with_scikit_fuzzy(rate):
    def declare(kind, name, variable):
        declared = kind(np.array(variable.points, float), name)
        for term, degrees in variable.terms.items():
            declared[term] = np.array(degrees, float)
        return declared

    inputs = {key: declare(control.Antecedent, key, v) for key, v in memberships(rate).items()}
    merit = control.Consequent(np.linspace(0, 100, 601), "merit")
    for term, degrees in MERIT.terms.items():
        merit[term] = np.interp(merit.universe, MERIT.points, degrees)
    merit.accumulation_method = np.add
    rules = [
        control.Rule(
            reduce(
                and_ if rule.joined_by == "and" else or_,
                (inputs[k][rule.term] for k in rule.inputs),
            ),
            merit[rule.conclusion] % rule.weight,
        )
        for rule in RULES
    ]
    system = control.ControlSystemSimulation(control.ControlSystem(rules))

    for draw in np.random.default_rng(0).uniform([0.05, 0.05, 0.3, -0.5], 1, (8, 4)):
        measures = measured(rate, *draw)
        system.inputs(measures)
        system.compute()
        assert score(measures, rate) == pytest.approx(system.output["merit"], abs=2e-3)


def test_a_perfect_candidate_scores_the_centroid_of_the_high_triangle():
    assessed = choose({"oracle": measured(0.2, 1, 1, 1, 1)}, 0.2).candidates["oracle"]

    assert assessed.score == pytest.approx(100 * 5 / 6, abs=1e-3)
    assert assessed.rules[0].text == "If AUC is good, merit is high"
    assert [rule.strength for rule in assessed.rules] == [1] * 5


def test_degrees_and_strengths_match_a_hand_calculation():
    assessed = choose({"a": measured(0.2, 0.3, 0.9, 0.8, 0.1)}, 0.2).candidates["a"]
    strengths = {rule.text: rule.strength for rule in assessed.rules}

    assert assessed.degrees["auc"] == pytest.approx({"poor": 0, "fair": 0.8, "good": 0.2})
    assert assessed.degrees["mse"] == pytest.approx({"poor": 0.25, "fair": 0.75, "good": 0})
    assert strengths["If recall is poor or specificity is poor, merit is low"] == pytest.approx(
        0.375
    )
    assert "If recall is good and specificity is good, merit is high" not in strengths


@settings(max_examples=200)
@given(st.lists(any_measures, min_size=1, max_size=5), defect_rates)
def test_no_candidate_dominates_the_winner(field, rate):
    table = pd.DataFrame(field).eval("mse = -mse").fillna(-np.inf)

    winner = table.loc[int(choose({str(i): each for i, each in enumerate(field)}, rate).winner)]

    assert not ((table >= winner).all(axis=1) & (table > winner).any(axis=1)).any()


@settings(max_examples=200)
@given(defect_rates, st.floats(0.01, 1), st.floats(0.001, 1), any_measures, any_measures)
@example(0.02, 0.01, 0.001, measured(0.02, 0, 1, 0.5, -3), measured(0.02, 0, 1, 0.99, 0.5))
def test_always_clean_never_beats_a_model_that_is_better_than_chance(
    rate, recall, edge, own, rival
):
    useful = measured(rate, recall, 1 - recall * (1 - edge), own["auc"], own["r2"])
    clean = measured(rate, 0, 1, rival["auc"], rival["r2"])

    assert choose({"clean": clean, "useful": useful}, rate).winner == "useful"


@pytest.mark.parametrize("rate", RATES)
def test_a_modest_model_outscores_both_constant_answers_without_the_guards(rate):
    modest = score(measured(rate, 0.45, 0.8, 0.68, 0.02), rate)

    assert modest > score(measured(rate, 0, 1, 0.5, 0), rate)
    assert modest > score(measured(rate, 1, 0, 0.5, 0), rate)


def test_when_nothing_beats_chance_the_better_ranking_wins():
    field = {"blind": measured(0.05, 0, 1, 0.5, 0), "timid": measured(0.05, 0, 1, 0.8, -0.01)}

    choice = choose(field, 0.05)

    assert choice.winner == "timid"
    assert not choice.candidates["timid"].beats_chance


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(
    "bounds",
    [([0.3, 0.6, 0.6, -0.1], [0.7, 0.98, 0.9, 0.3]), ([0.8, 0.8, 0.85, 0.5], [0.99] * 4)],
    ids=["modest", "inflated"],
)
def test_a_small_gain_in_any_measure_raises_the_score(rate, bounds):
    for level in np.random.default_rng(0).uniform(*bounds, size=(25, 4)):
        improved = [score(measured(rate, *(level + gain)), rate) for gain in 0.005 * np.eye(4)]

        assert min(improved) > score(measured(rate, *level), rate)


@given(defect_rates, st.floats(-2, 2))
def test_the_degrees_of_any_value_sum_to_one(rate, value):
    for variable in memberships(rate).values():
        assert sum(variable.fuzzify(value).values()) == pytest.approx(1)
        assert list(variable.points) == sorted(set(variable.points))


def test_undefined_measures_count_as_the_worst_and_stay_out_of_the_json():
    field = {"broken": dict.fromkeys(MEASURES, math.nan), "weak": measured(0.2, 0.2, 0.7, 0.5, -1)}

    document = choose(field, np.float64(0.2)).to_json()

    assert json.loads(json.dumps(document, allow_nan=False)) == document
    assert document["candidates"]["broken"]["dominated_by"] == "weak"
    assert document["candidates"]["broken"]["score"] == pytest.approx(100 / 6, abs=1e-3)


def test_equal_candidates_go_to_the_first():
    same = measured(0.2, 0.5, 0.8, 0.7, 0.1)

    assert choose({"first": same, "second": same}, 0.2).winner == "first"


@pytest.mark.parametrize(
    ("field", "rate", "message"),
    [
        ({}, 0.2, "at least one candidate"),
        ({"a": {"auc": 0.7}}, 0.2, "a lacks specificity"),
        ({"a": dict.fromkeys(MEASURES, 0.5)}, 0, "both clean and defective"),
    ],
)
def test_unusable_input_is_refused(field, rate, message):
    with pytest.raises(DataError, match=message):
        choose(field, rate)
