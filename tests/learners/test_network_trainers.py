"""The derivatives and the four trainers, on problems with known answers."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from faultcast.learners.network import curvature
from faultcast.learners.network import objective as objectives
from faultcast.learners.network.curvature import Curvature
from faultcast.learners.network.estimator import TRAINERS
from faultcast.learners.network.gauss_newton import noise_variance
from faultcast.learners.network.objective import Network, Objective
from faultcast.learners.network.stopping import Epoch, Stop, run

NETWORKS = [Network(3, 4, 1, logistic=True), Network(3, 4, 1), Network(3, 4, 2)]
UNREGULARISED = ["lm", "scg", "bfgs"]


def sums(network, weights, X):
    """The output sums, written out plainly."""
    first, second = network.layers(weights)
    return np.tanh(X @ first[:, :-1].T + first[:, -1]) @ second[:, :-1].T + second[:, -1]


def objective_of(network, X, targets, counts=None):
    counts = np.ones(len(X)) if counts is None else counts
    return Objective(network, X, targets, counts, np.zeros(network.outputs))


def random_problem(network, n_rows):
    random = np.random.default_rng(0)
    X, counts = random.normal(size=(n_rows, network.inputs)), random.uniform(1, 3, n_rows)
    targets = random.integers(2, size=(n_rows, network.outputs)) * 1.0
    return objective_of(network, X, targets, counts), random.normal(size=network.size), X, counts


def differences(function, weights):
    """Central differences, with a row for each weight."""
    nudges = 1e-6 * np.eye(len(weights))
    return np.array([function(weights + d) - function(weights - d) for d in nudges]) / 2e-6


def teacher_problem(noise):
    """Rows from a network of two units, its weights, and a start some way from them."""
    random, network = np.random.default_rng(1), Network(2, 2)
    truth = np.array([2, -1, 0.5, 1, 2, -0.5, 1.5, -1, 0.3])
    X = random.uniform(-1, 1, (150, 2))
    targets = sums(network, truth, X) + noise * random.normal(size=(150, 1))
    return network, X, targets, truth, truth + 0.3 * random.normal(size=9)


def sine_problem(seed, noise, n_rows):
    random, network = np.random.RandomState(seed), Network(1, 10)
    x, grid = random.uniform(-1, 1, (n_rows, 1)), np.linspace(-1, 1, 200)[:, None]
    noisy = objective_of(network, x, np.sin(np.pi * x) + noise * random.randn(n_rows, 1))
    return noisy, objective_of(network, grid, np.sin(np.pi * grid)), network.nguyen_widrow(random)


@pytest.mark.parametrize("network", NETWORKS)
def test_the_jacobian_matches_finite_differences(network):
    objective, weights, X, counts = random_problem(network, 30)
    outputs = sums(network, weights, X).T
    bend = stats.logistic.pdf(outputs) if network.logistic else np.full_like(outputs, 2)
    scale = np.sqrt(bend * counts / counts.sum() / network.outputs).ravel()

    jacobian = np.hstack(list(objective.jacobian(weights)))

    expected = differences(lambda w: sums(network, w, X).T.ravel(), weights)
    assert_allclose(jacobian / scale, expected, atol=1e-8)


@pytest.mark.parametrize("network", NETWORKS)
def test_the_gradient_matches_finite_differences_across_blocks(network, monkeypatch):
    whole, weights, *_ = random_problem(network, 30)
    monkeypatch.setattr(objectives, "BLOCK", 7)

    error, gradient = random_problem(network, 30)[0].error_and_gradient(weights)

    assert error == pytest.approx(whole.error(weights))
    assert_allclose(gradient, differences(whole.error, weights), atol=1e-8)


@pytest.mark.parametrize("n_rows", [40, 300], ids=["dual", "primal"])
@pytest.mark.parametrize("single", [False, True])
def test_curvature_agrees_with_dense_linear_algebra(n_rows, single, monkeypatch):
    monkeypatch.setattr(objectives, "BLOCK", 32)
    monkeypatch.setattr(curvature, "SINGLE_PRECISION_ABOVE", 0 if single else np.inf)
    objective, weights, *_ = random_problem(Network(10, 10, 2), n_rows)
    jacobian = np.hstack(list(objective.jacobian(weights)))
    hessian, tolerance = jacobian @ jacobian.T, 1e-3 if single else 1e-9
    ratios = np.linalg.eigvalsh(hessian) / 0.1

    found = Curvature(objective, weights)

    step = np.linalg.solve(hessian + 0.1 * np.eye(len(weights)), weights)
    assert_allclose(found.solve(weights, 0.1), step, atol=tolerance)
    expected = (ratios / (1 + ratios)).sum(), np.log1p(ratios).sum()
    assert_allclose(found.determined(0.1), expected, atol=tolerance)


def test_a_singular_hessian_still_counts_its_parameters():
    network = Network(3, 4)
    objective = objective_of(network, np.ones((50, 3)), np.zeros((50, 1)))

    gamma, log_shrinkage = Curvature(objective, np.ones(network.size)).determined(1e-20)

    assert 1 <= gamma <= network.size
    assert np.isfinite(log_shrinkage)


def test_the_memory_of_an_epoch_does_not_grow_with_rows():
    def peak(n_rows):
        objective, weights, *_ = random_problem(Network(10, 10, logistic=True), n_rows)
        tracemalloc.start()
        run(TRAINERS["br"](objective, weights), epochs=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(80_000) < 1.1 * peak(8_000)


def test_nguyen_widrow_spreads_units_of_equal_length():
    network = Network(2, 4)

    first, _ = network.layers(network.nguyen_widrow(np.random.RandomState(0)))

    assert_allclose(np.linalg.norm(first[:, :-1], axis=1), 0.7 * 2)
    assert_allclose(first[:, -1] * np.sign(first[:, 0]), [-1.4, -1.4 / 3, 1.4 / 3, 1.4])


@pytest.mark.parametrize("trainer", TRAINERS)
def test_each_trainer_finds_the_weights_that_made_the_data(trainer):
    network, X, targets, truth, start = teacher_problem(noise=0)

    finished = run(TRAINERS[trainer](objective_of(network, X, targets), start), 1000)

    assert_allclose(finished.best.weights, truth, atol=1e-3)
    assert finished.stop is not Stop.EPOCHS


@pytest.mark.parametrize("trainer", UNREGULARISED)
def test_noisy_data_lead_to_the_minimum_that_scipy_finds(trainer):
    network, X, targets, _, start = teacher_problem(noise=0.1)
    expected = optimize.least_squares(
        lambda w: (sums(network, w, X) - targets).ravel(), start, method="lm", ftol=1e-14
    )

    finished = run(TRAINERS[trainer](objective_of(network, X, targets), start), 1000)

    assert finished.best.error == pytest.approx(2 * expected.cost / len(X), rel=1e-8)
    assert_allclose(finished.best.weights, expected.x, atol=1e-3)
    assert (np.diff(finished.curves["training"]) <= 0).all()


@pytest.mark.parametrize("trainer", ["scg", "bfgs"])
def test_gradient_trainers_follow_rosenbrocks_valley(trainer):
    class Rosenbrock:
        def error_and_gradient(self, weights):
            return optimize.rosen(weights), optimize.rosen_der(weights)

    finished = run(TRAINERS[trainer](Rosenbrock(), np.array([-1.2, 1.0])), 200)

    assert_allclose(finished.best.weights, [1, 1], atol=1e-5)


@pytest.mark.parametrize("noise", [0.02, 0.1, 0.4])
def test_bayesian_regularisation_recovers_the_noise_level(noise):
    noisy, _, start = sine_problem(0, noise, n_rows=600)

    best = run(TRAINERS["br"](noisy, start), 1000).best

    variance = noise_variance(noisy, best.weights, best.effective_parameters)
    assert np.sqrt(variance) == pytest.approx(noise, rel=0.1)
    assert 4 < best.effective_parameters < 16  # of 31


@pytest.mark.parametrize("seed", range(5))
def test_bayesian_regularisation_generalises_better_than_none(seed):
    noisy, truth, start = sine_problem(seed, noise=0.3, n_rows=50)

    regularised, free = (run(TRAINERS[name](noisy, start), 200).best for name in ("br", "lm"))

    assert free.error < regularised.error
    assert truth.error(regularised.weights) < truth.error(free.weights) / 2


class FirstWeight:
    """Stands in for validation rows."""

    def error(self, weights):
        return weights[0]


def test_stopping_keeps_the_best_step_and_forgives_rejected_ones():
    start, good, best, worse, worst = (Epoch(np.array([x]), 0.0) for x in (0.1, 3, 2, 4, 5))
    steps = [start, good, best, worse, worse, worse, worst, start]

    finished = run(iter(steps), 100, FirstWeight(), patience=2)

    assert finished.best is best
    assert (finished.best_epoch, finished.stop) == (2, Stop.VALIDATION)
    assert_allclose(finished.curves["validation"], [0.1, 3, 2, 4, 4, 4, 5])
