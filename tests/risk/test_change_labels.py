"""SZZ labels, the table of commits, and the model and backtest that are made from them."""

import textwrap

import numpy as np
import pytest
from scipy.optimize import minimize

import faultcast
from faultcast.errors import RepositoryError
from faultcast.mining.codebase import Codebase, open_repository
from faultcast.risk.changes.backtest import Backtest, share_caught
from faultcast.risk.changes.examples import Examples
from faultcast.risk.changes.features import FEATURES
from faultcast.risk.changes.model import blend, fit_monotone, risk_of, shipped_prior
from faultcast.risk.changes.table import commit_table

OTHER = "def other():\n    first = load()\n    second = load()\n    return first, second\n"
SLIP = (
    "def mean(values):\n    total = sum(values)\n    size = len(values)\n    return total // size\n"
)


def table_of(repo):
    with open_repository(repo) as repository:
        return commit_table(Codebase(repository, repository.resolve("HEAD"))).set_index("commit")


def defective(repo):
    repo.commit("Much later", day=repo.day + 400)
    return list(table_of(repo).query("defective == 1").index)


def test_a_fix_is_traced_through_layout_comments_moves_and_renames(repo):
    repo.commit("Start", {"a.py": OTHER, "b.py": "import math\n"})
    slip = repo.commit("Add the mean", {"a.py": OTHER + SLIP})
    repo.commit("Tidy", {"a.py": OTHER + (text := SLIP.replace(" // ", "//"))})
    repo.commit("Explain", {"a.py": OTHER + (text := text.replace("//size", "//size  # whole"))})
    repo.commit("Move it", {"a.py": OTHER, "b.py": (text := "import math\n" + text)})
    repo.commit("Rename", {"b.py": None, "c.py": text})
    repo.commit("Fix the mean", {"c.py": text.replace("//", "/")})

    assert defective(repo) == [slip]


def test_a_block_keeps_its_origin_when_git_matches_its_braces_askew(repo):
    text = "".join(
        f"void f{n}()\n{{\n    if (ready)\n    {{\n        g({n});\n    }}\n}}\n" for n in range(4)
    )
    slip = repo.commit("Start", {"a.cpp": text})
    nested = f"namespace app {{\n{textwrap.indent(text, '    ')}}}\n"
    nest = repo.commit("Nest it", {"a.cpp": nested})
    repo.commit("Fix the call", {"a.cpp": nested.replace("g(2)", "g(5)")})

    assert defective(repo) == [slip]
    assert list(table_of(repo).loc[nest, ["lines_written", "lines_moved"]]) == [2, 0]


def test_a_fix_that_only_inserts_goes_to_the_line_beside_it(repo):
    repo.commit("Start", {"a.py": OTHER})
    slip = repo.commit("Add the mean", {"a.py": OTHER + SLIP})
    guarded = SLIP.replace("    return", "    assert size\n    return")
    repo.commit("Fix a crash", {"a.py": OTHER + guarded})

    assert defective(repo) == [slip]


def test_a_slip_mended_on_its_own_branch_or_after_a_year_is_not_counted(repo):
    repo.commit("Start", {"a.py": OTHER})
    repo.git("checkout", "-qb", "topic")
    repo.commit("Add the mean", {"b.py": SLIP})
    repo.commit("Fix the mean", {"b.py": SLIP.replace("//", "/")})
    repo.git("checkout", "-q", "main")
    repo.merge("topic", "Merge topic")
    repo.commit("Fix the order", {"a.py": OTHER.replace("first, second", "second")}, day=370)

    assert defective(repo) == []


