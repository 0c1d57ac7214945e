"""The samplers as users meet them. Tables share their padded shapes, to keep compiling short."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import jax
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from imblearn.utils.estimator_checks import estimator_checks_generator
from numpy.testing import assert_array_equal
from scipy.stats import wasserstein_distance

from faultcast import files, progress
from faultcast.errors import DataError, FitError, MissingExtraError, SettingsError
from faultcast.sampling import CTGAN, CWGANGP, GAN
from faultcast.sampling.gans import PAPER_GRID, compiling

BATCH = 32
every_sampler = pytest.mark.parametrize("kind", [GAN, CWGANGP, CTGAN])


def quick(kind, **changes):
    return kind(**{"epochs": 2, "batch_size": BATCH, "random_state": 0, **changes})


def modules(n_clean=90, n_defective=30):
    """A count, a skewed ratio, and a column that is constant among the defective."""
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [n_clean, n_defective])
    lines = rng.poisson(20 + 30 * y)
    return np.column_stack([lines, rng.lognormal(size=len(y)), np.where(y, 0.3, lines)]), y


class Recorder(progress.Listener):
    def __init__(self):
        self.notes, self.steps = [], []

    def note(self, message):
        self.notes.append(message)

    def task(self, description, total):
        return nullcontext(self.steps.append)


@pytest.mark.parametrize(
    ("estimator", "check"),
    [
        pair
        for kind in (GAN, CWGANGP, CTGAN)
        for pair in estimator_checks_generator(quick(kind, epochs=1))
    ],
)
def test_samplers_keep_the_imbalanced_learn_contract(estimator, check):
    check(estimator)


# What is learned


def test_ctgan_recovers_both_modes_of_a_column():
    rng = np.random.default_rng(0)
    column = np.where(rng.random(700) < 0.3, 10, 50) + rng.normal(size=700)
    y = np.arange(700) < 320

    sampler = quick(CTGAN, epochs=200, learning_rate=4e-4).fit(column[:, None], y)

    samples = sampler.sample(2000)[:, 0]
    low, high = samples[abs(samples - 10) < 4], samples[abs(samples - 50) < 4]
    assert len(low) + len(high) > 0.97 * 2000  # the gap between the modes stays empty
    assert len(low) / 2000 == pytest.approx(np.mean(column[y] < 30), abs=0.06)
    assert [low.mean(), high.mean()] == pytest.approx([10, 50], abs=0.7)
    assert min(low.std(), high.std()) > 0.5


def test_cwgangp_follows_the_label_asked_for():
    y = np.repeat(["clean", "defective"], [200, 120])
    X = np.random.default_rng(0).normal(np.where(y == "clean", 3, 7)[:, None], size=(320, 2))
    X[[0, 1, -2, -1]] = [[0], [10], [0], [10]]  # one range for both, so that clipping cannot help

    sampler = quick(CWGANGP, epochs=80, learning_rate=3e-4).fit(X, y)

    assert sampler.sample(500, label="clean").mean(axis=0) == pytest.approx([3, 3], abs=0.7)
    assert sampler.sample(500, label="defective").mean(axis=0) == pytest.approx([7, 7], abs=0.7)


@pytest.mark.parametrize(("kind", "epochs"), [(GAN, 100), (CWGANGP, 50), (CTGAN, 300)])
def test_a_trained_generator_is_far_closer_to_the_data_than_an_untrained_one(kind, epochs):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((500, 1)) < 0.85, 30, 20) + rng.normal(size=(500, 2))
    y = np.arange(500) < 240

    def distance(epochs):
        samples = quick(kind, epochs=epochs, learning_rate=3e-4).fit(X, y).sample(1000)
        return sum(wasserstein_distance(samples @ way, X[y] @ way) for way in ([1, 1], [1, -1]))

    assert distance(epochs) < distance(0) / 3


def test_ctgan_keeps_rare_categories_at_their_rate_and_ties_values_to_them():
    y = np.arange(700) < 320
    rare = np.arange(700) % 10 == 0
    X = np.column_stack([np.random.default_rng(0).normal(np.where(rare, 50, 10)), rare])

    sampler = quick(CTGAN, epochs=150, learning_rate=4e-4, categorical_features=[1]).fit(X, y)

    samples = sampler.sample(2000)
    assert samples[:, 1].mean() == pytest.approx(0.1, abs=0.03)
    assert np.mean(samples[samples[:, 1] == 1, 0] > 30) > 0.8
    assert np.mean(samples[samples[:, 1] == 0, 0] < 30) > 0.8


# What comes back


@every_sampler
@settings(max_examples=15)
@given(
    ratios=arrays(float, 12, elements=st.floats(-1e200, 1e200)),
    counts=arrays(int, 12, elements=st.integers(0, 10**6)),
    n_defective=st.integers(2, 5),
)
def test_samples_are_possible_modules_after_the_untouched_rows(kind, ratios, counts, n_defective):
    X, y = np.column_stack([ratios, counts, np.full(12, 0.1)]), np.arange(12) < n_defective
    before = X.copy()

    rows, labels = quick(kind).fit_resample(X, y)

    assert_array_equal(X, before)
    assert_array_equal(rows[:12], X)
    assert_array_equal(labels, [*y, *[True] * (12 - 2 * n_defective)])
    assert ((X[y].min(axis=0) <= rows[12:]) & (rows[12:] <= X[y].max(axis=0))).all()
    assert (rows[:, 1] % 1 == 0).all()


@every_sampler
def test_a_data_frame_keeps_its_types_and_gains_only_categories_of_the_class(kind):
    y = pd.Series(["ok"] * 30 + ["bug"] * 10, name="state", dtype="category")
    X = pd.DataFrame(
        {
            "lines": np.arange(40, dtype="int32"),
            "stamp": 2**60 + np.arange(40) % 2 * (y == "ok"),
            "language": ["java"] * 30 + ["c", None] * 5,
            "team": pd.Categorical(["core", "web"] * 20, ["web", "unused", "core"]),
            "tested": [True, False] * 20,
        }
    )

    rows, labels = quick(kind).fit_resample(X, y)

    pd.testing.assert_frame_equal(rows[:40], X)
    pd.testing.assert_series_equal(labels[:40], y)
    assert list(labels[40:]) == ["bug"] * 20
    assert set(rows["language"][40:].fillna("unknown")) <= {"c", "unknown"}
    assert set(rows["team"][40:]) <= {"core", "web"}


@every_sampler
def test_listed_columns_gain_no_codes_between_the_known_ones(kind):
    X, y = modules()
    X[:, 0] = np.arange(len(y)) % 2 * 9

    samples = quick(kind, categorical_features=[0]).fit(X, y).sample(200)

    assert set(samples[:, 0]) <= {0, 9}


@pytest.mark.parametrize(
    ("strategy", "counts"), [("auto", [90, 90]), (0.5, [45, 90]), ({0: 40, 1: 95}, [40, 95])]
)
def test_the_strategy_sets_the_counts_whichever_class_is_rare(strategy, counts):
    X, y = modules()

    _, labels = quick(GAN, sampling_strategy=strategy).fit_resample(X, 1 - y)

    assert np.bincount(labels).tolist() == counts


def test_balanced_classes_come_back_as_they_are():
    X, y = modules(20, 20)

    assert_array_equal(quick(GAN).fit_resample(X, y)[0], X)


def test_sample_repeats_the_added_rows_unless_given_another_seed():
    X, y = modules()
    sampler = quick(CTGAN)

    added = sampler.fit_resample(X, y)[0][len(y) :]

    assert_array_equal(sampler.sample(600)[:60], added)
    assert not np.array_equal(sampler.sample(60, random_state=1), added)
    assert sampler.sample(0).shape == (0, 3)


def test_the_grids_odd_batch_size_works_with_two_defective_rows():
    X, y = modules(10, 2)
    assert 94 in PAPER_GRID["batch_size"]

    rows, _ = quick(CTGAN, batch_size=94).fit_resample(X, y)

    assert rows.shape == (20, 3)
    assert np.isfinite(rows).all()


# Repeatability


@every_sampler
def test_each_stage_is_what_a_whole_fit_gives(kind):
    X, y = modules(200, 100)
    sampler, epochs = quick(kind), [1, 27, 70]  # the last passes the end of a compiled call
    prepared = quick(kind, batch_size=7, random_state=5).prepare(X, y)

    for epoch, (rows, labels) in zip(
        epochs, sampler.staged_resample(prepared, epochs), strict=True
    ):
        whole = quick(kind, epochs=epoch)
        expected_rows, expected_labels = whole.fit_resample(X, y)
        assert_array_equal(rows, expected_rows)
        assert_array_equal(labels, expected_labels)
        assert_array_equal(sampler.loss_curve_, whole.loss_curve_)
        assert sampler.loss_curve_.shape == (epoch, 2)


def test_training_goes_no_further_than_the_stage_asked_for():
    sampler, heard = quick(GAN), Recorder()

    with progress.reporting_to(heard):
        next(sampler.staged_resample(sampler.prepare(*modules()), [3, 10**9]))

    assert sum(heard.steps) == 3


def test_runs_of_one_sampler_keep_the_settings_that_they_began_with():
    X, y = modules()
    sampler, rates = quick(GAN), [1e-4, 5e-4]
    prepared = sampler.prepare(X, y)

    runs = [sampler.set_params(learning_rate=r).staged_resample(prepared, [1, 2]) for r in rates]
    _, last_stages = zip(*runs, strict=True)

    for rate, (rows, _) in zip(rates, last_stages, strict=True):
        assert_array_equal(rows, quick(GAN, learning_rate=rate).fit_resample(X, y)[0])


def test_an_interrupt_ends_an_endless_fit():
    class Impatient(Recorder):
        def task(self, description, total):
            return nullcontext(lambda steps: signal.raise_signal(signal.SIGINT))

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    try:
        with progress.reporting_to(Impatient()), pytest.raises(KeyboardInterrupt):
            quick(GAN, epochs=10**9).fit(*modules())
    finally:
        signal.signal(signal.SIGINT, previous)


def test_the_seed_alone_decides_the_samples_even_across_threads():
    X, y = modules()

    def resample(seed):
        return quick(CTGAN, epochs=20, random_state=seed).fit_resample(X, y)[0]

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(resample, [0, 1, 0, 1]))

    assert_array_equal(together, [resample(0), resample(1)] * 2)
    assert not np.array_equal(together[0], together[1])


def run_python(code, **environment):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_another_process_with_other_threads_and_jax_settings_gets_the_same_samples(tmp_path):
    X, y = modules()
    (tmp_path / "file").touch()
    code = f"""
        import jax, json
        from faultcast.sampling import CTGAN
        before = dict(jax.config.values)
        sampler = CTGAN(epochs=5, random_state=0).fit({X.tolist()}, {y.tolist()})
        assert jax.config.values == before
        print(json.dumps(sampler.sample(50).tolist()))
    """

    samples = run_python(
        code,
        PJRT_NPROC="13",  # the size of XLA's thread pool
        JAX_ENABLE_X64="1",
        JAX_NUMPY_RANK_PROMOTION="raise",
        JAX_DEFAULT_PRNG_IMPL="rbg",
        FAULTCAST_CACHE=str(tmp_path / "file"),  # where no folder can be made
    )

    assert_array_equal(samples, CTGAN(epochs=5, random_state=0).fit(X, y).sample(50))


# Compiling


def test_epochs_rate_rows_and_a_few_more_columns_need_no_compiling():
    quick(GAN).fit_resample(*modules())
    X, y = modules(300, 70)

    with progress.reporting_to(heard := Recorder()):
        quick(GAN, epochs=5, learning_rate=5e-4).fit_resample(np.tile(X, 4), y)

    assert heard.notes == []


def test_compiled_code_is_read_from_disk_and_rebuilt_if_damaged(monkeypatch, tmp_path):
    monkeypatch.setenv("FAULTCAST_CACHE", str(tmp_path))
    sampler = quick(GAN).fit(*modules())

    def sample_as_a_new_process():
        monkeypatch.setattr(compiling, "_in_memory", {})
        with progress.reporting_to(heard := Recorder()):
            return sampler.sample(5).tolist(), len(heard.notes)

    expected, n_compiled = sample_as_a_new_process()
    assert n_compiled == 1
    assert sample_as_a_new_process() == (expected, 0)
    (stored,) = files.cache_folder("jax").iterdir()
    stored.write_bytes(stored.read_bytes()[:-9])
    assert sample_as_a_new_process() == (expected, 1)


def test_fitting_works_where_the_user_has_switched_jit_off():
    X, y = modules()

    with jax.disable_jit():
        rows, _ = quick(GAN).fit_resample(X, y)

    assert_array_equal(rows, quick(GAN).fit_resample(X, y)[0])


def test_a_sampler_can_be_set_up_without_jax():
    code = """
        import json, sys
        from faultcast.sampling import CTGAN, gans
        CTGAN().set_params(epochs=gans.PAPER_GRID["epochs"][0]).get_params()
        print(json.dumps("jax" in sys.modules))
    """
    assert run_python(code) is False


# Refusals


def test_fitting_without_jax_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "faultcast.sampling.gans.training", raising=False)
    monkeypatch.setitem(sys.modules, "jax", None)

    with pytest.raises(MissingExtraError, match="'gan' extra"):
        quick(GAN).fit(*modules())


@every_sampler
@pytest.mark.parametrize("learning_rate", [1.0, 1e6])
def test_divergence_is_an_error_and_never_data(kind, learning_rate):
    with pytest.raises(FitError, match=r"diverged.*learning rate"):
        quick(kind, epochs=30, learning_rate=learning_rate).fit_resample(*modules())


@pytest.mark.parametrize(
    "setting",
    [
        {"epochs": -1},
        {"epochs": 2.5},
        {"batch_size": 0},
        {"batch_size": 10**7},
        {"learning_rate": 0},
        {"learning_rate": float("nan")},
        {"categorical_features": [3]},
        {"sampling_strategy": 0.1},
        {"sampling_strategy": None},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(SettingsError, match=next(iter(setting))):
        quick(GAN, **setting).fit(*modules())


def test_stages_must_ascend_and_be_prepared_by_the_same_kind_of_sampler():
    prepared = quick(GAN).prepare(*modules())

    with pytest.raises(SettingsError, match="ascend"):
        quick(GAN).staged_resample(prepared, [5, 2])
    with pytest.raises(SettingsError, match="prepared for GAN"):
        quick(CTGAN).staged_resample(prepared, [2])


def test_a_class_that_was_not_learned_cannot_be_sampled():
    with pytest.raises(SettingsError, match="label must be 1"):
        quick(GAN).fit(*modules()).sample(5, label=0)


def test_rows_that_cannot_be_learned_from_are_refused():
    X, y = modules()
    X[3, 1] = np.nan
    names = pd.DataFrame({"file": [f"{i}.c" for i in range(6000)]})

    with pytest.raises(DataError, match="Column 1 has missing"):
        quick(GAN).fit(X, y)
    with pytest.raises(DataError, match="only one row"):
        quick(GAN).fit(*modules(10, 1))
    with pytest.raises(DataError, match="identifier columns"):
        quick(CWGANGP).fit(names, np.arange(6000) < 100)
