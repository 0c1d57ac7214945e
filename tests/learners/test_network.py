from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import faultcast
from faultcast.errors import DataError, SettingsError
from faultcast.forms.dense import DenseNetwork
from faultcast.learners import NetworkClassifier
from faultcast.learners.network.estimator import TRAINERS
from faultcast.learners.network.rows import hold_out, merge_copies

OUTPUTS = ["logistic", "two-linear"]
each_trainer = pytest.mark.parametrize("trainer", TRAINERS)
each_output = pytest.mark.parametrize("outputs", OUTPUTS)
no_warnings = pytest.mark.filterwarnings("error")


def modules(n_rows=300, n_columns=4, seed=0):
    """Long-tailed metrics, of which the first two drive the risk."""
    random = np.random.default_rng(seed)
    logs = random.normal(size=(n_rows, n_columns))
    return np.exp(2 * logs), 2 * logs[:, 0] + logs[:, 1] + random.logistic(size=n_rows) > 1


def fitted(trainer="br", data=None, sample_weight=None, **settings):
    network = NetworkClassifier(trainer, random_state=0, **settings)
    return network.fit(*(data or modules()), sample_weight=sample_weight)


@parametrize_with_checks([NetworkClassifier(name, hidden=3, epochs=30) for name in TRAINERS])
def test_the_estimator_contract_holds(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    check(estimator)


@each_trainer
@each_output
def test_each_trainer_solves_xor(trainer, outputs):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]

    assert_array_equal(fitted(trainer, (X, y), outputs=outputs).predict(X), y)


@no_warnings
@each_trainer
@each_output
def test_heavy_tails_and_repeated_or_constant_columns_are_learned_from(trainer, outputs):
    def awkward(seed):
        X, y = modules(seed=seed)
        return np.column_stack([X**3, X[:, 0] ** 3, np.full(len(X), 7.0)]), y

    network, (X, y) = fitted(trainer, awkward(0), outputs=outputs), awkward(1)

    risk = network.predict_proba(X)[:, 1]
    assert roc_auc_score(y, risk) > 0.75
    X[:, -1] = 1e300
    assert_array_equal(network.predict_proba(X)[:, 1], risk)


@no_warnings
@each_trainer
@each_output
def test_more_weights_than_rows_can_be_fitted(trainer, outputs):
    X, y = modules(n_rows=20, n_columns=30)

    network = fitted(trainer, (X, y), outputs=outputs, validation_share=0)

    assert roc_auc_score(y, network.predict_proba(X)[:, 1]) > 0.95


@no_warnings
@each_trainer
@each_output
def test_constant_metrics_give_the_defect_rate(trainer, outputs):
    X, y = np.ones((40, 3)), np.arange(40) < 10

    assert_allclose(
        fitted(trainer, (X, y), outputs=outputs).predict_proba(X)[:, 1], 0.25, atol=0.01
    )


@no_warnings
@each_trainer
@given(
    X=arrays(float, (16, 2), elements=st.floats(-1e12, 1e12).map(lambda x: round(x, 9))),
    new=arrays(float, (3, 2), elements=st.floats(allow_nan=False, allow_infinity=False)),
    outputs=st.sampled_from(OUTPUTS),
    scaling=st.sampled_from(["log", "linear"]),
)
def test_any_table_gives_a_storable_form_and_probabilities(trainer, X, new, outputs, scaling):
    y = np.arange(16) % 3 == 0

    form = fitted(trainer, (X, y), outputs=outputs, scaling=scaling, hidden=3, epochs=40).form_

    form.check(2)
    assert (np.abs(form.probability(new) - 0.5) <= 0.5).all()


def test_the_stored_form_has_the_error_that_training_reached():
    X, y = modules()
    logistic, linear = fitted(), fitted(outputs="two-linear", scaling="linear")

    curves = [net.learning_curve_["training"][net.best_epoch_] for net in (logistic, linear)]

    squared = np.square(linear.form_.outputs(X) - np.column_stack([~y, y])).mean()
    assert_allclose(curves, [log_loss(y, logistic.predict_proba(X)), squared])
    inputs = logistic.form_.inputs(X)
    assert_allclose([inputs.min(axis=0), inputs.max(axis=0)], [[0] * 4, [1] * 4])


@pytest.mark.parametrize("trainer", ["lm", "scg", "bfgs"])
def test_validation_stops_training_and_picks_the_epoch(trainer):
    network = fitted(trainer)

    curve = network.learning_curve_["validation"]
    assert network.stop_reason_ == "the validation error stopped falling"
    assert len(curve) == len(network.learning_curve_["training"]) == network.n_iter_ + 1
    assert network.best_epoch_ == curve.argmin()
    assert network.effective_parameters_ is None


def test_bayesian_regularisation_trains_on_all_rows_and_finds_the_label_noise():
    random = np.random.default_rng(0)
    X = random.uniform(size=(2000, 2))
    y = (X[:, 0] > 0.5) ^ (random.uniform(size=2000) < 0.1)

    network = fitted(data=(X, y))

    assert list(network.learning_curve_) == ["training"]
    assert network.stop_reason_ == "the evidence stopped rising"
    assert network.noise_level_ == pytest.approx(np.sqrt(0.1 * 0.9), rel=0.1)
    assert 2 < network.effective_parameters_ < 30


