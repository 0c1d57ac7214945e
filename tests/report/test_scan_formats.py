"""What each format says of a scan."""

import csv
import html
import json
import re

import pytest
from markdown_it import MarkdownIt

from faultcast.errors import DataError
from faultcast.report.scan import render
from faultcast.report.scan_page import scan_body

PROSE = ["table", "markdown", "html"]


def prose(document, format):
    return " ".join(render(document, format).split())


def records(document, **choices):
    return list(csv.DictReader(render(document, "csv", **choices).splitlines()))


@pytest.mark.parametrize("format", PROSE)
def test_the_conclusion_comes_first_and_the_basis_last(document, format):
    text = prose(document, format)

    said = [
        "Expect about 10 fixes in the next 180 days, with 40% of the risk in 20% of the lines.",
        "The plan opens 2 places in 2 files: 620 of the 3,100 lines",
        "would have held 12 of the next 30 fixes",
        "pay.py:10",
        "Read 500 commits.",
        "Files left out: 7 test.",
        "Skipped blob.c: it is binary.",
    ]
    assert sorted(said, key=text.index) == said
    assert "from 2024-01-01 to 2024-06-29. Another 2 " in text


@pytest.mark.parametrize("format", PROSE)
def test_no_number_of_fixes_is_promised_without_history(document, format):
    document["basis"] |= {"history": "none", "fixes": 0}
    document["backtest"] = {"available": False, "sentence": "No backtest: there is no history."}

    text = prose(document, format)

    assert "Ranked 4 files, with little or no history" in text and "Expect about" not in text
    assert "No backtest: there is no history." in text


@pytest.mark.parametrize("format", PROSE)
def test_an_empty_plan_says_why(document, format):
    document |= {"plan": [], "functions": []}
    document["plan_size"] |= {"budget": 1, "lines": 0, "places": 0}

    assert "days." in (text := prose(document, format)) and "nothing fits in 1 line." in text


@pytest.mark.parametrize("width", [80, 120])
def test_only_a_path_is_wider_than_the_terminal(document, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    path = "deep/" * 30 + "pay.py"
    document["plan"][0] |= {"path": path, "reasons": ["often fixed " * 30]}

    lines = render(document, "table").splitlines()

    assert [line.split()[-1] for line in lines if len(line) > width] == [f"{path}:10"]


def test_colour_adds_nothing_but_colour(document):
    plain, coloured = render(document, "table"), render(document, "table", colour=True)

    assert plain != coloured and plain == re.sub(r"\x1b\[\d+m", "", coloured)


def test_exports_keep_close_probabilities_apart(document):
    assert json.loads(render(document, "json")) == document
    assert [row["probability"] for row in records(document, top=2)] == ["0.9000002", "0.9000001"]


def test_top_shortens_every_list_and_says_so(document):
    short = json.loads(render(document, "json", 1))

    assert [len(short[name]) for name in ("files", "functions", "plan")] == [1, 1, 1]
    assert short["plan_size"]["places"] == 2
    assert "Riskiest files (1 of 4)" in render(document, "table", 1)
    assert "the first 1 of 4" in render(document, "html", 1)


def test_a_csv_holds_one_list_and_always_its_header(document):
    assert [row["name"] for row in records(document, level="plan")] == ["Card.charge", "run.sh"]
    assert records(document)[1]["reasons"] == "new; knotty"
    assert render(document | {"plan": []}, "csv", level="plan").startswith("rank,path,name,")


def test_sarif_lists_the_plan(document, check_sarif):
    run = check_sarif(render(document, "sarif"))

    function, script = (result["locations"][0] for result in run["results"])
    assert function["physicalLocation"]["region"] == {"startLine": 10, "endLine": 29}
    assert function["logicalLocations"][0]["fullyQualifiedName"] == "Card.charge"
    assert "logicalLocations" not in script
    assert run["properties"]["backtest"]["plan"] == 12


def test_sarif_has_no_more_results_than_github_keeps(document):
    document["plan"] *= 2501

    assert len(json.loads(render(document, "sarif"))["runs"][0]["results"]) == 5000


def test_the_gain_curve_marks_the_budget_of_its_time(document):
    page = render(document, "html")

    assert 'points="0,100.0 50,20.0 100,0.0"' in page
    assert '<rect class="budget" width="25.00%"' in page  # 500 of 2,000 lines


def test_users_text_stays_text(document):
    odd = "=1+1 </script><img src=x> `[a](b)` @one \x1b[2J\u202e\udce9"
    document |= {"repository": odd, "skipped": {odd: odd}}
    for row in document["files"][0], document["plan"][0]:
        row |= {"path": odd, "name": f"{odd}()", "reasons": [odd]}

    for format in [*PROSE, "csv"]:
        assert not re.search("[\x1b\u202e\udce9]", render(document, format))
    assert "<img" not in render(document, "html")
    assert not re.search("<img|<a |</script", MarkdownIt().render(render(document, "markdown")))
    assert records(document)[0]["path"].startswith("'=1+1")


def test_the_page_fetches_nothing_and_its_body_runs_nothing(document):
    page, body = render(document, "html"), scan_body(document)

    assert body in page and not re.search(r'https?:|src=|url\(|@import|href="(?!data:)', page)
    assert re.findall("<script[^>]*>", body) == ['<script type="application/json">']
    assert not re.search(r"\son\w+=", body)


def test_the_least_that_a_service_accepts_can_be_shown(document):
    place = {"path": "a.py", "name": None, "start_line": 1, "end_line": 9}
    file = {"path": "a.py", "lines": 9, "probability": 0.25, "reasons": ["it's new"]}
    least = {"repository": "app", "expected_fixes": 0.2, "backtest": {}}

    body = html.unescape(scan_body(least | {"files": [file], "functions": [], "plan": [place]}))

    assert "Expect less than one fix" in body and "it's new" in body
    with pytest.raises(DataError, match="cannot be shown"):
        scan_body(document | {"plan_size": "large"})
