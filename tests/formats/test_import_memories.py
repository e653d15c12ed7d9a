import subprocess

import pytest

from secmt.corpus.catalog import load_corpus
from secmt.corpus.jsonl import write_corpus
from secmt.errors import InputError
from secmt_app.cli import main
from tests.formats.samples import ROWS, TEXTS, escaped, po, read, table, texts, tmx, write, xliff1, xliff2

CATALOGUE = """msgid "Open"
msgstr "Открыть"

#, fuzzy
msgid "Close"
msgstr "Открыть"

msgid "Save"
msgstr ""

msgid "%d key"
msgid_plural "%d keys"
msgstr[0] "%d ключ"
msgstr[1] "%d ключа"
msgstr[2] "%d ключей"

#~ msgid "Old"
#~ msgstr "Старый"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tmx_whatever_the_order_and_spelling_of_its_languages(tmp_path, encoding):
    tags = ["en-US", "EN_us", "en"]
    units = [{"ru-RU": ru, tags[n % 3]: en} for n, (en, ru) in enumerate(ROWS)]
    result = read(write(tmp_path, "a.tmx", tmx(escaped(units)), encoding))
    assert result.corpus.languages == ("en", "ru")
    assert [segment.texts for segment in result.corpus.segments] == TEXTS


def test_two_regions_need_a_choice(tmp_path):
    path = write(
        tmp_path, "a.tmx", tmx([{"en": "screen", "pt-BR": "tela"}, {"en": "file", "pt-PT": "ficheiro"}])
    )
    with pytest.raises(InputError, match=r"pt_BR and pt_PT.*--languages en,pt_BR.*--map pt_PT=pt_BR"):
        read(path)
    assert read(path, languages=["en", "pt_BR"]).corpus.dropped == {"not in the chosen languages": 1}
    assert read(path, labels={"pt_PT": "pt_BR"}).corpus.languages == ("en", "pt_BR")
    assert read(path, languages=["en", "pt_BR", "pt_PT"]).corpus.languages == ("en", "pt_BR", "pt_PT")
    with pytest.raises(InputError, match="no text in de"):
        read(path, languages=["en", "de"])


@pytest.mark.parametrize("entity", ['"key"', 'SYSTEM "secret.txt"', None])
def test_an_entity_is_never_expanded(tmp_path, monkeypatch, entity):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "secret.txt", "key")
    write(tmp_path, "own.dtd", '<!ENTITY e "key">')
    prologue = f"<!DOCTYPE tmx [<!ENTITY e {entity}>]>" if entity else '<!DOCTYPE tmx SYSTEM "own.dtd">'
    with pytest.raises(InputError, match="never expanded"):
        read(write(tmp_path, "a.tmx", tmx([{"en": "a &e;", "ru": "ключ"}], prologue)))


def test_a_file_past_the_limit_is_not_opened(tmp_path):
    with (tmp_path / "a.tmx").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path / "a.tmx")


def test_po_and_mo_give_the_checked_messages(tmp_path):
    path = write(tmp_path, "a.po", po(CATALOGUE, charset="KOI8-R"), "koi8-r")
    subprocess.run(["msgfmt", "-o", tmp_path / "a.mo", path], check=True)
    expected = {"Open": "Открыть", "%d key": "%d ключ", "%d keys": "%d ключей"}
    for each in (path, tmp_path / "a.mo"):
        assert {row["en"]: row["ru"] for row in texts(each)} == expected
    assert read(path).corpus.dropped == {"fuzzy or not reviewed": 1, "no translation": 1, "obsolete": 1}


def test_a_catalogue_with_no_language_takes_it_from_its_place_or_an_option(tmp_path):
    content = po(CATALOGUE, language="")
    assert read(write(tmp_path, "ru/LC_MESSAGES/a.po", content)).corpus.languages == ("en", "ru")
    path = write(tmp_path, "messages.po", content)
    with pytest.raises(InputError, match=r"--map '.*messages\.po=LANGUAGE'"):
        read(path)
    assert read(path, labels={"messages.po": "ru", "source": "de"}).corpus.languages == ("de", "ru")


def test_files_join_on_source_and_context(tmp_path):
    russian = write(tmp_path, "ru.po", po('msgctxt "state"\nmsgid "Open"\nmsgstr "Открыт"\n\n' + CATALOGUE))
    spanish = write(tmp_path, "es.csv", "en,es\nOpen ,Abrir\nLock,Bloquear\n")
    rows = texts(russian, spanish)
    assert [(row.get("ru"), row.get("es")) for row in rows if "Open" in row["en"]] == [
        ("Открыт", None),
        ("Открыть", "Abrir"),
    ]
    corpus = read(russian, spanish, languages=["es", "ru"]).corpus
    assert (corpus.languages, len(corpus.segments)) == (("es", "ru"), 1)


def test_xliff_gives_the_checked_units(tmp_path):
    first = xliff1("""
      <trans-unit id="1"><source>Open</source><target state="final">Открыть</target>
        <alt-trans><source>Shut</source><target>Закрыть</target></alt-trans></trans-unit>
      <trans-unit id="2"><source>Save</source><target state="needs-l10n">Спасти</target></trans-unit>
      <group translate="no"><trans-unit id="3"><source>Acme</source><target>Acme</target></trans-unit></group>
      <trans-unit id="4"><source>Yes. No.</source>
        <seg-source><mrk mtype="seg" mid="1">Yes.</mrk> <mrk mtype="seg" mid="2">No.</mrk></seg-source>
        <target><mrk mtype="seg" mid="1">Да.</mrk> <mrk mtype="seg" mid="2"/></target></trans-unit>""")
    second = xliff2("""<unit id="1">
      <segment state="reviewed"><source>Lock</source><target>Замок</target></segment>
      <segment state="initial"><source>Key</source><target>Key</target></segment></unit>""")
    corpus = read(write(tmp_path, "a.xlf", first), write(tmp_path, "b.xliff", second)).corpus
    assert [segment.texts["ru"] for segment in corpus.segments] == ["Открыть", "Да.", "Замок"]
    assert corpus.dropped == {
        "fuzzy or not reviewed": 1,
        "stand-in for a translation": 1,
        "not to be translated": 1,
        "no translation": 1,
    }


@pytest.mark.parametrize(
    "names",
    [
        ("a.en", "a.ru"),
        ("x.en-ru.en", "x.en-ru.ru"),
        ("a_en-US.txt", "a_ru.txt"),
        ("english.txt", "russian.txt"),
        ("en_a.txt", "ru_a.txt"),
        ("en/guide.txt", "ru/guide.txt"),
    ],
)
def test_aligned_lines_take_their_languages_from_their_names(tmp_path, names):
    paths = [
        write(tmp_path, name, "\r\n".join(row[n] for row in ROWS) + "\n" * n * 3)
        for n, name in enumerate(names)
    ]
    assert [{code: text.strip() for code, text in row.items()} for row in texts(*paths)] == TEXTS


def test_aligned_lines_in_doubt(tmp_path):
    one, two = write(tmp_path, "one.txt", "key\nlock\n"), write(tmp_path, "two.txt", "ключ\n")
    with pytest.raises(InputError, match="--languages"):
        read(one, two)
    with pytest.raises(InputError, match=r"one\.txt has 2, .*two\.txt has 1"):
        read(one, two, languages=["en", "ru"])


def test_several_sets_of_aligned_lines(tmp_path):
    files = {"a.en": "key", "b.en": "lock", "a.ru": "ключ", "b.ru": "замок"}
    paths = [write(tmp_path, name, text) for name, text in files.items()]
    assert texts(*paths) == [{"en": "key", "ru": "ключ"}, {"en": "lock", "ru": "замок"}]


def test_the_command_stores_a_corpus_and_accounts_for_it(tmp_path, capsys):
    path = write(tmp_path, "a.csv", table([("en", "ru"), *ROWS, ROWS[0], ("Alone", "")]))
    command = ["corpus", "import", str(path), "--name", "mine"]
    assert main(command) == 0
    output = capsys.readouterr().out
    assert all(
        line in output for line in ("13 read", "1 dropped: duplicate", "1 dropped: no translation", "11 kept")
    )
    assert [segment.texts for segment in load_corpus("mine").segments] == TEXTS
    assert (main(command), main([*command, "--replace"])) == (2, 0)
    assert main([*command[:-1], "../x"]) == 2


def test_an_export_comes_back_with_its_split_and_origin(tmp_path):
    sample = load_corpus("sample")
    write_corpus(sample, tmp_path / "a.jsonl")
    assert main(["corpus", "import", str(tmp_path / "a.jsonl"), "--name", "again"]) == 0
    again = load_corpus("again")
    assert [(s.texts, s.split) for s in again.segments] == [(s.texts, s.split) for s in sample.segments]
    assert again.model_written


def test_a_language_that_a_given_split_leaves_untested_is_named(tmp_path, capsys):
    write_corpus(load_corpus("sample"), tmp_path / "a.jsonl")
    files = [str(tmp_path / "a.jsonl"), str(write(tmp_path, "b.csv", table([("en", "uk"), *ROWS])))]
    assert main(["corpus", "import", *files, "--name", "kept"]) == 0
    assert "No test segment is in uk" in capsys.readouterr().out
    assert main(["corpus", "import", *files, "--name", "anew", "--test-size", "60"]) == 0
    assert "No test segment" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "languages", "count"),
    [
        ("ImportTest1A.tmx", [], 2),
        ("ImportTest1D.tmx", ["en_US", "en_GB"], 3),
        ("ImportTest1F.tmx", ["en_US", "en_GB"], 3),
        ("ImportTest1J_many.tmx", ["en_US", "es"], 1),
        ("ImportTest1L.tmx", ["en_US", "fr"], 1),
        ("ImportTest2A.tmx", [], 7),
        ("en-US_en-GB_fr_sr.tmx", ["en_GB", "sr"], 1),
        ("test-match-stat-en-ca.tmx", [], 259),
        ("ex.9.5.xlf", ["en", "fr"], 1),
        ("file-XLIFFFilter-tags.xlf", [], 10),
    ],
)
def test_public_samples(formats, name, languages, count):
    assert len(texts(formats / name, languages=languages)) == count


def test_public_samples_are_read_by_language_and_without_native_code(formats):
    rows = texts(formats / "ImportTest1C.tmx", languages=["en_GB", "ja"])
    assert [("UK" in row["en_GB"], "Japanese" in row["ja"]) for row in rows] == [(True, True)] * 3
    tagged = texts(formats / "ImportTest2A.tmx")
    assert "<g2>chat</g2> <g1>noir</g1>" in tagged[0]["fr_CA"]
    assert not any("<b>" in text or "img" in text for row in tagged for text in row.values())


def test_messages_that_an_mo_file_hides_are_counted(tmp_path):
    hidden = '\n#, c-format\nmsgid "%<PRIu64> bytes"\nmsgstr "%<PRIu64> байт"\n'
    subprocess.run(
        ["msgfmt", "-o", tmp_path / "a.mo", write(tmp_path, "a.po", po(CATALOGUE + hidden))], check=True
    )
    assert read(tmp_path / "a.mo").read == 4


def installed(folder, locale, header):
    content = f'msgid ""\nmsgstr "Language: {header}\\n"\n\nmsgid "Open"\nmsgstr "{locale}"\n'
    return write(folder, f"{locale}/LC_MESSAGES/a.po", content)


def test_a_catalogue_in_its_source_language_is_left_out_among_others(tmp_path):
    quoted = installed(tmp_path, "en@boldquot", "en@boldquot")
    result = read(quoted, installed(tmp_path, "ru", "ru"))
    assert [segment.texts for segment in result.corpus.segments] == [{"en": "Open", "ru": "ru"}]
    assert str(quoted) in result.notes[0]
    with pytest.raises(InputError, match="Both sides") as refusal:
        read(quoted)
    assert f"--map '{quoted}=" in refusal.value.hint


@pytest.mark.parametrize(
    ("locale", "header", "language"),
    [
        ("sr@latin", "sr", "sr_Latn"),
        ("ta", "en_ZA", "ta"),
        ("en@shaw", "en@shaw", "en_Shaw"),
        ("sr@ije", "sr@ije", "sr_ijekavsk"),
        ("ca@valencia", "ca", "ca_valencia"),
        ("build", "ru", "ru"),
    ],
)
def test_an_installed_catalogue_is_in_the_language_of_its_folder(tmp_path, locale, header, language):
    assert read(installed(tmp_path, locale, header)).corpus.languages == ("en", language)
