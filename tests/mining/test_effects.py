"""A review passes over tests and files that are not handwritten, and nothing else."""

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


@pytest.mark.parametrize(
    "layout",
    [
        "CHECK #[cfg(test)] mod tests {}\n",
        "#[test] fn t() {} CHECK\n",
        "CHECK #[cfg(test)]\nmod tests {\n    fn t() {}\n}\n",
        "#[cfg(test)]\nmod tests {\n    fn t() {}\n} CHECK\n",
    ],
)
def test_code_that_shares_a_line_with_an_inline_test_is_scored(repo, layout):
    code = layout.replace("CHECK", "fn check(key: u8) -> bool { key == 1 }")
    repo.commit("Start", {"a.rs": code})
    repo.commit("Invert the check", {"a.rs": code.replace("==", "!=")})

    assert faultcast.review("HEAD", repo, fail_above=0).failed


@pytest.mark.parametrize(
    ("code", "item"),
    [
        ("struct A {\nTEST a: u8,\n}\n", "b: u8, // Why."),
        ("const B: A = A {\nTEST a: 1,\n};\n", "b: 2,"),
        ("fn f(a: u8) { match a {\nTEST _ => g(),\n} }\n", "1 => h(),"),
    ],
)
def test_a_field_or_an_arm_for_tests_alone_is_not_scored(repo, code, item):
    repo.commit("Start", {"a.rs": code.replace("TEST", "")})
    repo.commit("Probe", {"a.rs": code.replace("TEST", f" #[cfg(test)]\n {item}\n")})

    assert not faultcast.review("HEAD", repo, fail_above=0).failed
