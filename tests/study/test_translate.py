import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import polib
import pytest

from secmt import Translator
from secmt.config.modes import modes
from secmt.config.requests import SystemChoice, TranslateFiles, TranslateTexts
from secmt.corpus.memory import Memory
from secmt.errors import InputError, SecmtError
from secmt.events import ignore
from secmt.services.report import write_report
from secmt.services.translate import TranslationService
from secmt.settings import read_settings
from tests import tiny
from tests.study.command import secmt

MODES = tuple(mode for mode in modes() if mode != "memory")


def test_every_system_of_a_run_translates_as_it_was_scored(study, tmp_path, monkeypatch):
    glossary = tmp_path / "terms.csv"
    glossary.write_text("en,es\nthe,el\nis,es\n")
    run = study(
        modes=MODES, protocols=("corrected", "thesis"), glossary=str(glossary), seed=5, shots=2, limit=2
    )
    write_report(run)
    glossary.unlink()
    monkeypatch.setattr(Memory, "exact", lambda memory, text: None)
    service, rows = TranslationService(read_settings()), run.translations()
    assert any(row.terms for row in rows)
    for row in rows:
        choice = SystemChoice(run="run", mode=row.mode, protocol=row.protocol)
        (draft,) = service.texts(TranslateTexts(choice, "en-es", [row.source]), ignore).drafts
        assert (draft.text, draft.faults) == (row.translation, row.faults)


def test_a_run_scores_what_the_translate_command_gives(tiny_model, tmp_path):
    """A run's own test sentences are in its memory, so the winner of a twin with other ones translates."""
    long_text = " ".join(f"Rotate key number {number} before %s expires." for number in range(45))
    sources = ["Open %s in {folder} with <b>care</b>.", long_text]
    training = [row | {"split": "train"} for row in tiny.short_rows(30)]
    for name, tests in {"scored": sources, "twin": ["Quite another thing."]}.items():
        rows = [{"en": text, "es": f"Número {len(text)}", "split": "test"} for text in tests]
        corpus = tiny.write_corpus(tmp_path / f"{name}.jsonl", training + rows)
        options = ["--model", tiny_model, "--mode", "retrieval", "--pair", "en-es", "--name", name]
        assert secmt("run", "--corpus", corpus, *options)[0] == 0
    lines = (tmp_path / "artifacts/runs/scored/translations.jsonl").read_text("utf-8").splitlines()
    scored = {row["source"]: row for row in map(json.loads, lines)}
    (tmp_path / "in.po").write_text("".join(f'msgid "{text}"\nmsgstr ""\n\n' for text in sources))
    assert secmt("translate", tmp_path / "in.po", "--pair", "en-es", "--run", "twin")[0] == 0
    for entry in polib.pofile(tmp_path / "in.es.po"):
        row = scored.pop(entry.msgid)
        assert entry.msgstr == row["translation"] or polib.escape(row["translation"]) in entry.tcomment
        assert row["translation"] and all(fault["kind"] in entry.tcomment for fault in row["faults"])
        assert "placeholders" in entry.tcomment
    assert not scored


def test_threads_that_share_a_translator_get_their_own_translations(small_corpus):
    rows = tiny.short_rows(60) * 4
    with Translator("en-es", mode="memory", corpus=small_corpus) as translator, ThreadPoolExecutor(4) as pool:
        drafts = list(pool.map(translator.translate, [row["en"] for row in rows]))
    assert [draft.text for (draft,) in drafts] == [row["es"] for row in rows]


def test_a_model_that_changed_since_it_was_scored_is_refused(study, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    write_report(study(models=(str(folder),)))
    tiny.make_model(folder, seed=1)
    with pytest.raises(SecmtError, match="has changed since it was scored"):
        TranslationService(read_settings()).texts(
            TranslateTexts(SystemChoice(run="run"), "en-es", ["Something new."]), ignore
        )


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
        TranslationService(read_settings()).texts(
            TranslateTexts(SystemChoice(**choice), "en-es", ["Hello."]), ignore
        )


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
    done = TranslationService(read_settings()).files(
        TranslateFiles(SystemChoice(model=str(tiny_model)), ["en-es"], [str(tmp_path / "secret.txt")]), ignore
    )
    assert done.files[0].tally.translated == 1
    assert not [path for path in (artifacts / "store").rglob("*") if path.is_file()]


def test_an_exact_match_with_several_translations_is_for_review(tmp_path):
    rows = [*tiny.short_rows(30), {"en": "Key", "es": "Clave"}, {"en": "Key", "es": "Tecla"}]
    choice = SystemChoice(mode="memory", corpus=str(tiny.write_corpus(tmp_path / "memory.jsonl", rows)))
    (tmp_path / "in.po").write_text('msgid "Key"\nmsgstr ""\n')
    done = TranslationService(read_settings()).files(
        TranslateFiles(choice, ["en-es"], [str(tmp_path / "in.po")]), ignore
    )
    assert done.files[0].tally.for_review == {"the memory has several translations": 1}
    assert '#, fuzzy\nmsgid "Key"' in (tmp_path / "in.es.po").read_text()
