import gettext
import re
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings

from secmt.errors import InputError
from secmt.formats.document import UnsupportedFileError
from secmt.formats.qt.document import QtDocument
from secmt.formats.qt.plurals import qt_forms
from secmt.units import Draft, Fault
from tests.documents.helpers import EN_DE, EN_RU, awkward_words, changed

LRELEASE, LCONVERT = (
    shutil.which(name, path="/usr/lib/qt6/bin") or shutil.which(name) for name in ("lrelease", "lconvert")
)
needs_qt = pytest.mark.skipif(not LRELEASE, reason="needs Qt's lrelease and lconvert")

CATALOGUE = """\
<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="ru_RU">
<context>
    <name>Main</name>
    <message>
        <source>&amp;Open</source>
        <comment>verb</comment>
        <extracomment>In the menu</extracomment>
        <translation type="unfinished"/>
    </message>
    <message>
        <source>Read &lt;b&gt;this&lt;/b&gt; or &lt;i&gt;that&lt;/i&gt;</source>
        <translation>&lt;i&gt;То&lt;/i&gt; или &lt;b&gt;это&lt;/b&gt;</translation>
    </message>
    <message>
        <source>Never allow</source>
        <oldsource>Always allow</oldsource>
        <translation type="unfinished">Всегда</translation>
    </message>
    <message>
        <source>Gone</source>
        <translation type="vanished">Нет</translation>
    </message>
    <message numerus="yes">
        <source>%n key(s)</source>
        <translation type="unfinished">
            <numerusform></numerusform>
        </translation>
    </message>
</context>
</TS>
"""


@pytest.fixture
def saved(tmp_path):
    def save(content=CATALOGUE):
        (tmp_path / "app.ts").write_bytes(content.encode() if isinstance(content, str) else content)
        return QtDocument(tmp_path / "app.ts")

    return save


def test_units_have_their_status_and_each_form_a_number_to_ask_with(saved):
    units = list(saved().units(EN_RU))
    assert [(unit.source, unit.target, unit.status) for unit in units[:3]] == [
        ("&Open", "", "missing"),
        ("Read <g1>this</g1> or <g2>that</g2>", "<g2>То</g2> или <g1>это</g1>", "approved"),
        ("Never allow", "Всегда", "stale"),
    ]
    assert (units[0].line, units[0].context, units[0].notes) == (6, "verb", ("In the menu",))
    assert [unit.plural.example for unit in units[3:]] == [1, 2, 5]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_drafts_are_unfinished_and_say_why_they_are_flagged(saved, line_end):
    drafts = [Draft("&Открыть", faults=(Fault("too long"),)), None, Draft("Никогда", approved=True)]
    drafts += [Draft(f"%n {word}") for word in ("ключ", "ключа", "ключей")]
    forms = "\n            ".join(f"<numerusform>{draft.text}</numerusform>" for draft in drafts[3:])
    expected = (
        CATALOGUE.replace(
            '<translation type="unfinished"/>',
            "<translatorcomment>secmt: too long</translatorcomment>\n"
            '        <translation type="unfinished">&amp;Открыть</translation>',
        )
        .replace(
            '<oldsource>Always allow</oldsource>\n        <translation type="unfinished">Всегда',
            "<translation>Никогда",
        )
        .replace("<numerusform></numerusform>", forms)
    )
    output = saved(CATALOGUE.replace("\n", line_end)).render(EN_RU, drafts)
    assert output == expected.replace("\n", line_end).encode()
    accepted = saved(output).render(EN_RU, [Draft("&Открыть", approved=True), *[None] * 5])
    assert b"translatorcomment" not in accepted


def test_nothing_broken_or_partial_is_written(saved):
    broken = Draft("ключ", faults=(Fault("placeholders differ", breaking=True),))
    drafts = [broken, Draft("<g1>это</g1>"), None, Draft("%n ключ"), broken, Draft("%n ключей")]
    assert saved().render(EN_RU, drafts) == CATALOGUE.encode()
    assert set(saved().faults(EN_RU, drafts)) == {1, 3, 5}


def test_a_template_gets_its_language_and_another_languages_file_is_refused(saved):
    template = saved(CATALOGUE.replace(' language="ru_RU"', ""))
    assert b'<TS version="2.1" language="de">' in template.render(EN_DE, [None] * 5)
    with pytest.raises(InputError, match="ru_RU"):
        list(saved().units(EN_DE))


def test_typescript_is_refused(saved):
    with pytest.raises(UnsupportedFileError):
        list(saved("const a = <TS>b;").units())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(awkward_words.filter(lambda words: "<b" not in words and "</" not in words))
def test_any_draft_reads_back_as_written(saved, words):
    text = f"{words}\n ж{words}"
    output = saved().render(EN_RU, [Draft(text), None, *[Draft(text)] * 4])
    assert [unit.target for unit in saved(output).units() if unit.status == "draft"] == [text] * 5


@needs_qt
@pytest.mark.parametrize(
    "language", ["ar", "cs", "cy", "fr", "ga", "he", "ja", "lv", "mt", "pl", "pt_BR", "sl", "tr"]
)
def test_plural_forms_are_qts_own(saved, language):
    path = saved(CATALOGUE.replace("ru_RU", language)).path
    header = subprocess.check_output([LCONVERT, "-of", "po", path], text=True, stderr=subprocess.DEVNULL)
    rule = gettext.c2py(re.search(r"plural=(.*?);", header.replace('"\n"', ""))[1])
    assert {count: int(form) for form, counts in qt_forms(language).items() for count in counts} == {
        count: rule(count) for count in range(200)
    }


@needs_qt
def test_lrelease_takes_a_real_catalogue(formats, saved):
    document = QtDocument(formats / "keepassxc" / "keepassxc_ru.ts")
    units = list(document.units(EN_RU))
    assert document.render(EN_RU, [None] * len(units)) == document.path.read_bytes()
    output = saved(document.render(EN_RU, [Draft(changed(unit.source)) for unit in units]))
    assert [unit.target for unit in output.units()] == [changed(unit.source) for unit in units]
    result = subprocess.run([LRELEASE, output.path], capture_output=True, text=True, check=True)
    assert not result.stderr and "untranslated" not in result.stdout


def test_the_source_languages_own_catalogue_is_a_template(saved):
    template = saved(CATALOGUE.replace("ru_RU", "en_US"))
    assert {unit.status for unit in template.units(EN_DE)} == {"missing"}
    output = saved(template.render(EN_DE, [Draft("Öffnen"), *[None] * 4]))
    assert [unit.target for unit in output.units(EN_DE)] == ["Öffnen", "", "", "", ""]


def test_work_is_carried_over_to_a_changed_source(saved, tmp_path):
    (tmp_path / "new.ts").write_text(
        "<TS><context><name>Main</name><message><source>New</source></message>"
        "<message><source>Gone</source></message>"
        "<message><source>Never allow</source><translation/></message></context></TS>"
    )
    source, existing = QtDocument(tmp_path / "new.ts"), saved()
    assert existing.merged(existing, EN_RU, ()) is existing
    merged = source.merged(existing, EN_RU, ())
    assert [(unit.target, unit.status) for unit in merged.units(EN_RU)] == [
        ("", "missing"),
        ("Нет", "approved"),
        ("Всегда", "stale"),
    ]
    assert '<translation type="vanished">&lt;i&gt;То' in merged.render(EN_RU, [None] * 3).decode()
