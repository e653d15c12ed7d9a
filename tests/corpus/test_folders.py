import json

import pytest

from secmt.errors import InputError
from secmt_app.cli import main
from tests.formats.samples import po, read, texts, write

CONTENT = {
    "properties": "other=\nopen={}\n",
    "json": '{{"menu": {{"open": "{}"}}}}',
    "arb": '{{"open": "{}"}}',
    "xml": '<resources><string name="open">{}</string></resources>',
    "md": "# {}\n",
    "html": "<p>{}</p>",
    "txt": "{}\n",
}


def twins(folder, *names):
    return [
        write(folder, name, CONTENT.get(name.rpartition(".")[2], "{}").format(text))
        for name, text in zip(names, ("Open", "Abrir"), strict=True)
    ]


@pytest.mark.parametrize(
    ("source", "translation", "language"),
    [
        ("strings.properties", "strings_pt_BR.properties", "pt_BR"),
        ("locales/en.json", "locales/es.json", "es"),
        ("_locales/en/messages.json", "_locales/pt_BR/messages.json", "pt_BR"),
        ("app_en.arb", "app_es.arb", "es"),
        ("res/values/strings.xml", "res/values-pt-rBR/strings.xml", "pt_BR"),
        ("res/values/strings.xml", "res/values-b+es+419/strings.xml", "es_419"),
        ("README.md", "README.es.md", "es"),
        ("docs/try-it.md", "docs/es/try-it.md", "es"),
        ("Guide/a.html", "Guide-es/a.html", "es"),
        ("en/a.txt", "es/a.txt", "es"),
        ("train.en", "train.es", "es"),
    ],
)
def test_twins_are_found_in_a_folder_by_their_names(tmp_path, source, translation, language):
    twins(tmp_path / "de", source, translation)
    (row,) = texts(tmp_path / "de")
    assert [(code, text.strip()) for code, text in row.items()] == [("en", "Open"), (language, "Abrir")]


def test_twins_in_two_folders_or_with_no_language_in_their_names(tmp_path):
    expected = [{"en": "Open", "es": "Abrir"}]
    twins(tmp_path, "docs/a/b.md", "site/es/a/b.md")
    assert texts(tmp_path / "docs", tmp_path / "site/es") == expected
    assert texts(tmp_path / "docs", tmp_path / "site") == expected
    paths = twins(tmp_path, "first.md", "second.md")
    assert texts(*paths, languages=["en", "es"]) == expected
    assert texts(*paths, labels={"first.md": "en", "second.md": "es"}) == expected
    with pytest.raises(InputError, match="no twin"):
        read(*paths)


def test_the_source_is_asked_for_when_no_file_is_in_english(tmp_path):
    twins(tmp_path, "fr.json", "es.json")
    with pytest.raises(InputError, match="--map source="):
        read(tmp_path)
    assert read(tmp_path, labels={"source": "fr"}).corpus.languages == ("fr", "es")


def test_a_section_that_differs_is_left_out_and_shifts_nothing(tmp_path):
    write(tmp_path, "a.md", "# Keys\n\nMake one.\n\nKeep it safe.\n\n# Help\n\nAsk us.\n")
    write(tmp_path, "a.es.md", "# Claves\n\nGuárdela bien.\n\n# Ayuda\n\nPregúntenos.\n")
    pairs = {row["en"]: row["es"] for row in texts(tmp_path)}
    assert (pairs["Ask us."], "Make one." in pairs) == ("Pregúntenos.", False)


def test_a_folder_may_hold_anything_else(tmp_path):
    catalogue = write(tmp_path, "po/ru.po", po('msgid "Open"\nmsgstr "Открыть"\n'))
    write(tmp_path, ".git/ru.po", po('msgid "Hidden"\nmsgstr "Скрыт"\n'))
    for name, content in {
        "a.ts": "let a;",
        "package.json": json.dumps({"n": 1}),
        "b.csv": "x,y\n1,2",
    }.items():
        write(tmp_path, name, content)
    (tmp_path / "loop").symlink_to(tmp_path)
    result = read(tmp_path, catalogue)
    assert (result.read, [each.texts["ru"] for each in result.corpus.segments]) == (1, ["Открыть"])
    assert all(name in result.notes[0] for name in ("a.ts", "package.json", "b.csv"))


def test_a_real_catalogue_and_its_twin(formats):
    rows = texts(formats / "cryptomator")
    assert len(rows) > 400
    assert {"en": "Cancel", "de": "Abbrechen"} in rows


def test_too_large_a_test_size_is_refused_before_anything_is_read(capsys):
    assert main(["corpus", "import", "missing.tmx", "--name", "mine", "--test-size", "50001"]) == 2
    assert "50,000" in capsys.readouterr().err


def test_a_twin_that_is_mostly_a_copy_gives_only_what_was_translated(tmp_path):
    write(tmp_path, "a.properties", "a=Open\nb=Cancel\nc=Next\n")
    write(tmp_path, "a_es.properties", "a=Abrir\nb=Cancel\nc=Next\n")
    assert texts(tmp_path) == [{"en": "Open", "es": "Abrir"}]


def test_a_qt_catalogue_is_from_english_unless_it_says_otherwise(formats):
    corpus = read(formats / "keepassxc").corpus
    assert (corpus.languages, len(corpus.segments) > 1000) == (("en", "ru"), True)
