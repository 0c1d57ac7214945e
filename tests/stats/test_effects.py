import json
import lzma
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from faultcast import stats
from faultcast.errors import DataError

FILE = Path(__file__).parents[1] / "reference/wilcoxon_effect_size.json.xz"
R = json.loads(lzma.decompress(FILE.read_bytes()))
samples = st.lists(st.integers(0, 6), min_size=1, max_size=15)


@pytest.mark.parametrize("case", R.values(), ids=R)
def test_effect_sizes_equal_those_of_r(case):
    x, y, unpaired = case["x"], case["y"], case["unpaired"]

    assert stats.wilcoxon(x, y) == approx([unpaired[key] for key in "zpr"], abs=1e-12)
    assert stats.wilcoxon_effect_size(x, y) == approx(unpaired["r"], abs=1e-12)
    assert stats.cliffs_delta(x, y) == approx(case["cliff_delta"], abs=1e-12)
    assert stats.cohens_d(x, y) == approx(case["cohen_d"], abs=1e-12)
    if paired := case.get("paired"):
        expected = [paired[key] for key in ("z_pratt", "p_pratt", "r")]
        assert stats.wilcoxon(x, y, paired=True) == approx(expected, abs=1e-12)


def test_wilcoxon_bands_include_their_upper_ends_and_ignore_the_sign():
    bands = [stats.wilcoxon_band(r) for r in (0.1, 0.11, 0.3, 0.5, 0.51, -0.8)]

    assert bands == ["negligible", "small", "small", "medium", "large", "large"]


def test_cliffs_bands_include_their_lower_ends():
    bands = [stats.cliffs_band(delta) for delta in (0.146, 0.147, 0.33, -0.474)]

    assert bands == ["negligible", "small", "medium", "large"]


@given(samples, samples)
def test_cliffs_delta_is_the_mean_sign_over_all_pairs(x, y):
    assert stats.cliffs_delta(x, y) == approx(np.sign(np.subtract.outer(x, y)).mean())


@pytest.mark.parametrize("paired", [False, True])
def test_equal_constant_samples_have_no_effect(paired):
    assert stats.wilcoxon([1, 1], [1, 1], paired=paired) == (0, 1, 0)


def test_shapiro_wilk_of_three_values_equals_the_exact_result():
    # W = (range/√2)² / sum of squares, and p = 6/π (asin √W - π/3).
    w = 4.5 / (14 / 3)

    exact = w, 6 / math.pi * (math.asin(math.sqrt(w)) - math.pi / 3)
    assert stats.shapiro_wilk([1, 2, 4]) == approx(exact, abs=1e-6)


@pytest.mark.parametrize("values", [[1, 2], [3, 3, 3, 3]])
def test_shapiro_wilk_is_undefined_without_enough_spread(values):
    assert np.isnan(stats.shapiro_wilk(values)).all()


def test_pairs_need_samples_of_one_length():
    with pytest.raises(DataError, match="equally long"):
        stats.wilcoxon([1, 2], [1], paired=True)
