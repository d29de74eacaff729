import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from support import CAFE, SHARED, WATER, needs_shared

import fcakit as fca

CHROMIUM = shutil.which("chromium")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None and not os.environ.get("CI"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def open_report(browser, tmp_path):
    page, troubles, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", troubles.append)
    page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request.url))

    def open_it(ctx, **options):
        fca.report(ctx, path, **options)
        page.goto(path.as_uri())
        return page

    yield open_it
    page.close()
    assert not troubles


def test_a_click_shows_a_concept_and_lights_its_relatives(open_report):
    ctx = fca.read(WATER)
    page, lattice, concept = open_report(ctx), ctx.lattice(), ctx.concept(attributes="has limbs")
    page.click(f"#node-{lattice.index(concept)}")
    details = page.inner_text("#details")
    assert all(text in details for text in ("can move", "bream, frog, dog", "25.0%", "bream, dog"))
    lit = [node.get_attribute("id") for node in page.locator("[id^=node-]:not(.dim)").all()]
    assert lit == [
        f"node-{place}"
        for place, other in enumerate(lattice)
        if other <= concept or concept <= other
    ]


def test_search_and_sort(open_report):
    ctx = fca.read(CAFE)
    page, rules = open_report(ctx), ctx.rules(min_confidence=0.7)
    page.fill("#rules input", "TEA")
    matching = [rule for rule in rules if "drink=tea" in rule.premise + rule.conclusion]
    assert page.inner_text("#rules .tally").endswith(f"of {len(matching)}")
    for pick in (max, min):
        page.click("#rules th >> text=Lift")
        assert (
            page.inner_text("#rules tbody tr td:last-child")
            == f"{pick(rule.lift for rule in matching):.2f}"
        )
    assert "price<2.4" in page.inner_text("#data")


def test_keyboard_pan_zoom_and_a_narrow_window(open_report):
    page = open_report(fca.read(WATER))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.focus("#canvas")
    views = [page.get_attribute("#canvas svg", "viewBox")]
    for key in ("+", "ArrowRight"):
        page.keyboard.press(key)
        views.append(page.get_attribute("#canvas svg", "viewBox"))
    box = page.locator("#canvas").bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 90, box["y"] + 130)
    page.mouse.up()
    assert len({*views, page.get_attribute("#canvas svg", "viewBox")}) == 4
    page.focus("#canvas")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.get_attribute(".chosen", "id") == "node-1"


def test_names_stay_text(open_report):
    names = ["</script>", "a&b", "<img src=x>", "{{ 7*7 }}", "<!--"]
    page = open_report(fca.Context(np.tri(5, dtype=bool), names, names), title="<b>&")
    assert page.inner_text("h1") == "<b>&"
    for place in ("#concepts", "#canvas", "#data"):
        assert all(name in page.text_content(place) for name in names)
    assert not page.locator("img").count()


@needs_shared
@pytest.mark.parametrize("name", ["bench/data/mushroom.dat", "files/tables/adult.data"])
def test_large_data_gets_a_small_page_that_states_its_threshold(open_report, tmp_path, name):
    assert "chosen to keep this page small" in open_report(fca.read(SHARED / name)).inner_text(
        "header"
    )
    assert (tmp_path / "report.html").stat().st_size < 5_000_000


def test_wide_data_leaves_out_what_never_occurs_together_and_says_so(open_report, tmp_path):
    wide = fca.Context.from_baskets([range(start, start + 100) for start in range(0, 3000, 90)])
    assert "at least one object" in open_report(wide).inner_text("header")
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
