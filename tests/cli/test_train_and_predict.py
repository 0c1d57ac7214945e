import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

QUICK = ("-m", "logistic")


@pytest.fixture
def releases(run, make_modules):
    """old.csv, a model of it, and the unlabelled new.csv."""
    make_modules().to_csv("old.csv", index=False)
    make_modules(50, seed=1).drop(columns="bug").to_csv("new.csv", index=False)
    return run("train", "old.csv", *QUICK)


def test_train_says_what_it_chose_and_how_good_the_model_is(releases):
    assert re.search(r"Label +bug = 1\n", releases.stdout)
    assert re.search(r"Names +file\nSize +loc\n", releases.stdout)
    assert "The model is better than ranking by size alone" in releases.stdout
    assert "6 fits" in releases.stderr and "fits" not in releases.stdout


def test_predict_ranks_every_row_with_reasons(run, releases, make_modules):
    answer = json.loads(run("predict", "model.faultcast", "new.csv", "--format", "json").stdout)

    first, risks = answer["predictions"][0], [p["probability"] for p in answer["predictions"]]
    worst = make_modules(50, seed=1)["complexity"].idxmax()
    assert len(risks) == 50 and risks == sorted(risks, reverse=True)
    assert (first["row"], first["id"], first["defective"]) == (
        worst,
        f"src/module_{worst}.py",
        True,
    )
    assert first["reasons"][0].startswith("complexity")
    assert answer["quality"] is None


def test_predict_reads_standard_input_and_orders_by_risk_per_line(run, releases):
    arguments = ("predict", "model.faultcast", "-", "--per-line", "--format", "csv")

    rows = list(
        csv.DictReader(io.StringIO(run(*arguments, input=Path("new.csv").read_bytes()).stdout))
    )

    density = [float(row["probability"]) / int(row["lines"]) for row in rows]
    assert len(rows) == 50 and density == sorted(density, reverse=True)


def test_predict_scores_itself_on_a_labelled_table(run, releases, make_modules):
    make_modules(seed=2).to_csv("later.csv", index=False)

    answer = json.loads(run("predict", "model.faultcast", "later.csv", "--format", "json").stdout)

    right = np.mean([each["defective"] == each["actual"] for each in answer["predictions"]])
    assert answer["quality"]["model"]["accuracy"]["value"] == pytest.approx(right)


def test_names_stay_text_in_spreadsheets_terminals_and_pages(run, make_modules):
    names = ["=cmd|'/c calc'!A0", "[bold]x[/bold]\x1b[2J", "<script>alert(1)</script>"]
    frame = make_modules().rename(columns={"complexity": "<img src=x> $\\frac$"})
    frame.loc[:2, "file"] = names
    frame.to_csv("old.csv", index=False)
    frame.head(3).drop(columns="bug").to_csv("new.csv", index=False)
    run("train", "old.csv", "-m", "smote+c45", "--html", "train.html")

    shown = run("predict", "model.faultcast", "new.csv", "--html", "predict.html").stdout
    run("predict", "model.faultcast", "new.csv", "-o", "ranked.csv")

    assert "[bold]x[/bold]\\x1b[2J" in shown and "\x1b" not in shown
    exported = {row["id"] for row in csv.DictReader(Path("ranked.csv").read_text().splitlines())}
    assert "'" + names[0] in exported
    for page in (Path("train.html").read_text(), Path("predict.html").read_text()):
        assert "<script>alert" not in page and "<img" not in page and "&lt;script&gt;alert" in page


def test_the_report_is_one_file_with_the_verdict_first(run, make_modules):
    make_modules().to_csv("old.csv", index=False)

    run("train", "old.csv", "-m", "smote+fused-network(hidden=3)", "--html", "report.html")

    page = Path("report.html").read_text()
    headings = re.findall(r"<h2>(.*?)</h2>", page)
    assert headings[0].startswith("The model is better")
    assert headings[1:] == [
        "Ranked modules",
        "How far to trust it",
        "What drives the model",
        "The candidates",
        "Learning curves",
        "Sample quality",
        "What was done",
    ]
    assert page.count("<svg") == 3 + 8 + 4 + 3
    assert not re.search(r"https?:|built-in method", page)


def test_a_single_tree_is_printed_as_rules(run, releases):
    assert re.search(
        r"if complexity > \d+.*: defective", run("train", "old.csv", "-m", "c45").stdout
    )


def test_constant_empty_infinite_and_stray_cells_do_not_stop_training(run, make_modules):
    frame = make_modules().assign(same=1, nothing=None, huge=1e300).astype({"comments": object})
    frame.loc[:3, "comments"] = ["inf", "-inf", "n/a", "see note"]
    frame.loc[::7, "huge"] = -1e300
    frame.to_csv("odd.csv", index=False)

    quality = json.loads(run("train", "odd.csv", "--format", "json").stdout)["quality"]

    assert quality["standing"] == "better"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train empty.csv", "empty"),
        ("train clean.csv", "defective"),
        ("train absent.csv", "absent.csv"),
        ("train old.csv -m forrest", "Did you mean 'forest'?"),
        ("train old.csv -m forest --set forest.min_leaf=0", "min_leaf must be a whole number"),
        ("train old.csv --set smote.ratio=0.5", "which no method here uses"),
        ("train old.csv -o old.csv", "would overwrite"),
        ("train old.csv#sheet -o old.csv", "would overwrite"),
        ("predict model.faultcast new.csv -o ranked.xlsx", "End it in .csv"),
        ("train old.csv -o nowhere/model", "folder is missing"),
        ("predict cut.faultcast new.csv", "cut off"),
        ("predict old.csv new.csv", "not a faultcast model"),
        ("predict absent.faultcast new.csv", "faultcast train"),
        ("predict model.faultcast example/release-2", "'loc'"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(
    run, releases, make_modules, arguments, message
):
    Path("empty.csv").touch()
    make_modules().assign(bug=0).to_csv("clean.csv", index=False)
    Path("cut.faultcast").write_bytes(Path("model.faultcast").read_bytes()[:-9])
    before = {path: path.read_bytes() for path in Path().iterdir()}

    result = run(*arguments.split(), code=2)

    assert not result.stdout and result.stderr.count("Error:") == 1 and message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("fault", "code"), [(KeyboardInterrupt(), 130), (OSError(28, "No space"), 2)]
)
def test_a_model_survives_a_write_that_fails_halfway(run, releases, monkeypatch, fault, code):
    def fail(descriptor):
        raise fault

    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr("os.fsync", fail)

    run("train", "old.csv", "-m", "size", code=code)

    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("arguments", [["--help"], ["predict", "model.faultcast", "new.csv"]])
def test_light_commands_load_no_heavy_library(run, releases, arguments):
    run("train", "old.csv", "-m", "auto(n_estimators=2)")
    command = [sys.executable, "-X", "importtime", "-m", "faultcast", *arguments]

    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    loaded = set(re.findall(r"\| +(\S+)$", imports, re.MULTILINE))
    assert "click" in loaded
    assert not loaded & {"sklearn", "scipy.stats", "jax", "optuna", "matplotlib"}
