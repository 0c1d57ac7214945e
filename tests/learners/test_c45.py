import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from faultcast.errors import DataError
from faultcast.forms import Trees
from faultcast.forms.rules import tree_rules
from faultcast.learners import C45Classifier
from faultcast.learners.c45_pruning import expected_errors


def column(*values):
    return np.array(values, dtype=float)[:, None]


def test_a_threshold_is_a_training_value_and_equal_values_go_left():
    tree = C45Classifier().fit(column(1, 2, 3, 10, 11, 12), [0, 0, 0, 1, 1, 1])

    assert tree.predict(column(3, 3.001)).tolist() == [0, 1]


def test_a_missing_value_follows_both_branches():
    X = column(1, 1, 1, 1, 1, 1, 9, 9, np.nan)

    tree = C45Classifier().fit(X, [0] * 6 + [1] * 3)

    # The last row sends 6/8 of its weight left, so that leaf has 0.75 defective rows in 6.75.
    left = 0.75 / 6.75
    assert_allclose(tree.predict_proba(column(1, 9, np.nan))[:, 1], [left, 1, 0.75 * left + 0.25])


def test_ties_go_to_the_earlier_column_and_to_the_defective_class():
    twins = C45Classifier().fit(column(1, 1, 1, 5, 5, 5).repeat(2, axis=1), [0, 0, 0, 1, 1, 1])
    even = C45Classifier().fit(column(1, 1, 1), [0, 0, 1], [0.1, 0.2, 0.3])

    assert twins.form_.feature[0] == 0
    assert even.predict([[1]]) == 1


@pytest.mark.parametrize(("n", "rate"), [(6, 0.206), (9, 0.143), (1, 0.750)])
def test_pure_leaves_expect_the_errors_in_quinlans_book(n, rate):
    assert expected_errors(float(n), 0.0, 0.25, 0.67449) / n == pytest.approx(rate, abs=5e-4)


def test_pruning_removes_a_split_that_saves_little():
    # Leaves of (4, 3) and (3, 4) save one error, and expect 4.37 each against 8.69 together.
    X, y = column(*[1] * 7, *[2] * 7), [0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1]

    assert len(C45Classifier(prune=False).fit(X, y).form_.feature) == 3
    assert len(C45Classifier().fit(X, y).form_.feature) == 1


def test_a_tree_deeper_than_pythons_stack_is_grown_pruned_and_printed():
    n_stripes = sys.getrecursionlimit() + 500
    X, y = np.arange(n_stripes, dtype=float)[:, None], np.arange(n_stripes) % 2

    tree = C45Classifier().fit(X, y, sample_weight=np.full(n_stripes, 50))

    tests = np.flatnonzero(tree.form_.feature >= 0)
    depth = np.zeros(len(tree.form_.feature), int)
    for node in tests:
        depth[tree.form_.child[node] + np.arange(2)] = depth[node] + 1
    assert depth.max() > sys.getrecursionlimit()
    assert (tree.predict(X) == y).all()
    assert len(tree.rules().splitlines()) == n_stripes
    assert tree.predict_proba([[np.nan]])[0, 1] == pytest.approx(0.5)


def test_rules_merge_the_tests_of_a_column():
    X = pd.DataFrame({"lines": [10] * 8 + [50.5] * 8 + [200] * 10})

    tree = C45Classifier().fit(X, [0] * 8 + [1] * 8 + [0] * 9 + [1])

    assert tree.rules().splitlines() == [
        "if lines <= 10: clean (0% of 8 rows defective)",
        "if 10 < lines <= 50.5: defective (100% of 8 rows defective)",
        "if lines > 50.5: clean (10% of 10 rows defective)",
    ]
    assert tree_rules(tree.form_, ["loc"]).startswith("if loc <= 10: clean (0% defective)\n")


def test_a_lone_leaf_is_one_rule_and_a_forest_has_none():
    tree = C45Classifier().fit(column(1, 2, 3), [0, 0, 1])

    assert tree.rules() == "always: clean (33% of 3 rows defective)"
    with pytest.raises(DataError, match="2 feature names"):
        tree.rules(["a", "b"])
    with pytest.raises(ValueError, match="single tree"):
        tree_rules(Trees.join([tree.form_] * 2), ["a"])
