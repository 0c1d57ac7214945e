import pytest
from hypothesis import given
from hypothesis import strategies as st

from faultcast.errors import SettingsError
from faultcast.model.methods import as_method, default_settings
from faultcast.model.recipe import Recipe
from faultcast.model.registry import STEPS


def test_a_method_has_one_spelling():
    method = as_method(" SMOTE( ratio = 0.5, per-feature=True ) + boosted_c45")

    assert str(method) == "smote(per_feature=true,ratio=0.5)+boosted-c45"
    assert str(as_method(str(method))) == str(method)


def test_an_ensemble_passes_on_its_members_settings():
    ensemble = as_method("boosted-c45(n_estimators=3,confidence=0.1)").steps[0].build()

    assert (ensemble.n_estimators, ensemble.estimator.confidence) == (3, 0.1)


def test_settings_in_the_name_win_over_shared_ones():
    method = as_method("forest(min_leaf=2)", {"forest": {"min_leaf": 9, "n_estimators": 7}})

    assert str(method) == "forest(min_leaf=2,n_estimators=7)"


def test_the_fused_network_stands_for_four_candidates():
    candidates = as_method("smote+fused-network(hidden=4)").candidates()

    assert list(map(str, candidates)) == [
        f"smote+net-{t}(hidden=4)" for t in ("lm", "br", "scg", "bfgs")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smote+boostd-c45", "Did you mean 'boosted-c45'"),
        ("forest(n_estimator=3)", "Did you mean 'n_estimators'"),
        ("forest(3)", "name=value"),
        ("smote(ratio=2)+forest", "ratio must be a number from"),
        ("smote", "Try 'smote\\+auto'"),
        ("forest+smote", "in that order"),
        ("smote+ros+forest", "at most one each"),
        ("smote++forest", "Cannot read"),
        ("", "Cannot read"),
    ],
)
def test_a_wrong_method_says_how_to_mend_it(text, message):
    with pytest.raises(SettingsError, match=message):
        as_method(text)


@given(st.lists(st.sampled_from(["smote", "c45", "+", "(", ")", ",", "=", "ratio", "1", " "])))
def test_any_text_is_a_method_or_a_clear_error(parts):
    try:
        method = as_method("".join(parts))
    except SettingsError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert method.steps[-1].entry.role == "learn"


@pytest.mark.parametrize("name", STEPS)
def test_a_search_only_names_real_settings(name):
    assert set(STEPS[name].space) <= set(default_settings(name))


def test_only_one_rule_may_set_the_threshold():
    with pytest.raises(SettingsError, match="miss_cost and top_share"):
        Recipe.of(miss_cost=3, top_share=0.2)


@pytest.mark.parametrize("value", ["'", '""', "' '"])
def test_quotes_alone_are_no_value(value):
    with pytest.raises(SettingsError, match="name=value"):
        as_method(f"forest(max_rows={value})")
