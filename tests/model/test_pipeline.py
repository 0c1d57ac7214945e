import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from faultcast.model.examples import Examples
from faultcast.model.methods import as_method
from faultcast.model.pipeline import Pipeline, SharedSamples
from faultcast.tables import Roles

CLASSIC = ["ros", "rus", "smote", "borderline-smote", "adasyn"]


def examples(few=20, many=100, rare=True):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(few + many, 2)), random.integers(3, size=few + many)])
    roles = Roles(features=("a", "b", "c"), categories=("c",), levels={"c": ["x", "y", "z"]})
    return Examples(X, (np.arange(few + many) < few) == rare, roles)


def sample(text, data):
    method = as_method(f"{text}+logistic")
    return Pipeline(method, data, np.arange(len(data.X)), 0).sample(method)


@pytest.mark.parametrize("rare", [True, False])
@pytest.mark.parametrize(
    ("samplers", "counts"),
    [
        ("smote", (100, 100)),
        ("smote(ratio=0.5)", (50, 100)),
        ("smote(ratio=0.1)", (20, 100)),
        ("rus", (20, 20)),
        ("rus(ratio=0.5)", (20, 40)),
        ("smote+rus", (60, 60)),
        ("smote(ratio=0.3)+rus(ratio=0.5)", (30, 60)),
        ("ros+rus(ratio=0.5)", (40, 80)),
    ],
)
def test_samplers_reach_their_ratio_and_share_the_gap_evenly(samplers, counts, rare):
    defective = sample(samplers, examples(rare=rare)).defective

    assert ((defective == rare).sum(), (defective != rare).sum()) == counts


@pytest.mark.parametrize("few", [1, 2, 20])
@pytest.mark.parametrize("sampler", CLASSIC)
def test_any_sampler_balances_any_table_with_known_categories(sampler, few):
    sampled = sample(sampler, examples(few))

    assert sampled.defective.mean() == pytest.approx(0.5, abs=0.05)
    assert set(sampled.X[:, 2]) <= {0, 1, 2}


@pytest.mark.parametrize("sampler", ["borderline-smote", "adasyn"])
def test_classes_with_no_border_are_still_balanced(sampler):
    data = examples()
    data.X[data.defective, 0] += 100

    assert sample(sampler, data).defective.mean() == 0.5


def test_gaps_get_the_training_mean_unless_the_learner_takes_them():
    data = examples()
    data.X[:5] = [[1, 0, 2], [3, 0, 2], [np.nan, 0, 1], [8, 0, np.nan], [1000, 0, 0]]
    rows = np.arange(4)

    assert_array_equal(Pipeline(as_method("logistic"), data, rows, 0).fill, [4, 0, 2])
    assert_array_equal(Pipeline(as_method("smote+c45"), data, rows, 0).fill, [4, 0, 2])
    assert Pipeline(as_method("boosted-c45"), data, rows, 0).fill is None


def test_methods_that_begin_alike_share_their_samples():
    data, shared = examples(), SharedSamples()

    first, second, other = (
        Pipeline(method, data, np.arange(120), 0).fit(method, shared).synthetic
        for method in map(as_method, ["smote+logistic", "smote+c45", "ros+logistic"])
    )

    assert first is second and first is not other


def test_a_gap_in_a_count_is_filled_with_a_count_ahead_of_a_gan():
    data = examples()
    data.X[:3] = [[1, 0.5, 0], [4, 2, 0], [np.nan, np.nan, 0]]

    assert_array_equal(
        Pipeline(as_method("gan+logistic"), data, np.arange(3), 0).fill, [2, 1.25, 0]
    )


def test_a_users_own_imputer_gets_to_see_the_gaps():
    own = make_pipeline(SimpleImputer(add_indicator=True), GaussianNB())

    assert Pipeline(as_method(own), examples(), np.arange(120), 0).fill is None
    assert Pipeline(as_method(GaussianNB()), examples(), np.arange(120), 0).fill is not None
