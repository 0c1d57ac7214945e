import json
import math

import numpy as np
import pytest
from scipy import stats

from faultcast.errors import DataError, SettingsError
from faultcast.sampling import sample_quality


def real_rows(n, seed):
    """Two closely related skewed counts and an unrelated ratio."""
    rng = np.random.default_rng(seed)
    size = rng.lognormal(3, size=n)
    return np.column_stack([rng.poisson(size), rng.poisson(3 * size), rng.random(n)])


TRAIN, HELD_OUT = real_rows(200, 0), real_rows(150, 1)


def test_distances_and_correlation_error_agree_with_scipy():
    samples = real_rows(80, 2) * [2, 1, 1]

    found = sample_quality(TRAIN, samples, HELD_OUT)

    for side, rows in enumerate([samples, TRAIN]):
        distances = stats.ks_2samp(rows, HELD_OUT).statistic
        errors = abs(stats.spearmanr(rows).statistic - stats.spearmanr(HELD_OUT).statistic)
        assert [column[side] for column in found.column_distances] == pytest.approx(distances)
        assert found.distance[side] == pytest.approx(distances.mean())
        assert found.correlation_error[side] == pytest.approx(errors.sum() / 6)


def test_categories_are_compared_by_their_shares_and_are_either_near_or_far():
    real, samples = np.c_[[0, 0, 2, 2, 2]], np.c_[[1, 1, 1, 1, 2]]

    found = sample_quality(real, samples, real, categorical_features=[0])

    assert found.distance == pytest.approx(((0.4 + 0.8 + 0.4) / 2, 0))
    assert found.nearness == (1, 0)


def test_nearness_is_measured_in_training_percentiles():
    train = np.c_[[0, 10, 20, 30, 1000]]  # at percentiles 10, 30, 50, 70 and 90

    found = sample_quality(train, np.full((5, 1), 515), np.full((5, 1), 1))

    assert found.nearness == pytest.approx((0.1, 0.02))


def test_fresh_real_rows_score_like_the_yardstick():
    found = sample_quality(TRAIN, real_rows(200, 2), HELD_OUT)

    assert found.detection_auc == pytest.approx((0.5, 0.5), abs=0.1)
    assert found.nearness.samples == pytest.approx(found.nearness.real, rel=0.2)
    assert found.copies == (0, 0)


def test_shuffled_columns_keep_their_distances_but_are_detected():
    found = sample_quality(TRAIN, np.random.default_rng(0).permuted(TRAIN, axis=0), HELD_OUT)

    assert found.distance.samples == pytest.approx(found.distance.real)
    assert found.correlation_error.samples > 0.25
    assert found.detection_auc.samples > 0.7 > 0.6 > found.detection_auc.real


def test_memorised_rows_are_exposed():
    found = sample_quality(TRAIN, np.vstack([TRAIN[:30], real_rows(10, 2)]), HELD_OUT)

    assert found.copies.samples == 0.75
    assert found.nearness.samples == 0 < found.nearness.real


def test_a_collapsed_sampler_loses_every_correlation():
    found = sample_quality(TRAIN, np.ones((50, 3)), HELD_OUT)

    lost = (abs(stats.spearmanr(HELD_OUT).statistic).sum() - 3) / 6
    assert found.correlation_error.samples == pytest.approx(lost)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_held_out", [0, 4])
def test_too_few_rows_leave_measures_undefined_and_null_in_json(n_held_out):
    found = sample_quality(TRAIN, TRAIN[:9], HELD_OUT[:n_held_out], names=["a", "b", "c"])

    document = json.loads(json.dumps(found.to_json(), allow_nan=False))

    assert all(map(math.isnan, [*found.distance, *found.correlation_error, *found.detection_auc]))
    assert document["rows"] == {"train": 200, "synthetic": 9, "held_out": n_held_out}
    assert document["nearness"] == {"samples": 0, "real": None}
    assert [column["name"] for column in document["columns"]] == ["a", "b", "c"]


def test_large_inputs_give_small_repeatable_results_and_miss_no_copy():
    train = real_rows(20_000, 0)

    found, again = (sample_quality(train, train[::2], real_rows(9000, 1)) for _ in range(2))

    assert found.copies.samples == 1
    assert found.train_rows.shape == found.synthetic_rows.shape == (300, 3)
    assert found.to_json() == again.to_json()


@pytest.mark.parametrize(
    ("samples", "message"),
    [(TRAIN[:, :2], "same columns"), (TRAIN * np.nan, "missing"), ([["a"] * 3], "as codes")],
)
def test_unusable_tables_are_refused(samples, message):
    with pytest.raises(DataError, match=message):
        sample_quality(TRAIN, samples, HELD_OUT)


def test_names_must_match_the_columns():
    with pytest.raises(SettingsError, match="1 names for 3 columns"):
        sample_quality(TRAIN, TRAIN, HELD_OUT, names=["lines"])
