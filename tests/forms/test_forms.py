from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from faultcast.forms import Ensemble, Inputs, Linear, Trees
from faultcast.forms.inputs import one_hot_layout
from faultcast.forms.trees import float32_threshold


def small_tree():
    """x0 <= 5: (x1 <= 0: 0.1, else 0.5), else 0.9. In pre-order, unlike the stored layout."""
    return Trees.from_nodes(
        feature=[0, 1, -1, -1, -1],
        threshold=[5, 0, 0, 0, 0],
        left=[1, 2, -1, -1, -1],
        right=[4, 3, -1, -1, -1],
        value=[0, 0, 0.1, 0.5, 0.9],
        left_share=[0.75, 0.5, 0, 0, 0],
    )


def constant(probability):
    return Trees.from_nodes([-1], [0], [-1], [-1], [probability])


def test_a_value_at_the_threshold_goes_left():
    assert_allclose(small_tree().probability(np.array([[5, 0], [5, 1], [6, 0]])), [0.1, 0.5, 0.9])


def test_a_missing_value_follows_both_branches():
    rows = np.array([[np.nan, 1], [np.nan, np.nan], [9, np.nan]])

    expected = [0.75 * 0.5 + 0.25 * 0.9, 0.75 * 0.3 + 0.25 * 0.9, 0.9]
    assert_allclose(small_tree().probability(rows), expected)


def test_joined_trees_are_averaged():
    forest = Trees.join([constant(0.2), replace(small_tree(), left_share=None)])

    forest.check(2)
    assert_allclose(forest.probability(np.array([[0, 0], [9, 0]])), [0.15, 0.55])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("mean", 0.35), ("vote", 1 / (1 + np.exp(2))), ("log-odds", 1 / 3)],
)
def test_ensemble_rules(rule, expected):
    committee = Ensemble((constant(0.2), constant(0.8)), np.array([3.0, 1.0]), rule)

    assert_allclose(committee.probability(np.zeros((1, 1))), [expected])


def test_inputs_fill_gaps_and_spell_out_categories():
    linear = Linear(np.log([2.0, 1.0, 3.0]), 0.0)
    inputs = Inputs(linear, *one_hot_layout(np.array([0, 2])), fill=np.array([1.0, 1.0]))

    odds = np.array([4, 6])
    assert_allclose(inputs.probability(np.array([[2, 0], [np.nan, np.nan]])), odds / (1 + odds))


@pytest.mark.parametrize(
    "change",
    [
        {"feature": [2, 1, -1, -1, -1]},
        {"feature": [0, 1, -2, -1, -1]},
        {"child": [1, 4, 0, 0, 0]},
        {"child": [1, 1, 0, 0, 0]},
        {"child": [-3, 3, 0, 0, 0]},
        {"roots": [5]},
        {"roots": []},
    ],
)
def test_a_tree_that_leads_outside_itself_fails_its_check(change):
    altered = replace(small_tree(), **{k: np.array(v, np.int32) for k, v in change.items()})

    with pytest.raises(ValueError, match="expected"):
        altered.check(2)


@given(st.floats(-1e30, 1e30))
def test_a_converted_threshold_decides_as_single_precision_does(threshold):
    converted = float32_threshold(threshold)
    near = np.array([converted, np.nextafter(converted, np.inf), threshold])

    assert_array_equal(near <= converted, near.astype(np.float32).astype(float) <= threshold)
