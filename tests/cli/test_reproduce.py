"""``faultcast reproduce``, with a synthetic table in the place of each public one."""

import io
import json

import pandas as pd
import pytest

from faultcast import load_table
from faultcast.cli.reproduce import reproduce
from faultcast.errors import FitError
from faultcast.model.fitting import Fitter
from faultcast.study.papers import PAPERS, reproduction


@pytest.fixture
def rerun(run, monkeypatch, make_modules, tmp_path_factory):
    """The command on one data set. The tests share a store, so that each fit runs once."""
    table = load_table(make_modules(100).drop(columns="language"))
    monkeypatch.setattr(reproduction, "load_table", lambda *_, **__: table)
    store = tmp_path_factory.getbasetemp() / "papers.sqlite"

    def invoke(paper, *flags, code=0):
        scale = "--data", "MC2", "--repeats", 1, "--store", store, "-j", 1
        return run("reproduce", paper, *scale, *flags, code=code)

    return invoke


def test_the_command_offers_every_paper():
    assert list(reproduce.params[0].type.choices) == list(PAPERS)


def test_a_run_first_says_its_cost_and_a_second_has_none(rerun):
    first, second = (rerun("fused-network", "--seed", 7) for _ in range(2))

    assert first.stderr.startswith("The fits still to run need about")
    assert "need about" not in second.stderr
    assert first.stdout == second.stdout
    assert "In this part of the study" in first.stdout


@pytest.mark.parametrize("paper", PAPERS)
@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown"])
def test_so_far_runs_nothing_and_claims_nothing(rerun, tmp_path, paper, format):
    result = rerun(paper, "--so-far", "--seed", 1, "--format", format, "--html", "page.html")

    assert "need about" in result.stderr
    assert "No claim can be tested yet." in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("paper", ["smote-ensembles", "fused-network"])
def test_leaking_figures_are_labelled_in_every_format(rerun, tmp_path, paper):
    texts = [rerun(paper, "--format", format).stdout for format in ("table", "markdown")]
    figures = pd.read_csv(
        io.StringIO(rerun(paper, "--format", "csv", "--html", "page.html").stdout)
    )
    document = json.loads(rerun(paper, "--format", "json").stdout)

    for text in [*texts, (tmp_path / "page.html").read_text(encoding="utf-8")]:
        assert text.count("as published") == text.count("as published (leaks)") > 0
    leaks = figures.groupby("source")["leaks"]
    assert leaks.all()["as published"] and not leaks.any()["honest"]
    assert len(document["figures"]) == len(figures)
    assert document["claims"][-1]["held"] is not None


def test_one_part_runs_alone(rerun):
    result = rerun("smote-ensembles", "--part", "leaking", "--seed", 2, "--format", "json")

    parts = json.loads(result.stdout)["parts"]
    assert {fit["status"] for fit in parts["leaking"]["fits"]} == {"done"}
    assert {fit["status"] for fit in parts["honest"]["fits"]} == {"pending"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--data", "Prop-43"], "has no data set 'Prop-43'. Choose from: MC2, CM1"),
        (["--part", "leaking"], "has no part 'leaking'. Choose from: default, rivals, tuned."),
        (["--html", "nowhere/page.html"], "Cannot write"),
    ],
)
def test_mistakes_are_refused_before_any_fit(rerun, flags, message):
    assert message in rerun("gan-boost", *flags, code=2).stderr


@pytest.mark.parametrize("paper", PAPERS)
def test_failed_fits_are_reported_and_settle_no_claim(rerun, monkeypatch, tmp_path, paper):
    def diverge(*_, **__):
        raise FitError("It diverged.")

    monkeypatch.setattr(Fitter, "fit", diverge)

    result = rerun(paper, "--seed", 3, "--html", "page.html")

    assert "It diverged." in result.stdout
    assert "No claim can be tested yet." in result.stdout


def test_one_data_set_cannot_confirm_a_mean_over_five(rerun, tmp_path):
    rerun("smote-ensembles", "-o", "rerun.json")

    document = json.loads((tmp_path / "rerun.json").read_text())
    assert document["claims"][0]["held"] is None
    assert "paper" not in {figure["source"] for figure in document["figures"]}
