import numpy as np
import pytest
from numpy.testing import assert_allclose

from faultcast.learners import GainRatioSelector

Y = np.arange(40) >= 20
# A constant, a column that errs on a tenth of each class, and a perfect one.
X = np.column_stack([np.ones(40), Y ^ (np.arange(40) % 10 == 0), Y])


def test_features_that_score_above_zero_are_kept():
    selector = GainRatioSelector().fit(X, Y)

    assert_allclose(selector.scores_, [0, 1 + 0.1 * np.log2(0.1) + 0.9 * np.log2(0.9), 1])
    assert selector.get_support().tolist() == [False, True, True]


@pytest.mark.parametrize("settings", [{"k": 1}, {"threshold": 0.6}, {"threshold": 1}])
def test_a_cut_off_keeps_the_best_and_never_none(settings):
    assert GainRatioSelector(**settings).fit(X, Y).get_support(indices=True).tolist() == [2]


def test_all_features_are_kept_when_none_scores():
    useless = np.column_stack([np.ones(40), np.arange(40) % 2, np.full(40, np.nan)])

    assert GainRatioSelector(categorical_features=[1, 2]).fit(useless, Y).get_support().all()


def test_each_category_is_a_bin_as_in_quinlans_weather_table():
    outlook = [0] * 5 + [1] * 4 + [2] * 5
    play = [1, 1, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 0]

    selector = GainRatioSelector(categorical_features=[0]).fit(np.c_[outlook, outlook], play)

    assert_allclose(selector.scores_, [0.2467 / 1.5774, 0], atol=1e-4)
