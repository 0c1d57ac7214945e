"""Write a small sample of each stored format, and what reading it gives, into a new folder.

    python scripts/make_format_samples.py tests/formats/2

Add a folder when a format changes. Those of earlier releases stay, and must still open.
"""

import json
import os
import sqlite3
import sys
import tempfile
import time
from contextlib import chdir, closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import faultcast
from faultcast.forms import Ensemble, Inputs
from faultcast.forms.inputs import one_hot_layout
from faultcast.model.store import ModelStore
from faultcast.model.trained import Model
from faultcast.service.core import Service
from faultcast.service.database import Database
from faultcast.service.jobs.requests import TrainRequest
from faultcast.service.jobs.supervisor import running_workers
from faultcast.service.limits import Limits
from faultcast.service.scans import ScanDocument
from faultcast.study import KFold
from faultcast.tables import TableFile

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path[:0] = [str(TESTS), str(TESTS / "formats")]

from conftest import Repo  # noqa: E402
from test_samples import READERS, read_copy  # noqa: E402

# Between them, these use every form and every rule of an ensemble.
METHODS = [
    "auto(n_estimators=2)",
    "boosted-c45(n_estimators=3)",
    "bagged-bayesnet(n_estimators=2)",
    "adaboost(n_estimators=3)",
    "net-br(hidden=2)",
]


def write_modules() -> None:
    random = np.random.default_rng(0)
    strain = random.normal(size=80)
    columns = {
        "file": [f"module_{index}.py" for index in range(80)],
        "loc": np.exp(random.normal(5, 1, 80)).round(),
        "complexity": np.exp(3 + 0.8 * strain).round(),
        "comments": np.where(random.random(80) < 0.1, np.nan, random.poisson(10, 80)),
        "language": random.choice(["C", "Go", "Java"], 80),
        "bug": (strain + random.normal(0, 0.7, 80) > 0.5).astype(int),
    }
    pd.DataFrame(columns).to_csv("modules.csv", index=False)


def model_of_every_form() -> Model:
    first, *others = (faultcast.train("modules.csv", method).model for method in METHODS)
    members = tuple(model.predictor.form for model in (first, *others))
    as_they_are = one_hot_layout(np.zeros(len(first.roles.features), np.int32))
    form = Inputs(Ensemble(members, np.ones(len(members))), *as_they_are)
    return replace(first, predictor=replace(first.predictor, form=form))


def write_registry() -> None:
    store = ModelStore("registry")
    for method in ("logistic", "c45"):
        faultcast.train("modules.csv", method).save("pushed")
        store.push("team", Path("pushed").read_bytes())
    store.promote("team@2")
    Path("pushed").unlink()


def write_scan(scratch: str) -> None:
    scan = faultcast.scan(Repo(Path(scratch, "app")).grow(n_files=6)).to_dict()
    Path("scan.json").write_text(json.dumps(scan, indent=1) + "\n")


def write_database() -> None:
    with closing(Database("service.sqlite")) as database:
        database.migrate()
        service = Service(ModelStore("registry"), database, Limits())
        service.tokens.revoke(service.tokens.create("sample", "predict").id)
        upload = service.uploads.add(TableFile("modules.csv", Path("modules.csv").read_bytes()))
        job = service.jobs.submit(TrainRequest(kind="train", data=[upload.id], methods=["c45"]))
        with running_workers(database, 1):
            while not service.jobs.get(job.id).finished:
                time.sleep(0.2)
        service.scans.add("app", ScanDocument.model_validate_json(Path("scan.json").read_bytes()))


def compact(file: Path) -> None:
    """Small pages, and no files beside it."""
    with closing(sqlite3.connect(file)) as database:
        database.executescript("PRAGMA page_size = 512; VACUUM INTO 'compacted'")
    for each in file.parent.glob(f"{file.name}*"):
        each.unlink()
    Path("compacted").rename(file)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    (folder := Path(sys.argv[1]).resolve()).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(folder):
        os.environ["FAULTCAST_CACHE"] = scratch
        write_modules()
        model_of_every_form().save("model.faultcast")
        faultcast.compare("modules.csv", "c45", protocol=KFold(2), store="fits.sqlite", n_jobs=1)
        write_registry()
        write_scan(scratch)
        write_database()
        for file in list(folder.glob("*.sqlite")):
            compact(file)
        expected = {name: read_copy(folder, name) for name in READERS}
        Path("expected.json").write_text(json.dumps(expected, indent=1) + "\n")
