"""Time torch-levenberg-marquardt for networks.py, in the peer's own environment.

Reads rows and starting weights from an .npz file, and prints a JSON line for each setting.
"""

import json
import sys
import time

import numpy as np
import torch
import torch_levenberg_marquardt as tlm

torch.set_num_threads(1)
job = np.load(sys.argv[1])
X, y, first, second = (
    torch.tensor(job[name], dtype=torch.float32) for name in ("X", "y", "first", "second")
)


def train(epochs, **settings):
    hidden, output = torch.nn.Linear(X.shape[1], len(first)), torch.nn.Linear(len(first), 1)
    for layer, weights in ((hidden, first), (output, second)):
        layer.load_state_dict({"weight": weights[:, :-1], "bias": weights[:, -1]})
    model = torch.nn.Sequential(hidden, torch.nn.Tanh(), output)
    trainer = tlm.training.LevenbergMarquardtModule(model, tlm.loss.MSELoss(), **settings)
    start = time.process_time()
    for _ in range(epochs):
        trainer.training_step(X, y)
    return (time.process_time() - start) / epochs, (model(X) - y).square().mean().item()


train(2)
for settings in (
    {},
    {"solve_method": "cholesky"},
    {"solve_method": "solve"},
    {"solve_method": "solve", "max_batch_size": 2048},
):
    seconds, error = min(train(int(job["epochs"]), **settings) for _ in range(3))
    print(json.dumps([str(settings or "defaults"), seconds, error]))
