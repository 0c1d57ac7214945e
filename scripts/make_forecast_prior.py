"""Rebuild the prior that `faultcast scan` ships, from the repositories of the benchmarks.

FAULTCAST_REPOSITORIES=FOLDER python scripts/make_forecast_prior.py
"""

import sys
from pathlib import Path

from faultcast.files import write_atomically
from faultcast.risk.forecast.prior import PRIOR_FILE, to_json
from faultcast.risk.forecast.prior_fitting import learn_priors, with_less_history

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))


def main() -> None:
    from forecast import prior_periods
    from repositories import REPOSITORIES, opened

    samples = []
    for name in REPOSITORIES:
        print(name, file=sys.stderr)
        with opened(name) as codebase:
            samples.append(list(with_less_history(prior_periods(codebase))))
    write_atomically(str(PRIOR_FILE), to_json(learn_priors(samples)))


if __name__ == "__main__":
    main()
