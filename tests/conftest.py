"""Fixtures shared by all tests."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")

PUBLIC_DATA = os.environ.get("FAULTCAST_DATA")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAULTCAST_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets. CI sets the variable, so that nothing skips there."""
    if not PUBLIC_DATA:
        pytest.skip("needs the public data sets: set FAULTCAST_DATA to their folder")
    return Path(PUBLIC_DATA).resolve()
