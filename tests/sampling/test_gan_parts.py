"""The numerics under the GAN samplers, against hand calculation and independent tools."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from sklearn.mixture import BayesianGaussianMixture

from faultcast.sampling.gans.batches import Batches, CategoryBatches
from faultcast.sampling.gans.encodings import Encoding
from faultcast.sampling.gans.mixtures import fit_mixtures
from faultcast.sampling.gans.modules import Domain
from faultcast.sampling.gans.networks import GAMES, Layout
from faultcast.sampling.gans.noise import Noise

SEED = np.array([1, 2], np.uint32)
# A value, a block of two, a block of three that the conditions ask about, and padding.
LAYOUT = Layout(
    live=np.float32([1, 1, 1, 1, 1, 1, 0]),
    blocks=np.float32([[0, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1], [0, 0]]),
    asked=np.eye(3, 7, 3, dtype=np.float32),
)


@pytest.mark.parametrize(
    ("name", "generator", "adversary"),
    [
        ("GAN", [(264, 128), (128, 256), (256, 512), (512, 7)], [7, 512, 256, 128]),
        ("CWGAN-GP", [(267, 128), (128, 256), (256, 512), (512, 7)], [10, 512, 256, 128]),
        ("CTGAN", [(131, 256), (387, 256), (643, 7)], [100, 256, 256]),
    ],
)
def test_the_networks_have_the_published_sizes(name, generator, adversary):
    conditions = np.ones(0 if name == "GAN" else 3)

    networks = GAMES[name].initial(LAYOUT, conditions, np.random.default_rng(0))

    assert [layer["weights"].shape for layer in networks[0]] == generator
    assert [len(layer["weights"]) for layer in networks[1]] == adversary


@pytest.mark.parametrize("name", ["CWGAN-GP", "CTGAN"])
def test_the_penalty_and_the_critics_gradient_match_finite_differences(name):
    game, rng, h = GAMES[name], np.random.default_rng(0), 1e-7
    _, critic = game.initial(LAYOUT, np.ones(0), rng)
    real, fake = rng.normal(size=(2, 4, 7 * game.pack))

    @jax.jit
    def loss_and_gradient(critic):
        return game.adversary_loss_and_gradient(critic, real, fake, Noise(SEED))

    @jax.jit
    def scores(shift):
        """Of real, fake and shifted in-between rows, with the loss's own random numbers."""
        noise = Noise(SEED)
        between = fake + noise.uniform((4, 1)) * (real - fake)
        return game.judge(critic, jnp.vstack([real, fake, between + shift]), noise).reshape(3, 4)

    def loss_at(way, step):
        return float(loss_and_gradient(jax.tree.map(lambda w, d: w + step * d, critic, way))[0])

    with jax.enable_x64():
        loss, gradient = jax.device_get(loss_and_gradient(critic))
        on_real, on_fake, _ = np.array(scores(np.zeros(real.shape[1])))
        rises = [
            np.subtract(scores(shift), scores(-shift))[2] for shift in h * np.eye(real.shape[1])
        ]
        ways = [jax.tree.map(lambda w: rng.normal(size=w.shape), critic) for _ in range(3)]
        changes = [(loss_at(way, h) - loss_at(way, -h)) / (2 * h) for way in ways]

    slopes = np.linalg.norm(rises, axis=0) / (2 * h)  # one for each row, not one for the batch
    assert loss == pytest.approx(np.mean(on_fake - on_real) + 10 * np.mean((slopes - 1) ** 2))
    along = [sum(jax.tree.leaves(jax.tree.map(np.vdot, gradient, way))) for way in ways]
    assert along == pytest.approx(changes, rel=1e-5)


def test_ctgan_ends_in_tanh_and_a_gumbel_softmax_for_each_block():
    raw = np.random.default_rng(0).normal(0, 8, (50, 7)).astype(np.float32)

    vectors, uniform = jax.jit(
        lambda raw: (
            GAMES["CTGAN"].activate(raw, LAYOUT, Noise(SEED)),
            Noise(SEED).uniform(raw.shape),
        )
    )(raw)

    logits = (raw + stats.gumbel_r.ppf(uniform)) / 0.2
    softmaxes = [special.softmax(logits[:, block], axis=1) for block in (slice(1, 3), slice(3, 6))]
    assert_allclose(
        vectors, np.hstack([np.tanh(raw[:, :1]), *softmaxes, 0 * raw[:, 6:]]), atol=1e-5
    )


