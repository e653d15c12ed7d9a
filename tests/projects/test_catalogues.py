"""Translating into a catalogue that exists."""

import json

import polib
import pytest

from secmt.errors import InputError
from secmt.formats import open_document
from tests.formats.samples import msgfmt_accepts, po, write, xliff1, xliff2
from tests.formats.stand_in import StandIn, never, translate


def messages(*sources):
    return po("".join(f'msgid "{source}"\nmsgstr ""\n\n' for source in sources), "")


def targets(path):
    return {unit.source: unit.target for unit in open_document(path).units()}


THEIRS = """# Keep it short.
#: old.c:1
msgid "Open"
msgstr "Открыть"

#, fuzzy
msgid "Save"
msgstr "Спасти"

msgid "Only here"
msgstr "Только здесь"

#~ msgid "Back"
#~ msgstr ""
#~ "Назад"

#~ msgid "Old"
#~ msgstr "Старый"
"""


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize(("charset", "end"), [("UTF-8", "\n"), ("KOI8-R", "\r\n")])
def test_a_template_is_merged_into_a_teams_catalogue(tmp_path, force, charset, end):
    template = messages("New", "Open", "Save", "Back").replace('msgid "Open', '#: new.c:2\nmsgid "Open')
    source = write(tmp_path, "a.pot", template)
    out = write(
        tmp_path, "ru.po", ("# The team.\n" + po(THEIRS, charset=charset)).replace("\n", end), charset
    )
    done = translate(source, system := StandIn(), out, force=force)
    msgfmt_accepts(out)
    catalogue = polib.pofile(str(out))
    assert [(entry.msgstr, entry.fuzzy, entry.obsolete) for entry in catalogue] == [
        ("Я New", True, False),
        ("Открыть", False, False),
        ("Спасти", True, False),
        ("Назад", False, False),
        ("Только здесь", False, False),
        ("Старый", False, True),
    ]
    assert (catalogue[1].tcomment, catalogue[1].occurrences) == ("Keep it short.", [("new.c", "2")])
    assert (catalogue.header, catalogue.encoding, system.sources, done.notes) == (
        "The team.",
        charset,
        ["New"],
        [],
    )
    first = out.read_bytes()
    assert first.count(b"\n") == first.count(end.encode())
    translate(source, never, out)
    assert out.read_bytes() == first


def test_only_secmts_own_drafts_go_when_their_source_does(tmp_path):
    source, out = write(tmp_path, "a.pot", messages("One", "Two", "Three")), tmp_path / "ru.po"
    translate(source, StandIn(), out)
    out.write_text(out.read_text().replace("Я Two", "Два"))
    source.write_text(messages("Three", "Four"))
    translate(source, system := StandIn(), out)
    assert (system.sources, targets(out)) == (["Four"], {"Three": "Я Three", "Four": "Я Four", "Two": "Два"})


def test_a_message_that_becomes_plural_keeps_its_old_translation_in_a_comment(tmp_path):
    plural = 'msgid "Key"\nmsgid_plural "Keys"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    out = write(tmp_path, "ru.po", po('msgid "Key"\nmsgstr "Ключ"\n'))
    translate(write(tmp_path, "a.pot", po(plural, "")), StandIn(), out)
    msgfmt_accepts(out)
    assert 'Earlier translation: "Ключ"' in out.read_text()


@pytest.mark.parametrize("content", [po('msgid "Open"\nmsgstr "Abrir"\n', "es"), "My notes"])
def test_what_is_no_catalogue_of_the_language_needs_force(tmp_path, content):
    source, out = write(tmp_path, "a.pot", messages("Open")), write(tmp_path, "out.po", content)
    with pytest.raises(InputError, match="--force"):
        translate(source, never, out)
    [note] = translate(source, StandIn(), out, force=True).notes
    assert targets(out) == {"Open": "Я Open"}
    assert (tmp_path / note.rpartition(" in ")[2]).read_text() == content


