import csv
import io
import json
import re
from pathlib import Path

import pytest

import faultcast
from faultcast.report.comparison import render

ODD = "=[red]a_b|<i>&50%\x1b[2J$x$"


@pytest.fixture
def compare(run, make_modules):
    for seed in (1, 2):
        make_modules(150, seed).to_csv(f"app-{seed}.csv", index=False)

    def invoke(*flags, **options):
        quick = "-m", "logistic", "--repeats", 4, "-j", 1, "--store", "fits.sqlite"
        return run("compare", "app-1.csv", "app-2.csv", *quick, *flags, **options)

    return invoke


@pytest.fixture(scope="module")
def oddly_named(make_modules):
    data = {ODD: make_modules(100), "plain": make_modules(100, 1)}
    return faultcast.compare(data, {ODD: "logistic"}, repeats=2, n_jobs=1)


def test_compare_ranks_methods_against_size_and_resumes(compare):
    first, second = compare(), compare()

    assert re.search(r"app-1\.csv +0\.\d{3} \(1\) +-?0\.\d{3} \(2\)", first.stdout)
    assert first.stdout.endswith("logistic takes first rank by MCC. Size alone has rank 2.\n")
    assert second.stdout == first.stdout
    assert "16 of 16 fits are stored" in second.stderr
    assert "stored" not in compare("--fresh").stderr


def test_json_records_seeds_versions_and_checksums(compare):
    result = json.loads(compare("--format", "json", "--seed", 7, "--metric", "auc").stdout)

    assert (result["seed"], result["metric"]) == (7, "auc")
    assert result["versions"]["faultcast"] == faultcast.__version__
    assert result["data"][0]["checksum"] == faultcast.load_table("app-1.csv").checksum
    assert len({fit["seed"] for fit in result["fits"]}) == 4
    assert [row["method"] for row in result["overall"]] == ["logistic", "size"]


@pytest.mark.parametrize(
    ("flags", "n_rows"),
    [
        ((), 16),
        (("--folds", 3), 48),
        (("--folds", 3, "--pooled"), 16),
        (("--protocol", "release"), 8),
    ],
)
def test_csv_has_a_row_for_each_fit(compare, flags, n_rows):
    compare("--format", "csv", "-o", "fits.csv", *flags)

    rows = list(csv.DictReader(io.StringIO(Path("fits.csv").read_text())))
    assert len(rows) == n_rows
    assert all(row["status"] == "done" and -1 <= float(row["mcc"]) <= 1 for row in rows)


def test_so_far_runs_nothing(compare):
    assert "16 of 16 fits have not run" in compare("--so-far", "--html", "empty.html").stdout
    compare()

    assert "8 of 24 fits have not run" in compare("--so-far", "-m", "c45").stdout


def test_the_report_is_one_file_with_plots_for_each_data_set_and_overall(compare, monkeypatch):
    monkeypatch.setattr(faultcast.learners.C45Classifier, "fit", lambda *_: 1 / 0)

    compare("-m", "c45", "--html", "report.html")

    page = Path("report.html").read_text()
    assert page.count("<svg") == 4 and ">rank 3<" in page
    assert "failed 4/4" in page and faultcast.load_table("app-2.csv").checksum in page
    assert not re.search(r'(?:src|href)="(?!#|data:)', page)


def test_a_narrow_terminal_gets_whole_numbers_in_several_tables(compare, monkeypatch):
    monkeypatch.setenv("COLUMNS", "28")

    assert len(re.findall(r"app-1\.csv +-?0\.\d{3} \(\d\)\n", compare().stdout)) == 2


@pytest.mark.parametrize(
    ("format", "spelt"),
    [
        ("table", r"=[red]a_b|<i>&50%\x1b[2J$x$"),
        ("csv", r"'=[red]a_b|<i>&50%\x1b[2J$x$"),
        ("markdown", r"=\[red\]a\_b\|\<i\>\&50%\\x1b\[2J\$x\$"),
        ("latex", r"={[}red{]}a\_b\textbar{}\textless{}i\textgreater{}\&50\%\textbackslash{}x1b"),
        ("html", "a_b|&lt;i&gt;&amp;50%"),
    ],
)
def test_names_stay_text(oddly_named, format, spelt):
    shown = render(oddly_named, format)

    assert spelt in shown
    assert "<i>" not in shown if format == "html" else "\x1b" not in shown


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--protocol", "holdout", "--folds", 3), "--folds is for --protocol kfold or time"),
        (("--folds", 1), "folds must be"),
        (("-o", "fits.sqlite"), "would overwrite"),
        (("--html", "app-1.csv"), "would overwrite"),
        (("--fresh", "--so-far"), "only one"),
        (("-m", "forrest"), "Did you mean 'forest'"),
    ],
)
def test_bad_flags_are_refused(compare, flags, message):
    assert message in compare(*flags, code=2).stderr
