"""Write tests/reference/weka_synthetic.csv: a small synthetic table, and WEKA's answers on it.

python benchmarks/weka_reference.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from weka import BAYES_NET, BOOSTING, J48, run_weka, synthetic_modules

K2 = f"{BAYES_NET} -D -Q weka.classifiers.bayes.net.search.local.K2 -- -S BAYES -P"
COMMANDS = {
    "j48": J48,
    "j48_unpruned": f"{J48} -U",
    "j48_no_raising": f"{J48} -S",
    "j48_cautious": f"{J48} -C 0.05 -M 5",
    "adaboost_j48": f"{BOOSTING} -W {J48}",
    "bayesnet": f"{K2} 1",
    "bayesnet_2_parents": f"{K2} 2",
    "bayesnet_3_parents": f"{K2} 3",
    "adaboost_bayesnet": f"{BOOSTING} -W {BAYES_NET}",
}
N_TRAIN = 500


def main():
    X, y = synthetic_modules(N_TRAIN + 60, 8)
    y ^= (X[:, 2] > np.median(X[:, 2])) & (X[:, 5] > np.median(X[:, 5]))  # more for trees to find
    X[np.random.default_rng(1).random(X.shape) < 0.08] = np.nan
    frame = pd.DataFrame(X).add_prefix("x").assign(defective=y.astype(int))
    train = X[:N_TRAIN], y[:N_TRAIN]
    for name, command in COMMANDS.items():
        frame.loc[N_TRAIN:, name] = run_weka(command, *train, X[N_TRAIN:])[1]
    frame["gain_ratio"] = pd.Series(run_weka("gain-ratio", *train, X[:1])[1])
    path = Path(__file__).parents[1] / "tests/reference/weka_synthetic.csv"
    frame.to_csv(path, index=False, float_format="%.12g")


if __name__ == "__main__":
    main()
