"""A review passes over only the files that a scan would not measure."""

import pytest

import faultcast

CHECKS = "".join(f"def check{n}(key):\n    return verify(key, {n}) == 1\n" for n in range(40))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_no_line_ending_makes_a_file_look_minified(repo, ending):
    code = CHECKS.replace("\n", ending)
    repo.commit("Start", {"a.py": code.encode()})
    repo.commit("Invert a check", {"a.py": code.replace("==", "!=", 1).encode()})

    assert not faultcast.measure(repo.path).skipped
    assert faultcast.review("HEAD", repo, fail_above=0).failed
