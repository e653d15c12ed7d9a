import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from secmt.errors import InputError
from secmt.formats.document import UnsupportedFileError
from secmt.formats.properties import PropertiesDocument
from secmt.units import Draft
from tests.documents.helpers import EN_DE, SYNTAX, changed, sources, translated

catalogue = PropertiesDocument.from_text

AWKWARD = (
    "# On the button. [CHAR LIMIT=12]\r\n"
    "save = Save the \\\r\n    file\r\n"
    "a\\ b\\:c:\\ Caf\\u00e9\\n\\uD83D\\uDE00 \r\n"
    "! not this \\\r\n"
    "\r\n"
    "  bare  Two words\r\n"
    "empty\r\n"
    "style=/css/main.css\r\n"
    "owner=It''s {0}"
)

_PRINT_ENTRIES = """
class Print {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            var entries = new java.util.PropertyResourceBundle(new java.io.FileInputStream(path));
            for (String key : entries.keySet())
                System.out.println(hex(key) + " " + hex(entries.getString(key)));
        }
    }
    static String hex(String text) throws Exception {
        return new java.math.BigInteger(1, ("." + text).getBytes("UTF-8")).toString(16);
    }
}
"""


def test_entries_are_read_as_java_reads_them():
    units = list(catalogue(AWKWARD).units())
    assert [(unit.key, unit.line, unit.source) for unit in units] == [
        ("save", 2, "Save the file"),
        ("a b:c", 4, " Café\n😀 "),
        ("bare", 7, "Two words"),
        ("owner", 10, "It''s {0}"),
    ]
    assert (units[0].notes, units[0].max_length) == (("On the button. [CHAR LIMIT=12]",), 12)
    assert (units[2].notes, units[3].syntax) == ((), ("java",))


def test_a_file_in_ascii_stays_so_and_one_in_utf8_does_too():
    assert translated(catalogue("a=Key")) == "a=Key\\u0436"
    assert translated(catalogue("a=Key…")) == "a=Keyж…"


def test_a_file_in_latin_1_is_read_as_java_reads_it(tmp_path):
    (path := tmp_path / "messages.properties").write_bytes(b"# \xa9\na=Caf\xe9")
    assert sources(PropertiesDocument(path)) == ["Café"]
    assert PropertiesDocument(path).render(EN_DE, [Draft("éж")]) == b"# \xa9\na=\\u00E9\\u0436"


def test_apostrophes_are_doubled_only_for_message_format():
    drafts = [Draft("l'a {0} d''b"), Draft("l'a")]
    assert catalogue("a=Of {0}\nb=Of").render_text(EN_DE, drafts) == "a=l''a {0} d''b\nb=l'a"


def test_a_broken_escape_is_named():
    with pytest.raises(InputError, match="Line 2"):
        sources(catalogue("a=b\npath=C:\\users"))


@given(st.sampled_from(["=", " = ", ":", " "]), st.text(" \t\n\r\\=:#uж😀", max_size=8))
def test_any_draft_reads_back_as_written(separator, words):
    text = f"one{separator}First\nnext=Second\n"
    assert translated(catalogue(text), str) == text
    output = translated(catalogue(text), lambda source: words + source + words)
    assert sources(catalogue(output)) == [f"{words}First{words}", f"{words}Second{words}"]


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_java_reads_what_was_meant(formats, tmp_path):
    (tmp_path / "awkward.properties").write_text(AWKWARD, newline="")
    expected, outputs = {}, []
    for path in (tmp_path / "awkward.properties", formats / "cryptomator" / "strings.properties"):
        document = PropertiesDocument(path)
        units = list(document.units())
        assert document.render(EN_DE, [Draft(unit.source) for unit in units]) == path.read_bytes()
        texts = {unit.key: SYNTAX[at % len(SYNTAX)] + changed(unit.source) for at, unit in enumerate(units)}
        outputs.append(tmp_path / f"de-{path.name}")
        outputs[-1].write_bytes(document.render(EN_DE, list(map(Draft, texts.values()))))
        expected |= texts
    (tmp_path / "Print.java").write_text(_PRINT_ENTRIES)
    printed = subprocess.check_output(
        ["java", "-XX:TieredStopAtLevel=1", tmp_path / "Print.java", *outputs], text=True
    )
    read = dict([bytes.fromhex(each).decode()[1:] for each in line.split()] for line in printed.splitlines())
    assert {key: read[key] for key in expected} == expected


def test_settings_are_refused(tmp_path):
    (path := tmp_path / "gradle.properties").write_text("org.gradle.caching=true\nversion=1.2\nname=My app")
    with pytest.raises(UnsupportedFileError):
        sources(PropertiesDocument(path))
