import json

import numpy as np
import pytest
from pytest import approx

from faultcast.errors import SettingsError
from faultcast.report.comparison import render
from faultcast.study import Comparison
from faultcast.study.ledger import Ledger
from faultcast.study.store import Result

FAILED, PENDING, UNDEFINED = "failed", "pending", None
LOW, HIGH = [0.1, 0.2, 0.3], [0.7, 0.8, 0.9]


def comparison(metric="mcc", **data):
    ledger = Ledger()
    for name, by_method in data.items():
        for method, scores in by_method.items():
            for repeat, score in enumerate(scores):
                done = Result(b"", 1.0, scores=json.dumps({metric: score}))
                result = {FAILED: Result(b"", error="broke"), PENDING: None}.get(score, done)
                ledger.add(name, method, repeat, 0, 0, result)
    facts = {"notes": [], "checksum": "", "rows": 9, "defective": 3, "features": 2, "label": ""}
    record = {
        "data": [{"name": name, **facts} for name in data],
        "methods": [{"label": method} for method in by_method],
        **{"protocol": "", "repeats": 3, "seed": 0, "created": "", "versions": {}},
    }
    return Comparison(ledger.frame(), record, metric)


def test_overall_ranks_come_from_ranks_so_one_large_win_does_not_decide():
    close = {"steady": [0.5, 0.51, 0.52], "size": [0.4, 0.41, 0.42]}

    result = comparison(a=close, b=close, c=close, d={"steady": LOW, "size": HIGH})

    assert result.overall["rank"].to_dict() == {"steady": 1, "size": 2}
    assert result.overall["mean"].tolist() == approx([0.4325, 0.5075])
    assert "3/0/1" in render(result, "table")


def test_errors_rank_lowest_first():
    result = comparison("mse", a={"good": LOW, "size": HIGH})

    assert result.ranks.loc["a"].tolist() == [1, 2]
    assert result.effects().loc["a", "good"][["gain", "delta"]].tolist() == approx([0.6, 1])


def test_a_method_gains_nothing_by_failing_where_it_would_do_badly():
    result = comparison(
        a={"flaky": [0.9, FAILED, 0.9], "size": LOW}, b={"flaky": HIGH, "size": LOW}
    )

    assert result.ranks.loc["a"].to_dict() == {"flaky": 2, "size": 1}
    assert np.isnan([result.means.loc["a", "flaky"], result.overall.loc["flaky", "mean"]]).all()
    assert list(result.effects().index) == [("b", "flaky")]
    assert all(text in render(result, "table") for text in ("failed 1/3 (2)", "1/0/1", "broke"))


def test_a_method_gains_no_rank_by_leaving_scores_undefined():
    scores = {"shy": [0.8, UNDEFINED, UNDEFINED], "mute": [UNDEFINED] * 3, "size": [0.2, 0.7, 0.7]}

    result = comparison("precision", a=scores)

    assert result.ranks.loc["a"].to_dict() == {"shy": 2, "mute": 3, "size": 1}
    assert result.summary["undefined"].tolist() == [2, 3, 0]
    assert "0.800*" in render(result, "table") and "undefined" in render(result, "table")


def test_an_unfinished_study_is_ranked_on_shared_splits():
    result = comparison(a={"slow": [0.9, 0.8, PENDING], "size": [0.9, 0.8, 0.0]})

    assert result.ranks.loc["a"].tolist() == [1, 1]
    assert "0.850†" in render(result, "table")


@pytest.mark.parametrize("score", [FAILED, PENDING, UNDEFINED])
@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown", "latex"])
def test_a_study_without_any_score_ranks_nothing(score, format):
    nothing = {"c45": [score] * 2, "size": [score] * 2}

    result = comparison(a=nothing, b=nothing)

    assert result.overall["rank"].isna().all()
    assert "nan" not in render(result, format).lower()


def test_a_selection_is_ranked_by_itself():
    scores = {"best": HIGH, "middle": [0.4, 0.5, 0.6], "size": LOW}
    result = comparison(a=scores, b=scores)

    assert result.select(["size", "middle"], ["b"]).ranks.to_dict("index") == {
        "b": {"size": 2, "middle": 1}
    }
    assert "best takes first rank" in render(result.select(["best", "middle"]), "table")
    with pytest.raises(SettingsError, match="Did you mean 'best'"):
        result.select(["bets"])


def test_the_non_parametric_form_goes_by_medians():
    result = comparison(a={"spiky": [0, 0, 0, 0, 1], "size": [0.1] * 5})

    assert result.ranks.loc["a"].tolist() == [1, 2]
    assert result.by(ranking="non-parametric").ranks.loc["a"].tolist() == [2, 1]
