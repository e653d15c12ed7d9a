import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from secmt.formats.markdown.document import MarkdownDocument
from secmt.units import Draft, Fault
from tests.documents.helpers import (
    EN_DE,
    as_html,
    awkward_words,
    changed,
    html_tree,
    html_words,
    sources,
    translated,
)

page = MarkdownDocument.from_text

GUIDE = """\
---
title: Unlock a vault
slug: unlock-vault
---
# Unlock a vault

Run `vaultctl open` and see
the [key guide](../keys/index.md "All about keys").

```sh
sudo vaultctl open backup
```

| Option | Meaning |
| --- | --- |
| `-q` | Print nothing |
"""


def answered(text, *answers):
    return page(text).render_text(EN_DE, [Draft(answer) for answer in answers])


def test_a_model_sees_whole_sentences_and_no_syntax():
    assert [(unit.line, unit.source) for unit in page(GUIDE).units()] == [
        (2, "Unlock a vault"),
        (5, "Unlock a vault"),
        (7, "Run <x1/> and see the <g2>key guide</g2>."),
        (8, "All about keys"),
        (14, "Option"),
        (14, "Meaning"),
        (16, "Print nothing"),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_the_words_change(line_end):
    answers = (
        "Tresor: öffnen",
        "Tresor öffnen",
        "<g2>Lies</g2> zu <x1/>.",
        'Die "Schlüssel"',
        "A",
        "B",
        "a|b",
    )
    expected = (
        GUIDE.replace("title: Unlock a vault", 'title: "Tresor: öffnen"')
        .replace("# Unlock a vault", '# Tresor öffnen<a id="unlock-a-vault"></a>')
        .replace("Run `vaultctl open` and see\nthe [key guide]", "[Lies]")
        .replace('"All about keys").', r'"Die \"Schlüssel\"") zu `vaultctl open`.')
        .replace("Option | Meaning", "A | B")
        .replace("Print nothing", r"a\|b")
    )
    assert answered(GUIDE.replace("\n", line_end), *answers) == expected.replace("\n", line_end)


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("> - one\n>   two  \n>   three", ["one two<x1/>three"]),
        ("- [x] **Done**", ["Done"]),
        ("鍵を\n開く", ["鍵を開く"]),
        (r"Use \*stars\* &amp; more", ["Use *stars* & more"]),
        (
            "See https://a.b/c_d_e, <http://f.g> or $x^2$.[^n]\n\n[^n]: Why",
            ["See <x1/>, <x2/> or <x3/>.<x4/>", "Why"],
        ),
        ("Press <kbd>Enter</kbd> <b>now</b>", ["Press <x1/> <g2>now</g2>"]),
        ("[![Build state](a.svg)](b)", ["Build state"]),
        ("The `a` and <g1> &lt;x2/>", ["The <x1/> and <x3/> <x2/>"]),
        ("> [!NOTE]\n> Keep it\n> safe", ["Keep it safe"]),
        (":::tip Good to know\nKeep it\nsafe\n:::", ["Good to know", "Keep it safe"]),
        ('!!! note "Take care"\n\n    Keep it\n    safe\n\n        code()', ["Take care", "Keep it safe"]),
        ("Get [it]({{ site.url }}/a){: .big} for {{ page.os }}", ["Get <g1>it</g1> for <x2/>"]),
        ("{% include a.md %}\nHello\n{% highlight sh %}\nrm it\n\nnow\n{% endhighlight %}", ["Hello"]),
        ("{{#include ../a.md}}\n\n[TOC]\n\nimport Tabs from '@theme/Tabs';", []),
        ('<div translate="no">\n\nA name\n\n</div>\n\n<p>Some\ntext</p>', ["Some text"]),
        ('+++\ntitle = "Keys"\nurl = "keys"\n[menu]\ntitle = "main"\n+++\nText', ["Keys", "Text"]),
        ('<p markdown="1">\nBy [Ann](a)\n</p>', ["By <g1>Ann</g1>"]),
        ("Press ++ctrl+c++ in C++ or [[Home]]", ["Press <x1/> in C++ or <x2/>"]),
        ("Term\n: Its meaning", ["Term", "Its meaning"]),
    ],
)
def test_what_is_seen_of_each_construct(text, seen):
    assert sources(page(text)) == seen
    assert sources(page(translated(page(text)))) == list(map(changed, seen))