@pytest.mark.parametrize(
    ("whole", "unit"),
    [
        (xliff1, '<trans-unit id="{}"><source>{}</source>{}</trans-unit>'),
        (xliff2, '<unit id="{}"><segment><source>{}</source>{}</segment></unit>'),
    ],
)
def test_xliff_units_follow_their_sources(tmp_path, whole, unit):
    def content(*rows):
        return whole(
            "\n".join(unit.format(name, text, to and f"<target>{to}</target>") for name, text, to in rows)
        )

    rows = [("1", "Open", "Открыть"), ("k", "Allow", "Разрешить"), ("gone", "Extra", "Лишний")]
    out = write(tmp_path, "ru.xlf", content(*rows))
    source = write(tmp_path, "a.xlf", content(("1", "New", ""), ("2", "Open", ""), ("k", "Deny", "")))
    done = translate(source, StandIn(), out)
    assert [(unit.key.partition("#")[2], unit.target) for unit in open_document(out).units()] == [
        ("1", "Я New"),
        ("2", "Открыть"),
        ("k", "Я Deny"),
        ("gone", "Лишний"),
    ]
    assert "Разрешить" in (tmp_path / done.notes[0].rpartition(" in ")[2]).read_text()
    first = out.read_bytes()
    translate(source, never, out)
    assert out.read_bytes() == first


def test_a_monolingual_catalogue_keeps_its_translations(tmp_path):
    source = write(
        tmp_path, "en.json", json.dumps({"a": "Open", "b": "Lock the door now", "c": "New", "d": "%s: %s"})
    )
    out = write(tmp_path, "ru.json", json.dumps({"b": "Lock the door now", "a": "Открыть", "d": "%s : %s"}))
    translate(source, StandIn(), out)
    assert json.loads(out.read_text()) == {
        "a": "Открыть",
        "b": "Я Lock the door now",
        "c": "Я New",
        "d": "%s : %s",
    }


def test_a_complete_monolingual_catalogue_is_not_touched(tmp_path):
    theirs = "# Наш перевод\nb = Новый\na = Открыть\n"
    out = write(tmp_path, "a_ru.properties", theirs)
    for _ in range(2):
        done = translate(write(tmp_path, "a.properties", "a=Open\nb=New\n"), never, out)
        assert (out.read_text(), done.notes, done.files[0].tally.already_translated) == (theirs, [], 2)


def test_entries_that_the_source_lacks_need_force(tmp_path):
    source = write(tmp_path, "a.properties", "a=Open\nb=New\n")
    out = write(tmp_path, "a_ru.properties", "a=Открыть\nz=Лишний\n")
    with pytest.raises(InputError, match="lacks: z"):
        translate(source, never, out)
    assert translate(source, StandIn(), out, force=True).notes
    assert list(targets(out)) == ["Открыть", "Я New"]


def test_a_persons_translation_of_a_changed_source_is_replaced_and_listed(tmp_path):
    source, out = (
        write(tmp_path, "a.properties", "a=Always allow\n"),
        write(tmp_path, "ru.properties", "a=Всегда\n"),
    )
    translate(source, never, out)
    source.write_text("a=Never allow\n")
    done = translate(source, StandIn(), out)
    assert (list(targets(out)), done.files[0].tally.out_of_date) == (["Я Never allow"], 1)
    assert "Всегда" in (tmp_path / done.review_list).read_text()


@pytest.mark.parametrize(
    ("name", "whole", "unit"),
    [
        ("a.po", po, 'msgid "{0}"\nmsgstr "{1}"\n\n'),
        ("a.xlf", xliff1, '<trans-unit id="{0}"><source>{0}</source><target>{1}</target></trans-unit>'),
    ],
)
def test_corrections_in_the_input_reach_the_output_unless_that_was_edited(tmp_path, name, whole, unit):
    def content(*translations):
        return whole("".join(map(unit.format, ["One", "Two", "Three"], translations)))

    source, out = write(tmp_path, name, content("Раз", "Пара", "")), tmp_path / "ru" / name
    translate(source, StandIn(), out)
    out.write_text(out.read_text().replace("Пара", "Двое"))
    source.write_text(content("Один", "Два", "Три"))
    assert not translate(source, never, out).notes
    assert list(targets(out).values()) == ["Один", "Двое", "Три"]
