"""The treemap and the tables, as a browser runs them."""

import itertools

import numpy as np
import pytest
from playwright.sync_api import expect

from faultcast.report.scan import render
from faultcast.report.scan_page import scan_frame

BOXES = "tiles => tiles.map(t => [t.offsetLeft, t.offsetTop, t.offsetWidth, t.offsetHeight])"


@pytest.fixture
def show(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)

    def load(document, width=1200):
        page.set_viewport_size({"width": width, "height": 900})
        page.set_content(document if isinstance(document, str) else render(document, "html"))
        page.wait_for_selector(".map button, iframe")
        return page

    yield load
    page.close()
    assert not errors


def with_files(document, paths):
    lines = np.random.default_rng(0).lognormal(4, 1, len(paths)).astype(int).tolist()
    files = [
        document["files"][2] | {"path": p, "lines": n} for p, n in zip(paths, lines, strict=True)
    ]
    return document | {"files": files}


def test_area_is_lines_and_shade_is_probability(show, document):
    for file in document["files"]:
        file["path"] = file["path"].rpartition("/")[2]
    tiles = show(document).locator(".map .file")

    areas = np.array([w * h for _, _, w, h in tiles.evaluate_all(BOXES)])

    assert areas / areas.sum() == pytest.approx([0.4, 0.3, 0.2, 0.1], abs=0.005)
    assert tiles.evaluate_all("ts => ts.map(t => t.className.match(/\\d/)[0])") == list("7307")


def test_the_map_works_by_keyboard(show, document):
    page = show(document)
    expect(page.locator("aside")).to_contain_text("Card.charge 10–29")

    page.keyboard.press("Tab")
    expect(page.locator(".tip")).to_contain_text("app/core/pay.py90% chance of a fix, 1,200 lines")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator(".atlas nav")).to_have_text("All files › app › core")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("aside h3")).to_have_text("tax.py")
    page.keyboard.press("Escape")
    expect(page.locator(".atlas nav")).to_have_text("All files › app")


@pytest.mark.parametrize("folders", [1, 300])
def test_a_crowded_map_draws_few_tiles_and_leads_to_any_file(show, document, folders):
    paths = [f"lib{n % folders % 7}/part{n % folders}/f{n}.c" for n in range(20_000)]
    page = show(with_files(document, paths))

    boxes = page.locator(".map .file, .map .many").evaluate_all(BOXES)
    for _ in range(5):
        page.locator(".map [aria-current]").click()

    assert 100 < len(boxes) < 2000
    for (x, y, w, h), (u, v, s, t) in itertools.combinations(boxes, 2):
        assert x + w <= u or u + s <= x or y + h <= v or v + t <= y
    expect(page.locator(".map .file[aria-current]")).to_contain_text("f0.c")


def test_tables_sort_by_value_and_filter(show, document):
    section = show(document).locator("#scan-files")
    names = section.locator("tbody tr:visible b")

    section.get_by_role("button", name="Lines").click()
    expect(names).to_have_text(["pay.py", "views.py", "run.sh", "tax.py"])
    for _ in range(2):
        section.get_by_role("button", name="Complexity").press("Enter")
    expect(names).to_have_text(["tax.py", "pay.py", "views.py", "run.sh"])  # unknown comes last
    expect(section.locator("[aria-sort=ascending]")).to_have_text("Complexity")
    section.get_by_role("searchbox").fill("KNOTTY core")
    expect(names).to_have_text(["tax.py"])


def test_a_filter_finds_rows_that_are_not_yet_shown(show, document):
    section = show(with_files(document, [f"f{n}.c" for n in range(20)])).locator("#scan-files")
    rows = section.locator("tbody tr:visible")

    expect(rows).to_have_count(8)
    section.get_by_role("searchbox").fill("f19.c")
    expect(rows).to_have_count(1)
    section.get_by_role("searchbox").fill("")
    section.get_by_role("button", name="Show more").click()
    expect(rows).to_have_count(20)


def test_the_page_fits_a_phone(show, document):
    document["files"][0]["path"] = document["repository"] = "x" * 200

    assert show(document, 375).evaluate("document.documentElement.scrollWidth") == 375


def test_a_notebook_gets_the_working_page(show, document):
    expect(show(scan_frame(document)).frame_locator("iframe").locator(".file")).to_have_count(4)
