"""The page in a browser, and text that must stay text in every format."""

import csv
import os
import shutil
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec import structs
from playwright.sync_api import expect, sync_playwright

from secmt.report import latex, markdown, side_by_side
from secmt.report.spreadsheets import to_csv
from secmt.services.report import write_report
from tests.report.made_up import made_up_run

MARKUP = "</script><b id=bold>x</b> <!-- {{ 7*7 }} | **a** [b](c) $x$ \\emph{y} &amp; 100%"
MODEL = "=1+1<i>$\\bad$_[x]"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    seen = []

    def edit(row):
        seen.append(row.id)
        if row.mode == "one-shot" and row.id == seen[0] and row.pair == "en-ru":
            row = structs.replace(row, translation=MARKUP, stop="length")
        return structs.replace(row, origin="@SUM(1)<u>")

    systems = {"smol zero-shot": 0, f"{MODEL} one-shot": 0.1, "thesis smol qlora": 0.5}
    made = made_up_run(
        tmp_path_factory.mktemp("page"), systems, segments=12, pairs=("en-ru", "ru-es"), edit=edit
    )
    write_report(made)
    return made


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, run):
    page, problems, address = browser.new_page(), [], (run.folder / "report.html").as_uri()
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith((address, "data:")) or problems.append(request.url)
    )
    page.goto(address)
    yield page
    page.close()
    assert not problems


def test_the_largest_disagreement_comes_first_and_stays_text(page):
    expect(page.locator("article").first).to_contain_text(MARKUP)
    expect(page.locator("#scores")).to_contain_text(MODEL)
    assert page.locator("#bold, main i, main u").count() == 0
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")


def test_search_filters_and_pages(page, run):
    count = page.locator("#count")
    expect(count).to_have_text("1–5 of 24")
    page.click("#next")
    expect(count).to_have_text("6–10 of 24")

    wanted = run.translations()[3].reference
    page.fill("#search", wanted.upper())
    expect(count).to_have_text("1–2 of 2")  # the reference of en-ru, and the source of ru-es
    expect(page.locator("mark").first).to_have_text(wanted)
    page.select_option("#pair", "ru-es")
    expect(count).to_have_text("1–1 of 1")

    page.fill("#search", "**a** [b](c")
    expect(count).to_have_text("No sentence matches")
    page.select_option("#pair", "")
    expect(count).to_have_text("1–1 of 1")

    page.fill("#search", "")
    page.check("#faulty")
    expect(page.locator("article .tag")).to_have_text(["cut off", "placeholders differ", "wrong script"])
    page.uncheck("#faulty")
    page.select_option("#view", "every system")
    expect(page.locator("article").first.locator(".output")).to_have_count(3)


def test_a_phone_does_not_scroll_sideways(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_huge_run_shows_its_largest_disagreements_and_says_so(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(side_by_side, "MOST_CHARACTERS", 1)
    write_report(made_up_run(tmp_path, {"smol zero-shot": 0.3}, segments=4))
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#count")).to_contain_text("1–1 of 1 (3 more")


def test_text_stays_text_in_markdown(run):
    parser = MarkdownIt("gfm-like")
    page = ElementTree.fromstring(
        f"<page>{parser.render((run.folder / 'report.md').read_text('utf-8'))}</page>"
    )
    assert {MARKUP, f"{MODEL} one-shot"} <= {cell.text for cell in page.iter("td")}
    assert not list(page.iter("a"))
    for text in (
        "- a",
        "1. a",
        "# a",
        "+ a",
        "`a` ~~b~~ _c_",
        "https://example.org www.example.org",
        "![a](b)",
    ):
        assert parser.render(markdown.escape(text)) == f"<p>{text}</p>\n"


def test_text_stays_text_in_latex(run):
    assert (
        latex.escape("[a]\\input{b}%^^5c\n\n&")
        == r"{[}a{]}\textbackslash{}input\{b\}\%\textasciicircum{}\textasciicircum{}5c \&"
    )
    assert latex.escape(MODEL) in (run.folder / "tables" / "ranking-corrected.tex").read_text("utf-8")
    assert not any("\\bad" in path.read_text("utf-8") for path in run.folder.glob("tables/*.tex"))


def test_no_cell_is_a_formula(run):
    cells = {
        cell
        for path in run.folder.rglob("*.csv")
        for row in csv.reader(path.read_text("utf-8").splitlines())
        for cell in row
    }
    assert {f"'{MODEL}", "'@SUM(1)<u>"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    assert to_csv([["-1+A1", " =A1", "-0.5", -0.5]]) == "'-1+A1,' =A1,-0.5,-0.5\r\n"
