"""Time each learner's first fit and prediction in a new process: compiling, then from the cache.

python benchmarks/first_fit.py
"""

import os
import subprocess
import sys
import tempfile

LEARNERS = [
    "C45Classifier()",
    "BayesNetClassifier(max_parents=2)",
    "RealAdaBoostClassifier()",
    "RUSBoostClassifier()",
    "GainRatioSelector()",
]
PROGRAM = """
import time, numpy as np
from faultcast import learners
X = np.random.default_rng(0).normal(size=(200, 4))
model = learners.{learner}
if model.__sklearn_tags__().input_tags.allow_nan:
    X[0, 1] = np.nan
start = time.process_time()
model.fit(X, X[:, 0] > 0)
getattr(model, "predict", len)(X)
print(time.process_time() - start)
"""


def seconds(learner, cache):
    command = [sys.executable, "-c", PROGRAM.format(learner=learner)]
    return float(subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}))


if __name__ == "__main__":
    print("| Learner | Compiling (CPU s) | Cached (CPU s) |\n|---|--:|--:|")
    for learner in LEARNERS:
        with tempfile.TemporaryDirectory() as cache:
            print(f"| {learner} | {seconds(learner, cache):.1f} | {seconds(learner, cache):.2f} |")
