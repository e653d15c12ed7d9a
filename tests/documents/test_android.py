import shutil
import subprocess
import zipfile

import pytest
from hypothesis import given

from secmt.formats.android.document import AndroidDocument
from secmt.formats.document import UnsupportedFileError
from secmt.units import Draft
from tests.documents.helpers import EN_DE, EN_RU, EN_ZH, SYNTAX, awkward_words, sources, translated

STRINGS = r"""<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <string name="app" translatable="false">Vault</string>
    <!-- A button. [CHAR LIMIT=20] -->
    <string name="save">  Don\'t
        save\n"it's  so"\u00e9 </string>
    <string name="alias">@string/save</string>
    <string name="styled">Open <b>the key</b> of <xliff:g id="who">%1$s</xliff:g></string>
    <string name="page"><![CDATA[See <a href=\"a\">this</a> now]]></string>
    <string-array name="sizes"><item>Small</item><item>@string/app</item></string-array>
    <plurals name="keys">
        <item quantity="one">One key</item>
        <item quantity="other">%d keys</item>
    </plurals>
</resources>
"""


def resources(content):
    return AndroidDocument.from_text(f"<resources>{content}</resources>")


def test_strings_are_read_as_aapt2_reads_them():
    units = list(AndroidDocument.from_text(STRINGS).units())
    assert [(unit.key, unit.source) for unit in units] == [
        ("save", "Don't save\nit's  soé"),
        ("styled", "Open <g1>the key</g1> of <x2/>"),
        ("page", "See <g1>this</g1> now"),
        ("array/sizes[1 of 2]", "Small"),
        ("plurals/keys[one]", "One key"),
        ("plurals/keys[other]", "%d keys"),
    ]
    assert (units[0].line, units[0].max_length, units[1].notes) == (5, 20, ())


@pytest.mark.parametrize(("pair", "forms"), [(EN_RU, ["one", "few", "many", "other"]), (EN_ZH, ["other"])])
def test_the_target_gets_its_own_plural_forms(pair, forms):
    document = AndroidDocument.from_text(STRINGS)
    drafts = [unit.plural and Draft(f"{unit.source} {unit.plural.name}") for unit in document.units(pair)]
    start, end = STRINGS.index('        <item quantity="one"'), STRINGS.index("    </plurals>")
    items = "".join(f'        <item quantity="{form}">%d keys {form}</item>\n' for form in forms)
    assert document.render_text(pair, drafts) == STRINGS[:start] + items + STRINGS[end:]


def test_per_cent_signs_do_not_become_placeholders():
    assert "%d %%" in translated(resources('<string name="a">%d percent</string>'), lambda _: "%d %")
    assert resources('<string name="a">Half</string>').faults(EN_DE, [Draft("50 % von 100 % sind")])


@pytest.mark.parametrize(
    "content", ["<project><resources/></project>", '<resources><color name="a"/></resources>']
)
def test_other_xml_is_refused(tmp_path, content):
    (tmp_path / "a.xml").write_text(content)
    with pytest.raises(UnsupportedFileError):
        sources(AndroidDocument(tmp_path / "a.xml"))


@given(awkward_words.filter(lambda words: "%" not in words and "</" not in words and "<b" not in words))
def test_any_draft_reads_back_as_written(words):
    document = AndroidDocument.from_text(STRINGS)
    assert translated(document, str) == STRINGS
    output = AndroidDocument.from_text(translated(document, lambda source: words + source + words))
    read, expected = sources(output), [words + source + words for source in sources(document)]
    del read[2], expected[2]  # It is HTML, with escapes of its own.
    assert read == expected


@pytest.mark.skipif(not shutil.which("aapt2"), reason="needs aapt2")
def test_aapt2_reads_what_was_meant(tmp_path):
    texts = [f"{part}{part}ж{part}" for part in (*SYNTAX, "\t", "\n", "\u3000") if "%" not in part]
    plain = resources("".join(f'<string name="s{at}">Text</string>' for at in range(len(texts))))
    (folder := tmp_path / "res" / "values-ru").mkdir(parents=True)
    (folder / "plain.xml").write_bytes(plain.render(EN_RU, list(map(Draft, texts))))
    (folder / "strings.xml").write_text(translated(AndroidDocument.from_text(STRINGS), pair=EN_RU), "utf-8")
    subprocess.run(["aapt2", "compile", "--dir", folder.parent, "-o", tmp_path / "out.zip"], check=True)
    compiled = zipfile.ZipFile(tmp_path / "out.zip").read("values-ru_plain.arsc.flat")
    for text in texts:
        assert bytes([len(text.encode())]) + text.encode() in compiled
