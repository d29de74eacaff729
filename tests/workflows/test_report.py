import os
import shutil
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from support import CAFE, PENGUINS, SHARED, WATER, needs_shared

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
    assert all(text in details for text in ("can move", "'bream'", "'dog'", "25.0%"))
    lit = [node.get_attribute("id") for node in page.locator("[id^=node-]:not(.dim)").all()]
    assert lit == [
        f"node-{place}"
        for place, other in enumerate(lattice)
        if other <= concept or concept <= other
    ]


def pick(page, side, name):
    page.get_by_label(side, exact=True).fill(name)
    page.keyboard.press("Enter")


def test_it_leads_with_findings_about_the_target(open_report):
    ctx = fca.read(PENGUINS)
    page, first = open_report(ctx, target="species"), ctx.findings("species")[0]
    assert f"Of the {first.covered} rows with {first.premise[0]}" in page.inner_text("section li")
    assert all(
        text.startswith("species=")
        for text in page.locator("#rules-table td:nth-child(2)").all_inner_texts()
    )


def test_both_outcomes_take_turns_and_the_way_back_has_its_own_share(open_report):
    page = open_report(fca.read(CAFE), target="milk")
    conclusions = page.locator("#rules-table td:nth-child(2) i").all_inner_texts()
    assert conclusions[:4] == ["milk", "milk=no"] * 2
    assert "The other way round, it is 89.6%" in open_report(fca.read(CAFE)).inner_text("#findings")


def test_a_negative_mean_lies_left_of_zero(open_report):
    random = np.random.default_rng(0)
    is_new = random.random(300) < 0.3
    frame = pl.DataFrame({"new": is_new, "profit": 60 * is_new - 30 + random.normal(0, 25, 300)})
    page = open_report(fca.Context.from_table(frame), target="profit")
    (these, everyone) = (page.locator(".track span").nth(place).bounding_box() for place in (0, 1))
    mean = fca.Context.from_table(frame).findings("profit")[0].mean
    edge = these["x"] if mean > 0 else these["x"] + these["width"]
    assert edge == pytest.approx(everyone["x"] + everyone["width"], abs=1)


def test_picking_opening_sorting_and_saving(open_report):
    ctx = fca.read(CAFE)
    page = open_report(ctx)
    pick(page, "If", "SIZE=large")
    pick(page, "Then", "drink=latte")
    rules = ctx.rules(
        given="size=large", concludes="drink=latte", min_confidence=0.7, max_premise=3
    )

    def gain(rule):
        parts = (
            part
            for size in range(1, len(rule.premise))
            for part in combinations(rule.premise, size)
        )
        return rule.confidence - max(
            (ctx.check(part, "drink=latte").confidence for part in parts), default=0
        )

    rules = [rule for rule in rules if gain(rule) >= 0.05]
    assert page.inner_text("#rules-table .tally").endswith(f"of {len(rules)}")
    for _ in range(2):  # to the lowest first
        page.click("#rules-table th >> text=Confidence")
    page.click("#rules-table summary")
    assert "69 of the 94 rows" in page.inner_text("#rules-table details")
    assert "Exceptions: " in page.inner_text("#rules-table details")
    with page.expect_download() as saved:
        page.click("#rules-table .save")
    frame = pl.read_csv(saved.value.path())
    assert (len(frame), frame.row(0)[:3]) == (len(rules), ("size=large", "drink=latte", 69))
    pick(page, "Either side", "latte")  # a fragment is no attribute
    assert "They have: drink=latte" in page.inner_text("#rules .hint")
    pick(page, "Either side", "drink=espresso")
    assert page.is_visible("#rules-table .none")
    assert page.is_visible("#implications-table .none")


def test_keys_dragging_and_saving_the_diagram(open_report):
    ctx = fca.read(WATER)
    page = open_report(ctx)
    page.focus("#node-0")
    page.keyboard.press("ArrowDown")
    chosen = page.get_attribute(".chosen", "id")
    assert [0, int(chosen.removeprefix("node-"))] in ctx.lattice().covers.tolist()
    page.hover(f"#{chosen}")
    page.mouse.down()
    page.mouse.move(200, 1)
    page.mouse.up()
    top, moved = (page.locator(name).bounding_box() for name in ("#node-0", f"#{chosen}"))
    assert moved["y"] > top["y"]
    assert abs(moved["x"] + moved["width"] / 2 - 200) < 3
    with page.expect_download() as saved:
        page.click("#diagram .save")
    assert (
        'transform="translate('
        in saved.value.path().read_text().partition(f'id="{chosen}"')[2].partition(">")[0]
    )


def test_on_a_phone_and_without_scripts(open_report, browser, tmp_path):
    page = open_report(fca.read(CAFE))
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("#rules-table td:last-child").first.bounding_box()["x"] < 390
    plain = browser.new_page(java_script_enabled=False, viewport={"width": 390, "height": 700})
    plain.goto((tmp_path / "report.html").as_uri())
    assert plain.locator("#rules-table tbody tr:visible").count() > 25
    assert plain.locator("#rules-table td").last.get_attribute("data-label") == "Lift"
    plain.close()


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
        "#concepts"
    )
    assert (tmp_path / "report.html").stat().st_size < 5_000_000


def test_wide_data_leaves_out_what_never_occurs_together_and_says_so(open_report, tmp_path):
    wide = fca.Context.from_baskets([range(start, start + 100) for start in range(0, 3000, 90)])
    assert "implications, of any length, that hold for at least one row" in open_report(
        wide
    ).inner_text("#rules")
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
