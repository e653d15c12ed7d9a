import subprocess
import tempfile
from pathlib import Path

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.events import Tally
from secmt.formats import open_document
from secmt.formats.po.plurals import Plurals
from secmt.units import Draft, Unit
from tests.formats.samples import EN_RU, msgfmt_accepts, po, write
from tests.formats.stand_in import BROKEN, CUT_OFF, StandIn, never, translate_file

KEYS = '#, c-format\nmsgid "%d key"\nmsgid_plural "%d keys"\nmsgstr[0] ""\nmsgstr[1] ""\n'
BEFORE = r"""# Their note.
#: a.c:1
#, c-format
msgid "  Key %s\n"
msgstr ""

msgid   "Done"
msgstr ""
  "Гото"   "во"

#, fuzzy
msgid "Close"
msgstr "Открыть"
msgid "Open"
msgstr ""

#, c-format
msgid "Lost %s"
msgstr ""

msgid "\033[1mLong"
msgstr ""

#~ msgid "Old"
#~ msgstr ""
""".replace('"Гото"   "во"', '"Гото"\n"во"')
AFTER = r"""# Their note.
# secmt: machine translation
#: a.c:1
#, fuzzy, c-format
msgid "  Key %s\n"
msgstr "  Я Key %s\n"

msgid   "Done"
msgstr ""
  "Гото"
"во"

#, fuzzy
msgid "Close"
msgstr "Открыть"
# secmt: memory match
msgid "Open"
msgstr "Открыть"

# secmt: machine translation, REVIEW: placeholders differ
# secmt: draft: "Потерян %d"
#, fuzzy, c-format
msgid "Lost %s"
msgstr ""

# secmt: machine translation, REVIEW: cut off
#, fuzzy
msgid "\033[1mLong"
msgstr "\033[1mДли"

#~ msgid "Old"
#~ msgstr ""
"""


def translated(folder, content, system, pair=EN_RU, name="a.po", encoding="utf-8"):
    out, tally = translate_file(write(folder, name, content, encoding), None, pair, system)
    msgfmt_accepts(out)
    return out, tally


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_the_empty_messages_change(tmp_path, end):
    answers = {
        "Lost %s": Draft("Потерян %d", faults=(BROKEN,)),
        r"\033[1mLong": Draft(r"\033[1mДли", faults=(CUT_OFF,)),
    }
    system = StandIn(answers, memory={"Open": "Открыть"})
    out, tally = translated(tmp_path, po(BEFORE).replace("\n", end), system)
    assert out.read_bytes().decode() == po(AFTER).replace("\n", end)
    assert tally == Tally(3, 1, 1, {"placeholders differ": 1, "cut off": 1}, unreviewed=1)
    assert len(system.calls) == 1
    again, _ = translate_file(out, None, EN_RU, system)
    assert again.read_bytes() == out.read_bytes()


def test_each_plural_form_is_asked_for_with_a_number_that_takes_it(tmp_path):
    system = StandIn({("%d keys", 2): "%d ключа"}, memory={"%d key": "%d ключ", "%d keys": "%d ключей"})
    out, tally = translated(tmp_path, po(KEYS), system)
    [entry] = polib.pofile(str(out))
    assert list(entry.msgstr_plural.values()) == ["%d ключ", "%d ключа", "%d ключей"]
    assert entry.fuzzy
    assert tally == Tally(1, 0, 0, {})


def test_a_form_that_serves_21_keeps_its_number(tmp_path):
    system = StandIn()
    translated(tmp_path, po(KEYS.replace('%d key"', 'One key"')), system)
    asked = [(unit.source, unit.plural.example) for unit in system.units]
    assert asked == [("%d keys", 21), ("%d keys", 2), ("%d keys", None)]


@pytest.mark.parametrize("rule", ["nplurals=INTEGER; plural=EXPRESSION;", "nplurals=2; plural=(n != 1);"])
@pytest.mark.parametrize(("language", "forms"), [("ja", 1), ("es", 2), ("pt_BR", 2), ("ru", 3), ("ar", 6)])
def test_a_template_becomes_a_catalogue_of_its_language(tmp_path, language, forms, rule):
    template = "# Title.\n#, fuzzy\n" + po(KEYS, "", "CHARSET", rule)
    out, _ = translated(tmp_path, template, StandIn(), Pair("en", language), "a.pot")
    catalogue = polib.pofile(str(out))
    assert (out.name, catalogue.metadata["Language"]) == (f"a.{language}.po", language)
    assert (len(catalogue[0].msgstr_plural), catalogue.metadata_is_fuzzy) == (forms, [])


