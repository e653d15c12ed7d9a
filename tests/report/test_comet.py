"""COMET's plumbing, around a stand-in for its package. `comet_check.py` tries the real one."""

import pytest

from secmt.scoring.added import comet
from secmt.scoring.results import read_results
from secmt_app.cli import main
from tests.report.made_up import made_up_run, system

PACKAGE = """
from pathlib import Path
from types import SimpleNamespace

def load_from_checkpoint(path):
    print("chatter that is no progress")
    if Path(path).read_text() == "damaged":
        raise ValueError("invalid load key")

    def predict(samples, **options):
        with open(Path(path).with_name("asked"), "a") as log:
            log.write("." * len(samples))
        scores = [min(1, len(s["mt"]) / len(s["ref"])) * (s["mt"] != s["src"]) for s in samples]
        return SimpleNamespace(scores=scores)

    return SimpleNamespace(predict=predict)
"""


@pytest.fixture
def model(tmp_path, monkeypatch):
    (tmp_path / "comet.py").write_text(PACKAGE)
    (tmp_path / "torch.py").write_text("class cuda:\n    device_count = lambda: 0")
    monkeypatch.setattr(comet, "_installed_packages", lambda emit: tmp_path)
    (tmp_path / "judge/checkpoints").mkdir(parents=True)
    (tmp_path / "judge/checkpoints/model.ckpt").write_text("weights")
    (tmp_path / "judge/hparams.yaml").touch()
    return tmp_path / "judge"


def test_comet_ranks_with_intervals_and_scores_each_translation_once(model, tmp_path):
    run = made_up_run(tmp_path / "run", {"a retrieval": 0, "b retrieval": 0, "c retrieval": 0.9})
    distinct = {(row.id, text) for row in run.translations() for text in (row.translation, row.source)}
    for options in (["--metric", f"comet={model}", "--rank-by", "comet"], ["--metric", f"comet={model}"], []):
        assert main(["report", str(run.folder), *options]) == 0
        results = read_results(run)
        assert {entry.metric for entry in results.entries} == {"comet"}
    assert len((model / "checkpoints/asked").read_text()) == len(distinct)
    rows = [row for row in run.translations() if row.model == "c"]
    score = results.score(rows[0].system, "comet")
    assert score.score == pytest.approx(sum(min(1, len(r.translation) / len(r.reference)) for r in rows) / 40)
    assert score.low < score.score < score.high
    assert results.lead(system("a retrieval"), system("c retrieval"), "comet").significant
    assert results.signatures["comet"]["en-ru"].startswith("model:judge@")


def test_a_comet_that_fails_says_why_and_costs_nothing_else(model, tmp_path, capsys):
    (model / "checkpoints/model.ckpt").write_text("damaged")
    run = made_up_run(tmp_path / "run", {"a retrieval": 0}, segments=3)
    assert main(["report", str(run.folder), "--metric", f"comet={model}", "--rank-by", "comet"]) == 2
    error = capsys.readouterr().err
    assert "COMET failed: ValueError: invalid load key" in error
    assert "Hub at" not in error
    assert read_results(run).entries[0].metric == "chrF++"
