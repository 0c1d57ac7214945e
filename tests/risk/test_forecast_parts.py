from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from faultcast.mining.codebase import Codebase
from faultcast.mining.git import Repository
from faultcast.mining.periods import HORIZON, periods_at
from faultcast.risk.forecast import orders
from faultcast.risk.forecast.lessons import Method
from faultcast.risk.forecast.prior import probabilities_averaging, shipped_priors
from faultcast.risk.forecast.prior_fitting import learn_priors, with_less_history
from faultcast.risk.forecast.samples import Sample
from faultcast.risk.forecast.scores import Group, fit_score
from faultcast.risk.forecast.studying import lessons_of, study_days


@pytest.fixture(scope="module")
def periods(make_repo, tmp_path_factory):
    repo = make_repo(tmp_path_factory.mktemp("grown")).grow()
    with Repository(repo) as repository:
        codebase = Codebase(repository, repository.resolve("HEAD"))
        yield list(periods_at(codebase, study_days(*codebase.activity.timeline.days[[0, -1]], 24)))


@pytest.mark.parametrize(
    ("family", "peer"),
    [
        ("logistic", LogisticRegression(C=1e9, tol=1e-9)),
        ("poisson", PoissonRegressor(alpha=0, tol=1e-9)),
    ],
)
def test_scores_match_scikit_learn_with_an_intercept_for_each_group(family, peer):
    random = np.random.default_rng(0)
    x, second = random.exponential(size=600), np.arange(600) >= 300
    y = (random.random(600) < x / (x + np.where(second, 1, 4))).astype(float)
    groups = [Group({"x": x[rows]}, y[rows], np.zeros(300)) for rows in (~second, second)]

    term = fit_score(groups, family, ridge=0).terms["x"]

    peer.fit(np.column_stack([np.log1p(x / term.unit), second]), y)
    assert term.weight == pytest.approx(np.ravel(peer.coef_)[0], rel=1e-3)


def test_leaning_mixes_orders_and_keeps_the_scale():
    score = np.array([0.0, 1, 5])

    assert_allclose(orders.lean(score, np.array([900.0, 20, 10]), 0.5), [2.5, 1, 2.5])
    assert_allclose(orders.lean(score, np.array([7.0, 7, 1]), 1), [3, 3, 0])


def test_a_plan_passes_over_what_no_longer_fits():
    assert orders.fitting(np.arange(4), np.array([5.0, 9, 3, 3]), 10).tolist() == [0, 2]


@given(st.lists(st.floats(-30, 30), min_size=1), st.floats(0.01, 0.9))
def test_probabilities_average_what_they_should(scores, mean):
    assert probabilities_averaging(np.array(scores), mean).mean() == pytest.approx(mean, abs=1e-3)


@given(st.floats(0, 20_000), st.floats(0, 4000), st.integers(1, 10**6))
def test_every_label_window_closes_before_the_day_that_it_informs(first, span, n_files):
    if days := study_days(first, first + span, n_files):
        assert first <= days[-1] <= first + span - HORIZON + 1e-6
        assert all(first <= day <= days[-1] - HORIZON for day in days[:-1])
    else:
        assert span < HORIZON + 1e-6


def fixing_the_largest(period):
    sample = Sample.of(period)
    fixed = (sample.features.files["lines"] == sample.features.files["lines"].max()) * 1.0
    return sample._replace(fixed=fixed, place_fixes=fixed[sample.features.file_of] / 20)


def test_it_leans_on_a_ranking_that_did_better_but_not_for_the_reported_window(periods):
    *earlier, last = periods
    priors, method = shipped_priors(), Method("logistic")

    _, leaning = lessons_of(list(map(fixing_the_largest, earlier)), Sample.of(last), priors, method)
    _, upright = lessons_of(list(map(Sample.of, earlier)), fixing_the_largest(last), priors, method)

    assert leaning.file_leaning.ranking == leaning.plan_leaning.ranking == "largest_first"
    _, plain = lessons_of(list(map(Sample.of, earlier)), Sample.of(last), priors, method)
    assert (upright.file_leaning, upright.plan_leaning) == (plain.file_leaning, plain.plan_leaning)
    largest = fixing_the_largest(last).fixed > 0
    with_it, without = (
        lesson.forecast(last.features, priors).file_probability[largest]
        for lesson in (leaning, replace(leaning, file_leaning=None))
    )
    assert (with_it > without).all()


def test_the_shipped_priors_take_the_inputs_that_a_rebuild_would(periods):
    rebuilt = learn_priors([list(with_less_history(periods))])

    for knowledge, prior in shipped_priors().items():
        for name, score in vars(prior).items():
            assert list(score.terms) == list(getattr(rebuilt[knowledge], name).terms)
