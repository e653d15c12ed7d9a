import re
import subprocess
import sys

import pytest
from msgspec import structs

from secmt.config.protocol import load_protocol
from secmt.corpus.segment import Corpus, Segment
from secmt.errors import InputError
from secmt.scoring import score
from secmt.scoring.scored_run import ScoredRun
from secmt.units import Fault
from tests.report.made_up import made_up_run, system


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
    assert (found.verdict.kind, found.verdict.recommended) == ("failure", None)
    assert "No system beats copying the source" in str(found.verdict)


def test_a_clear_lead_below_copying_is_no_win(results):
    def junk(row):
        return structs.replace(row, translation=row.source[: 20 if row.mode == "qlora" else 2])

    verdict = results({"smol zero-shot": 0, "smol qlora": 0}, pairs=("es-en",), edit=junk).verdict
    assert (verdict.kind, verdict.tied, verdict.recommended) == ("failure", [], None)


def test_a_winner_is_recommended_with_its_cost_and_the_work_that_it_leaves(results):
    def edit(row):
        seen.append(row.id)
        text = {0: "", 1: row.reference[:-9]}.get(seen.index(row.id) % 10, row.reference)
        faults = () if text else (Fault("empty"),)
        return structs.replace(row, translation=text, faults=faults) if row.mode == "qlora" else row

    seen = []
    found = results({"smol qlora": 0, "smol zero-shot": 0.7}, edit=edit)
    assert found.verdict.recommended == found.best() == system("smol qlora")
    [(use, work, cost)] = found.verdict.advice
    assert use == "Use smol qlora: the model smol, fine-tuned."
    assert re.match(r"In the test, 80% .* need no edit .* and 10% are flagged", work)
    assert re.fullmatch(
        r"It takes 10.0 min to train, .* words a minute and needs 8.8 GiB of memory, on made up.", cost
    )


def test_a_much_cheaper_equal_is_recommended_but_never_one_of_unknown_cost(results):
    def nearly_equal(row):
        cut = len(row.reference) - 6 - (row.mode != "qlora" and row.id.endswith("1") and len(row.source) % 2)
        return structs.replace(row, translation=row.reference[:cut])

    found = results({"smol qlora": 0, "paid outputs": 0, "smol retrieval": 0}, edit=nearly_equal)
    assert found.verdict.best == system("smol qlora")
    assert found.verdict.recommended == found.verdict.cheapest == found.best() == system("smol retrieval")
    outside = results({"smol qlora": 0.6, "paid outputs": 0.1}).verdict
    assert (outside.headline, outside.advice[0][-1]) == (
        "paid is the best system.",
        "Its cost is unknown, since it was not run here.",
    )


def test_a_direction_is_given_to_another_system_only_where_its_lead_is_real(results):
    shares = {"en-ru": (0.1, 0.8), "en-es": (0.5, 0.15), "ru-en": (0.32, 0.3)}
    systems = {"a retrieval": lambda pair: shares[pair][0], "b retrieval": lambda pair: shares[pair][1]}
    found = results(systems, pairs=tuple(shares), seed=1)
    assert found.ranked("chrF++", "ru-en")[0].model == "b"
    assert {pair: found.best(pair).model for pair in shares} == {"en-ru": "a", "en-es": "b", "ru-en": "a"}
    assert [each.kind for each in found.verdict.directions] == ["reversal", "winner", "tie"]
    assert found.verdict.kind == "reversal"
    assert found.verdict.headline.endswith("but b retrieval for English to Spanish.")


def test_an_unsure_result_is_not_called_a_no_and_says_how_many_segments_would_do(results):
    systems = {"smol retrieval": 0.3, "smol qlora": 0.33}
    verdict = str(results(systems, segments=25, seed=2).verdict)
    assert "Whether fine-tuning helps is not settled" in verdict
    assert "Only one seed was tried for smol qlora" in verdict
    assert int(re.search(r"About ([\d,]+) test segments", verdict)[1].replace(",", "")) > 50


def test_spaces_do_not_rank_chinese(results):
    texts = [f"请在 {n} 分钟后重新启动 VPN 客户端。" for n in range(30)]
    corpus = Corpus("zh", ("en", "zh"), [Segment(t, {"en": "Restart", "zh": t}, split="test") for t in texts])

    def spacing(row):
        return structs.replace(row, translation=row.reference.replace(" ", " " if row.model == "a" else ""))

    found = results({"a retrieval": 0, "b retrieval": 0}, corpus=corpus, pairs=("en-zh",), edit=spacing)
    assert (found.entries[0].metric, found.verdict.kind) == ("chrF", "no-difference")
    assert "disagree" not in str(found.verdict)


def test_rank_by_chooses_the_judge_and_the_verdict_says_that_they_disagree(tmp_path):
    def edit(row):
        words = row.reference.split()
        shuffled, shortened = " ".join(reversed(words)), " ".join(words[: len(words) // 2 + 1])
        return structs.replace(row, translation=shuffled if row.model == "a" else shortened)

    run = made_up_run(tmp_path, {"a retrieval": 0, "b retrieval": 0}, edit=edit)
    by_characters, by_edits = (ScoredRun(run, rank_by=metric).results for metric in ("chrf", "ter"))
    assert (by_characters.best().model, by_edits.best().model) == ("a", "b")
    assert by_edits.verdict.kind == "disputed"
    assert by_edits.verdict.headline.startswith("The metrics disagree: TER puts b retrieval first")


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


def test_reading_results_and_a_jobs_headline_import_nothing_heavy():
    def imported(module):
        code = f"import sys, {module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    assert not imported("secmt.scoring.results") & {"numpy", "pandas", "scipy", "sacrebleu", "matplotlib"}
    assert not imported("secmt.scoring.metrics") & {"pandas", "scipy", "matplotlib"}
    assert not imported("secmt.services.report") & {"torch", "evaluate"}
    assert not imported("secmt.thesis") & {"numpy", "pandas"}
