"""Seeds, and what becomes of a run afterwards: moving it, and cleaning the store."""

import shutil

import pytest

from secmt.config.requests import SystemChoice, TranslateTexts
from secmt.errors import InputError
from secmt.events import ignore
from secmt.pipeline.cache import scratch_folder
from secmt.services.clean import clean
from secmt.services.report import write_report
from secmt.services.translate import TranslationService
from secmt.settings import read_settings


def translate(**choice):
    request = TranslateTexts(SystemChoice(**choice), "en-es", ["Something new."])
    return TranslationService(read_settings()).texts(request, ignore).drafts


def test_only_modes_that_a_seed_affects_are_repeated(study):
    run = study(modes=("zero-shot", "one-shot", "qlora"), seed=3, more_seeds=(4,), limit=2)
    jobs = run.manifest().jobs
    assert [job.seed for job in jobs] == [None, 3, 4, 3, 4]
    assert jobs[3].adapter != jobs[4].adapter
    alone = study(modes=("one-shot", "qlora"), seed=4, limit=2, name="alone")
    assert alone.generated == 0
    assert [row.raw for row in run.translations() if row.seed == 4] == [
        row.raw for row in alone.translations()
    ]


def test_a_run_and_its_model_can_be_moved(study, tiny_model, tmp_path, monkeypatch):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    write_report(run := study(models=(str(model),), modes=("qlora",), limit=1))
    before = translate(run="run")
    shutil.copytree(run.folder, tmp_path / "elsewhere/runs/run")
    monkeypatch.setenv("SECMT_ARTIFACTS", str(tmp_path / "elsewhere"))
    moved = model.rename(tmp_path / "renamed")
    with pytest.raises(InputError, match="new folder as --model"):
        translate(run="run")
    assert translate(run="run", model=str(moved)) == before


def test_clean_frees_what_only_a_deleted_run_needed(study, artifacts):
    kept, deleted = (study(modes=("qlora",), limit=1, steps=steps, name=f"run{steps}") for steps in (1, 2))
    assert kept.corpus_path.samefile(deleted.corpus_path)
    assert {each.path.parent.name for each in clean(dry_run=False)} == {"indexes"}
    shutil.rmtree(deleted.folder)
    scratch_folder("a file").mkdir()
    listed = clean(dry_run=True)
    assert len(listed) == 3 and all(each.path.exists() for each in listed)
    assert clean(dry_run=False) == listed
    assert not any(each.path.exists() for each in listed)
    assert study(modes=("qlora",), limit=1, steps=1, name="run1").generated == 0
    shutil.rmtree(kept.folder)
    clean(dry_run=False)
    assert not [path for path in (artifacts / "store").rglob("[!.]*") if path.is_file()]