@pytest.mark.parametrize(
    ("content", "encoding", "written"),
    [
        (po(KEYS, charset="KOI8-R"), "koi8-r", "KOI8-R"),
        (po(KEYS, charset="ISO-8859-1"), "latin-1", "UTF-8"),
        (po(KEYS), "utf-8-sig", "UTF-8"),
        (po(KEYS), "utf-16", "UTF-8"),
        (KEYS, "utf-8", "UTF-8"),
    ],
    ids=["fits", "does not fit", "BOM", "UTF-16", "no header"],
)
def test_the_encoding_stays_if_it_can(tmp_path, content, encoding, written):
    catalogue = polib.pofile(str(translated(tmp_path, content, StandIn(), encoding=encoding)[0]))
    assert (catalogue.encoding, catalogue[0].msgstr_plural[0]) == (written, "Я %d key")


def test_a_catalogue_of_another_language_is_refused(tmp_path):
    with pytest.raises(InputError, match="--pair en-es"):
        translate_file(write(tmp_path, "a.po", po(KEYS, "es")), None, EN_RU, never)


FORMATS = {
    "c": "%s has %d, 100%%",
    "python": "%(name)s has %(count)d",
    "python-brace": "{name} has {count:d}",
    "sh": "$name has ${count}",
    "java": "{0} has {1}",
    "qt": "%1 has %2",
    "php": "%s has %d",
}
NOISE = [
    "%",
    "%%",
    "%s",
    "%1$s",
    "% d",
    "%(",
    "{",
    "}",
    "{}",
    "$",
    "$1",
    "'",
    '"',
    "\\",
    "\n",
    "\t",
    "я",
    "\u2028",
]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 24), st.sampled_from(NOISE)), min_size=12, max_size=12))
def test_msgfmt_accepts_whatever_a_model_does_to_a_format_string(changes):
    answers, body = {}, ""
    for number, (place, noise) in enumerate(changes):
        for kind, text in FORMATS.items():
            source = f"{text} in {kind} {number}"
            answers[source] = source[:place] + noise + source[place + number % 2 :]
            body += f'#, {kind}-format\nmsgid "{source}\\n"\nmsgstr ""\n\n'
    with tempfile.TemporaryDirectory() as folder:
        _, tally = translated(Path(folder), po(body), StandIn(answers, is_checked=True))
    assert tally.translated == len(answers)


def by_source(path):
    return {entry.msgid: entry for entry in polib.pofile(str(path))}


@pytest.mark.parametrize(
    "language", ["lv", "ga", "he", "ru", "cs", "pl", "sl", "ro", "lt", "fr", "pt_BR", "ja"]
)
def test_plural_rules_are_those_of_msginit(tmp_path, language):
    template = write(tmp_path, "a.pot", po(KEYS, "", rule="nplurals=INTEGER; plural=EXPRESSION;"))
    subprocess.run(
        ["msginit", "--no-translator", "-l", language, "-i", template, "-o", tmp_path / "team.po"],
        check=True,
        capture_output=True,
    )
    out, _ = translate_file(template, None, Pair("en", language), StandIn())
    ours, theirs = (
        Plurals.parse(polib.pofile(str(path)).metadata["Plural-Forms"])
        for path in (out, tmp_path / "team.po")
    )
    assert ours.numbers == theirs.numbers


def test_lines_that_end_in_cr_alone_are_written_so_that_they_compile(tmp_path):
    out, _ = translated(tmp_path, po('# Note\nmsgid "Open"\nmsgstr ""\n').replace("\n", "\r"), StandIn())
    assert [entry.msgstr for entry in polib.mofile(str(out.with_suffix(".mo")))] == ["Я Open"]


def test_a_half_filled_plural_keeps_its_forms_and_gains_the_others(tmp_path):
    out, tally = translated(tmp_path, po(KEYS.replace('[0] ""', '[0] "%d ключ"')), system := StandIn())
    assert list(by_source(out)["%d key"].msgstr_plural.values()) == ["%d ключ", "Я %d keys", "Я %d keys"]
    assert ([unit.plural.name for unit in system.units], tally) == (["1", "2"], Tally(1, 0, 0, {}))