def test_the_table_holds_only_settled_commits_as_they_were_known(repo):
    first = repo.commit("Start", {"a.py": SLIP}, day=0)
    with pytest.raises(RepositoryError, match="365 days"):
        table_of(repo)
    fix = repo.commit("Fix the mean", {"a.py": SLIP.replace("//", "/")}, day=10)
    last = repo.commit("Guard", {"a.py": SLIP.replace("// size", "/ size if size else 0")}, day=70)
    repo.commit("Too recent", {"b.py": OTHER}, day=71)
    repo.commit("Now", day=435)

    table = table_of(repo)

    assert list(table.index) == [first, fix, last]
    assert list(table.loc[fix, ["date", "label_known"]]) == ["2020-01-11", "2021-01-10"]
    assert list(table["defective"]) == [1, 0, 0]
    assert list(table["prior_file_fixes"]) == list(table["prior_fixes_nearby"]) == [0, 0, 1]
    assert list(table["lines_written"]) == [4, 1, 1] and list(table["conditions"]) == [0, 0, 1]


def test_the_table_is_read_with_its_label_and_date(repo):
    table_of(repo.grow()).to_csv(path := repo.path.parent / "commits.csv")

    roles = faultcast.load_table(path).roles

    assert (roles.label, roles.time, roles.ids[0]) == ("defective", "date", "commit")
    assert "prior_fixes_nearby" in roles.features


def test_a_change_is_measured_under_review_as_it_is_in_history(repo):
    repo.commit("Start", {"a.py": OTHER + SLIP})
    repo.commit("Fix the mean", {"a.py": OTHER + (text := SLIP.replace("//", "/"))})
    commit = repo.commit("Guard", {"a.py": OTHER + text.replace("/ size", "/ (size or 1)")})
    repo.commit("Much later", day=999)

    row = table_of(repo).loc[[commit], list(FEATURES)].to_numpy(float)

    expected = shipped_prior().form.probability(row)[0]
    assert faultcast.review(commit, repo).probability == pytest.approx(expected, rel=1e-3)


def examples(n=1500, seed=0, rate=0.5):
    random = np.random.default_rng(seed)
    features = random.poisson(np.exp(random.normal(size=(n, len(FEATURES))))).astype(float)
    lag = np.where(random.random(n) < rate * (features[:, 0] > 0), 30.0, np.inf)
    return Examples(np.arange(n), np.arange(n, dtype=float), features, lag > 0, np.ones(n), lag)


@pytest.mark.parametrize("seed", range(3))
def test_the_fit_agrees_with_scipys_bounded_optimiser(seed):
    known = examples(400, seed)
    X, y = np.column_stack([np.log1p(known.features), np.ones(400)]), known.defective
    centre, ridge = np.full(X.shape[1], 0.2), np.full(X.shape[1], 3.0)

    def loss(w):
        return (np.logaddexp(0, X @ w) - y * (X @ w)).sum() + ridge @ (w - centre) ** 2 / 2

    bounds = [(0, None)] * len(FEATURES) + [(None, None)]
    expected = minimize(loss, centre, bounds=bounds, tol=1e-13).x
    assert (expected == 0).any()
    np.testing.assert_allclose(fit_monotone(X, y, centre, ridge), expected, atol=1e-3)


@pytest.mark.parametrize("rate", [0.1, 0.8])
def test_the_prior_gives_way_to_a_repositorys_own_rate(rate):
    own = examples(rate=rate)

    risks = risk_of(own, blend(shipped_prior(), own, 1900))

    assert risks.mean() == pytest.approx(own.defective.mean(), abs=0.05)


def test_the_backtest_knows_only_labels_settled_before_its_first_change():
    def risks(flipped):
        own = examples()
        own.repaired_after[flipped] = np.where(own.defective[flipped], np.inf, 1)
        return Backtest.of(shipped_prior(), own, 1499)

    honest = risks(slice(0))

    assert (honest.day[0], honest.day[-1]) == (635, 1134)
    assert np.array_equal(risks(slice(271, None)).risk, honest.risk)
    assert not np.array_equal(risks(slice(270, None)).risk, honest.risk)


def test_the_yield_holds_ties_in_proportion():
    score, fixed = np.array([9.0, 5, 5, 1]), np.array([True, True, False, True])

    assert [share_caught(score, fixed, held) for held in (0, 0.25, 0.5, 1)] == [0, 1 / 3, 0.5, 1]
