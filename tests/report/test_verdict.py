import subprocess
import sys

import numpy as np
import pytest
from msgspec import structs

from secmt.config.protocol import load_protocol
from secmt.errors import InputError
from secmt.scoring import score
from secmt.scoring.metrics import CHRF
from secmt.scoring.resampling import paired_tests
from secmt.scoring.scored_run import ScoredRun
from tests.report.made_up import THESIS_MODES, made_up_run, system


@pytest.fixture
def results(tmp_path):
    return lambda systems, **options: score(made_up_run(tmp_path, systems, **options))


def test_a_clear_winner_has_its_lead_and_interval(results):
    verdict = results({"smol zero-shot": 0.6, "smol qlora": 0.1, "none memory": 0.9}).verdict
    assert (verdict.kind, verdict.best, verdict.tied) == ("winner", system("smol qlora"), [])
    assert verdict.headline == "smol qlora is the best system."
    for words in (
        "ahead of smol zero-shot by",
        "95% interval",
        "Fine-tuning helped",
        "Copying the source would",
    ):
        assert words in str(verdict)


def test_a_tie_names_the_cheapest_counting_training_time(results):
    verdict = results({"smol qlora": 0.2, "smol zero-shot": 0.7, "smol three-shot": 0.21}).verdict
    assert verdict.kind == "tie"
    assert {verdict.best, *verdict.tied} == {system("smol qlora"), system("smol three-shot")}
    assert verdict.cheapest == system("smol three-shot")


def test_fine_tuning_that_hurts_is_said_not_to_help(results):
    assert "Fine-tuning did not help" in str(results({"smol zero-shot": 0.2, "smol qlora": 0.5}).verdict)


def test_no_real_difference_needs_narrow_intervals(results):
    equal = {"smol zero-shot": 0.3, "smol one-shot": 0.3}
    assert results(equal, segments=25).verdict.kind == "too-few"
    assert results(equal, segments=300, pairs=("en-ru", "en-es", "ru-en")).verdict.kind == "no-difference"


def test_a_handful_of_segments_gives_no_winner(results):
    verdict = results({"smol zero-shot": 0.9, "smol one-shot": 0}, segments=12, pairs=()).verdict
    assert verdict.headline == "Too few sentences to tell."


def test_systems_worse_than_copying_are_called_so(results):
    found = results(
        {"smol zero-shot": 0}, pairs=("es-en",), edit=lambda row: structs.replace(row, translation="?")
    )
    assert found.verdict.kind == "one-system"
    assert "No system beats copying the source" in str(found.verdict)


def test_the_thesis_protocol_alone_gives_scores_and_no_verdict(results):
    found = results({"thesis smol zero-shot": 0.8, "thesis smol one-shot": 0.1})
    assert (found.verdict.kind, found.verdict.best) == ("none", None)
    assert "U tests" in str(found.verdict)
    assert found.best() == system("thesis smol one-shot")


def test_users_protocols_compete_in_one_verdict(results):
    protocols = dict.fromkeys(("mine", "yours"), load_protocol("corrected"))
    verdict = results({"mine smol qlora": 0.6, "yours smol qlora": 0.1}, protocols=protocols).verdict
    assert verdict.headline == "yours smol qlora is the best system."


def test_the_best_system_depends_on_the_direction_and_prefers_a_verdicts_protocol(results):
    systems = {
        "smol zero-shot": {"en-ru": 0.1, "ru-en": 0.9}.get,
        "smol one-shot": 0.4,
        "thesis smol one-shot": 0,
    }
    found = results(systems, pairs=("en-ru", "ru-en"))
    assert [found.best(pair).mode for pair in ("en-ru", "ru-en")] == ["zero-shot", "one-shot"]
    assert found.best().protocol == "corrected"
    assert found.best(among=[system("thesis smol one-shot")]).protocol == "thesis"
    with pytest.raises(InputError, match="Its directions are en-ru, ru-en"):
        found.best("en-es")
    with pytest.raises(InputError, match="no such system"):
        found.best(among=[])


def test_ten_equally_good_systems_rarely_give_a_false_winner(tmp_path):
    """Each simulated run deals every segment's ten outputs out afresh, so no system is better."""
    systems = {f"{model} {mode}": 0.35 for model in "ab" for mode in THESIS_MODES}
    outputs = ScoredRun(made_up_run(tmp_path, systems, segments=40, pairs=("en-ru", "es-ru"))).outputs
    counts = np.array([each.by_segment(CHRF) for each in outputs.values()])
    random, runs, with_any_difference = np.random.default_rng(0), 100, 0
    for _ in range(runs):
        deal = random.random((10, 40, 1)).argsort(axis=0)
        leads = paired_tests(dict(enumerate(np.take_along_axis(counts, deal, axis=0))), CHRF, "all")
        with_any_difference += any(lead.significant for lead in leads)
    # A winner needs nine significant leads, and "cannot be told from" a shorter list needs one.
    assert with_any_difference / runs <= 0.05


def test_reading_results_and_a_jobs_headline_import_nothing_heavy():
    def imported(module):
        code = f"import sys, {module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    assert not imported("secmt.scoring.results") & {"numpy", "pandas", "scipy", "sacrebleu", "matplotlib"}
    assert not imported("secmt.scoring.metrics") & {"pandas", "scipy", "matplotlib"}
    assert not imported("secmt.services.report") & {"torch", "evaluate"}
    assert not imported("secmt.thesis") & {"numpy", "pandas"}