def test_the_condition_costs_the_cross_entropy_within_its_block():
    raw = np.log(np.float32([[9, 9, 9, 1, 2, 5, 9]] * 2))

    loss = jax.jit(GAMES["CTGAN"].condition_loss)(raw, np.float32([[1, 0, 0], [0, 1, 0]]), LAYOUT)

    assert loss == pytest.approx(-(np.log(1 / 8) + np.log(2 / 8)) / 2)


def test_noise_is_normal_and_unrelated_between_places_calls_and_seeds():
    @jax.jit
    def draw(seed):
        noise = Noise(seed)
        return noise.normal((100_000,)), noise.normal((100_000,))

    (first, second), (reseeded, _) = jax.device_get([draw(SEED), draw(SEED + 1)])

    assert stats.kstest(first, "norm").pvalue > 0.01
    streams = np.array([first, second, reseeded, np.roll(first, 1), np.roll(first, 128)])
    assert_allclose(np.corrcoef(streams), np.eye(5), atol=0.015)
    assert_allclose(np.corrcoef(streams**2), np.eye(5), atol=0.015)


def test_mixtures_agree_with_scikit_learn_column_by_column():
    rng = np.random.default_rng(0)
    two_modes = np.where(rng.random(400) < 0.3, 10, 50) + rng.normal(size=400)
    rows = np.column_stack([two_modes, rng.choice([0, 100, 1000], 400, p=[0.6, 0.3, 0.1])])

    for ours, column, n_modes in zip(fit_mixtures(rows), rows.T, [10, 3], strict=True):
        theirs = BayesianGaussianMixture(
            n_components=n_modes, weight_concentration_prior=0.001, max_iter=1000, random_state=0
        ).fit(column[:, None])
        live = np.flatnonzero(theirs.weights_ > 0.005)
        live, order = live[theirs.means_[live, 0].argsort()], ours.means.argsort()
        assert_allclose(ours.weights[order], theirs.weights_[live], atol=0.01)
        assert_allclose(ours.means[order], theirs.means_[live, 0], rtol=0.01)
        assert_allclose(ours.deviations[order] ** 2, theirs.covariances_[live, 0, 0], rtol=0.03)


@pytest.mark.parametrize("by_mode", [False, True])
def test_decoding_undoes_encoding(by_mode):
    rng = np.random.default_rng(0)
    rows = np.column_stack(
        [rng.poisson(9, 80), np.full(80, 0.1), rng.choice([2, 5, 7], 80), rng.random(80)]
    )
    categorical = np.array([False, False, True, False])
    encoding = Encoding(rows, categorical, by_mode=by_mode)

    vectors = encoding.encode(rows, rng)

    domain = Domain.of(rows, np.ones(80, bool), categorical)
    assert_allclose(encoding.decode(vectors, domain), rows, atol=1e-6)


def test_batches_visit_every_row_once_a_pass_in_a_new_order():
    batches = Batches(10, np.random.default_rng(0))

    passes = np.concatenate([batches.draw(n)[0] for n in (3, 4, 25, 8)]).reshape(4, 10)

    assert_array_equal(np.sort(passes), [range(10)] * 4)
    assert len(np.unique(passes, axis=0)) == 4


def test_training_by_sampling_picks_columns_evenly_and_categories_by_log_count():
    blocks = [np.repeat(np.eye(2), counts, axis=0) for counts in ([99, 9], [54, 54])]

    rows, conditions = CategoryBatches(blocks, np.random.default_rng(0)).draw(50_000)

    # log(100) : log(10) is 2 : 1
    assert_allclose(np.bincount(conditions) / 50_000, [1 / 3, 1 / 6, 1 / 4, 1 / 4], atol=0.01)
    assert np.hstack(blocks)[rows, conditions].all()
    assert len(set(rows)) == 108
