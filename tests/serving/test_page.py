"""The page and a report, in a real Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import FIXTURES, read_json, serving

from seqloom.reports.page import Section, render_page

MARKUP = '"><script>window.ran=1</script><img src=x onerror="window.ran=1">'
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program and "CHROMIUM" not in os.environ:
        pytest.skip("chromium is not on the PATH, and CHROMIUM does not name it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """As narrow as a phone, and without the content policy that would hide a missing escape."""
    with browser.new_context(viewport={"width": 340, "height": 700}, bypass_csp=True) as context:
        yield context.new_page()


def visit(page, server):
    page.goto(server.url)
    page.wait_for_selector("body[data-ready]")


def test_every_section_works_by_keyboard_with_nothing_from_outside(browser, server):
    page = browser.new_page(viewport={"width": 340, "height": 700})
    asked, errors = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    visit(page, server)

    def enter(section, text):
        for _ in range(8):
            page.keyboard.press("Tab")
            if page.locator(f"#{section} input:focus").count():
                break
        page.keyboard.insert_text(text)
        page.keyboard.press("Enter")
        return page.locator(f"#{section} .result")

    labels = enter("classify", "Nakashima")
    expect(labels.locator("li").first).to_contain_text("Japanese")
    widths = [bar.bounding_box()["width"] for bar in labels.locator(".bar").all()]
    assert widths == sorted(widths, reverse=True) and widths[0] > 50

    translated = enter("translate", "Where is the church?")
    expect(translated.locator("li")).to_have_count(4)
    expect(translated.locator("li").first).to_contain_text("église")
    weights = translated.locator("tr").nth(1).locator("td").all_text_contents()
    assert sum(map(float, weights)) == pytest.approx(1, abs=0.05)

    known = next(a for a in read_json(FIXTURES / "tagger_format_1_answers.json") if a["entities"])
    chinese = enter("chinese", "😀\u3000" + known["text"])
    expect(chinese.locator("mark").first).to_be_visible()
    unmarked = "p => { p.querySelectorAll('small').forEach(s => s.remove()); return p.textContent }"
    assert chinese.locator(".passage").evaluate(unmarked) == "😀\u3000" + known["text"]
    assert chinese.locator(".tokens small").count() > 2
    assert page.evaluate("document.fonts.load('1em cjk', '中').then(found => found.length)") == 1

    nearest = enter("neighbours", "king").locator("button").first
    word = nearest.text_content()
    nearest.press("Enter")
    expect(page.locator("#neighbours input")).to_have_value(word)
    expect(nearest).not_to_have_text(word)

    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert all(url.startswith(server.url) for url in asked) and not errors


def test_markup_stays_text(page, server):
    visit(page, server)
    for section in page.locator("section").all():
        section.locator("input").fill(f"{MARKUP} 北京" + "x" * 80)
        section.locator("input").press("Enter")
        expect(section.locator(".result")).not_to_be_empty()
    expect(page.locator(".passage")).to_contain_text("<")
    assert page.locator("main script, main img").count() == 0
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 340]


def test_markup_stays_text_in_a_report(page):
    section = Section(MARKUP, MARKUP, [[{MARKUP: MARKUP}]], passages=[[(MARKUP, MARKUP)]])
    page.set_content(render_page(MARKUP, MARKUP, [section]))
    assert page.inner_text("body").count(MARKUP) == 8
    assert (page.locator("script, img").count(), page.evaluate("window.ran")) == (0, None)


def test_an_untrained_model_shows_its_command(page, tmp_path):
    with serving(tmp_path, "--env=sample") as server:
        visit(page, server)
        advice = page.locator("#translate code").first
        expect(advice).to_have_text("seqloom run --pipeline=translation --env=sample")
        expect(page.locator("#translate form")).to_be_hidden()
        page.locator("#chinese button").click()
        expect(page.locator(".tokens")).to_contain_text("北京大学")
