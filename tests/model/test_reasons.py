import numpy as np
import pandas as pd
import pytest

from faultcast import DefectClassifier


@pytest.fixture(scope="module")
def stepped():
    """Complexity runs from 0 to 100, and modules over 70 are defective."""
    random = np.random.default_rng(0)
    X = pd.DataFrame({"CYCLOMATIC_COMPLEXITY": np.arange(101), "noise": random.random(101)})
    return DefectClassifier("c45").fit(X, np.arange(101) > 70)


def test_a_reason_gives_the_value_and_its_place_among_the_training_modules(stepped):
    rows = pd.DataFrame({"CYCLOMATIC_COMPLEXITY": [98, 2500, 50], "noise": 0.99})

    assert stepped.explain(rows) == [
        ["cyclomatic complexity 98, above 97% of modules"],
        ["cyclomatic complexity 2,500, above all training modules"],
        [],
    ]


def test_a_column_that_the_model_ignores_has_no_influence(stepped):
    assert stepped.model_.profile.influence.tolist() == [1, 0]
    assert stepped.model_.profile.direction[0] > 0.7


def test_a_cause_is_named_even_when_another_would_have_sufficed():
    X = pd.DataFrame(np.random.default_rng(0).random((600, 3)), columns=["churn", "depth", "age"])
    fitted = DefectClassifier("c45").fit(X, (X["churn"] > 0.8) | (X["depth"] > 0.8))

    [reasons] = fitted.explain(pd.DataFrame([[0.9, 0.9, 0.9]], columns=X.columns))

    assert {reason.split()[0] for reason in reasons} == {"churn", "depth"}


def test_a_safe_module_is_told_why_it_is_safe_and_categories_are_named():
    X = pd.DataFrame({"layer": ["core"] * 40 + ["ui"] * 30 + ["net"] * 30})
    defective = np.concatenate([np.arange(40) < 12, np.zeros(30, bool), np.arange(30) < 25])

    reasons = DefectClassifier("logistic").fit(X, defective).explain(X.iloc[[0, 50, 99]])

    assert reasons == [[], ["layer is ui"], ["layer is net"]]
