"""Features and labels, against hand calculation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal

from faultcast.mining.codebase import Codebase
from faultcast.mining.git import Repository
from faultcast.mining.kinship import group_heat
from faultcast.mining.languages import language_of
from faultcast.mining.metrics import measure_source
from faultcast.mining.periods import periods_at
from faultcast.mining.places import places_in


def module(first=0, second=0):
    return (
        f"def first(x):\n    x += 1\n    x *= 3\n    return x + {first}\n\n\n"
        f"def second(y):\n    y -= 1\n    y //= 7\n    return y - {second}\n"
    )


def period_on(repo, day, revision="HEAD"):
    with Repository(repo) as repository:
        codebase = Codebase(repository, repository.resolve(revision))
        [period] = periods_at(codebase, [repo.START / 86_400 + day])
        assert period.features  # while the repository is open
        return period


def test_changes_and_fixes_are_counted_by_function_through_a_rename(repo):
    repo.commit("Start", {"a.py": module()}, day=0)
    repo.commit("Fix the first", {"a.py": module(1), "tests/test_a.py": "x = 1\n"}, day=0)
    repo.commit("Rename", {"a.py": None, "b.py": "# A comment\n" + module(1)}, day=100)
    repo.commit("Fix both", {"b.py": "# A comment\n" + module(2, 2)}, day=480)

    features = period_on(repo, 480).features

    assert features.files["changes"] == [3]
    assert_equal(features.places["earlier_fixes"], [2, 1])
    assert_allclose(features.places["lasting_fixes"], [0.5 + 0.5, 0.5])  # one half-life old
    assert_allclose(features.files["tested_changes"], [0.5])
    assert_equal(features.places["days_since_fix"], [0, 0])
    assert features.files["age_days"] == [480]


def test_a_function_takes_its_past_to_another_file(repo):
    first, second = module(1).split("\n\n\n")
    repo.commit("Start", {"a.py": module(), "b.py": "B = 1\n"})
    repo.commit("Fix the first", {"a.py": module(1)})
    repo.commit("Tidy", {"a.py": second, "b.py": f"B = 1\n\n\n{first}\n"})

    period = period_on(repo, 3)

    assert [place.function.name for place in period.snapshot.places] == ["second", "first"]
    assert_equal(period.features.places["earlier_fixes"], [0, 1])
    assert_equal(period.features.files["earlier_fixes"], [1, 1])


def test_labels_hold_the_next_180_days_and_split_each_fix_evenly(repo):
    repo.commit("Start", {"a.py": module(), "b.py": "B = 1\n"}, day=0)
    repo.commit("Rework", {"a.py": module(1)}, day=11)
    repo.commit("Fix the reworked line", {"a.py": module(2)}, day=12)
    repo.commit("Fix both", {"a.py": module(3, 3)}, day=13)
    third = "\n\ndef third():\n    return {}\n"
    repo.commit("Add one", {"a.py": module(3, 3) + third.format(0)}, day=14)
    repo.commit("Fix the new one", {"a.py": module(3, 3) + third.format(1)}, day=190)
    repo.commit("Fix too late", {"b.py": "B = 2\n"}, day=191)

    period = period_on(repo, 10)

    assert_equal(period.file_fixes, [3, 0])
    assert_equal(period.place_fixes, [1.5, 0.5])


def test_features_are_the_same_whatever_came_later(repo):
    repo.grow(days=600)
    then = repo.git("rev-list", "-1", f"--before={repo.START + 300 * 86_400}", "HEAD")

    with_future, without = (period_on(repo, 300, revision).features for revision in ("HEAD", then))

    assert_equal(with_future.files, without.files)
    assert_equal(with_future.places, without.places)


@pytest.mark.parametrize(
    ("mailmap", "people"), [("", 2), ("<one@example.com> <1@example.org>\n", 1)]
)
def test_authors_follow_the_mailmap_and_bots_are_nobody(repo, mailmap, people):
    repo.commit("Start", {"a.py": module(), ".mailmap": mailmap})
    repo.commit("Work", {"a.py": module(1)}, author="Uno <1@example.org>")
    repo.commit("Work", {"a.py": module(2)}, author="tidy[bot] <bot@example.org>")

    assert period_on(repo, 3).features.files["authors"] == [people]


def test_a_long_function_is_opened_up_into_places_that_do_not_overlap():
    body = "    total += 1\n" * 45
    code = f"def outer():\n{body}    def inner():\n{body.replace('    ', '        ')}{body}"
    source = measure_source(code.encode(), language_of("a.py"))

    places = [(p.function.name, p.start_line, p.end_line) for p in places_in(source, parsed=True)]

    assert places == [("outer", 1, 46), ("outer.inner", 47, 92), ("outer", 93, 137)]


def test_a_relatives_heat_leaves_out_the_unit_itself():
    heat, lines = np.array([3.0, 0, 1]), np.array([100.0, 100, 200])

    # Scaled to average one a line, the heat is 300, 0 and 100.
    assert_allclose(group_heat("aab", heat, lines, shrink=100), [100 / 200, 400 / 200, 1])
