import json
import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from faultcast.errors import DataError
from faultcast.stats import double_scott_knott_esd, scott_knott_esd

R = json.loads(
    lzma.decompress((Path(__file__).parents[1] / "reference/scott_knott_esd.json.xz").read_bytes())
)


@pytest.mark.parametrize("case", R["cases"].values(), ids=R["cases"])
def test_ranks_equal_those_of_r(case):
    scores = pd.DataFrame(case["scores"])

    assert scott_knott_esd(scores) == case["v3_master_p"]
    assert scott_knott_esd(scores, parametric=False) == case["v3_master_np"]["by_median_order"]


def test_both_passes_of_the_double_form_equal_those_of_r():
    double = R["double"]

    first = {name: scott_knott_esd(scores) for name, scores in double["scores"].items()}

    assert first == double["first_pass_v2_0_3"]
    assert double_scott_knott_esd(double["scores"]) == double["second_pass_on_negated_ranks_v2_0_3"]


@given(st.integers(0, 10_000), st.integers(1, 9), st.integers(1, 12), st.booleans())
def test_ranks_have_no_gaps_and_follow_the_centres(seed, n_methods, n_scores, parametric):
    scores = pd.DataFrame(np.random.default_rng(seed).normal(size=(n_scores, n_methods)))

    ranks = scott_knott_esd(scores, parametric=parametric)

    centres = scores.mean() if parametric else scores.median()
    assert centres[list(ranks)].is_monotonic_decreasing
    assert set(np.diff([1, *ranks.values()])) <= {0, 1}
    assert scott_knott_esd(scores.iloc[:, ::-1] * 4, parametric=parametric) == ranks


@pytest.mark.parametrize(
    "scores", [{}, {"a": [1, 2], "b": [1]}, {"a": [1, np.nan]}, {"a": ["high"]}, {"a": []}]
)
def test_scores_that_cannot_be_ranked_are_refused(scores):
    with pytest.raises(DataError):
        scott_knott_esd(scores)
