"""What the first release stored must open whole. `v1/` is frozen: never write it again.

Commit c3822c7 made it in /srv/acme, from 30 rows of the sample corpus and a model with random weights:
a corpus import, the run that `REPEAT` describes, and the files that publishing its adapter sends.
"""

import json
import shutil
from pathlib import Path

import pytest

import secmt
from secmt.config.plan import Plan
from tests.study.command import secmt as command

EVERY_MODE = (
    "zero-shot",
    "one-shot",
    "two-shot",
    "three-shot",
    "qlora",
    "retrieval",
    "qlora-retrieval",
    "memory",
)
REPEAT = (
    "run --corpus acme --model model --protocol house.toml --mode memory --mode retrieval --mode qlora "
    "--pair en-es --limit 3 --steps 2 --glossary terms.csv --name first"
)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "v1", tmp_path, dirs_exist_ok=True)
    manifest = tmp_path / "artifacts/runs/first/manifest.json"
    manifest.write_text(manifest.read_text("utf-8").replace("/srv/acme", tmp_path.as_posix()), "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    return tmp_path


def rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def chrf(results):
    return {s.system.mode: s.score for s in results.scores if (s.metric, s.pair) == ("chrF++", "all")}


def test_the_imported_corpus_opens_whole():
    assert command("corpus", "export", "acme", "--out", "again.jsonl")[0] == 0
    before, after = rows("artifacts/runs/first/corpus.jsonl"), rows("again.jsonl")
    assert len(before) == 30
    assert [{field: row[field] for field in before[0]} for row in after] == before


def test_the_results_open_and_the_run_scores_the_same_again():
    before = secmt.results("first")
    assert set(chrf(before)) == {"memory", "retrieval", "qlora"}
    assert before.best("en-es").mode == "memory"
    assert "Too few" in str(before.verdict)
    assert command("report", "first")[0] == 0
    assert chrf(secmt.results("first")) == pytest.approx(chrf(before))


def test_the_same_command_finds_every_output_and_the_adapter_in_the_store():
    def raw_outputs():
        return [
            row["raw"] for row in rows("artifacts/runs/first/translations.jsonl") if row["model"] == "model"
        ]

    before = raw_outputs()
    status, _, errors = command(*REPEAT.split())
    assert (status, errors.count("nothing to generate")) == (0, 3)
    assert "Loading" not in errors
    assert raw_outputs() == before
    assert not Path("artifacts/runs/first.1").exists()


def test_the_run_and_its_published_adapter_translate_alike():
    with secmt.Translator("en-es", run="first", mode="qlora") as scored:
        (from_run,) = scored.translate(["Lock the screen."])
    with secmt.Translator("en-es", adapter="published", corpus="acme", glossary="terms.csv") as published:
        (from_adapter,) = published.translate(["Lock the screen."])
    assert from_run.text == from_adapter.text != ""


def test_a_command_with_no_name_finds_the_run_that_it_made():
    assert Plan(corpus="acme", models=("smol",), modes=EVERY_MODE, seed=3).run_name == "acme-smol-722503"


def test_the_adapter_can_still_be_published():
    status, out, _ = command("publish", "adapter", "first", "--repo", "acme/en-es", "--dry-run")
    assert (status, "secmt.json" in out) == (0, True)
