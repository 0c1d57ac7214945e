"""The general rules, held against the manifest of the public data sets."""

import csv
import hashlib

import numpy as np
import pandas as pd
import pytest

from faultcast.tables import datasets, load_table


@pytest.fixture(scope="module")
def manifest(public_data):
    with (public_data / "MANIFEST.tsv").open(encoding="utf-8", newline="") as file:
        entries = csv.DictReader(file, delimiter="\t")
        return {entry["path"]: entry for entry in entries if entry["features"] != "text"}


def listed(cell):
    return set(filter(None, cell.split(",")))


@pytest.mark.parametrize("dataset", [d for d in datasets() if not d.shipped], ids=lambda d: d.name)
def test_a_public_table_given_by_path_matches_the_manifest(dataset, manifest, public_data):
    entry = manifest[dataset.file]

    table = load_table(public_data / entry["path"])

    roles = table.roles
    assert roles.label == entry["label_column"]
    assert table.X.shape == (int(entry["rows"]), int(entry["features"]))
    assert table.y.sum() == int(entry["defective"])
    assert set(roles.excluded) == listed(entry["leak_columns"])
    # The empty column after a trailing comma is no column at all.
    assert {*roles.ids, roles.time} - {None} == listed(entry["id_columns"]) - {"Unnamed: 23"}
    assert roles.size in table.X


def test_the_catalogue_describes_every_metrics_table_of_the_manifest(manifest, public_data):
    public = {dataset.file: dataset for dataset in datasets() if not dataset.shipped}

    assert public.keys() == manifest.keys()
    for file, dataset in public.items():
        entry = manifest[file]
        assert (dataset.rows, dataset.defective) == (int(entry["rows"]), int(entry["defective"]))
        assert (dataset.credit, dataset.commit) == (entry["credit"], entry["upstream_commit"])
        assert dataset.sha256 == hashlib.sha256((public_data / file).read_bytes()).hexdigest()


@pytest.mark.parametrize("respell", [str.upper, str.lower])
@pytest.mark.parametrize(
    "file", ["jira/groovy-1_5_7.csv", "aeeem-ck-oo/equinox.csv", "promise/ant-1.3.csv"]
)
def test_letter_case_changes_no_role(file, respell, public_data):
    original = load_table(public_data / file)

    table = load_table(pd.read_csv(public_data / file).rename(columns=respell))

    assert table.roles.features == tuple(map(respell, original.roles.features))
    assert np.array_equal(table.y, original.y)


def test_history_stays_when_its_words_run_together(public_data):
    original = load_table(public_data / "aeeem/EQ.arff")

    table = load_table(original.X.rename(columns=str.lower).assign(bug=original.y))

    assert table.X.shape[1] == 61


def test_a_renamed_count_of_the_real_bugs_is_still_left_out(public_data):
    frame = pd.read_csv(public_data / "jira/groovy-1_5_7.csv")

    table = load_table(frame.rename(columns={"RealBugCount": "m66"}))

    assert table.roles.excluded["m66"] == "restates the label"
