"""What XLIFF, Trados and memoQ say of a segment, read and written."""

import pytest
from lxml import etree

from secmt.events import Tally
from secmt.formats import open_document
from secmt.units import Draft
from tests.formats.samples import EN_RU, write, xliff1, xliff2
from tests.formats.stand_in import CUT_OFF, StandIn, never, translate_file

TOOLS = 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff" source-language="en"'
SOURCE = "Close the window."


def units(folder, content, name="a.xlf"):
    return list(open_document(write(folder, name, content)).units())


def filled(folder, content, system, name="a.xlf"):
    out, tally = translate_file(write(folder, name, content), None, EN_RU, system)
    etree.parse(out)
    return out.read_text(), tally


def trados(*segments, target=True):
    def marks(side):
        return " ".join(f'<mrk mtype="seg" mid="{n}">{each[side]}</mrk>' for n, each in enumerate(segments))

    definitions = "".join(f'<sdl:seg id="{n}"{each[2]}/>' for n, each in enumerate(segments))
    targets = f"<target>{marks(1)}</target>" * target
    body = f"<source/><seg-source>{marks(0)}</seg-source>{targets}<sdl:seg-defs>{definitions}</sdl:seg-defs>"
    return xliff1(f'<trans-unit id="a">{body}</trans-unit>', f'{TOOLS} target-language="ru"')


def memoq(attributes, target):
    body = f'<trans-unit id="1" {attributes}><source>{SOURCE}</source><target>{target}</target></trans-unit>'
    return xliff1(body, f'{TOOLS} target-language="ru"')


@pytest.mark.parametrize(
    ("of_unit", "of_target", "target", "status"),
    [
        ("", "", "Да", "approved"),
        ("", "", SOURCE, "missing"),
        ("", "", f"__{SOURCE}", "missing"),
        ("", 'state="needs-translation"', "[NAB: NOT TRANSLATED]", "missing"),
        ("", 'state="final"', SOURCE, "approved"),
        ("", 'state="final"', "", "locked"),
        ("", 'state="new"', "Да", "stale"),
        ("", 'state="needs-review-translation"', "Да", "draft"),
        ("", 'state="translated" state-qualifier="leveraged-mt"', "Да", "machine"),
        ("", 'state="signed-off" state-qualifier="mt-suggestion"', "Да", "approved"),
        ("", 'state="translated" state-qualifier="rejected-grammar"', "Да", "rejected"),
        ('approved="no"', "", "Да", "draft"),
        ('translate="no"', "", "", "locked"),
        ('xmlns:m="urn:other" m:locked="true"', "", "", "locked"),
    ],
)
def test_statuses_of_xliff_1(tmp_path, of_unit, of_target, target, status):
    body = (
        f"<trans-unit {of_unit}><source>{SOURCE}</source><target {of_target}>{target}</target></trans-unit>"
    )
    assert [unit.status for unit in units(tmp_path, xliff1(body))] == [status]


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (trados((SOURCE, "Да", ' conf="Translated" origin="nmt"')), "approved"),
        (trados((SOURCE, "Да", ' conf="RejectedTranslation"')), "rejected"),
        (trados((SOURCE, "Да", ' conf="Draft" origin="nmt"')), "machine"),
        (trados((SOURCE, "Да", "")), "draft"),
        (trados(("Acme", "Acme", ' conf="Draft" origin="source"')), "missing"),
        (trados((SOURCE, "", ' locked="true"')), "locked"),
        (memoq('mq:status="Proofread"', "Да"), "approved"),
        (memoq('mq:status="Rejected"', "Да"), "rejected"),
        (memoq('mq:status="MachineTranslated"', "Да"), "machine"),
        (memoq('mq:status="PartiallyEdited"', "Да"), "draft"),
        (memoq('mq:status="NotStarted" mq:locked="locked"', ""), "locked"),
    ],
)
def test_statuses_of_trados_and_memoq(tmp_path, content, status):
    assert [unit.status for unit in units(tmp_path, content)] == [status]


def test_trados_gets_its_own_statuses_and_keeps_its_locks(tmp_path):
    done, locked = ("Yes.", "Да.", ' conf="Translated"'), ("Acme", "", ' locked="true"')
    before = trados(done, locked, ("No.", "", ' percent="70"'), ("Open", "", ""))
    text, tally = filled(tmp_path, before, StandIn(memory={"Open": "Открыть"}), "a.sdlxliff")
    machine = ("No.", "Я No.", ' conf="Draft" origin="mt" origin-system="secmt"')
    match = ("Open", "Открыть", ' conf="Translated" origin="tm" origin-system="secmt" percent="100"')
    assert (text, tally) == (trados(done, locked, machine, match), Tally(1, 1, 1, {}, locked=1))


