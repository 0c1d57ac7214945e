"""The public repositories that the priors are learned from and measured on.

Clone them, by their own names, into the folder that FAULTCAST_REPOSITORIES gives.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from faultcast.mining.codebase import Codebase, open_repository, require_commit

# Each with the commit that was used, so that a rerun gives the same figures.
REPOSITORIES = {
    "pallets/flask": "2ac89889f4cc",
    "scrapy/scrapy": "11079cb1c85b",
    "pytest-dev/pytest": "df87db7b0462",
    "sphinx-doc/sphinx": "e44a40eb2f81",
    "eslint/eslint": "c27bc926e496",
    "vitejs/vite": "a98c8d95d552",
    "vuejs/core": "e2bede96134f",
    "google/gson": "9835b6f90192",
    "jhy/jsoup": "46b620860af9",
    "apache/commons-compress": "6862beae76a9",
    "netty/netty": "0bb88a3e061f",
    "libuv/libuv": "6179e7af8741",
    "redis/redis": "4f8cdc2a1ea5",
    "curl/curl": "5c61e168698a",
    "jbeder/yaml-cpp": "c3f811273206",
    "catchorg/Catch2": "a6ee7e20cd40",
    "caddyserver/caddy": "0cf03d32f7d9",
    "gohugoio/hugo": "7b5199fdeff7",
    "BurntSushi/ripgrep": "3fce3b5bb023",
    "tokio-rs/tokio": "ea91b33ca57f",
    "App-vNext/Polly": "173d6d1d2e28",
    "jellyfin/jellyfin": "c3ed1407ca69",
}


def path_of(name: str) -> Path:
    if not (folder := os.environ.get("FAULTCAST_REPOSITORIES")):
        sys.exit(__doc__)
    return Path(folder, name.partition("/")[2])


@contextmanager
def opened(name: str) -> Iterator[Codebase]:
    with open_repository(path_of(name)) as repository:
        yield Codebase(repository, require_commit(repository, name, REPOSITORIES[name]))
