import shutil

import pytest

from secmt.common.languages import Pair
from secmt.config.plan import Plan
from secmt.config.requests import SystemChoice, TranslateFile, TranslateTexts
from secmt.corpus.memory import Memory
from secmt.errors import InputError, SecmtError
from secmt.events import ignore
from secmt.report import write_report
from secmt.services.translate import Desk
from tests import tiny
from tests.study.command import secmt

MODES = tuple(mode for mode in Plan().modes if mode != "memory")


def test_every_system_of_a_run_translates_as_it_was_scored(study, tmp_path, monkeypatch):
    glossary = tmp_path / "terms.csv"
    glossary.write_text("en,es\nthe,el\nis,es\n")
    run = study(
        modes=MODES, protocols=("corrected", "thesis"), glossary=str(glossary), seed=5, shots=2, limit=2
    )
    write_report(run)
    glossary.unlink()
    monkeypatch.setattr(Memory, "exact", lambda memory, text: None)
    desk, rows = Desk(ignore), run.translations()
    assert any(row.terms for row in rows)
    for row in rows:
        system = desk._ready(SystemChoice(run="run", mode=row.mode, protocol=row.protocol), Pair("en", "es"))
        (draft,) = system.translate([row.source])
        assert (draft.text, draft.review == "cut off") == (row.translation, row.stop == "length")


def test_a_model_that_changed_since_it_was_scored_is_refused(study, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    write_report(study(models=(str(folder),)))
    tiny.make_model(folder, seed=1)
    with pytest.raises(SecmtError, match="has changed since it was scored"):
        Desk(ignore).texts(TranslateTexts(SystemChoice(run="run"), "en-es", ["Something new."]))


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({}, "Say which system"),
        ({"model": "smol", "mode": "qlora"}, "needs an adapter"),
        ({"model": "smol", "mode": "retrieval"}, "examples from a corpus"),
    ],
)
def test_an_incomplete_choice_says_what_it_lacks(choice, cause):
    with pytest.raises(InputError, match=cause):
        Desk(ignore).texts(TranslateTexts(SystemChoice(**choice), "en-es", ["Hello."]))


def test_standard_input_keeps_its_lines_and_lists_those_for_review(tiny_model, small_corpus):
    known = tiny.short_rows(1)[0]
    options = ["--pair", "en_US-es", "--model", tiny_model, "--corpus", small_corpus]
    status, out, errors = secmt("translate", *options, text=f"  {known['en']}\n\nOpen %s now.\n")
    assert status == 0
    assert out.split("\n")[:2] == [f"  {known['es']}", ""]
    assert out.count("\n") == 3
    assert "1 from the memory" in errors
    assert "line 3:" in errors


def test_a_translated_file_leaves_none_of_its_text_in_the_store(tiny_model, tmp_path, artifacts):
    (tmp_path / "secret.txt").write_text("Keep this to yourself.\n")
    done = Desk(ignore).file(
        TranslateFile(SystemChoice(model=str(tiny_model)), "en-es", str(tmp_path / "secret.txt"))
    )
    assert done.tally.translated == 1
    assert not [path for path in artifacts.rglob("*") if path.is_file()]


def test_an_exact_match_with_several_translations_is_for_review(tmp_path):
    rows = [*tiny.short_rows(30), {"en": "Key", "es": "Clave"}, {"en": "Key", "es": "Tecla"}]
    choice = SystemChoice(mode="memory", corpus=str(tiny.write_corpus(tmp_path / "memory.jsonl", rows)))
    (tmp_path / "in.po").write_text('msgid "Key"\nmsgstr ""\n')
    done = Desk(ignore).file(TranslateFile(choice, "en-es", str(tmp_path / "in.po")))
    assert done.tally.for_review == {"the memory has several translations": 1}
    assert '#, fuzzy\nmsgid "Key"' in (tmp_path / "in.es.po").read_text()
