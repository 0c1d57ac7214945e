"""Line origins against `git blame -w`, and SZZ labels against PyDriller's.

python benchmarks/origins.py blame
python benchmarks/origins.py pydriller PYTHON    an interpreter that has PyDriller
"""

import json
import os
import subprocess
import sys
import tempfile

import numpy as np
from repositories import REPOSITORIES, opened, path_of

from faultcast.mining.log import read_diffs
from faultcast.mining.pending import unsigned
from faultcast.mining.szz import find_repairs, origins

PEER = """
import json, os, sys
from pydriller import Git
git, spent = Git(sys.argv[1]), lambda: sum(os.times()[:4])
start = spent()
messages = [commit.msg for commit in git.get_list_commits()]
listed = spent()
for fix in sys.argv[2:]:
    commit = git.get_commit(fix)
    for file in commit.modified_files:
        if (file.new_path or "").endswith(".py") and "test" not in file.new_path.split("/")[0]:
            git.get_commits_last_modified_lines(commit, file)
print(json.dumps([listed - start, spent() - listed]))
"""


def sample_fixes(activity, n):
    """Ordinary commits that are, or belong to, a fix."""
    fixes = np.flatnonzero((activity.fixes.fix_of >= 0) & (activity.n_files > 0))
    return np.random.default_rng(0).permutation(fixes)[:n].tolist(), len(fixes)


def compare_with_blame(codebase, n_fixes=80):
    """For each line that the fixes remove or rewrite, whether the two name the same commit."""
    repository, activity = codebase.repository, codebase.activity
    history, changes = activity.history, activity.history.changes
    for fix in sample_fixes(activity, n_fixes)[0]:
        rows = np.flatnonzero((changes["commit"] == fix) & activity.effective)
        base_of = {history.words[row["path"]]: row["base"] for row in changes[rows]}
        [files] = read_diffs(repository, [unsigned(history.ids[fix])], [])
        for file in (file for file in files if file.path.decode() in base_of):
            spans = [(h.old_start, n) for h in file.hunks() if (n := h.old_text.count(b"\n"))]
            if not spans:
                continue
            ours = activity.versions.lines(base_of[file.path.decode()])
            ranges = [f"-L{start + 1},+{n}" for start, n in spans]
            blame = "blame", "-w", "-l", "-s", "--root", *ranges, f"{history.ids[fix]}^", "--"
            theirs = repository.run(*blame, file.old_path.decode()).split(b"\n")[:-1]
            positions = [start + step for start, n in spans for step in range(n)]
            for position, answer in zip(positions, theirs, strict=True):
                change = history.lines["change"][ours[position]] if position < len(ours) else -1
                yield change >= 0 and answer.startswith(
                    history.ids[changes["commit"][change]].encode()
                )


def blame():
    agreements = []
    for name in REPOSITORIES:
        with opened(name) as codebase:
            agreements.append(agree := list(compare_with_blame(codebase)))
        print(f"{name:26} {len(agree):5} lines  {np.mean(agree):.1%}", flush=True)
    pooled, mean = np.concatenate(agreements), np.mean([np.mean(each) for each in agreements])
    print(f"{len(pooled):,} lines: {pooled.mean():.1%} pooled, {mean:.1%} as a mean")


def pydriller(python, n_fixes=100):
    """CPU seconds with git's. PyDriller reads every message, but blames only a sample."""
    for name in "pallets/flask", "pytest-dev/pytest", "sphinx-doc/sphinx":
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["FAULTCAST_CACHE"] = scratch
            start = sum(os.times()[:4])
            with opened(name) as codebase:
                find_repairs(activity := codebase.activity, origins(activity))
            ours = sum(os.times()[:4]) - start
            sample, total = sample_fixes(activity, n_fixes)
            clone = f"{scratch}/clone"  # PyDriller writes to the repository's configuration
            subprocess.run(["git", "clone", "-q", "--shared", path_of(name), clone], check=True)
            command = [python, "-c", PEER, clone, *(activity.history.ids[fix] for fix in sample)]
            listing, blaming = json.loads(subprocess.check_output(command))
            theirs = listing + blaming * total / len(sample)
        print(
            f"{name}: {total:,} fixes, {ours:.1f} against {theirs:.0f}, {theirs / ours:.0f} times"
        )


if __name__ == "__main__":
    blame() if sys.argv[1] == "blame" else pydriller(sys.argv[2])
