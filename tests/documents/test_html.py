import pytest
from hypothesis import given
from hypothesis import strategies as st

from secmt.formats.html.document import HtmlDocument
from secmt.units import Draft
from tests.documents.helpers import (
    EN_DE,
    EN_RU,
    awkward_words,
    changed,
    html_tree,
    html_words,
    sources,
    translated,
)

page = HtmlDocument.from_text


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("Just <b>some</b>\n  words &amp; more", ["Just <g1>some</g1> words & more"]),
        ("<ul><li>One<li>Two<ul><li>Three</ul></ul>", ["One", "Two", "Three"]),
        ('<p>Run <code>rm it</code> as <span translate="no">Ceno</span></p>', ["Run <x1/> as <x2/>"]),
        ("<script>if (a<b) x('<p>no</p>')</script><style>p {}</style><pre><b>no</b></pre>Yes", ["Yes"]),
        ('<p class="x notranslate">Name<p>Yes', ["Yes"]),
        ('<div translate=no>No <p translate="yes">Yes</p> no</div>', ["Yes"]),
        ('<a href="a>b" title=Home><i class="icon"></i> Go home</a>', ["Go home", "Home"]),
        ('<meta name="description" content="A page"><meta name=robots content=none>', ["A page"]),
        ('<input type=submit value="Send"><input name=q value="ab" placeholder="Find">', ["Send", "Find"]),
        ("<p>Hello {{ user.name }}, <?= $a ?> <!-- why --> there</p>", ["Hello <x1/>, <x2/> <x3/> there"]),
        ("<p>Save <svg><title>disk</title></svg> now</p>", ["Save <x1/> now"]),
        ("<p>Broken <b>bold</p><p>a < b and more", ["Broken <x1/>bold", "a < b and more"]),
    ],
)
def test_what_is_seen_of_each_construct(text, seen):
    assert sources(page(text)) == seen
    assert sources(page(translated(page(text)))) == list(map(changed, seen))


def test_attributes_are_translated_inside_moved_codes():
    document = page('<html lang=en><p>\n See <img src=a alt="a key"> and <a href=b>this</a>\n</p>')
    drafts = [Draft("<g2>Dies</g2> & <x1/>"), Draft('ein "Schlüssel"')]
    assert document.render_text(EN_DE, drafts) == (
        '<html lang=de><p>\n <a href=b>Dies</a> &amp; <img src=a alt="ein &quot;Schlüssel&quot;">\n</p>'
    )


def test_a_templates_statements_keep_their_order():
    document = page("<p>You are {% if a %}in{% else %}out{% endif %} now</p>")
    assert document.faults(EN_DE, [Draft("Du bist <x2/>aus<x1/>ein<x3/> jetzt")])


def test_a_page_keeps_the_encoding_that_it_declares(tmp_path):
    (path := tmp_path / "a.html").write_bytes(b'<meta charset="iso-8859-1"><p>Caf\xe9</p>')
    document = HtmlDocument(path)
    assert sources(document) == ["Café"]
    assert document.render(EN_RU, [Draft("Я é")]) == b'<meta charset="iso-8859-1"><p>&#1071; \xe9</p>'


_PARTS = [
    "<p>",
    "</p>",
    "<li>",
    "<b>Start</b>",
    "<br>",
    " Start ",
    "&lt;",
    "<img alt='Start'>",
    "<code>a</code>",
    "\r\n",
]


@given(st.lists(st.sampled_from(_PARTS), max_size=10).map("".join), awkward_words)
def test_any_draft_leaves_the_tree_as_it_was_and_reads_as_written(text, words):
    assert translated(page(text), str) == text
    output = translated(page(text), lambda source: source.replace("Start", f"Anfang {words} Ende"))
    assert html_tree(output) == html_tree(text)
    assert html_words(output).split() == html_words(text).replace("Start", f"Anfang {words} Ende").split()
