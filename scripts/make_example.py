"""Write the two synthetic releases that ship as example/release-1 and example/release-2.

Defects follow churn, earlier defects, dense logic and thin tests as well as size, so a model
has something to find that the size baseline cannot. After a change, update the two rows of
catalogue.tsv from what this prints.
"""

import hashlib
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "src/faultcast/tables/data"
SEED = 7
AREAS = {
    "accounts": ["login", "password", "profile", "session", "role"],
    "billing": ["invoice", "refund", "tax", "payment", "ledger"],
    "catalog": ["product", "price", "category", "review", "image"],
    "checkout": ["cart", "coupon", "order", "address", "receipt"],
    "inventory": ["stock", "warehouse", "supplier", "reservation", "barcode"],
    "search": ["query", "index", "ranking", "facet", "synonym"],
    "shipping": ["parcel", "carrier", "route", "tracking", "customs"],
    "reports": ["sales", "audit", "forecast", "schedule", "chart"],
}
LAYERS = {
    "api": ["handler", "schema", "client"],
    "domain": ["service", "rules", "validator", "events"],
    "storage": ["store", "cache", "importer"],
    "ui": ["view", "form", "widget"],
}


def modules(rng: np.random.Generator, count: int) -> pd.DataFrame:
    """What stays much the same from one release to the next."""
    names = [
        (f"src/{area}/{layer}/{noun}_{kind}.py", layer)
        for area, layer in product(AREAS, LAYERS)
        for noun, kind in product(AREAS[area], LAYERS[layer])
    ]
    frame = pd.DataFrame(names, columns=["file", "layer"]).iloc[rng.permutation(len(names))[:count]]
    for trait in ("bulk", "tangle", "activity", "care", "fragility"):
        frame[trait] = rng.normal(size=count)
    return frame.reset_index(drop=True)


def release(rng: np.random.Generator, traits: pd.DataFrame, prior_bugs: np.ndarray) -> pd.DataFrame:
    def noise(scale: float) -> np.ndarray:
        return rng.normal(scale=scale, size=len(traits))

    lines = np.ceil(np.exp(4.9 + 0.85 * traits.bulk + noise(0.1)))
    tangle = traits.tangle + noise(0.25)
    activity = 0.7 * traits.activity + noise(0.7)
    care = traits.care + noise(0.3)
    commits = rng.poisson(np.exp(1.2 + 0.25 * traits.bulk + 0.7 * activity))
    churn = np.round(commits * np.exp(2.3 + 0.25 * traits.bulk + noise(0.5)))
    coverage = np.round(100 / (1 + np.exp(-0.8 - 0.9 * care)), 1)
    risk = (
        -2.6
        + 0.7 * traits.bulk
        + 0.7 * tangle
        + 0.9 * activity
        - 0.55 * care
        + 0.45 * traits.fragility
        + 0.5 * (traits.layer == "domain")
    )
    return pd.DataFrame(
        {
            "file": traits.file,
            "layer": traits.layer,
            "lines_of_code": lines.astype(int),
            "cyclomatic_complexity": np.ceil(lines * np.exp(-2.2 + 0.45 * tangle)).astype(int),
            "nesting_depth": np.clip(np.round(3 + 0.8 * tangle + noise(0.7)), 1, 9).astype(int),
            "functions": 1 + rng.poisson(lines / 22),
            "imports": rng.poisson(2 + np.sqrt(lines) / 3),
            "comment_ratio": np.round(rng.beta(2, 11, len(traits)), 2),
            "test_coverage": coverage.mask(rng.random(len(traits)) < 0.03),
            "commits": commits,
            "churn": churn.astype(int),
            "authors": np.minimum(commits, 1 + rng.binomial(commits, 0.25)),
            "prior_bugs": prior_bugs,
            "bugs": rng.poisson(np.minimum(np.exp(risk), 4)),
        }
    )


def releases() -> dict[str, pd.DataFrame]:
    """Two releases, after two more that only supply their history. The second adds modules."""
    rng = np.random.default_rng(SEED)
    traits, history, made = modules(rng, 480), np.zeros(480, int), []
    for count in (380, 410, 440, 480):
        made.append(release(rng, traits[:count], history[:count].copy()))
        history[:count] += made[-1].bugs.to_numpy()
    return {f"release-{i}.csv": frame.sort_values("file") for i, frame in enumerate(made[2:], 1)}


if __name__ == "__main__":
    for name, frame in releases().items():
        content = frame.to_csv(index=False, lineterminator="\n").encode()
        (FOLDER / name).write_bytes(content)
        print(name, len(frame), (frame.bugs > 0).sum(), hashlib.sha256(content).hexdigest())
