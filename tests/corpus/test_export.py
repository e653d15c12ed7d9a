import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace

from secmt.corpus.adding import Correction, add_corrections
from secmt.corpus.catalog import load_corpus
from secmt.corpus.copies import keep_copy
from secmt.corpus.export import file_content
from secmt.corpus.jsonl import read_corpus
from secmt.corpus.segment import Corpus, Segment
from secmt.corpus.test_set import held_out_segments, read_outputs
from secmt.errors import InputError
from secmt_app.cli import main
from tests.corpus.kit import EN_DE, imported, match
from tests.formats.samples import read, table, write

GIVEN = [
    ("split", "en", "de", "context", "changed"),
    ("test", "Thank you for waiting.", "Danke fürs Warten.", "", ""),
    ("train", "Thank you for waiting!", "Vielen Dank.", "", ""),
    ("test", "Thank you for waiting.", "Danke fürs Warten.", "", ""),
    ("test", "One line\nand\u2028another", "Zwei\nZeilen", "", ""),
    ("test", "all rights are reserved", "all rights are reserved", "", ""),
    ("train", "Press <g1>Save</g1> <x2/>", "<x2/> <g1>Speichern</g1>", "menu", "2025-03-04T05:06:07"),
]


def export(*options):
    return main(["corpus", "export", "mine", *map(str, options)])


def test_a_given_test_set_stays_as_given(tmp_path):
    corpus = imported(tmp_path, {"a.csv": table(GIVEN)})
    assert [segment.texts["en"] for segment in corpus.test] == [row[1] for row in GIVEN if row[0] == "test"]
    assert corpus.dropped == {"near-duplicate of a test segment": 1}
    assert export("--out", tmp_path / "a.jsonl") == 0
    assert load_corpus(str(tmp_path / "a.jsonl")).segments == corpus.segments


def test_the_test_set_goes_out_and_comes_back_line_for_line(tmp_path):
    corpus, out = imported(tmp_path, {"a.csv": table(GIVEN)}), tmp_path / "test.en"
    assert export("--split", "test", "--pair", "en_US-de", "--out", out) == 0
    segments = held_out_segments(corpus, EN_DE)
    assert len(out.read_text("utf-8").splitlines()) == len(segments) == 4
    assert read_outputs(out, 4) == [" ".join(segment.texts["en"].split()) for segment in segments]


@pytest.mark.parametrize("content", ["a\n\nc", "\ufeffa\r\n\r\nc\r\n", "a\n\nc\n\n"])
def test_outputs_are_read_however_they_were_saved(tmp_path, content):
    path = write(tmp_path, "out.txt", content)
    assert read_outputs(path, 3) == ["a", "", "c"]
    for count in (2, 5):
        with pytest.raises(InputError, match=f"has {count} segments"):
            read_outputs(path, count)


@pytest.mark.parametrize("name", ["again.tmx", "again.jsonl"])
def test_an_export_imports_again_whole(tmp_path, name):
    imported(tmp_path, {"a.csv": table([*GIVEN, GIVEN[-1]])})
    add_corrections("mine", EN_DE, [Correction(GIVEN[1][1], "Danke."), Correction("river", "Strom")])
    before = load_corpus("mine")
    assert export("--out", tmp_path / name) == 0
    assert main(["corpus", "import", str(tmp_path / name), "--name", "mine", "--replace"]) == 0
    after = load_corpus("mine")
    assert [replace(each, id="") for each in after.segments] == [
        replace(each, id="") for each in before.segments
    ]
    assert after.hash() == before.hash() or name.endswith("jsonl")
    assert (match(GIVEN[1][1]).text, match(GIVEN[1][1]).faults) == ("Danke.", ())


def test_inline_codes_are_tags_to_a_translators_tool(tmp_path):
    imported(tmp_path, {"a.csv": table(GIVEN)})
    assert export("--out", tmp_path / "a.tmx") == 0
    codes = etree.parse(tmp_path / "a.tmx").xpath("//tuv[@xml:lang='de']/seg/*")
    assert [(code.tag, code.get("x")) for code in codes] == [("ph", "2"), ("bpt", "1"), ("ept", None)]


pieces = st.sampled_from(
    ["<g1>", "</g1>", "<x2/>", "<x1/>", "&amp;", "]]>", "\r", "\n ", "\x1b", "\x07", "ы"]
)
texts = st.lists(pieces, max_size=6).map(lambda chosen: "a" + "".join(chosen))


@given(st.dictionaries(st.sampled_from(["en", "pt_BR", "id"]), texts, min_size=2), texts)
def test_any_text_survives_tmx(tmp_path_factory, by_language, context):
    segment = Segment(
        "7", by_language, "", "MIT", "test", context, {min(by_language): "2020-01-02T03:04:05Z"}, 3
    )
    path = tmp_path_factory.getbasetemp() / "any.tmx"
    path.write_bytes(file_content(Corpus("x", ("en", "pt_BR", "id"), [segment]), path, False))
    assert read(path).corpus.segments == [segment]


def test_near_duplicates_stay_across_the_split_on_request(tmp_path):
    rows = [
        ("en", "de"),
        *((f"The backup of disk {n} is done.", f"Platte {n} ist gesichert.") for n in range(90)),
    ]
    path = str(write(tmp_path, "a.csv", table(rows)))
    assert main(["corpus", "import", path, "--name", "mine"]) == 2
    assert main(["corpus", "import", path, "--name", "mine", "--keep-near-duplicates"]) == 0
    assert export("--out", tmp_path / "a.tmx") == 0
    assert main(["corpus", "import", str(tmp_path / "a.tmx"), "--name", "again"]) == 0
    for corpus in map(load_corpus, ("mine", "again")):
        assert (len(corpus.train), len(corpus.test), corpus.near_duplicates_kept) == (72, 18, True)


@pytest.mark.parametrize("options", ["--out a.txt", "--out a.po --pair en-de", "--out a.txt --pair en-fr"])
def test_an_export_that_makes_no_sense_is_refused(tmp_path, monkeypatch, options):
    imported(tmp_path, {})
    monkeypatch.chdir(tmp_path)
    assert export(*options.split()) == 2
    assert not list(tmp_path.glob("a.*"))


def test_runs_share_one_copy_of_a_corpus_and_an_edit_to_it_does_not_spread(tmp_path):
    corpus = imported(tmp_path, {"a.csv": table(GIVEN)})
    first, second, third = (tmp_path / name for name in ("1.jsonl", "2.jsonl", "3.jsonl"))
    keep_copy(corpus, first)
    keep_copy(corpus, second)
    assert first.samefile(second)
    first.write_text("edited")
    keep_copy(corpus, third)
    assert read_corpus(third).segments == corpus.segments
