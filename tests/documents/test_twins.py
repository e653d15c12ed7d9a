import pytest

from secmt.formats.android.document import AndroidDocument
from secmt.formats.html.document import HtmlDocument
from secmt.formats.markdown.document import MarkdownDocument
from secmt.formats.properties import PropertiesDocument
from secmt.units import Draft
from tests.documents.helpers import EN_DE, EN_RU, translated

page = MarkdownDocument.from_text


def paired(source, twin, kind=MarkdownDocument):
    return kind.from_text(source).translations(kind.from_text(twin), EN_DE)


def test_a_twins_codes_are_numbered_like_the_sources():
    assert paired("Run `a` in [it](u) *now*", "*Jetzt* [dort](u) `a` starten") == [
        "<g3>Jetzt</g3> <g2>dort</g2> <x1/> starten"
    ]


def test_an_added_paragraph_costs_only_its_section():
    source = "# One\n\nFirst\n\nSecond\n\n# Two\n\nThird"
    twin = "# Eins\n\nNeu\n\nErster\n\nZweiter\n\n# Zwei\n\nDritter"
    assert paired(source, twin) == [None, None, None, "Zwei", "Dritter"]


@pytest.mark.parametrize(
    ("source", "twin"),
    [
        ("# One\n\nFirst\n\n# Two\n\nSecond", "# Zwei\n\nZweiter"),
        ("- Attack\n- Key\n- Vault\n- Wipe", "- Angriff\n- Löschen\n- Schlüssel\n- Tresor"),
        ("Use port 443\n\nUse port 80\n\nDone", "Nimm Port 80\n\nNimm Port 443\n\nFertig"),
        ("- [Keys](k.md)\n- [Help](h.md)", "- [Hilfe](h.md)\n- [Schlüssel](k.md)"),
        ("Stop\n\n" + "Go on. " * 40, "Weiter so. " * 30 + "\n\nHalt"),
        ("Run `a` now", "Starte `b` jetzt"),
    ],
)
def test_nothing_is_paired_that_may_have_moved(source, twin):
    assert set(paired(source, twin)) == {None}


def test_a_check_can_ask_for_texts_whose_codes_differ():
    assert page("Run `a` now").translations(page("Starte `b` jetzt"), any_codes=True) == [
        "Starte <x2/> jetzt"
    ]


def test_attributes_are_paired_by_their_tags():
    source = '<p>See <img src=a alt="key"> or <img src=b alt="lock">'
    twin = '<p><img src=b alt="Schloss"> oder <img src=a alt="Schlüssel">'
    assert paired(source, twin, HtmlDocument) == ["<x2/> oder <x1/>", "Schlüssel", "Schloss"]


def test_catalogues_are_paired_by_key_unless_it_is_repeated():
    twin = "c=Drei\nb=Zwei\nc=Vier"
    assert paired("a=One\nb=Two\nc=Three", twin, PropertiesDocument) == [None, "Zwei", None]


def test_arrays_of_different_lengths_are_not_paired():
    array = '<resources><string-array name="a">{}</string-array></resources>'.format
    source, twin = array("<item>One</item><item>Two</item>"), array("<item>Zwei</item>")
    assert paired(source, twin, AndroidDocument) == [None, None]


def test_a_persons_edit_is_put_back_as_they_wrote_it():
    old = page("# Keys\n\nKeep [it](a 'Why') safe.\n\n```\ncode\n```")
    output = translated(old)
    edited = page(output.replace("Keepж [itж](a 'Whyж')", "**Bewahre** [es](de/a 'Whyж')"))
    assert edited.frame() == page(output).frame() != page(output.replace("code", "Code")).frame()
    key = list(old.units())[1].key
    new = page("# Keys\n\nNew words.\n\nKeep [it](a 'Why') safe.")
    kept = {list(new.units())[2].key: edited.written()[key]}
    assert new.render_text(EN_DE, [None, Draft("Neu."), None, Draft("Wozu")], kept) == (
        "# Keys\n\nNeu.\n\n**Bewahre** [es](de/a 'Whyж') safeж."
    )


def test_real_twins_are_mostly_paired(upstream):
    [folder] = upstream.glob("OWASP/*/*/Document")
    texts = [
        text
        for path in folder.glob("*.md")
        for text in MarkdownDocument(path).translations(
            MarkdownDocument(folder.with_name("Document-ru") / path.name), EN_RU
        )
    ]
    assert sum(text is not None for text in texts) > len(texts) / 2
