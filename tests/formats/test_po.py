import tempfile
from pathlib import Path

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.events import Tally
from secmt.services.project import translate_file
from secmt.units import Draft, Fault
from tests.formats.samples import EN_RU, msgfmt_accepts, po, write
from tests.formats.stand_in import StandIn, never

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
    answers = {"Lost %s": "Потерян %d", r"\033[1mLong": Draft(r"\033[1mДли", faults=(Fault("cut off"),))}
    system = StandIn(answers, memory={"Open": "Открыть"})
    out, tally = translated(tmp_path, po(BEFORE).replace("\n", end), system)
    assert out.read_bytes().decode() == po(AFTER).replace("\n", end)
    assert tally == Tally(3, 1, 2, {"placeholders differ": 1, "cut off": 1})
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
        _, tally = translated(Path(folder), po(body), StandIn(answers))
    assert tally.translated == len(answers)
