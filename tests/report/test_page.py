"""The page in a browser, and text that must stay text in every format."""

import csv
import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec import structs
from playwright.sync_api import expect, sync_playwright

from secmt.report import latex, markdown, side_by_side
from secmt.report.spreadsheets import to_csv
from secmt.scoring.wording import format_p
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
        if row.mode == "qlora" and row.id == seen[0] and row.pair == "ru-es":
            row = structs.replace(row, translation="Учётная запись, contraseña. " * 150 + "THE-END")
        return structs.replace(row, origin="@SUM(1)<u>" if row.id == seen[0] else "other")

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
    page.select_option("#fault", "any")
    expect(page.locator("article").first.locator(".tag").first).to_have_text("cut off")
    page.select_option("#fault", "")
    page.select_option("#view", "every system")
    expect(page.locator("article").first.locator(".output")).to_have_count(3)


def test_two_systems_are_compared_with_their_differing_words_marked(page, run):
    page.select_option("#view", label="corrected smol zero-shot")
    page.select_option("#rival", label=f"against corrected {MODEL} one-shot")
    expect(page.locator("#test")).to_contain_text("corrected smol zero-shot is ahead of")
    expect(page.locator("article").first.locator(".output")).to_have_count(2)
    marked = """([text, other, language]) => {
        const marks = differingCharacters(text, other, language);
        return [...text].filter((_, index) => marks[index]).join("");
    }"""
    assert page.evaluate(marked, ["Revoke the old key.", "Revoke the key!", "en"]) == "old."
    assert page.evaluate(marked, ["请重新启动客户端", "请关闭客户端", "zh"]) == "重新启动"
    assert page.locator("article ins").count()


def test_a_count_of_faults_leads_to_those_sentences_and_back_restores_the_list(page):
    page.select_option("#pair", "ru-es")
    page.click("#next")
    page.click("#table-faults-corrected a[href$='cut+off']")
    expect(page.locator("#count")).to_have_text("1–1 of 1")
    expect(page.locator("article")).to_be_in_viewport()
    expect(page.locator("#fault")).to_have_value("cut off")
    page.go_back()
    for _ in ("from the link", "from another page"):
        expect(page.locator("#pair")).to_have_value("ru-es")
        expect(page.locator("#count")).to_have_text("6–10 of 12")
        page.goto("data:text/html,elsewhere")
        page.go_back()


def test_search_ignores_accents_and_the_dots_of_yo(page):
    page.select_option("#view", "every system")
    for query, word in (("учетная запись, c", "Учётная запись, c"), ("contrasena", "contraseña")):
        page.fill("#search", query)
        expect(page.locator("mark").first).to_have_text(word)


def test_the_page_follows_a_dark_theme_but_prints_on_white(page):
    def brightness():
        return int(page.evaluate("getComputedStyle(document.body).color")[4:].split(",")[0])

    page.emulate_media(color_scheme="dark")
    assert brightness() > 200
    page.emulate_media(media="print")
    assert brightness() < 50


def test_printing_loses_no_column_and_no_end_of_a_translation(page, run, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    page.select_option("#view", "every system")
    page.fill("#search", "THE-END")
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    command = ["pdftotext", "-raw", tmp_path / "report.pdf", "-"]
    printed = "".join(subprocess.check_output(command, text=True).split())
    assert "THE-END" in printed
    for row in page.locator("tbody tr").all_text_contents():
        assert "".join(row.split())[-12:] in printed


def test_the_page_to_share_holds_no_text_of_the_corpus(run):
    shared = (run.folder / "report-to-share.html").read_text("utf-8")
    assert "Verdict" in shared
    for row in run.translations():
        assert not any(text in shared for text in (row.source, row.reference, row.translation, "SUM(1)"))


def test_a_p_just_above_the_threshold_is_not_shown_as_meeting_it():
    assert [format_p(p) for p in (0.0496, 0.05, 0.05001, 0.0504)] == ["0.050", "0.050", "0.0501", "0.0504"]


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
