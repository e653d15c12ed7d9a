"""Folders, second runs, and what may be overwritten."""

import csv
import stat

import pytest

from secmt.errors import InputError
from secmt.services.project.outputs import write_own
from secmt.units import Draft
from tests.formats.samples import po, write
from tests.formats.stand_in import BROKEN, CUT_OFF, StandIn, never, translate

PAGE = "# Keys\n\nKeep the key\nsafe.\n\n```sh\nmake clean\n```\n\nRead [this](one.md).\n\nLock it.\n"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def listed(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def page(tmp_path):
    source, out = write(tmp_path, "a.md", PAGE), tmp_path / "a.ru.md"
    translate(source, StandIn())
    return source, out


def test_a_folder_is_mirrored_for_each_language_in_one_call(tmp_path):
    files = {
        "a.md": PAGE,
        "deep/b.txt": "Open",
        "c.pot": po('msgid "Go"\nmsgstr ""\n', ""),
        "logo.png": "PNG",
    }
    files |= {".git/x.txt": "No", "de.po": po("", "de"), "package.json": "[1]"}
    for name, content in files.items():
        write(tmp_path / "docs", name, content)
    out, pairs = tmp_path / "docs/site/{lang}", ["en-ru", "en-pt_BR"]
    done = translate(tmp_path / "docs", system := StandIn(), out, pairs)
    expected = [f"{code}/{name}" for code in ("pt_BR", "ru") for name in ("a.md", "c.po", "deep/b.txt")]
    assert (listed(tmp_path / "docs/site"), len(system.calls), len(done.notes)) == (expected, 1, 2)
    times = [path.stat().st_mtime_ns for path in (tmp_path / "docs/site").rglob("*")]
    assert len(translate(tmp_path / "docs", never, out, pairs).files) == 6
    assert [path.stat().st_mtime_ns for path in (tmp_path / "docs/site").rglob("*")] == times


def test_translations_in_a_folder_are_not_taken_for_sources(tmp_path):
    sources = ["en/a.txt", "staff/it/b.txt", "how-to.txt", "notes.txt", "values/c.txt"]
    for name in [*sources, "de/a.txt", "notes_pt_BR.txt", "values-zh-rTW/c.txt"]:
        write(tmp_path / "docs", name, "Open")
    assert len(translate(tmp_path / "docs", StandIn()).files) == len(sources)
    assert len(translate(tmp_path / "docs", never).files) == len(sources)


def test_a_translation_can_be_the_source_of_another(tmp_path):
    write(tmp_path, "en/a.txt", "Open")
    translate(tmp_path / "en", StandIn(), tmp_path / "ru")
    translate(tmp_path / "ru", StandIn(), tmp_path / "uk", ["ru-uk"])
    assert (tmp_path / "uk/a.txt").read_text() == "Я Я Open"


def test_one_bad_file_costs_one_file(tmp_path):
    write(tmp_path, "docs/a.txt", "Open")
    write(tmp_path, "docs/b.txt", "Ключ", "cp1251")
    write(tmp_path, "docs/c.txt", "Open")
    write(tmp_path, "docs/caf\udce9.txt", "Open")
    write(tmp_path, "ru/c.txt", "Mine")
    done = translate(tmp_path / "docs", StandIn(), tmp_path / "ru")
    assert (len(done.files), len(done.refused), (tmp_path / "ru/c.txt").read_text()) == (1, 2, "Mine")


def test_a_second_run_asks_only_for_what_changed_and_keeps_edits(page):
    source, out = page
    edit(out, "Я Keep the key safe.", "Берегите *ключ*.")
    edit(source, "# Keys\n", "# Keys\n\nFirst.\n")
    edit(source, "one.md", "two.md")
    translate(source, system := StandIn())
    assert system.sources == ["First.", "Read <g1>this</g1>."]
    edit(source, "Lock it.", "Shut it.")
    assert not translate(source, system := StandIn()).notes
    assert system.sources == ["Shut it."]
    assert all(part in out.read_text() for part in ("Берегите *ключ*.", "two.md", "Я First.", "Я Shut it."))
    assert out.read_text().count("keys") == 1


def test_an_edit_whose_source_changed_is_kept_in_a_copy(page):
    source, out = page
    edit(out, "Я Lock it.", "Заприте.")
    before = out.read_text()
    edit(source, "Lock it.", "Never lock it.")
    done = translate(source, StandIn())
    assert "Я Never lock it." in out.read_text()
    assert (out.parent / done.notes[0].rpartition(" in ")[2]).read_text() == before


@pytest.mark.parametrize(("old", "new"), [("make clean", "make все"), ("Я Lock it.", "Раз.\n\nДва.")])
def test_an_edit_outside_the_sentences_is_never_overwritten(page, old, new):
    source, out = page
    edit(out, old, new)
    translate(source, never)
    edit(source, "Lock", "Shut")
    with pytest.raises(InputError, match="--force"):
        translate(source, never)
    assert new in out.read_text()
    assert translate(source, StandIn(), force=True).notes
    assert new not in out.read_text()


def test_force_redoes_drafts_and_another_system_does_not(page):
    source, out = page
    assert "--force" in translate(source, never, model="other").notes[0]
    assert not translate(source, StandIn({"Lock it.": "Заприте."}), force=True).notes
    translate(source, StandIn({"Lock it.": Draft("")}), force=True)
    assert "Заприте." in out.read_text()


@pytest.mark.parametrize(
    ("name", "content"), [("a.properties", "a=Hi %s\n"), ("a.po", po('msgid "Hi %s"\nmsgstr ""\n'))]
)
def test_a_broken_draft_is_listed_and_not_asked_of_the_same_system_again(tmp_path, name, content):
    source = write(tmp_path, name, content)
    first = translate(source, StandIn({"Hi %s": Draft("=Привет", faults=(BROKEN,))}))
    written = (tmp_path / first.files[0].out).read_text()
    again = translate(source, never, endpoint="elsewhere")
    with (tmp_path / again.review_list).open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert "Hi %s" in written.splitlines()[int(row["line"]) - 1]
    assert (row["source"], row["translation"], row["faults"]) == ("Hi %s", "'=Привет", "placeholders differ")
    assert (tmp_path / first.files[0].out).read_text() == written
    assert translate(source, StandIn(), model="other").review_list is None


def test_only_a_segment_that_got_no_answer_is_asked_again(page):
    source, _ = page
    edit(source, "Lock it.", "Refused.\n\nMumbled.")
    answers = {"Refused.": Draft("", faults=(CUT_OFF,)), "Mumbled.": Draft("", faults=(CUT_OFF,), raw="Hm")}
    translate(source, StandIn(answers))
    for _ in range(2):
        translate(source, system := StandIn(answers))
        assert system.sources == ["Refused."]


def test_an_edit_saved_while_the_model_works_is_kept(page):
    source, out = page
    edit(source, "Lock it.", "Shut it.")

    def slow(asked):
        edit(out, "Я Keep the key safe.", "Берегите ключ.")
        return StandIn()(asked)

    translate(source, slow)
    assert all(part in out.read_text() for part in ("Берегите ключ.", "Я Shut it."))


def test_only_secmts_own_file_is_replaced_by_another_files_translation(tmp_path):
    one, two, out = (
        write(tmp_path, "1.txt", "One"),
        write(tmp_path, "2.txt", "Two"),
        write(tmp_path, "o.txt", ""),
    )
    translate(one, StandIn(), out)
    translate(two, StandIn(), out)
    edit(out, "Я Two", "Два")
    translate(two, never, out)
    with pytest.raises(InputError, match="--force"):
        translate(one, never, out)


def test_permissions_and_links_are_kept(tmp_path):
    source, real = write(tmp_path, "a.txt", "Open"), write(tmp_path, "real.txt", "Mine")
    real.chmod(0o640)
    (tmp_path / "link.txt").symlink_to(real)
    translate(source, StandIn(), tmp_path / "link.txt", force=True)
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("Я Open", 0o640)


def test_nothing_in_use_is_replaced_even_by_force(tmp_path, artifacts):
    source, corpus = write(tmp_path, "a.txt", "Open"), write(tmp_path, "memory.jsonl", "{}")
    glossary, stored = write(tmp_path, "terms.txt", "en\tru"), write(artifacts, "corpora/acme.corpus", "x")
    (tmp_path / "link.txt").symlink_to(source)
    (tmp_path / "hard.txt").hardlink_to(glossary)
    outs = [
        source,
        corpus,
        glossary,
        stored,
        tmp_path / "link.txt",
        tmp_path / "hard.txt",
        artifacts / "runs/a/b.txt",
    ]
    for out in [*outs, source / "b.txt", tmp_path / "b.po"]:
        with pytest.raises(InputError, match="--out"):
            translate(source, never, out, force=True, corpus=str(corpus), glossary=str(glossary))


def test_two_directions_cannot_share_an_output(tmp_path):
    with pytest.raises(InputError, match=r"\{lang\}"):
        translate(write(tmp_path, "a.txt", "Open"), never, tmp_path / "b.txt", ["en-ru", "en-de"])
    with pytest.raises(InputError, match=r"\{lang\}"):
        translate([], never, None, ["en-ru", "en-de"], text=b"Open")


def test_write_own_replaces_only_what_it_wrote(tmp_path):
    path = tmp_path / "list.csv"
    write_own(path, b"one")
    write_own(path, b"two")
    path.write_bytes(b"mine")
    with pytest.raises(InputError, match="--force"):
        write_own(path, b"three")
    write_own(path, b"three", force=True)
    assert path.read_bytes() == b"three"