def test_the_limit_on_epochs_is_reported():
    network = fitted(epochs=3)

    assert (network.n_iter_, network.stop_reason_) == (3, "the limit on epochs was reached")


@each_trainer
def test_restarts_keep_the_best_by_validation_or_evidence(trainer):
    def cost(restarts, seed):
        net = NetworkClassifier(trainer, restarts=restarts, random_state=seed).fit(*modules())
        if trainer == "br":
            return -net.log_evidence_
        return net.learning_curve_["validation"][net.best_epoch_]

    gains = [cost(1, seed) - cost(3, seed) for seed in range(5)]

    assert min(gains) >= 0
    assert max(gains) > 0


@each_trainer
def test_a_weight_counts_as_copies_in_any_order(trainer):
    X, y = modules()
    counts = np.arange(len(X)) % 4
    copies = np.random.default_rng(0).permutation(np.repeat(np.arange(len(X)), counts))

    weighted, repeated = fitted(trainer, (X, y), counts), fitted(trainer, (X[copies], y[copies]))

    assert_array_equal(weighted.predict_proba(X), repeated.predict_proba(X))


def test_weights_that_sum_to_one_do_not_flatten_the_network():
    X, y = modules()

    shares = fitted(sample_weight=np.full(len(y), 1 / len(y)))

    assert_allclose(shares.predict_proba(X), fitted().predict_proba(X), atol=1e-6)


def test_validation_rows_share_no_metrics_with_training_and_leave_it_the_commonest_row():
    X, y = modules(200)
    X, y = (
        np.vstack([X, X, np.zeros((99, 4))]),
        np.concatenate([y, y | (X[:, 2] > 5), [False] * 99]),
    )
    X, y, counts = merge_copies(X, y, np.ones(len(y)))

    for seed in range(20):
        held = hold_out(X, y, counts, 0.2, np.random.RandomState(seed))

        assert not set(X[held, 0]) & set(X[~held, 0])
        assert 0 in X[~held, 0]
        assert counts[held].sum() == pytest.approx(0.2 * 400, abs=2)


@pytest.mark.parametrize(
    "settings",
    [
        {"trainer": "adam"},
        {"hidden": 0},
        {"hidden": 2.5},
        {"epochs": 0},
        {"validation_share": 0.9},
        {"patience": 0},
        {"restarts": -1},
        {"outputs": 2},
        {"scaling": None},
    ],
    ids=str,
)
def test_bad_settings_are_named(settings):
    with pytest.raises(SettingsError, match=f"^{next(iter(settings))} must be"):
        fitted(**settings)


@pytest.mark.parametrize("trainer", ["lm", "br", "bfgs"])
def test_a_hessian_that_cannot_fit_is_refused_with_a_way_out(trainer):
    wide = modules(n_rows=300, n_columns=100)

    with pytest.raises(SettingsError, match=r"102,001 weights.*'scg'"):
        fitted(trainer, wide, hidden=1000)
    assert fitted("scg", wide, hidden=1000, epochs=1).n_iter_ == 1


@no_warnings
def test_unusable_rows_are_refused():
    X, y = modules()
    with pytest.raises(DataError, match="only one class"):
        fitted(sample_weight=y)
    X[:2, 1] = -1e308, 1e308
    with pytest.raises(DataError, match="column 2 are too far apart"):
        fitted(data=(X, y), scaling="linear")


def test_the_form_matches_a_hand_calculation():
    layers = np.array([[np.log(3)]]), np.zeros(1), np.array([[-2.0], [1.0]]), np.array([1.25, 0])
    form = DenseNetwork(np.array([10.0]), np.array([20.0]), *layers)
    X = np.array([[10.0], [30.0]])  # the hidden unit gives 1/2 and 3/4

    assert_allclose(form.outputs(X), [[0.25, 0.5], [-0.25, 0.75]])
    assert_allclose(form.probability(X), [0.625, 1])


@pytest.mark.parametrize(
    "change",
    [
        {"span": np.zeros(4)},
        {"unit": -np.ones(4)},
        {"low": np.zeros(3)},
        {"hidden_biases": np.full(10, np.nan)},
        {"hidden_weights": np.full((10, 4), 1e308)},
        {"hidden_weights": [[0.0] * 4] * 10},
        {"output_weights": np.zeros((1, 9))},
        {"output_weights": np.zeros((3, 10)), "output_biases": np.zeros(3)},
    ],
    ids=",".join,
)
def test_an_altered_form_fails_its_check(change):
    with pytest.raises(ValueError, match="expected"):
        replace(fitted(epochs=1).form_, **change).check(4)


@pytest.mark.parametrize("method", [*(f"net-{name}" for name in TRAINERS), "fused-network"])
def test_each_method_saves_loads_and_explains(method, tmp_path):
    X, y = modules(150)
    classifier = faultcast.DefectClassifier(method).fit(X, y)
    classifier.save(tmp_path / "model")

    loaded = faultcast.load_model(tmp_path / "model")

    assert_array_equal(loaded.predict_proba(X), classifier.predict_proba(X))
    riskiest = X[[loaded.probability(X).argmax()]]
    assert loaded.explain(riskiest) == classifier.explain(riskiest) != [[]]
