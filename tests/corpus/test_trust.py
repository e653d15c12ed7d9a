"""A match is final only if a person approved it, for this region and context."""

import re
import shlex

import pytest

from secmt.common.languages import Pair
from secmt.corpus.catalog import load_corpus
from secmt.corpus.importing import import_corpus
from secmt.corpus.memory import INEXACT, NO_MATCH, OTHER_CONTEXT, OTHER_REGION, RIVALS, Memory
from secmt.corpus.segment import Segment
from secmt.units import Unit
from secmt_app.cli import main
from tests.corpus.kit import EN_DE, WORDS, imported, kinds, match, tmx, unit
from tests.formats.samples import po, read, table, write, xliff1


@pytest.mark.parametrize(
    ("held", "asked", "is_final"),
    [
        ("pt-PT", "pt_BR", False),
        ("pt-BR", "pt", False),
        ("de-DE", "de_CH", False),
        ("pt-PT", "pt_PT", True),
        ("de", "de_DE", True),
        ("zh-TW", "zh_Hant", True),
    ],
)
def test_a_match_from_another_region_is_for_review(tmp_path, held, asked, is_final):
    units = [unit(*row, tags=("en-US", held)) for row in WORDS.items()]
    import_corpus([write(tmp_path, "a.tmx", tmx(*units))], "mine")
    draft = match("river", pair=Pair("en_GB", asked))
    assert (draft.text, draft.from_memory) == ("Fluss", True)
    assert kinds(draft) == ([] if is_final else [OTHER_REGION])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.po", po('msgctxt "ticket"\nmsgid "Open"\nmsgstr "Offen"\n', "de")),
        ("a.csv", "context,en,de\nticket,Open,Offen\n"),
    ],
)
def test_a_match_from_another_context_is_for_review(tmp_path, name, content):
    imported(tmp_path, {name: content})
    assert kinds(match("Open", "ticket")) == []
    assert kinds(match("Open")) == kinds(match("Open", "verb")) == kinds(match("river", "verb"))
    assert kinds(match("Open")) == [OTHER_CONTEXT]
    assert "ticket" in match("Open").review


def test_each_context_has_its_own_translation(tmp_path):
    imported(tmp_path, {"a.csv": "context,en,de\nticket,Open,Offen\ndoor,Open,Offen\n,Open,Öffnen\n"})
    drafts = [match("Open", context) for context in ("ticket", "door", "")]
    assert [(draft.text, draft.faults) for draft in drafts] == [("Offen", ()), ("Offen", ()), ("Öffnen", ())]


def test_the_newest_wins_then_the_commonest_and_the_others_are_shown(tmp_path):
    old, new = 'changedate="20190101T000000Z"', 'creationdate="20260101T000000Z"'
    units = [unit("Safe", "Gewölbe", old)] * 3 + [unit("Safe", "Tresor", new), unit("Safe", "Schrank")]
    units += [unit("Café", "Kaffee"), unit("Café", "Kaffeehaus"), unit("Café", "Kaffeehaus")]
    dated = "en,de,Last modified\nKey,Taste,2020-05-01\nKey,Schlüssel,2025-05-01 10:00:00\n"
    imported(tmp_path, {"a.tmx": tmx(*units), "a.csv": dated})
    assert [match(text).text for text in ("Safe", "Cafe\u0301", "Key")] == [
        "Tresor",
        "Kaffeehaus",
        "Schlüssel",
    ]
    assert match("Safe").review == f"{RIVALS} (also “Gewölbe”, “Schrank”)"
    assert match("safe") is None


@pytest.mark.parametrize(
    "dates",
    [
        "01/02/2024,23/11/2025",
        "2/1/2024 0:00,11/23/2025 1:30 PM",
        "01.02.2024,03.11.2025",
        "1 Feb 2024,3 Nov 2025",
        "45323,45984.5",
    ],
)
def test_dates_are_read_as_a_spreadsheet_saves_them(tmp_path, dates):
    rows = [("en", "de", "date"), *(("Key", "Taste", date) for date in dates.split(","))]
    first, second = read(write(tmp_path, "a.csv", table(rows))).corpus.segments
    assert (first.changed["de"], second.changed["de"][:7]) == ("2024-02-01T00:00:00Z", "2025-11")


def test_a_date_that_could_mean_two_days_is_not_guessed(tmp_path):
    result = read(write(tmp_path, "a.csv", "en,de,date\nKey,Taste,01/02/2024\n"))
    assert result.corpus.segments[0].changed == {}
    assert "01/02/2024" in result.notes[0]


def prop(kind, text):
    return f'<prop type="{kind}">{text}</prop>'


def test_unfinished_tmx_units_are_left_out_and_counted(tmp_path):
    machine = prop("x-Origin", "NeuralMachineTranslation")
    content = tmx(
        unit("one", "eins", 'creationid="MT!"'),
        unit("two", "zwei", 'creationid="MT!" changeid="translator7"'),
        unit("three", "drei", properties=machine),
        unit("four", "vier", properties=machine + prop("x-ConfirmationLevel", "ApprovedTranslation")),
        unit("five", "fünf", properties=prop("x-ConfirmationLevel", "RejectedTranslation")),
        unit("six", "sechs", properties=prop("status", "draft")),
        unit("Cannot find the log.", "Cannot find the log."),
        unit("Quit", "__Quit"),
        unit("Linux", "Linux"),
    )
    corpus = read(write(tmp_path, "a.tmx", content)).corpus
    assert [segment.texts["de"] for segment in corpus.segments] == ["zwei", "vier", "Linux"]
    assert corpus.dropped == {
        "machine translation": 2,
        "rejected": 1,
        "fuzzy or not reviewed": 1,
        "stand-in for a translation": 2,
    }


