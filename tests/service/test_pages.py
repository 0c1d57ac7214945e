"""What the web app's routes do with requests that its own pages would not send, or that fail."""

import base64
import html
import io
import re
from urllib.parse import quote

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from faultcast.service import web
from faultcast.service.jobs.requests import CompareRequest, TrainRequest
from faultcast.service.web.job_form import fill_form, read_form
from faultcast.service.wording import for_browser

ID = "0" * 16
ROUTES = [(*r.methods, r.path) for router in web.ROUTERS for r in router.routes]
briefly = settings(suppress_health_check=list(HealthCheck))
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from([0.5, 10**400, "<i>", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("plan"), inner),
    max_leaves=3,
)


def page(server, path, status=200, data=None, **content):
    method = "POST" if data is not None or "files" in content else "GET"
    headers = {"Accept": "text/html"}
    return server.call(method, path, status, data=data, headers=headers, **content)


def alert(response):
    return html.unescape(re.search(r'role="alert"[^>]*>([^<]*)', response.text)[1])


@pytest.fixture(scope="module")
def table(server, make_modules):
    return server.upload(make_modules(60))["id"]


def test_every_page_needs_a_token_and_a_predict_token_opens_only_the_models(server, name):
    token = server.post("tokens", {"name": "guest"})["secret"]

    for method, route in ROUTES:
        path = route.format(name="app" if "static" in route else name, id=ID)
        server.call(method, path, 401, token="")
        may = route.endswith("/predict") or (
            method == "GET" and re.fullmatch("/(models.*|static.*)?", route)
        )
        assert (server.call(method, path, ..., token).status_code == 403) == (not may), route


def test_a_new_server_says_on_each_page_what_to_do_first(site):
    advice = {
        "/": "Try the example",
        "/tables": "example/release-1",
        "/jobs": "No jobs yet",
        "/jobs/new": "First, a table",
        "/models": "No models yet",
        "/repositories": "faultcast scan --publish http://127.0.0.1",
    }
    with site.serve("--workers=0") as server:
        assert [path for path, text in advice.items() if text not in page(server, path).text] == []
        columns = page(server, "/tables", 303, {"public": "example/release-1"}).headers["Location"]
        assert "Credit: " in page(server, columns).text
        form = {"kind": "train", "table": columns.rpartition("/")[2], "learn": "auto"}
        job = page(server, "/jobs/new", 303, form).headers["Location"]
        assert "No worker is running" in page(server, job).text


@pytest.mark.parametrize(
    "path", ["/nothing", "/jobs/x", f"/jobs/{ID}", f"/tables/{ID}", "/models/none", "/static/x.js"]
)
def test_what_is_not_there_gets_a_page_that_says_so(server, path):
    assert re.search("There is no|has no model", alert(page(server, path, 404)))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learn": []}, "No method is ticked"),
        ({"table": []}, "No table is ticked"),
        ({"typed": "forrest"}, "Did you mean 'forest'?"),
        ({"seed": "-1"}, "seed: Input should be greater than or equal to 0"),
        ({"sample": "smote", "smote.ratio": "3"}, "ratio must be a number from 0.001 to 1"),
    ],
)
def test_a_refused_job_comes_back_with_its_reason_and_its_values(server, table, changes, message):
    form = {"kind": "train", "table": table, "learn": "net-br", "fused-network.hidden": "77"}

    response = page(server, "/jobs/new", 422, form | changes)

    assert message in alert(response)
    assert 'name="fused-network.hidden" value="77"' in response.text


def test_a_failed_job_says_why(server, make_modules):
    few = server.upload(make_modules(40).assign(bug=[1, 1] + [0] * 38))["id"]
    job = server.post("jobs", {"kind": "train", "data": [few], "methods": ["logistic"]})
    server.outcome(job)

    assert "has 2 defective and 38 clean" in page(server, f"/jobs/{job['id']}").text


@pytest.mark.parametrize(
    "request_",
    [
        TrainRequest(kind="train", data=[ID], methods=["c45", "smote+auto"], choose="fuzzy"),
        TrainRequest(kind="train", data=[ID], test_share=0.3),
        TrainRequest(kind="train", data=[ID], methods=["smote(ratio=0.5)+rus+c45"], threshold=0),
        CompareRequest(
            kind="compare",
            data=[ID, "1" * 16],
            methods=[f"gain-ratio+{a}{b}" for a in ("", "ros+") for b in ("c45", "net-br")],
            settings={"c45": {"prune": False}, "net-br": {"hidden": 4, "outputs": "two-linear"}},
            protocol="kfold",
            folds=3,
            calibrate=False,
        ),
    ],
)
def test_the_form_of_an_earlier_job_asks_for_that_job(request_):
    again = read_form(fill_form(request_))

    assert sorted(again.methods) == sorted(request_.methods)
    assert again.model_dump(exclude={"methods"}) == request_.model_dump(exclude={"methods"})


def test_a_role_for_one_column_is_not_given_to_two(server, table):
    response = page(server, f"/tables/{table}", 422, {"role-1": "size", "role-2": "size"})

    assert "'loc', 'complexity' all have the role “Size”" in alert(response)
    assert server.get(f"uploads/{table}")["choices"]["size"] is None


@pytest.fixture
def corrected(server, make_modules):
    """An upload with choices that the form has no field for, or spells otherwise."""
    days = pd.date_range("2020-01-01", periods=60)
    frame = make_modules(60).assign(day=days, settled=days + pd.Timedelta(days=9))
    choices = {"label": "BUG", "time": "Day", "label_known": "settled", "keep": ["comp*"]}
    path = f"uploads/{server.upload(frame)['id']}/choices"
    return server.call("PUT", path, json=choices | {"drop": ["com*"]}).json()


