"""A first scan, a rescan after one commit and a warm review, on real repositories.

    python benchmarks/scan_speed.py [NAME...] [--repowise PROGRAM]

The first scan has an empty cache of its own, and Numba's as installed. Git's time is included.
"""

import argparse
import os
import tempfile
from functools import partial

from meter import FAULTCAST, cost_of, run
from repositories import REPOSITORIES, path_of


def measure(name, repowise):
    path, tip = path_of(name), REPOSITORIES[name]
    commands = {
        "first scan": ("scan", path, "--rev", f"{tip}~2"),
        "first review": ("review", f"{tip}~3..{tip}~2", "--repo", path),
        "rescan after a commit": ("scan", path, "--rev", f"{tip}~"),
        "review of one more commit": ("review", f"{tip}~..{tip}", "--repo", path),
    }
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FAULTCAST_CACHE"] = f"{folder}/cache"
        for title, command in commands.items():
            print(f"{name}, {title}: {cost_of(partial(run, FAULTCAST, *command))}", flush=True)
        if repowise:
            run("git", "clone", "-q", "--shared", path, clone := f"{folder}/clone")
            health = partial(run, repowise, "health", "--recompute", folder=clone)
            print(f"{name}, repowise health: {cost_of(health)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="*", default=["pytest-dev/pytest", "curl/curl"])
    parser.add_argument("--repowise")
    options = parser.parse_args()
    for name in options.name:
        measure(name, options.repowise)
