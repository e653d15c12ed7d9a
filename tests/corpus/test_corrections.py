from concurrent.futures import ThreadPoolExecutor

import pytest

from secmt.common.languages import Pair
from secmt.corpus.adding import Correction, add_corrections, add_files
from secmt.corpus.catalog import load_corpus
from secmt.corpus.corrections import Corrections
from secmt.corpus.importing import import_corpus
from secmt.corpus.memory import Memory
from secmt.errors import InputError
from secmt.units import Unit
from secmt_app.cli import main
from tests.corpus.kit import EN_DE, imported, match, tmx, unit
from tests.formats.samples import po, write

TESTED = "Revoke the key before it expires."
LEARNT = "Unlock the vault with your password."
MEMORY = f"""split,en,de,changed
test,{TESTED},Widerrufen Sie den Schlüssel.,2024-01-01
train,{LEARNT},Entriegeln Sie das Gewölbe.,2024-01-01
"""


@pytest.fixture
def before(tmp_path):
    return imported(tmp_path, {"a.csv": MEMORY})


def add(source, target, context=""):
    return add_corrections("mine", EN_DE, [Correction(source, target, context)])


def test_a_correction_is_final_and_what_it_replaces_is_no_longer_learnt(before, tmp_path, capsys):
    body = f'msgid "{LEARNT}"\nmsgstr "Entsperren."\n\nmsgid "Quit"\nmsgstr "Beenden"\n\n'
    body += '#, fuzzy\nmsgid "river"\nmsgstr "Strom"\n\nmsgid "cloud"\nmsgstr "Wolke"\n'
    stale_header = po(body, "de").replace(
        '"Language', '"PO-Revision-Date: 2001-01-01 10:00+0000\\n"\n"Language'
    )
    assert main(["corpus", "add", "mine", str(write(tmp_path, "de.po", stale_header))]) == 0
    shown = capsys.readouterr().out
    assert all(line in shown for line in ("1 new", "1 in place", "1 left out: fuzzy", "memory already"))
    assert [(match(text).text, match(text).faults) for text in (LEARNT, "Quit", "river")] == [
        ("Entsperren.", ()),
        ("Beenden", ()),
        ("Fluss", ()),
    ]
    after = load_corpus("mine")
    assert (after.test, after.hash() != before.hash()) == (before.test, True)
    assert [each.texts["de"] for each in after.train if each.texts["en"] == LEARNT] == ["Entsperren."]


def test_the_later_correction_wins_and_each_context_has_its_own(before):
    for target, context in [("Öffne", ""), ("Offen", "ticket"), ("Öffnen", "")]:
        add("Open", target, context)
    assert [(match("Open", each).text, match("Open", each).faults) for each in ("", "ticket")] == [
        ("Öffnen", ()),
        ("Offen", ()),
    ]


def test_a_translation_older_than_the_memorys_does_not_win(before, tmp_path):
    old = write(tmp_path, "old.tmx", tmx(unit(LEARNT, "Alt.", 'changedate="20190101T000000Z"')))
    assert add_files("mine", [old]).dropped == {"older than the memory's translation": 1}
    assert load_corpus("mine") == before


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (TESTED, "Ziehen Sie den Schlüssel zurück."),
        (TESTED.replace("key", "keys"), "Ziehen Sie die Schlüssel zurück."),
        ("Withdraw it.", "Widerrufen Sie den Schlüssel!"),
        (f"First make a backup of everything. {TESTED} Then tell your contacts.", "Ein ganzer Absatz."),
    ],
)
def test_what_resembles_a_test_segment_is_a_match_but_is_never_learnt(before, source, target):
    assert add(source, target).lookup_only == 1
    after = load_corpus("mine")
    assert (after.train, after.test) == (before.train, before.test)
    assert (match(source).text, match(source).faults) == (target, ())


def test_a_memory_that_stays_up_follows_the_corrections(before):
    watcher, memory = Corrections("mine"), Memory(before.train, EN_DE)
    assert watcher.current() is watcher.current() == []
    add(LEARNT, "Entsperren.")
    add("Print the recovery phrase.", "Drucken.")
    assert watcher.current() is watcher.current()
    memory.set_corrections(watcher.current())
    assert (memory.exact(Unit(LEARNT)).text, memory.exact(Unit(LEARNT)).faults) == ("Entsperren.", ())
    found = memory.search([LEARNT.replace("your", "the"), "Print the recovery phrases."], 3)
    assert [matches[0].target for matches in found] == ["Entsperren.", "Drucken."]
    assert not any("Gewölbe" in each.target for matches in found for each in matches)
    assert Corrections("some/file.jsonl").current() == Corrections("sample").current() == []


def test_writers_at_once_lose_nothing(before):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: add(f"Text {number}", f"Satz {number}"), range(12)))
    assert len(load_corpus("mine").segments) == len(before.segments) + 12


@pytest.mark.parametrize(
    ("name", "pair", "message"),
    [
        ("sample", EN_DE, "not an imported"),
        ("mine", "de_CH", "Switzerland"),
        ("mine", "fr", "add a language"),
    ],
)
def test_corrections_that_do_not_belong_are_refused(before, name, pair, message):
    pair = Pair("en", pair) if isinstance(pair, str) else pair
    with pytest.raises(InputError, match=message):
        add_corrections(name, pair, [Correction("Street", "Strasse")])
    assert load_corpus("mine") == before


def test_replacing_a_corpus_keeps_its_corrections_for_adding_again(before, tmp_path):
    add("Open", "Offen", "ticket")
    result = import_corpus([tmp_path / "a.csv", tmp_path / "words.csv"], "mine", replace=True)
    assert match("Open", "ticket") is None
    assert main(result.notes[-1].partition(": secmt ")[2].split()) == 0
    assert (match("Open", "ticket").text, match("Open", "ticket").faults) == ("Offen", ())


@pytest.mark.parametrize("name", ["guide.md", "guide.txt"])
def test_of_what_secmt_wrote_only_a_persons_edits_are_corrections(before, tmp_path, name):
    source = write(tmp_path, f"docs/{name}", f"{LEARNT[:-1]} now.\n\n{LEARNT[:-1]} again.\n")
    out = tmp_path / "site/de" / name
    options = ["--pair", "en-de", "--mode", "memory", "--corpus", "mine", "--out", str(out)]
    assert main(["translate", str(source), *options]) == 0
    out.write_text(
        out.read_text("utf-8").replace("Entriegeln Sie das Gewölbe.", "Jetzt entsperren.", 1), "utf-8"
    )
    result = add_files("mine", [tmp_path / "docs", tmp_path / "site"])
    assert (result.new, result.dropped) == (1, {"machine translation": 1})
    assert match(f"{LEARNT[:-1]} now.").text == "Jetzt entsperren."
