"""Fixtures shared by all tests."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import settings

from faultcast.cli import cli

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")

PUBLIC_DATA = os.environ.get("FAULTCAST_DATA")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as failed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and item.config.option.fail_on_skip:
        report.outcome, report.longrepr = "failed", report.longrepr[-1]
    return report


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Keep the tests out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAULTCAST_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SCIPY_ARRAY_API", "1")  # or scikit-learn skips one of its checks
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets. CI sets the variable, so that nothing skips there."""
    if not PUBLIC_DATA:
        pytest.skip("needs the public data sets: set FAULTCAST_DATA to their folder")
    return Path(PUBLIC_DATA).resolve()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder, requiring its exit code and no traceback."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, code=0, input=None):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def make_modules():
    """Tables in which only complexity causes defects, at a known ``risk``."""

    def make(n=300, seed=0, *, with_risk=False):
        random = np.random.default_rng(seed)
        strain = random.normal(size=n)
        risk = 1 / (1 + np.exp(2 - 2 * strain))
        frame = pd.DataFrame(
            {
                "file": [f"src/module_{index}.py" for index in range(n)],
                "loc": np.exp(random.normal(5, 1, n)).round(),
                "complexity": np.exp(3 + 0.8 * strain).round(),
                "comments": random.poisson(10, n).astype(float),
                "language": random.choice(["C", "Go", "Java"], n),
                "bug": (random.random(n) < risk).astype(int),
            }
        )
        return (frame, risk) if with_risk else frame

    return make
