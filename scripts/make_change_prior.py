"""Rebuild the prior that `faultcast review` ships, from the repositories of the benchmarks.

FAULTCAST_REPOSITORIES=FOLDER python scripts/make_change_prior.py
"""

import sys
from pathlib import Path

from faultcast.files import write_atomically
from faultcast.risk.changes.features import FEATURES
from faultcast.risk.changes.model import PRIOR_FILE, learn_prior

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))


def main() -> None:
    from repositories import REPOSITORIES
    from review import examples_of

    everything = map(examples_of, REPOSITORIES)
    prior = learn_prior([examples.settled_by(examples.day[-1]) for examples in everything])
    write_atomically(str(PRIOR_FILE), prior.to_bytes())
    for name, weight in zip(FEATURES, prior.form.weights, strict=True):
        print(f"{name:22} {weight:.3f}")


if __name__ == "__main__":
    main()