@pytest.mark.parametrize("memory", [{}, {"Never allow": "Я Never allow"}])
def test_a_stale_fuzzy_is_redone_and_what_it_said_is_kept(tmp_path, memory):
    stale = '#, fuzzy\n#| msgid "Always allow"\nmsgid "Never allow"\nmsgstr "Разрешать всегда"\n'
    out, tally = translated(tmp_path, po(stale), StandIn(memory=memory))
    entry = by_source(out)["Never allow"]
    assert (entry.msgstr, entry.previous_msgid, entry.fuzzy) == ("Я Never allow", None, not memory)
    assert 'source: "Always allow"\nEarlier translation: "Разрешать всегда"' in entry.tcomment
    assert (tally.out_of_date, tally.already_translated) == (1, 0)


def test_a_stale_fuzzy_stays_if_its_draft_is_broken(tmp_path):
    stale = '#, fuzzy\n#| msgid "Allow"\nmsgid "Deny"\nmsgstr "Разрешать"\n'
    out, _ = translated(tmp_path, po(stale), StandIn({"Deny": Draft("%s", faults=(BROKEN,))}))
    assert (by_source(out)["Deny"].msgstr, by_source(out)["Deny"].previous_msgid) == ("Разрешать", "Allow")


def test_a_unit_has_what_its_message_says(tmp_path):
    body = (
        "#. TRANSLATORS: A verb,\n#. on a button\n#. type: Title\n#, max-length:8, qt-format, no-c-format\n"
    )
    body += 'msgctxt "verb"\nmsgid "Op" "en"\nmsgstr ""\n'
    header = 'msgid ""\nmsgstr "PO-Revision-Date: 2024-03-01 12:30+0100\\n"\n\n'
    [unit] = open_document(write(tmp_path, "a.po", header + body)).units()
    assert unit == Unit(
        "Open",
        key="verb\x04Open",
        line=8,
        context="verb",
        notes=("A verb, on a button",),
        max_length=8,
        syntax=("qt", "no-c"),
        changed="2024-03-01T12:30:00+01:00",
    )


@pytest.mark.parametrize(
    ("comments", "source", "target", "status"),
    [
        ("", "Open", "Открыть", "approved"),
        ("", "Linux kernel for all", "Linux kernel for all", "approved"),
        ("", "Open", "__Open", "missing"),
        ("#, fuzzy", "Open", "Открыть", "draft"),
        ("# secmt: machine translation\n#, fuzzy", "Open", "[ru] Open", "machine"),
        ("# secmt: machine translation", "Open", "Открыть", "approved"),
        ('#, fuzzy\n#| msgid "Shut"', "Open", "Закрыть", "stale"),
        ("#, read-only", "Open", "", "locked"),
        ("", "translator-credits", "", "locked"),
        ("", "cart.empty.title", "", "locked"),
        ("#. js-lingui-explicit-id", "title", "", "locked"),
    ],
)
def test_statuses(tmp_path, comments, source, target, status):
    path = write(tmp_path, "a.po", po(f'{comments}\nmsgid "{source}"\nmsgstr "{target}"\n'))
    assert [unit.status for unit in open_document(path).units()] == [status]


@pytest.mark.parametrize(
    "body", ['msgid "Open"\n', 'msgid "Open"\nmsgstr "Отк', '<<<<<<< HEAD\nmsgid "a"\nmsgstr ""']
)
def test_a_broken_catalogue_is_refused_with_its_line(tmp_path, body):
    with pytest.raises(InputError, match="at line 7"):
        translate_file(write(tmp_path, "a.po", po(body)), None, EN_RU, never)


def test_a_segment_with_nothing_to_offer_stays_empty_and_says_why(tmp_path):
    out, tally = translated(
        tmp_path, po('msgid "Open"\nmsgstr ""\n'), StandIn({"Open": Draft("", faults=(CUT_OFF,))})
    )
    assert (by_source(out)["Open"].msgstr, by_source(out)["Open"].tcomment) == ("", "secmt: REVIEW: cut off")
    assert tally == Tally(0, 0, 0, {"cut off": 1})


@given(st.lists(st.text('aЯ "\\\n\t#~\u2028\x0c', max_size=8), min_size=1, max_size=4, unique=True))
def test_any_text_makes_the_round_trip(endings):
    sources = [f"Key{ending}." for ending in endings]
    body = "".join(f'msgid "{polib.escape(source)}"\nmsgstr ""\n\n' for source in sources)
    with tempfile.TemporaryDirectory() as folder:
        out, _ = translated(Path(folder), po(body), StandIn())
        compiled = {entry.msgid: entry.msgstr for entry in polib.mofile(str(out.with_suffix(".mo")))}
    assert compiled == {source: f"Я {source}" for source in sources}