@pytest.mark.parametrize(
    ("text", "answer", "written"),
    [
        ("January", "1. Januar", r"1\. Januar"),
        ("Words", "a_b [sic] 2 * 3 & more", "a_b [sic] 2 * 3 & more"),
        ("Words", "<script>x</script>", r"\<script>x\</script>"),
        ("Words", "one\n\n# two", "one # two"),
        ("An _open_ key", "Ein <g1>Offen</g1>schlüssel", "Ein *Offen*schlüssel"),
        ("An **open** key", "Ein<g1> offener </g1>Schlüssel", "Ein **offener** Schlüssel"),
        ("**Note:** this", "<g1>注意：</g1>这个", "<strong>注意：</strong>这个"),
        ("See [it](a)", "Sieh!<g1>es</g1>", r"Sieh\![es](a)"),
        ("See [Keys]\n\n[keys]: /k", "Sieh <g1>Schlüssel</g1>", "Sieh [Schlüssel][Keys]\n\n[keys]: /k"),
        ("[Keys][]\n\n[keys]: /k", "Schlüssel", "[Schlüssel][Keys]\n\n[keys]: /k"),
        ("Words\n\n[keys]: /k", "[keys]", "\\[keys\\]\n\n[keys]: /k"),
    ],
)
def test_a_draft_stays_text(text, answer, written):
    assert answered(text, answer) == written


@pytest.mark.parametrize(
    "answer",
    [
        "a <g1>b</g1>",
        "<g1>a <g2>b</g1> c</g2>",
        "</g1>a<g1> <g2>b</g2>",
        "<g1>a <g2>b</g2></g1>",
        "<g1></g1><g2>b</g2>",
    ],
)
def test_a_draft_with_lost_or_tangled_codes_is_left_out(answer):
    text = "See [one](a) or [two](b)."
    assert answered(text, answer) == text
    assert page(text).faults(EN_DE, [Draft(answer)])[0].breaking


def test_an_unusable_draft_is_left_out():
    assert page("Hello").render_text(EN_DE, [Draft("Hallo", faults=(Fault("x", breaking=True),))]) == "Hello"


def test_headings_keep_the_ids_that_links_use():
    assert translated(page("# Set `up`\n## Set up\nQ & A too\n---")).splitlines() == [
        '# Setж `up`<a id="set-up"></a>',
        '## Setж upж<a id="set-up-1"></a><a id="set-up_1"></a>',
        'Qж & Aж tooж<a id="q--a-too"></a><a id="q-a-too"></a>',
        "---",
    ]
    assert translated(page("# One {#first}\n# Two")) == "# Oneж {#first}\n# Twoж {#two}"


_INLINE = st.sampled_from(
    [
        "word",
        "`co|de`",
        "*em*",
        "__strong__",
        "[a link](u 'ti tle')",
        "[ref]",
        "![alt](i)",
        "<b>bold</b>",
        "&lt;",
        "~~no~~",
    ]
)
_SENTENCE = st.lists(_INLINE, max_size=4).map(lambda parts: " ".join(["Start", *parts, "end"]))
_BLOCKS = (
    "{0}\n{0}",
    "# {0}",
    "{0}\n===",
    "> {0}\\\n> {0}",
    "1. {0}\n   - {0}",
    "<div>{0}</div>",
    "```\n{0}\n```",
)
_BLOCK = st.builds(str.format, st.sampled_from(_BLOCKS), _SENTENCE) | _SENTENCE.map(
    lambda cell: "|ab|\n|-|\n|" + cell.replace("|", r"\|") + "|"
)


@given(st.lists(_BLOCK, min_size=1, max_size=4), awkward_words, awkward_words)
def test_any_draft_leaves_the_tree_as_it_was_and_reads_as_written(blocks, before, after):
    text = "\n\n".join([*blocks, "[ref]: /r\n"])
    assert translated(page(text), str) == text

    def translate(words):
        return words.replace("Start", f"{before} Anfang").replace("end", f"Ende {after}")

    source, output = as_html(text), as_html(translated(page(text), translate))
    assert html_tree(output) == html_tree(source)
    expected = html_words(source)
    for old, new in (("Start", f"{before} Anfang"), ("end", f"Ende {after}")):
        expected = expected.replace(old, new)
    if "```" not in text:
        assert html_words(output).split() == expected.split()


@given(
    st.sampled_from(["Keys", '"Keys"', "'Keys'", ">\n  Keys\n", "Keys # why"]),
    awkward_words.filter(str.strip),
)
def test_front_matter_reads_as_written(value, answer):
    output = answered(f"---\ntitle: {value}\nid: a\n---\n", answer)
    assert yaml.safe_load(output[4:-4]) == {"title": answer, "id": "a"}


def test_real_pages(upstream):
    paths = sorted(upstream.rglob("*.md"))
    assert paths
    for path in paths:
        document = MarkdownDocument(path)
        assert document.render(EN_DE, [Draft(source) for source in sources(document)]) == path.read_bytes()
        source, output = as_html(document.text), translated(document)
        assert html_tree(as_html(output)) == html_tree(source)
        assert sources(page(output)) == list(map(changed, sources(document)))
