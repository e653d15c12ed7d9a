import io
import tempfile

import pytest

from secmt_app.cli import main
from tests import tiny
from tests.formats.samples import write


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [*tiny.short_rows(30), {"en": "Key", "es": "Clave", "ru": "Ключ"}]
    return [
        "translate",
        "--mode",
        "memory",
        "--corpus",
        str(tiny.write_corpus(tmp_path / "memory.jsonl", rows)),
    ]


def test_a_folder_into_two_languages_and_strict(command, tmp_path, capsys):
    write(tmp_path, "docs/a.md", "Key\n\nZebras never forget passphrases.\n")
    command += ["docs", "--pair", "en-es", "--pair", "en-ru", "--out", "site/{lang}"]
    assert (main(command), main([*command, "--strict"])) == (0, 1)
    out, errors = capsys.readouterr()
    assert out.split() == ["site/es/a.md", "site/ru/a.md"] * 2
    assert all(part in errors for part in ("2 from the memory", "2 translated already", "review.csv"))
    assert (tmp_path / "site/ru/a.md").read_text() == "Ключ\n\nZebras never forget passphrases.\n"


def test_standard_input_is_never_put_in_a_file(command, tmp_path, monkeypatch, capsys):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    modified = (tmp_path / "temporary").stat().st_mtime_ns
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Key\n")))
    assert main([*command, "--pair", "en-es", "--strict"]) == 0
    assert (capsys.readouterr().out, (tmp_path / "temporary").stat().st_mtime_ns) == ("Clave\n", modified)


@pytest.mark.parametrize("option", ["--out", "--glossary", "--corpus"])
def test_an_option_given_twice_is_refused(option, capsys):
    with pytest.raises(SystemExit):
        main(["translate", "--pair", "en-es", option, "one", option, "two"])
    assert option in capsys.readouterr().err.splitlines()[-1]
