"""One timed fit of a GAN. `gans.py` runs this in the environment of the library concerned.

Usage: gan_fit.py LIBRARY FOLDER. The folder holds job.json and rows.npz, and receives result.npz.
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ["YDATA_SYNTHETIC_NO_ANALYTICS"] = "True"  # ctgan documents no telemetry

import numpy as np
import pandas as pd


def ours(table, job):
    import faultcast.sampling.gans.training  # JAX, imported outside the timing as the peers are

    y = table.pop("label")
    sampler = getattr(faultcast.sampling, job["sampler"])(
        epochs=job["epochs"], batch_size=job["batch_size"], random_state=job["seed"]
    )
    return lambda: sampler.fit_resample(table, y)[0].to_numpy()[len(table) :]


def ctgan(table, job):
    import torch
    from ctgan import CTGAN

    torch.set_num_threads(1)
    torch.manual_seed(job["seed"])
    np.random.seed(job["seed"])  # noqa: NPY002 (the peer draws from the global generator)
    defective = table[table.pop("label") == 1]
    CTGAN(epochs=1).fit(defective.iloc[:20, :1])  # torch imports much of itself on first use

    def fit_and_sample():
        model = CTGAN(epochs=job["epochs"], batch_size=job["batch_size"])
        model.fit(defective)
        return model.sample(job["n_samples"]).to_numpy(float)

    return fit_and_sample


def ydata(table, job):
    from ydata_synthetic.preprocessing.regular.processor import RegularDataProcessor
    from ydata_synthetic.synthesizers import ModelParameters, TrainParameters
    from ydata_synthetic.synthesizers.regular import RegularSynthesizer

    metrics = list(table.columns[:-1])
    settings = ModelParameters(
        batch_size=job["batch_size"], lr=1e-4, betas=(0.5, 0.9), noise_dim=264, layers_dim=128
    )
    training = TrainParameters(epochs=job["epochs"], label_dim=-1, labels=(0, 1))

    def gan():
        model = RegularSynthesizer(modelname="gan", model_parameters=settings)
        defective = table.loc[table["label"] == 1, metrics]
        model.fit(data=defective, train_arguments=training, num_cols=metrics, cat_cols=[])
        return model.sample(job["n_samples"]).to_numpy(float)

    def cwgangp():
        model = RegularSynthesizer(modelname="cwgangp", model_parameters=settings, n_critic=1)
        # Version 1.4.0 fails in `fit` for want of the preprocessor that its other models set up.
        model.processor = RegularDataProcessor(num_cols=metrics, cat_cols=[]).fit(table[metrics])
        model.fit(
            data=table,
            label_cols=["label"],
            train_arguments=training,
            num_cols=metrics,
            cat_cols=[],
        )
        return model.sample(pd.DataFrame({"label": [1] * job["n_samples"]})).to_numpy(float)

    return gan if job["sampler"] == "GAN" else cwgangp


def main():
    os.chdir(sys.argv[2])  # ydata-synthetic leaves checkpoints in the working folder
    job, rows = json.loads(Path("job.json").read_text()), np.load("rows.npz")
    table = pd.DataFrame(rows["X"]).add_prefix("x").assign(label=rows["y"])
    fit_and_sample = {"faultcast": ours, "ctgan": ctgan, "ydata": ydata}[sys.argv[1]](table, job)
    start = time.process_time()
    samples = fit_and_sample()
    np.savez("result.npz", seconds=time.process_time() - start, samples=samples)


if __name__ == "__main__":
    main()
