import argparse
import csv

import pytest

from secmt.errors import InputError
from secmt_app.commands import check

PO = """msgid ""
msgstr "Language: {language}\\nContent-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n<5 ? 1 : 2;\\n"

#, c-format
msgid "=%d locks"
msgstr "{locks}"

msgid "%d key"
msgid_plural "%d keys"
msgstr[0] "ein Schlüssel"
msgstr[1] "{few}"
msgstr[2] "%d Schlüssel"

msgid "Later"
msgstr ""
"""
GOOD = PO.format(language="de", locks="=%d Sperren", few="%d Schlüssel")
BAD = PO.format(language="de", locks="=%s Sperren\x1b", few="Schlüssel")
XLIFF = """<xliff version="1.2">{}</xliff>"""
XLIFF_FILE = """<file source-language="en" target-language="{}"><body><trans-unit id="1" maxwidth="4"
size-unit="char"><source>Exit</source><target>{}</target></trans-unit></body></file>"""
TMX = """<tmx version="1.4"><header srclang="en"/><body><tu><tuv xml:lang="en"><seg>Use port 22.</seg></tuv>
<tuv xml:lang="de"><seg>Nimm Port 23.</seg></tuv><tuv xml:lang="fr"><seg>Port 22.</seg></tuv>
</tu></body></tmx>"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SECMT_ARTIFACTS", str(tmp_path / ".artifacts"))

    def run(files, *arguments):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content, "utf-8")
        parser = argparse.ArgumentParser()
        check.register(parser.add_subparsers())
        options = parser.parse_args(["check", *arguments])
        return options.execute(options), *capsys.readouterr()

    return run


def test_a_sound_catalogue_passes(run):
    assert run({"de.po": GOOD}, "de.po") == (
        0,
        "",
        "4 checked, 0 for review.\nNot checked: 1 with no translation found.\n",
    )


def test_faults_are_listed_with_their_lines_in_every_plural_form(run):
    status, out, _ = run({"de.po": BAD}, "de.po")
    assert status == 1
    assert [line for line in out.splitlines() if line[0] != " "] == [
        "de.po:6: error: placeholders differ (%d is missing, %s is not in the source)",
        "de.po:9: error: placeholders differ (%d is missing)",
    ]
    assert "\x1b" not in out


def test_the_review_list_is_safe_to_open_and_keeps_a_reviewers_notes(run, tmp_path):
    assert run({"de.po": BAD}, ".", "--out", "review.csv")[:2] == (1, "")
    review = tmp_path / "review.csv"
    rows = list(csv.DictReader(review.read_text("utf-8-sig").splitlines()))
    assert [(row["file"], row["source"]) for row in rows] == [("de.po", "'=%d locks"), ("de.po", "%d keys")]
    assert run({"de.po": GOOD}, ".", "--out", "review.csv")[0] == 0
    for out in ("review.csv", "de.po"):
        with pytest.raises(InputError, match=out):
            run({"review.csv": "my notes"}, "de.po", "--out", out)
    assert (review.read_text(), (tmp_path / "de.po").read_text("utf-8")) == ("my notes", GOOD)


def test_a_folder_is_checked_in_every_format_and_direction(run):
    files = {
        "a.xlf": XLIFF.format(XLIFF_FILE.format("de", "Ende") + XLIFF_FILE.format("fr", "Quitter")),
        "b.tmx": TMX,
        "c.csv": "id,en,de\nstop,The scan has stopped.,The scan has stopped.\n",
        "d/en.json": '{"hi": "Hi {{name}}"}',
        "d/de.json": '{\n"hi": "Hallo {{Name}}"}',
        "docs/en/a.md": "Read [the guide](keys.md).\n",
        "docs/de/a.md": "Lies [die Anleitung](tasten.md).\n",
        "e.po": 'msgid "cut',
        "prices.csv": "item,price\nkey,3\n",
        "notes.txt": "Nothing to check.",
    }
    status, out, summary = run(files, ".")
    found = [line.split(" (")[0] for line in out.splitlines() if line[0] != " "]
    assert status == 1 and "prices.csv" in summary
    assert sorted(found) == [
        "a.xlf:3: warning: too long",
        "b.tmx: warning: numbers differ",
        "c.csv: warning: copy of the source",
        "d/de.json:2: error: placeholders differ",
        "docs/de/a.md:1: error: tags differ",
        "e.po: warning: cannot be read",
    ]
    assert run({}, "a.xlf", "b.tmx", "--pair", "en-fr")[2].startswith("2 checked, 1 for review")


def test_a_glossary_serves_the_directions_that_it_has(run):
    files = {"de.po": GOOD, "b.tmx": TMX, "terms.csv": "en,de\nlock,Schloss\n"}
    _, out, summary = run(files, ".", "--glossary", "terms.csv")
    assert "“lock” must be “Schloss”" in out and "no terms for en-fr" in summary
    with pytest.raises(InputError, match="no language for de"):
        run({"terms.csv": "en,ru\nlock,замок\n"}, "de.po", "--glossary", "terms.csv")


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"de.po": GOOD}, ["de.po", "--pair", "en-fr"], "is in de"),
        (
            {"messages.po": GOOD.replace("Language: de", "X: y")},
            ["messages.po"],
            "does not name its languages",
        ),
        ({"de.json": '{"hi": "Hallo"}'}, ["de.json"], "is in one language"),
        ({"a.docx": "x"}, ["a.docx"], "not a kind of file"),
        ({"empty/a.txt": "x"}, ["empty"], "no translation to check"),
    ],
)
def test_checking_nothing_is_never_a_pass(run, files, arguments, message):
    with pytest.raises(InputError, match=message):
        run(files, *arguments)
