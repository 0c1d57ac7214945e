"""Files that earlier releases wrote still open whole. scripts/make_format_samples.py made them."""

import hashlib
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from faultcast import load_model
from faultcast.forms import FORMS
from faultcast.model.storage import model_from_bytes
from faultcast.model.store import ModelStore
from faultcast.report.scan import render
from faultcast.service.core import Service
from faultcast.service.database import Database
from faultcast.service.limits import Limits
from faultcast.service.scans import ScanDocument
from faultcast.service.uploads import sent_file
from faultcast.study.store import Store

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


def digest(content):
    return hashlib.sha256(content).hexdigest()


def answers(model, folder):
    ranking = model.rank(folder / "modules.csv")
    return {
        "method": model.method,
        "threshold": model.threshold,
        "probability": ranking.probability[:20].tolist(),
        "flagged": int(ranking.flagged.sum()),
        "verdict": model.verdict,
    }


def read_model(folder):
    model = load_model(folder / "model.faultcast")
    return answers(model, folder) | {
        "roles": model.roles.to_json(),
        "record": model.record,
        "baseline": model.baseline.probability(model.encode(folder / "modules.csv"))[:5].tolist(),
        "influence": model.profile.influence.tolist(),
        "seen": model.seen[:5].tolist(),
    }


def read_study_store(folder):
    with closing(sqlite3.connect(folder / "fits.sqlite")) as database:
        keys = [key for (key,) in database.execute("SELECT key FROM fits ORDER BY key")]
    with closing(Store(folder / "fits.sqlite")) as store:
        return [
            {
                "fitted": result.fitted,
                "threshold": result.threshold,
                "scores": result.read_scores(),
                "probabilities": np.frombuffer(result.probabilities, "<f8")[:5].tolist(),
            }
            for result in map(store.get, keys)
        ]


def read_registry(folder):
    store = ModelStore(folder / "registry")
    return {
        "promoted": str(store.find("team")),
        "previous": str(store.find("team@previous")),
        "versions": [asdict(v) | answers(store.load(v), folder) for v in store.versions("team")],
    }


def read_database(folder):
    with closing(Database(str(folder / "service.sqlite"))) as database:
        database.migrate()
        service = Service(ModelStore(folder / "registry"), database, Limits())
        [token], [upload], [job] = service.tokens.all(), service.uploads.all(), service.jobs.all()
        [scan] = service.scans.of("app")
        document = service.scans.document("app", scan.id)
        return {
            "rows": [each.model_dump(mode="json") for each in (token, upload, job, scan)],
            "upload": digest(sent_file(database, upload.id).content),
            "verdict": service.jobs.result(job.id)["quality"]["verdict"],
            "report": digest(service.jobs.report(job.id).encode()),
            "model": answers(model_from_bytes(service.jobs.model(job.id), "job"), folder),
            "scanned": [file["path"] for file in document["files"]],
        }


def read_scan(folder):
    scan = ScanDocument.model_validate_json((folder / "scan.json").read_bytes())
    document = scan.model_dump(mode="json", exclude_unset=True)
    for format in ("table", "csv", "markdown", "sarif", "html"):
        assert scan.files[0].path in render(document, format), format
    return {
        "revision": scan.revision,
        "files": {file.path: file.probability for file in scan.files},
        "plan": [[part.path, part.name, part.start_line] for part in scan.plan],
    }


READERS = {
    "model": read_model,
    "study store": read_study_store,
    "model store": read_registry,
    "database": read_database,
    "scan": read_scan,
}


def read_copy(release, name):
    """Opening a database may migrate it, so the sample itself is never opened."""
    with tempfile.TemporaryDirectory() as scratch:
        return READERS[name](shutil.copytree(release, Path(scratch, "copy")))


def assert_holds(found, expected):
    """A later release may add keys, and another processor may round differently."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(expected, 1e-9) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_sample_still_opens_with_the_same_content(release, name):
    expected = json.loads((release / "expected.json").read_bytes())[name]

    assert_holds(read_copy(release, name), expected)


def test_the_newest_model_has_every_form():
    header = safetensors.numpy.load_file(RELEASES[-1] / "model.faultcast")["header"].tobytes()

    assert [kind for kind in FORMS if f'"kind": "{kind}"'.encode() not in header] == []