def confirm(server, upload, **roles):
    """Send the form of its columns as it is shown, but for these roles."""
    path, names = f"/tables/{upload['id']}", list(upload["columns"])
    selected = r'(?s)<select[^>]* name="([^"]+)"(?:(?!</select>).)*?value="([^"]*)" selected'
    shown = dict(re.findall(selected, page(server, path).text))
    page(server, path, 303, shown | {f"role-{names.index(k)}": v for k, v in roles.items()})
    return server.get(f"uploads/{upload['id']}")


def test_confirming_the_columns_undoes_no_choice_made_through_the_api(server, corrected):
    assert corrected["roles"]["features"] == ["loc", "complexity", "language"]
    assert confirm(server, corrected) == corrected

    roles = confirm(server, corrected, language="drop")["roles"]

    assert roles["features"] == ["loc", "complexity"]
    assert (roles["time"], roles["label_known"]) == ("day", "settled")
    assert confirm(server, corrected, settled="drop")["roles"]["label_known"] is None


def test_the_column_of_when_labels_were_known_is_not_called_ignored(server, corrected):
    shown = page(server, f"/tables/{corrected['id']}").text

    assert re.search(r'(?s)>settled</th>.*?<span class="tag (\w+)', shown)[1] == "Time"


def test_the_download_has_every_row_and_no_formula(strict, name, make_modules):
    modules = make_modules(80, 1).assign(file=lambda frame: "=é" + frame["file"])

    text = page(strict, f"/models/{name}/predict", files={"file": modules.to_csv(index=False)}).text
    saved = pd.read_csv(io.BytesIO(base64.b64decode(re.search(r'csv;base64,(.*?)"', text)[1])))

    assert sorted(saved["id"]) == sorted("'" + modules["file"])
    assert saved["reasons"][:50].notna().any()
    assert saved["reasons"][50:].isna().all()
    assert "reasons for its first 50 rows" in text


def test_a_model_file_can_be_published_and_another_file_cannot(server, model_files):
    page(server, "/models", 303, {"name": "brought"}, files={"file": model_files[0]})

    assert "Version 1 answers" in page(server, "/models/brought").text
    assert alert(page(server, "/models", 422, {"name": "brought"}, files={"file": "a,b"}))
    assert len(server.get("models/brought/versions")) == 1


def test_advice_names_controls_and_leaves_other_dashes_alone():
    assert for_browser("Name it with --label. Or use --size, var(--size) and a--id.") == (
        "Name it with “Label”. Or use the role “Size”, var(--size) and a--id."
    )


@pytest.fixture(scope="module")
def scan(make_repo, tmp_path_factory):
    from faultcast import scan

    return scan(make_repo(tmp_path_factory.mktemp("repo")).grow(days=600, n_files=5)).to_dict()


@briefly
@given(st.data())
def test_a_scan_opens_or_says_why_not_whatever_its_other_keys_hold(server, scan, data):
    def spoil(part):
        if isinstance(part, list) and part:
            return [spoil(part[0]), *part[1:]]
        if not (isinstance(part, dict) and part) or data.draw(st.integers(0, 5)) == 5:
            return data.draw(anything)
        key = data.draw(st.sampled_from(sorted(part)))
        return part | {key: spoil(part[key])}

    key = data.draw(st.sampled_from(["files", "plan", "plan_size", "backtest", "basis", "skipped"]))
    sent = server.call("POST", "repositories/odd/scans", ..., json=scan | {key: spoil(scan[key])})

    assert sent.status_code < 500
    if sent.ok:
        shown = page(server, f"/repositories/odd/scans/{sent.json()['id']}", ...)
        assert shown.status_code == 200 or "cannot be shown" in alert(shown)
        assert "<i>" not in re.sub(r"(?s)<i></i>", "", shown.text)


@pytest.mark.parametrize("dates", [[None, None], ["0001-01-01", "9999-01-01"], ["2020-01-01"] * 2])
def test_a_trend_is_drawn_for_any_dates(server, scan, dates):
    name = quote(str(dates))
    for revision, date in enumerate(dates):
        empty = {"revision": str(revision), "date": date, "files": [], "expected_fixes": 0}
        server.post(f"repositories/{name}/scans", scan | empty)

    assert page(server, f"/repositories/{name}").text.count("<svg") == 3


FIELDS = """label positive role-0 role-1 role-5 kind learn sample select typed seed protocol folds
    test_share threshold trials metric c45.prune name scope version from metric-0 metric-3"""
WORDS = "train compare c45 ros kfold form keep size time group drop 0 5 -1 1e999 nan full latest"


@settings(briefly, max_examples=60)
@given(
    st.sampled_from(
        ["/tables/{table}", "/jobs/new", "/models/{name}/predict", "/tokens", "/models"]
    ),
    st.dictionaries(
        st.sampled_from(FIELDS.split()),
        st.sampled_from([*WORDS.split(), "\0", "9" * 5000]) | st.text(max_size=5),
        max_size=4,
    ),
)
def test_no_form_gets_a_500(strict, name, make_modules, path, changes):
    table = strict.upload(make_modules(30))["id"]
    form = {"kind": "compare", "table": table, "learn": "c45", "from": "form", "scope": "predict"}

    response = page(strict, path.format(table=table, name=name), ..., form | changes)

    assert response.status_code < 500
    if (job := response.headers.get("Location", "")).startswith("/jobs/"):
        page(strict, f"{job}/delete", 303, {})