def test_a_table_says_which_of_its_translations_are_finished(tmp_path):
    rows = [
        ("en", "de", "fr", "Status (de)", "approved"),
        ("one", "eins", "un", "Rejected", ""),
        ("two", "zwei", "deux", "", "no"),
        ("three", "drei", "trois", "Translated", "yes"),
    ]
    corpus = read(write(tmp_path, "a.csv", table(rows))).corpus
    assert [list(segment.texts.values()) for segment in corpus.segments] == [
        ["one", "un"],
        ["three", "drei", "trois"],
    ]


def test_stand_ins_and_rejections_in_xliff_never_come_back(tmp_path):
    body = """
      <trans-unit id="1"><source>Copy the new key.</source><target>Copy the new key.</target></trans-unit>
      <trans-unit id="2"><source>Hide the menu.</source><target>__Hide the menu.</target></trans-unit>
      <trans-unit id="3" approved="no"><source>Lock it.</source><target>Öffne es.</target></trans-unit>
      <trans-unit id="4" xmlns:mq="MQXliff" mq:status="Rejected">
        <source>Do not share it.</source><target>Teilen Sie es.</target></trans-unit>"""
    corpus = imported(tmp_path, {"a.xlf": xliff1(body, 'source-language="en" target-language="de"')})
    assert {segment.texts["en"] for segment in corpus.segments} == set(WORDS)
    assert corpus.dropped == {"stand-in for a translation": 2, "fuzzy or not reviewed": 1, "rejected": 1}


def test_a_copy_that_a_corpus_holds_is_no_match_except_within_one_language():
    text = "Copy the new key."
    segments = [Segment("1", {"en": text, "de": text, "en_GB": text})]
    assert Memory(segments, EN_DE).exact(Unit(text)) is None
    assert Memory(segments, EN_DE).nearest(Unit(text)).text == ""
    assert Memory(segments, Pair("en", "en_GB")).exact(Unit(text)).text == text


def test_only_a_close_match_is_offered():
    memory = Memory([Segment("1", {"en": "The merger closes in May.", "de": "Die Fusion kommt."})], EN_DE)
    close, far = (memory.nearest(Unit(text)) for text in ("The merger closes in June.", "The log is full."))
    assert (close.text, kinds(close)) == ("Die Fusion kommt.", [INEXACT])
    assert (far.text, far.raw, kinds(far)) == ("", "", [NO_MATCH])
    assert kinds(Memory([], EN_DE).nearest(Unit("Anything"))) == [NO_MATCH]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("bad", ["&#x1E;", "\x0b", "&#0;", "&#xD83D;", "\uffff", "&#99999999;"])
def test_one_bad_character_drops_one_unit(tmp_path, encoding, bad):
    units = [unit("one", "e&#x69;ns"), unit("two", f"zw{bad}ei"), unit("three", "drei", "", prop("x", bad))]
    lone = f'<trans-unit id="1"><source>fo{bad}ur</source><target>четыре</target></trans-unit>'
    paths = write(tmp_path, "a.tmx", tmx(*units), encoding), write(tmp_path, "a.xlf", xliff1(lone), encoding)
    corpus = read(*paths).corpus
    assert [segment.texts["de"] for segment in corpus.segments] == ["eins", "drei"]
    assert list(corpus.dropped.values()) == [2]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"en": "one", "de": "eins"}\n{"en": "two", "de": "half an emoji \\ud83d cut"}\n'),
        ("a.csv", "en,de\none,eins\ntwo,zw\0ei\n"),
    ],
)
def test_one_bad_character_drops_one_row(tmp_path, name, content):
    corpus = read(write(tmp_path, name, content)).corpus
    assert (len(corpus.segments), list(corpus.dropped.values())) == (1, [1])


def test_each_way_out_of_two_regions_gives_the_right_corpus(tmp_path, capsys):
    spellings = [("en-US", "de-DE"), ("en", "de"), ("en", "de-DE")]
    units = [unit(*row, tags=spellings[n % 3]) for n, row in enumerate(WORDS.items())]
    other = write(tmp_path, "b.csv", "English (UK),de-AT\nJanuary,Jänner\n")
    command = ["corpus", "import", str(write(tmp_path, "a.tmx", tmx(*units))), str(other), "--name", "mine"]
    assert main(command) == 2
    hints = re.findall(
        r"--languages \S+\w|--map \S+(?: --map \S+\w)*", " ".join(capsys.readouterr().err.split())
    )
    outcomes = []
    for hint in hints:
        assert main([*command, "--replace", *shlex.split(hint)]) == 0
        outcomes.append((load_corpus("mine").languages, len(load_corpus("mine").segments)))
    assert outcomes == [(("en", "de"), 10), (("en", "de"), 11), (("en", "en_GB", "de", "de_AT"), 11)]
