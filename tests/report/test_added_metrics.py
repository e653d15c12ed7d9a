import re
import shutil
from pathlib import Path

import pytest
from msgspec import structs

from secmt.scoring.added import load_metric
from secmt.scoring.outputs import Outputs
from secmt.scoring.resampling import scores_with_intervals
from secmt.scoring.results import read_results
from secmt.services.report import write_report
from secmt_app.cli import main
from secmt_app.tui.scoreboard import ranked
from tests.report.made_up import made_up_run, system

SCRIPT = """
import re
import datasets
import evaluate

class Recall(evaluate.Metric):
    def _info(self):
        text = datasets.Value("string")
        features = datasets.Features(dict(predictions=text, references={references}))
        return evaluate.MetricInfo(description="", citation="", features=features)

    def _compute(self, predictions, references{arguments}):
        words = {words}
        pairs = [(set(words(a)), set(words("".join(b)))) for a, b in zip(predictions, references)]
        return dict(recall=sum(len(a & b) for a, b in pairs) / max(1, sum(len(b) for _, b in pairs)))
"""
ONLY_A_TO_Z = "lambda text: re.findall('[a-z0-9]+', text.lower())"
SMOL = system("smol zero-shot")


@pytest.fixture(autouse=True, scope="module")
def own_cache(tmp_path_factory):
    import evaluate

    with pytest.MonkeyPatch.context() as patch:
        for name in ("HF_METRICS_CACHE", "HF_MODULES_CACHE"):
            patch.setattr(evaluate.config, name, tmp_path_factory.getbasetemp() / name)
        yield


def metric_folder(parent, words="str.split", arguments="", references="text"):
    (folder := parent / "recall").mkdir()
    (folder / "recall.py").write_text(SCRIPT.format(words=words, arguments=arguments, references=references))
    return str(folder)


@pytest.fixture
def run(tmp_path):
    return made_up_run(tmp_path / "run", {"smol zero-shot": 0}, segments=4, pairs=("en-ru", "ru-en"))


def scores(folder, rows):
    outputs = Outputs(rows)
    added, tables = load_metric(folder).score([outputs], [])
    found = [
        *added.scores,
        *(s for each in tables for s in scores_with_intervals([outputs], each.as_metric())),
    ]
    return {score.pair: score.score for score in found}, " ".join(added.notes)


def test_a_metric_from_a_folder_joins_the_scores_and_outlasts_a_rebuild(run, tmp_path, capsys):
    folder = metric_folder(tmp_path)
    assert main(["report", str(run.folder), "--metric", folder]) == 0
    assert "recall" in capsys.readouterr().out
    shutil.rmtree(folder)
    write_report(run)
    assert read_results(run).score(SMOL, "recall", "en-ru").score == 1
    assert "corrected,smol,zero-shot,all,recall,1.0,1.0,1.0,8" in (run.folder / "scores.csv").read_text()
    assert (run.folder / "tables" / "metric-recall.tex").exists()


def test_a_metric_that_drops_cyrillic_is_left_out_where_there_is_any(run, tmp_path):
    folder = metric_folder(tmp_path, ONLY_A_TO_Z)
    found, notes = scores(folder, run.translations())
    assert found == {"ru-en": 1}
    assert "drops Cyrillic letters" in notes
    copied = [structs.replace(row, translation=row.source) for row in run.translations()]
    assert scores(folder, copied)[0] == {}


def test_a_metric_that_takes_a_tokeniser_is_given_one_that_keeps_cyrillic(run, tmp_path):
    folder = metric_folder(tmp_path, f"tokenizer or ({ONLY_A_TO_Z})", ", tokenizer=None")
    rows = [
        structs.replace(row, reference="Ключ не найден ГОСТ", translation="ключ найден")
        for row in run.translations()
    ]
    assert scores(folder, rows)[0] == {"en-ru": 0.5, "ru-en": 0.5, "all": 0.5}


def test_a_metric_that_counts_errors_ranks_the_fewest_first_whatever_its_name(tmp_path):
    run = made_up_run(tmp_path / "run", {"smol zero-shot": 0.6, "smol one-shot": 0.1}, segments=4)
    script = Path(metric_folder(tmp_path)) / "recall.py"
    script.write_text(script.read_text().replace("recall=sum", "recall=1 - sum"))
    write_report(run, [str(script.parent)])
    results = read_results(run.folder)
    assert results.scale("recall").lower_is_better
    assert [each.mode for each in ranked(results, "recall", "all")] == ["one-shot", "zero-shot"]


def error_rate(parent):
    """Wrong words per word of the reference, pooled over the sentences as WER is."""
    script = Path(metric_folder(parent)) / "recall.py"
    errors = "sum(len(b - a) for a, b in pairs) / sum(len(text.split()) for text in references)"
    script.write_text(re.sub(r"dict\(recall=.*", f"dict(recall={errors})", script.read_text()))
    return str(script.parent)


def test_an_added_metric_has_intervals_and_tests_and_can_rank_even_once_it_is_gone(tmp_path, capsys):
    run = made_up_run(tmp_path / "run", {"smol zero-shot": 0.6, "smol one-shot": 0.1})
    folder = error_rate(tmp_path)
    assert main(["report", str(run.folder), "--rank-by", folder]) == 0
    shutil.rmtree(folder)
    write_report(run)
    results = read_results(run)
    rows = [row for row in run.translations() if row.system == SMOL]
    missed = sum(len(set(row.reference.split()) - set(row.translation.split())) for row in rows)
    score = results.score(SMOL, "recall")
    assert score.score == pytest.approx(missed / sum(len(row.reference.split()) for row in rows))
    assert score.low < score.score < score.high
    assert {entry.metric for entry in results.entries} == {"recall"}
    assert results.verdict.headline == "smol one-shot is the best system."
    assert "ahead of smol zero-shot by 0." in capsys.readouterr().out


def test_a_metric_that_is_no_mean_of_sentences_keeps_its_own_score_and_cannot_rank(tmp_path, capsys):
    run = made_up_run(tmp_path / "run", {"smol zero-shot": 0.5}, segments=10)
    script = Path(metric_folder(tmp_path)) / "recall.py"
    script.write_text(
        re.sub(r"dict\(recall=.*", "dict(recall=max(len(a & b) for a, b in pairs))", script.read_text())
    )
    assert main(["report", str(run.folder), "--rank-by", str(script.parent)]) == 2
    assert "cannot rank the systems" in capsys.readouterr().err
    score = read_results(run).score(SMOL, "recall")
    longest = max(
        len(set(row.translation.split()) & set(row.reference.split())) for row in run.translations()
    )
    assert (score.score, score.low, read_results(run).entries[0].metric) == (longest, None, "chrF++")


def test_a_metric_may_want_lists_of_references(run, tmp_path):
    folder = metric_folder(tmp_path, references="datasets.Sequence(text)")
    assert scores(folder, run.translations())[0]["all"] == 1


@pytest.mark.parametrize(
    ("words", "message"), [(None, "cannot be loaded"), ("1 / 0", "failed: ZeroDivisionError")]
)
def test_a_metric_that_cannot_be_had_costs_nothing_else(run, tmp_path, capsys, words, message):
    folder = metric_folder(tmp_path, words) if words else str(tmp_path / "recall")
    assert main(["report", str(run.folder), "--metric", folder]) == 2
    assert f"The metric 'recall' {message}" in capsys.readouterr().err
    assert read_results(run).score(SMOL, "chrF++").score == 100