def test_a_locked_sentence_is_not_copied_into_a_new_target(tmp_path):
    text, _ = filled(
        tmp_path, trados(("Acme", "", ' locked="true"'), ("No.", "", ""), target=False), StandIn()
    )
    assert '<target><mrk mtype="seg" mid="0"></mrk> <mrk mtype="seg" mid="1">Я No.</mrk></target>' in text


def test_memoq_gets_its_own_status(tmp_path):
    text, _ = filled(tmp_path, memoq('mq:status="NotStarted"', ""), StandIn(), "a.mqxliff")
    assert text == memoq('mq:status="MachineTranslated"', f"Я {SOURCE}")


def test_dates(tmp_path):
    dated = trados((SOURCE, "Да", '><sdl:value key="modified_on">08/26/2024 10:26:17</sdl:value><sdl:rep'))
    dated = dated.replace("</sdl:seg-defs>", "</sdl:seg></sdl:seg-defs>")
    stamped = memoq('mq:lastchangedtimestamp="2025-01-02T03:04:05Z"', "Да")
    assert [units(tmp_path, each)[0].changed for each in (dated, stamped)] == [
        "2024-08-26T10:26:17",
        "2025-01-02T03:04:05Z",
    ]


def test_contexts_notes_and_limits(tmp_path):
    first = xliff1("""<trans-unit id="1" maxwidth="8" size-unit="char"><source>Open</source>
      <note>A button</note>
      <context-group><context context-type="x-gettext-msgctxt">verb</context>
      <context context-type="sourcefile">a.c</context></context-group></trans-unit>
      <trans-unit id="2" maxwidth="80"><source>Pixels</source></trans-unit>""")
    second = xliff2("""<unit id="1" xmlns:s="urn:oasis:names:tc:xliff:sizerestriction:2.0"
      s:sizeRestriction="2,8">
      <notes><note category="meaning">verb</note><note>A button</note>
      <note category="location">a.c</note></notes>
      <segment><source>Open</source></segment><segment><source>Shut</source></segment></unit>""")
    found = [(u.context, u.notes, u.max_length) for each in (first, second) for u in units(tmp_path, each)]
    assert found == [("verb", ("A button",), 8), ("", (), None), *[("verb", ("A button",), 8)] * 2]


def test_a_file_of_copies_is_filled_but_a_translators_copy_is_not(tmp_path):
    def body(*pairs):
        unit = "<trans-unit><source>{}</source><target>{}</target></trans-unit>"
        return xliff1("".join(unit.format(*pair) for pair in pairs))

    filled(tmp_path, body((SOURCE, SOURCE), ("Save", "Save")), system := StandIn())
    assert system.sources == [SOURCE, "Save"]
    filled(tmp_path, body((SOURCE, "Да"), ("OK", "OK")), never, "b.xlf")


def test_copied_sentences_in_marks_are_filled(tmp_path):
    marks = f'<mrk mtype="seg" mid="0">{SOURCE}</mrk> <mrk mtype="seg" mid="1">Go</mrk>'
    body = f"<trans-unit><source/><seg-source>{marks}</seg-source><target>{marks}</target></trans-unit>"
    filled(tmp_path, xliff1(body), system := StandIn())
    assert system.sources == [SOURCE, "Go"]


def test_a_target_that_needs_translating_is_redone_and_kept_as_an_alternative(tmp_path):
    body = '<trans-unit id="1"><source>Deny</source><target state="new">Разрешить</target></trans-unit>'
    text, tally = filled(tmp_path, xliff1(body), StandIn())
    earlier = '<alt-trans alttranstype="previous-version"><target state="new">Разрешить</target></alt-trans>'
    assert f">Я Deny</target>{earlier}" in text
    assert tally.out_of_date == 1


