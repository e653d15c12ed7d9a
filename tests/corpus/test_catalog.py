import pytest
from msgspec.structs import replace

from secmt.corpus.catalog import files_of, list_corpora, load_corpus, save_corpus
from secmt.corpus.jsonl import write_corpus
from secmt.corpus.prepare import prepare
from secmt.errors import InputError, SecmtError
from secmt_app.cli import main


@pytest.fixture
def mine(unrelated):
    return prepare("my.memory", ("ru", "en"), unrelated(20), {"fuzzy": 2})


def test_the_sample_is_marked_model_written_wherever_it_appears(tmp_path, capsys):
    out = str(tmp_path / "copy.jsonl")
    for arguments in (["list"], ["build", "sample"], ["export", "sample", "--out", out], ["show", out]):
        assert main(["corpus", *arguments]) == 0
        assert "model-written" in capsys.readouterr().out
    sample = load_corpus("sample")
    assert (len(sample.train), len(sample.test)) == (256, 64)
    assert load_corpus(out) == replace(sample, name="copy")


def test_a_saved_corpus_is_listed_and_loads_unchanged(mine):
    save_corpus(mine)
    assert load_corpus("my.memory") == mine
    entries = {entry.name: entry.on_disk for entry in list_corpora()}
    assert entries == {"security": False, "security-full": False, "sample": True, "my.memory": True}


def test_a_corpus_is_replaced_only_on_request(mine):
    save_corpus(mine)
    other = replace(mine, dropped={})
    with pytest.raises(InputError, match="--replace"):
        save_corpus(other)
    assert load_corpus(mine.name) == mine
    save_corpus(other, replace=True)
    assert load_corpus(mine.name) == other


@pytest.mark.parametrize("name", ["../x", "/x", "a/b", "..", "", "sample", "Security"])
def test_a_name_cannot_leave_artifacts_or_shadow_a_built_in(mine, name, tmp_path):
    with pytest.raises(InputError):
        save_corpus(replace(mine, name=name), replace=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:10], "is damaged"),
        (lambda data: data[:-10], "is damaged"),
        (lambda data: data.replace(b'"fuzzy":2', b'"fuzzy":3'), "is damaged"),
        (lambda data: data.replace(b'"format":1', b'"format":2'), "later secmt"),
    ],
)
def test_a_damaged_corpus_is_refused_and_still_listed(mine, damage, message):
    save_corpus(mine)
    (path, _) = files_of(mine.name)
    path.write_bytes(damage(path.read_bytes()))
    assert list_corpora()[-1].name == mine.name
    with pytest.raises(SecmtError, match=message):
        load_corpus(mine.name)


def test_export_overwrites_no_corpus(mine, tmp_path, capsys):
    save_corpus(mine)
    source, link, stored = tmp_path / "c.jsonl", tmp_path / "link.jsonl", files_of(mine.name)[0]
    write_corpus(replace(mine, segments=mine.segments * 2), source)
    link.symlink_to(source)
    before = source.read_bytes(), stored.read_bytes()
    for out in (source, link, stored, tmp_path):
        assert main(["corpus", "export", str(source), "--out", str(out)]) == 2
    assert (source.read_bytes(), stored.read_bytes()) == before
    assert "is in use" in capsys.readouterr().err


def test_an_unknown_name_lists_the_known(capsys):
    assert main(["corpus", "show", "../securty"]) == 2
    assert "security, security-full, sample" in capsys.readouterr().err


def test_show_accounts_for_segments_and_prints_no_control_character(mine, capsys):
    save_corpus(replace(mine, segments=[replace(segment, origin="\x1b[2J") for segment in mine.segments]))
    assert main(["corpus", "show", mine.name]) == 0
    shown = capsys.readouterr().out
    assert "20 segments in ru, en; 16 for training, 4 for testing" in shown
    assert "2  fuzzy" in shown
    assert "\x1b" not in shown


def test_an_export_never_replaces_a_file_of_another_format(tmp_path):
    (memory := tmp_path / "memory.tmx").write_text("<tmx/>")
    assert main(["corpus", "export", "sample", "--out", str(memory)]) == 2
    assert memory.read_text() == "<tmx/>"
