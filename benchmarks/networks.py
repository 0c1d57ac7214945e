"""The network beside scikit-learn's MLP and torch-levenberg-marquardt.

    python benchmarks/networks.py accuracy [--splits 5]
    python benchmarks/networks.py epoch --torch PYTHON
    python benchmarks/networks.py fused

PYTHON belongs to an environment that holds torch-levenberg-marquardt. `accuracy` and `epoch` use
one core, and `fused` times the whole command.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import faultcast
from faultcast.learners import NetworkClassifier
from faultcast.learners.network.estimator import TRAINERS
from faultcast.learners.network.objective import Network, Objective
from faultcast.learners.network.rows import Scaling
from faultcast.learners.network.stopping import run

NASA = ["CM1", "JM1", "KC1", "KC3", "MC1", "MC2", "MW1", "PC1", "PC2", "PC3", "PC4", "PC5"]
MLPS = {
    "mlp": {},
    "mlp 1000": {"max_iter": 1000},
    "mlp logistic": {"max_iter": 1000, "activation": "logistic"},
}


def load(name):
    table = faultcast.load_table(f"nasa-dpp/{name}")
    return table.X.to_numpy(float), table.y


def accuracy(options):
    """Test AUC on stratified 70/30 splits. The MLPs get the network's own scaled inputs."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    aucs, fits = [], []
    for name in NASA:
        X, y = load(name)
        for seed in range(options.splits):
            train, test, known, truth = train_test_split(
                X, y, test_size=0.3, stratify=y, random_state=seed
            )
            risks = {}
            for trainer in TRAINERS:
                net = NetworkClassifier(trainer, random_state=seed).fit(train, known)
                risks[f"net-{trainer}"] = net.predict_proba(test)[:, 1]
                fits.append({"trainer": trainer, "stop": net.stop_reason_, "epochs": net.n_iter_})
            for label, settings in MLPS.items():
                mlp = MLPClassifier((net.hidden,), random_state=seed, **settings)
                mlp.fit(net.form_.inputs(train), known)
                risks[label] = mlp.predict_proba(net.form_.inputs(test))[:, 1]
            aucs.append({"data": name} | {k: roc_auc_score(truth, v) for k, v in risks.items()})
    table = pd.DataFrame(aucs).groupby("data").mean()
    table.loc["mean"] = table.mean()
    epochs = pd.DataFrame(fits).groupby(["trainer", "stop"]).epochs.agg(["count", "median", "max"])
    print(table.round(3).to_string(), epochs.to_string(), sep="\n\n")


def epoch(options):
    """CPU time of an epoch on all of JM1: the same network, start and squared error for both."""
    X, y = load("JM1")
    inputs, targets = Scaling.fit(X, log=True).inputs(X), y[:, None] * 1.0
    network = Network(X.shape[1], hidden=10)
    weights = network.nguyen_widrow(np.random.RandomState(0))

    def ours():
        objective = Objective(network, inputs, targets, np.ones(len(X)), np.zeros(1))
        start = time.process_time()
        errors = run(TRAINERS["lm"](objective, weights), options.epochs).curves["training"]
        return (time.process_time() - start) / (len(errors) - 1), errors[-1]

    rows = [["faultcast", *min(ours() for _ in range(3))]]
    with tempfile.TemporaryDirectory() as folder:
        job, (first, second) = Path(folder, "job.npz"), network.layers(weights)
        np.savez(job, X=inputs, y=targets, first=first, second=second, epochs=options.epochs)
        peer = [options.torch, Path(__file__).with_name("network_peer.py"), job]
        rows += map(json.loads, subprocess.check_output(peer, text=True).splitlines())
    for label, seconds, error in rows:
        print(f"{label:52} {seconds * 1e3:6.1f} ms {seconds / rows[0][1]:5.1f}x  MSE {error:.4f}")


def fused(options):
    """Wall time of `train -m fused-network`, and the epochs of each trainer on all rows."""
    for name in ("CM1", "JM1"):
        command = [Path(sys.executable).with_name("faultcast"), "train", f"nasa-dpp/{name}"]
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            subprocess.run(
                [*command, "-m", "fused-network", "-o", Path(folder, "model")],
                check=True,
                capture_output=True,
            )
            print(f"{name}: {time.perf_counter() - start:.1f} s")
        for trainer in TRAINERS:
            net = NetworkClassifier(trainer, random_state=0).fit(*load(name))
            print(f"  {trainer:5}{net.n_iter_:4} epochs, until {net.stop_reason_}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    studies = parser.add_subparsers(required=True)
    commands = {study: studies.add_parser(study.__name__) for study in (accuracy, epoch, fused)}
    for study, command in commands.items():
        command.set_defaults(study=study)
    commands[accuracy].add_argument("--splits", type=int, default=5)
    commands[epoch].add_argument("--torch", required=True)
    commands[epoch].add_argument("--epochs", type=int, default=30)
    options = parser.parse_args()
    with threadpool_limits(1):
        options.study(options)