@pytest.mark.parametrize(
    "source",
    [
        '<source xmlns:h="urn:h">Go <h:b/></source>',
        '<x:source xmlns:x="urn:oasis:names:tc:xliff:document:1.2">Go <x:x id="1"/></x:source>',
    ],
)
def test_namespaces_declared_on_a_source_reach_its_target(tmp_path, source):
    system = StandIn({"Go <x1/>": Draft("Иди <x1/>", faults=(CUT_OFF,))})
    text, _ = filled(tmp_path, xliff1(f"<trans-unit>{source}</trans-unit>"), system)
    before, after = etree.fromstring(text).iter("{*}source", "{*}target")
    assert (after.tag, after[0].tag) == (before.tag.replace("source", "target"), before[0].tag)


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        ("<source>Usage:\n  run --all\n\n  stop</source>", "Usage:\n  run --all\n\n  stop"),
        ('<source xml:space="preserve">One\n      two</source>', "One\n      two"),
        ("<source>\n      One  two\n      three\n    </source>", "\n      One  two three\n    "),
    ],
)
def test_only_an_editors_wrapping_is_undone(tmp_path, source, seen):
    assert units(tmp_path, xliff1(f"<trans-unit>\n    {source}</trans-unit>"))[0].source == seen


@pytest.mark.parametrize(
    "span",
    [
        '<mrk id="m" translate="no">Acme Vault</mrk>',
        '<sm id="m" translate="no"/>Acme <ph id="1"/>Vault<em startRef="m"/>',
    ],
)
def test_a_span_that_is_not_to_be_translated_is_one_code(tmp_path, span):
    content = xliff2(f'<unit id="1"><segment><source>Get {span} now</source></segment></unit>')
    text, _ = filled(tmp_path, content, system := StandIn())
    assert system.sources == ["Get <x1/> now"]
    assert f"<target>Я Get {span} now</target>" in text


@pytest.mark.parametrize(
    ("answer", "fits"), [("<x3/> б <x1/> а <x2/>", True), ("<x2/> а <x1/> б <x3/>", False)]
)
def test_codes_that_must_keep_their_order_do(tmp_path, answer, fits):
    source = '<ph id="1" canReorder="firstNo"/> a <ph id="2" canReorder="no"/> b <ph id="3"/>'
    content = xliff2(f'<unit id="1"><segment><source>{source}</source></segment></unit>')
    text, tally = filled(tmp_path, content, StandIn({"<x1/> a <x2/> b <x3/>": answer}))
    assert ("<target>" in text, "must follow" in text, bool(tally.for_review)) == (fits, not fits, not fits)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (xliff1("<trans-unit><source>{}</source></trans-unit>"), '<x id="N"/>'),
        (xliff2('<unit id="1"><segment><source>{}</source></segment></unit>'), '<ph id="N"/>'),
    ],
)
def test_an_icu_plural_may_repeat_its_codes(tmp_path, content, code):
    source = "{n, plural, =1 {one file} other {<x1/> files}}"
    answer = "{n, plural, one {<x1/> файл} few {<x1/> файла} many {<x1/> файлов} other {<x1/> файла}}"
    text, tally = filled(tmp_path, content.format(source.replace("<x1/>", code)), StandIn({source: answer}))
    assert (units(tmp_path, text)[0].target, tally.for_review) == (answer, {})
    ids = [each.get("id") for each in etree.fromstring(text).find(".//{*}target")]
    assert len(set(ids)) == (4 if "ph" in code else 1)


@pytest.mark.parametrize(
    ("group", "name", "given", "expected"),
    [
        ("", "/n:dict/v:dict/{}:dict/:string", ["one", "few", "many", "other"], None),
        ("", "/n:dict/v:dict/{}:dict/:string", ["one", "other"], ["one", "other", "few", "many"]),
        ("", "files|==|plural.{}", ["one", "other"], ["one", "other", "few", "many"]),
        ('restype="x-gettext-plurals"', "7[{}]", ["0", "1"], ["0", "1", "2"]),
    ],
)
def test_a_plural_group_gets_each_form_of_the_language(tmp_path, group, name, given, expected):
    unit = '<trans-unit id="{}"><source>{}</source></trans-unit>'
    body = "".join(unit.format(name.format(form), "%d file" + "s" * bool(n)) for n, form in enumerate(given))
    system = StandIn({"%d file": "%d файл", ("%d files", 2): "%d файла", "%d files": "%d файлов"})
    text, _ = filled(tmp_path, xliff1(f"<group {group}>{body}</group>"), system)
    forms = {"one": "%d файл", "0": "%d файл", "few": "%d файла", "1": "%d файла"}
    written = [(each.get("id"), each[1].text) for each in etree.fromstring(text).iter("{*}trans-unit")]
    assert written == [(name.format(form), forms.get(form, "%d файлов")) for form in expected or given]
    assert [unit.target for unit in units(tmp_path, text)] == ["%d файл", "%d файлов"]
