from itertools import product

import numpy as np
import pytest
from msgspec import structs
from scipy import stats

from secmt.config.plan import SystemId
from secmt.config.protocol import Evaluation, load_protocol
from secmt.records.results import Comparison
from secmt.scoring.formulas import mean
from secmt.scoring.metrics import BLEU_S
from secmt.scoring.resampling import paired_tests, with_holms_correction
from secmt.scoring.scored_run import ScoredRun
from secmt.thesis.published import counterparts, published_rows
from secmt.thesis.u_tests import table_cells, thesis_tests, u_tests
from tests.report.made_up import made_up_run, system


def test_the_25_published_u_values_are_rebuilt_from_the_score_tables():
    scores = counterparts({"mistral": "mistral", "llama2": "llama2"})
    assert len(published_rows("u_tests")) == 25
    for published in published_rows("u_tests"):
        sides = [
            SystemId("published", published.model_a, published.mode_a),
            SystemId("published", published.model_b, published.mode_b),
        ]
        cells = {side: table_cells(score for score in scores if score.system == side) for side in sides}
        [test] = u_tests(cells, "all", "BLEU-1..S", "mann-whitney-table-cells")
        assert test.n == 105
        assert test.statistic == pytest.approx(published.u, abs=30)
        assert (test.p < 0.05) == (published.p < 0.05)


@pytest.mark.parametrize("protocol", ["corrected", "thesis"])
@pytest.mark.parametrize("output", [lambda row: row.reference[:-20], lambda row: ""])
def test_identical_systems_get_a_p_of_one(tmp_path, protocol, output):
    systems = {f"{protocol} smol one-shot": 0, f"{protocol} smol two-shot": 0}
    run = made_up_run(tmp_path, systems, edit=lambda row: structs.replace(row, translation=output(row)))
    scored = ScoredRun(run)
    tests = [test for test in (*scored.results.comparisons, *thesis_tests(scored)) if test.b]
    assert tests
    assert {(test.p, test.corrected_p) for test in tests} == {(1, 1)}


def test_p_is_that_of_trying_every_swap():
    a, b = (
        np.column_stack([np.random.default_rng(seed).random(9) + lift, np.ones(9)])
        for seed, lift in ((1, 0.15), (2, 0))
    )
    gaps = [abs(np.dot(signs, a[:, 0] - b[:, 0])) / 9 for signs in product((1, -1), repeat=9)]
    [found] = paired_tests({"a": a, "b": b}, BLEU_S, "all")
    assert found.difference == pytest.approx(mean(a.sum(axis=0)) - mean(b.sum(axis=0)))
    assert found.p == pytest.approx(np.mean(np.array(gaps) >= gaps[0] - 1e-12), abs=0.015)


def test_holms_correction():
    def holm(p_values):
        tests = [Comparison("a", "b", "all", "TER", "paired-resampling", 0, p, p) for p in p_values]
        return [test.corrected_p for test in with_holms_correction(tests)]

    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def test_a_segments_directions_are_resampled_together(tmp_path):
    """Two directions with the same output are no more evidence than one."""

    def same_in_both(row):
        return structs.replace(row, translation=row.reference[: len(row.reference) - hash_of(row)])

    def hash_of(row):
        return sum(map(ord, row.id + row.mode)) ** 2 % 23

    systems = {"smol one-shot": 0, "smol two-shot": 0}
    results = ScoredRun(made_up_run(tmp_path, systems, pairs=("en-ru", "es-ru"), edit=same_in_both)).results
    tests = {test.pair: test for test in results.comparisons if test.metric == "chrF++"}
    assert tests["all"].n == 40
    assert (tests["all"].p, tests["all"].low) == pytest.approx((tests["en-ru"].p, tests["en-ru"].low))


def test_the_thesiss_tests_are_scipys_on_sentence_bleu(tmp_path):
    scored = ScoredRun(made_up_run(tmp_path, {"thesis smol zero-shot": 0.4, "thesis smol one-shot": 0.3}))
    zero, one = (each.sentence_scores(BLEU_S) for each in scored.outputs.values())
    found = {
        t.test: (t.statistic, t.p) for t in thesis_tests(scored) if (t.a.mode, t.pair) == ("one-shot", "all")
    }
    assert found["normality"] == pytest.approx(tuple(stats.normaltest(one)))
    assert found["mann-whitney-sentences"] == pytest.approx(tuple(stats.mannwhitneyu(one, zero)))


def test_settings_choose_metrics_and_tests_whatever_a_protocol_is_called(tmp_path):
    def protocol(*evaluation):
        return structs.replace(load_protocol("corrected"), evaluation=Evaluation(*evaluation))

    protocols = {"thesis": protocol(False, "paired-resampling"), "corrected": protocol(True, "mann-whitney")}
    systems = {
        f"{name} smol {mode}": share
        for name in protocols
        for mode, share in (("zero-shot", 0.6), ("one-shot", 0.1))
    }
    results = ScoredRun(made_up_run(tmp_path, systems, protocols=protocols)).results
    assert {score.system.protocol for score in results.scores if score.metric == "TER"} == {"corrected"}
    assert {t.a.protocol for t in results.comparisons if t.test == "paired-resampling"} == {"thesis"}
    assert (results.verdict.kind, results.verdict.best) == ("winner", system("thesis smol one-shot"))
