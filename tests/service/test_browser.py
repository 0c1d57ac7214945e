"""The web app as an analyst meets it: a new server, and Chromium."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import faultcast

PATIENCE = 240_000  # milliseconds, which only keep a fault from hanging
MARKUP = "<img src=x onload=alert(1)>"
UNNAMED = """() => [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter(control => !control.labels.length && !control.ariaLabel).map(control => control.name)"""


class Visitor:
    """A browser's tab, in which no script may fail, be blocked or call on another host."""

    def __init__(self, browser, url, **options):
        self.url, self.faults = url, []
        self.page = page = browser.new_page(base_url=url, **options)
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", lambda said: "Policy" in said.text and self.faults.append(said.text))
        page.on("request", lambda r: r.url.startswith(url) or self.faults.append(r.url))
        page.on("dialog", lambda dialog: dialog.accept())

    def control(self, name):
        roles = [self.page.get_by_role(role, name=name, exact=True) for role in ("button", "link")]
        return roles[0].or_(roles[1]).first

    def press(self, name):
        self.control(name).click()

    def tab_to(self, name):
        """Reach a control with the keyboard alone, and use it."""
        self.page.wait_for_load_state()
        control = self.control(name).element_handle()
        for _ in range(60):
            self.page.keyboard.press("Tab")
            if control.evaluate("control => control == document.activeElement"):
                return self.page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {name}")

    def number(self, name):
        return self.page.get_by_role("spinbutton", name=name, exact=True)

    def tick(self, *values, on=True):
        for value in values:
            self.page.set_checked(f"input[value='{value}']", on)

    def sees(self, text):
        """Also that the page fits a phone, names its controls, and took no text for markup."""
        page = self.page
        expect(page.locator("main")).to_contain_text(text, use_inner_text=True, timeout=PATIENCE)
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.evaluate(UNNAMED) == []
        assert not page.locator("img").count()
        assert not re.search(r"--(label|positive|drop|size)\b", page.inner_text("main"))
        assert self.faults == []

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path()


@pytest.fixture(scope="module")
def fresh(make_site):
    with make_site("local").serve(token="") as server:
        server.token = server.said(r"shown this once: (\S+)\n")
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def visit(browser, fresh):
    def visit(token=None, path="/", **options):
        visitor = Visitor(browser, fresh.url, viewport={"width": 375, "height": 800}, **options)
        if token:
            visitor.page.goto(path)
            visitor.page.get_by_label("Token").fill(token)
            with visitor.page.expect_navigation():
                visitor.page.keyboard.press("Enter")
        return visitor

    yield visit
    for context in browser.contexts:
        context.close()


def test_from_the_printed_link_and_a_workbook_to_a_ranked_release(
    visit, fresh, make_modules, tmp_path
):
    def release(rows, seed):
        frame = make_modules(rows, seed).rename(columns={"comments": MARKUP, "bug": "outcome"})
        outcome = frame["outcome"].map({0: "fine", 1: "reopened"})
        return frame.assign(outcome=outcome, file=MARKUP + frame["file"])

    with pd.ExcelWriter(export := tmp_path / "export.xlsx") as book:
        for sheet, rows in (("R6", 50), ("R7", 150)):
            release(rows, 0).to_excel(book, sheet_name=sheet, index=False)
    later = release(120, 1).drop(columns="outcome")
    later["complexity"] *= 5
    with pd.ExcelWriter(tmp_path / "later.xlsx") as book:
        for sheet in ("R8", "R9"):
            later.to_excel(book, sheet_name=sheet, index=False)
    user = visit()
    page = user.page

    page.goto(fresh.said(r"Sign in: (\S+)\n"))
    user.tab_to("Upload a table")
    page.get_by_label("Table", exact=True).set_input_files(export)
    user.tab_to("Upload")
    user.sees("'R6', 'R7'. Name one under “Sheet”.")
    page.get_by_label("Sheet").fill("R7")  # and the file is still chosen
    page.keyboard.press("Enter")

    user.sees("This table needs your help")
    page.get_by_label("Label").select_option(label="outcome")
    user.press("Apply")
    user.sees("Say which value means defective with “Defective value”")
    page.get_by_label("Defective value").fill("reopened")
    page.get_by_label("Role of language").select_option(label="Ignore")
    user.press("Apply")
    user.sees(f"150 modules, of which {make_modules(150).bug.sum()} were defective, with 3 metrics")
    user.tab_to("Confirm and continue")

    user.sees("Neural networks, by trainer")
    user.tick("auto", on=False)
    user.tick("net-lm", "net-scg", "compare")
    paper = {"Neurons": 3, "Epochs": 8, "Validation share": 0.2, "Test share": 0.3, "Repeats": 3}
    for name, value in paper.items():
        user.number(name).fill(str(value))
    user.press("Start")
    user.sees("Side by side")
    user.sees("hold-out of 30%, 3 repeats")
    result = fresh.get(f"jobs/{page.url.rpartition('/')[2]}/result")
    shown = page.locator(".measures tbody tr").all_inner_texts()
    for row in result["summary"]:
        (line,) = (each for each in shown if each.startswith(row["method"].partition("(")[0]))
        assert line.split("\t")[1:3] == [str(row["rank"]), f"{row['mean']:z.3f}"]

    user.press("Train net-lm(epochs=8,hidden=3,validation_share=0.2)")
    expect(user.number("Neurons")).to_have_value("3")
    user.tick("net-lm", on=False)
    user.tick("fused-network")
    user.press("Start")
    for part in (
        "The fuzzy layer chose net-",
        "one hold-out of 3",
        "Memberships",
        "Rules that fired",
        "Learning curves",
    ):
        user.sees(part)
    job, model = page.url, faultcast.load_model(user.download("Download model"))
    assert model.method.endswith("(epochs=8,hidden=3,validation_share=0.2)")

    page.get_by_label("Model name").fill("shop")
    user.tab_to("Publish")
    user.sees("Version 1 is published.")
    user.tab_to("Predict")
    user.number("complexity").fill("300")
    page.keyboard.press("Enter")
    risk = model.probability([[float("nan"), 300, float("nan")]])[0]
    user.sees(f"This module's risk is {risk:.0%}")
    page.get_by_label("Table", exact=True).set_input_files(tmp_path / "later.xlsx")
    user.press("Rank modules")
    user.sees("'R8', 'R9'. Name one under “Sheet”.")
    page.get_by_label("Sheet").fill("R9")
    user.press("Rank modules")

    user.sees("have drifted from the training data in 'complexity'")
    expected = model.rank(later).to_frame()
    first = page.locator("#modules tbody tr").first
    expect(first).to_contain_text(expected["reasons"][0][0])
    user.tab_to("Lines")
    expect(first).to_contain_text(later["file"][later["loc"].idxmax()])
    saved = pd.read_csv(user.download("Download CSV"))
    assert list(saved["id"]) == list(expected["id"])
    assert list(saved["probability"]) == pytest.approx(list(expected["probability"]))

    page.goto(job)
    page.get_by_label("Model name").fill("shop")
    user.tick("on")
    user.press("Publish")
    user.sees("Version 2 answers predictions")
    user.press("Roll back (version 1)")
    user.sees("Version 1 answers predictions")
    user.sees("Drift drifted")
    assert fresh.get("models/shop")["version"]["version"] == 1


def test_a_job_shows_its_progress_and_can_be_cancelled(visit, fresh, make_modules):
    user = visit(fresh.token, f"/jobs/new?table={fresh.upload(make_modules(60))['id']}")
    user.tick("compare")
    user.number("Repeats").fill("10000")
    user.tick("logistic", "forest")
    user.press("Start")
    user.sees("Use fewer methods")

    user.tick("auto", "forest", on=False)
    user.press("Start")
    user.sees(re.compile(r"\d of 20,000"))
    user.tab_to("Cancel job")

    user.sees("The job was cancelled")
    user.press("Change and run again")
    expect(user.number("Repeats")).to_have_value("10000")


def test_published_scans_make_a_trend_and_open_as_reports(visit, fresh, repo, run, monkeypatch):
    repo.grow(days=300, n_files=6)
    monkeypatch.setenv("FAULTCAST_TOKEN", fresh.token)
    for revision in ("HEAD~30", "HEAD"):
        run("scan", repo, "--rev", revision, "--publish", fresh.url, "--name", f"{MARKUP}?#")
    user = visit(fresh.token, "/repositories")

    user.tab_to(f"{MARKUP}?#")
    user.sees("at the scan before")
    expect(user.page.get_by_role("img", name="Expected fixes, from")).to_be_visible()
    user.press("Open the latest scan")
    expect(user.page.locator(".map .file")).to_have_count(6)
    user.sees("part_00.py")
    user.press("Delete")
    user.sees("The trend appears once a second revision is published.")


def test_a_new_token_predicts_without_scripts_until_it_is_revoked(visit, fresh, model_files):
    fresh.push("app", model_files[0])
    owner = visit(fresh.token, "/tokens")
    owner.page.get_by_label("Name").fill(MARKUP)
    owner.press("Make token")
    owner.sees(f"The token for {MARKUP}")
    secret = owner.page.get_by_label("The new token").input_value()
    guest = visit(secret, java_script_enabled=False)

    assert guest.page.locator("header nav a").all_inner_texts() == ["Models", "API"]
    guest.press("Predict with app")
    guest.number("loc").fill("300")
    guest.page.get_by_label("language").select_option("Go")
    guest.press("Predict")
    guest.sees("This module's risk is")

    owner.press(f"Revoke {MARKUP}")
    owner.sees("revoked")
    guest.press("Models")
    guest.sees("Sign in")
    owner.press("Sign out")
    owner.sees("Sign in")
