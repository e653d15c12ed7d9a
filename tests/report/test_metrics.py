import json
import random
import subprocess
import sys

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics.lib_ter import translation_edit_rate
from scipy import stats

from secmt.config.protocol import load_protocol
from secmt.corpus.segment import Corpus, Segment
from secmt.scoring import formulas, headline, metrics, ter
from secmt.scoring.scored_run import ScoredRun
from tests.report.made_up import made_up_run, system

texts = st.lists(
    st.sampled_from(["a", "b", "ab", "Ключ", "(c)", "d.", ",", "1.5", " ", "\n", "ñ", "&amp;"]), max_size=12
).map(" ".join)


def sacrebleu_command(folder, rows, *options):
    (folder / "out").write_text("".join(f"{row.translation}\n" for row in rows), "utf-8")
    (folder / "ref").write_text("".join(f"{row.reference}\n" for row in rows), "utf-8")
    command = [sys.executable, "-m", "sacrebleu", folder / "ref", "-i", folder / "out", "-w", "8", *options]
    done = subprocess.run(
        [*command, "-m", "bleu", "chrf", "ter", "--chrf-word-order", "2"], capture_output=True, check=True
    )
    return dict(zip(("BLEU", "chrF++", "TER"), json.loads(done.stdout), strict=True))


def test_corpus_scores_and_signatures_equal_the_sacrebleu_commands(tmp_path):
    run = made_up_run(tmp_path, {"smol zero-shot": 0.5}, segments=25, pairs=("en-ru", "ru-es"))
    results = ScoredRun(run).results
    for pair in ("en-ru", "all"):
        rows = [row for row in run.translations() if pair in (row.pair, "all")]
        for metric, expected in sacrebleu_command(tmp_path, rows).items():
            assert results.score(rows[0].system, metric, pair).score == pytest.approx(
                expected["score"], abs=1e-7
            )
            assert results.signatures[metric]["en-ru"] == expected["signature"]


def test_chinese_is_scored_as_the_sacrebleu_command_scores_it(tmp_path):
    texts = [
        "请 更新 病毒 库 后 重新 启动 计算机。",
        "防火墙 已 阻止 来自 10.0.0.1 的 连接。",
        "密码 必须 包含 8 个 字符。",
    ]
    corpus = Corpus(
        "zh", ("en", "zh_Hans"), [Segment(t, {"en": "x", "zh_Hans": t}, split="test") for t in texts]
    )
    run = made_up_run(tmp_path, {"smol zero-shot": 0.3}, corpus=corpus, pairs=("en-zh_Hans",))
    results = ScoredRun(run).results
    command = sacrebleu_command(
        tmp_path, run.translations(), "-l", "en-zh", "--ter-normalized", "--ter-asian-support"
    )
    for metric, expected in command.items():
        assert results.score(system("smol zero-shot"), metric).score == pytest.approx(
            expected["score"], abs=1e-7
        )
        assert results.signatures[metric]["en-zh_Hans"] == expected["signature"]


@pytest.mark.parametrize(
    ("language", "text"), [("ja", "設定を保存して再起動します"), ("th", "บันทึกการตั้งค่าแล้วเริ่มใหม่")]
)
def test_a_script_without_spaces_is_not_one_word(language, text):
    assert 30 < formulas.bleu(formulas.bleu_counts([text[:-1]], [text], language)[0]) < 100


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4))
def test_odd_texts_score_as_in_sacrebleu(rows):
    outputs, references = map(list, zip(*rows, strict=True))
    for count, formula, scorer in (
        (formulas.bleu_counts, formulas.bleu, sacrebleu.BLEU()),
        (formulas.chrf_counts, formulas.chrf, sacrebleu.CHRF(word_order=2)),
        (formulas.ter_counts, formulas.ter, sacrebleu.TER()),
    ):
        score = formula(count(outputs, references, "en").sum(axis=0))
        assert score == pytest.approx(scorer.corpus_score(outputs, [references]).score)


@given(texts, texts)
def test_sentence_bleu_is_unsmoothed_and_each_order_stands_alone(output, reference):
    expected = sacrebleu.BLEU(smooth_method="none").corpus_score([output], [[reference]])
    scores = formulas.sentence_bleu(formulas.bleu_counts([output], [reference], "en")[0])
    assert scores["BLEU-S"] == pytest.approx(expected.score / 100)
    for order, precision in enumerate(expected.precisions, 1):
        assert scores[f"BLEU-{order}"] == pytest.approx(expected.bp * precision / 100)


def test_ter_equals_sacrebleus_where_its_beam_and_limits_bind(monkeypatch):
    beam_bound, within_beam = [], ter._nearest_within_beam
    monkeypatch.setattr(ter, "_nearest_within_beam", lambda *args: beam_bound.append(1) or within_beam(*args))
    rng = random.Random(1)
    cases = [
        (["a"] * 40 + ["b"], ["b"] + ["a"] * 45),
        (["a", "b"], ["c"] * 130 + ["b", "a"]),
        (["b", "a"] * 60, ["a", "c"]),
    ]
    for size, kinds in [(12, 4)] * 60 + [(25, 15)] * 10 + [(60, 400)] * 10:
        reference = [str(rng.randrange(kinds)) for _ in range(size)]
        kept = reference[rng.randrange(size * 2 // 3) :]
        cut = rng.randrange(min(len(kept), 6))
        cases.append(
            (kept[cut:] + [str(rng.randrange(kinds)) for _ in range(size // 2)] + kept[:cut], reference)
        )
    for output, reference in cases:
        assert ter.count_edits(output, reference) == translation_edit_rate(output, reference)[0]
    assert beam_bound


def test_ter_of_ten_thousand_words():
    reference = [str(number) for number in range(10_000)]
    moved = [*reference[:100], *reference[103:120], *reference[100:103], *reference[120:-1], "wrong"]
    assert ter.count_edits(moved, reference) == 2
    assert ter.count_edits(["7"] * 10_000, reference) == 9_999


def test_sentence_means_have_students_interval(tmp_path):
    scored = ScoredRun(made_up_run(tmp_path, {"thesis smol zero-shot": 0.3}))
    [outputs] = scored.outputs.values()
    values, score = outputs.sentence_scores(metrics.BLEU_S), scored.results.score(outputs.system, "BLEU-S")
    assert (score.low, score.high) == pytest.approx(
        stats.t.interval(0.95, 39, np.mean(values), stats.sem(values))
    )


@pytest.mark.parametrize(("protocol", "metric"), [("corrected", "chrF++"), ("thesis", "BLEU-S")])
def test_a_jobs_headline_is_its_score_in_the_report(tmp_path, protocol, metric):
    run = made_up_run(tmp_path, {f"{protocol} smol zero-shot": 0.3}, segments=5, pairs=("en-ru", "es-en"))
    expected = {score.pair: score.score for score in ScoredRun(run).results.scores if score.metric == metric}
    assert headline(run.translations(), load_protocol(protocol)) == (metric, expected)
