import pytest

from secmt.scoring.scored_run import ScoredRun
from secmt.thesis.claims import ClaimChecker
from tests.report.made_up import THESIS_MODES, change_manifest, made_up_run

RISING = (0.8, 0.6, 0.4, 0.2, 0.65)
FALLING = (0.15, 0.35, 0.55, 0.8, 0)
EASE = {"es-en": -0.25, "en-es": -0.15, "es-ru": 0.3}


def findings(folder, systems, protocol="corrected", change=None, **options):
    run = made_up_run(folder, {f"{protocol} {name}": share for name, share in systems.items()}, **options)
    if change:
        change_manifest(run, lambda manifest: change(manifest.jobs))
    scored = ScoredRun(run)
    return {claim.number: claim for claim in ClaimChecker(scored, protocol).claims()}


def grid(shares, better="mistral", worse="llama2"):
    models = {better: 0, worse: 0.18}
    return {
        f"{model} {mode}": share + extra
        for model, extra in models.items()
        for mode, share in zip(THESIS_MODES, shares, strict=True)
    }


def directions(sign):
    """With a sign of 1, directions and QLoRA rank as the thesis says; with -1, the other way."""
    return {
        f"mistral {mode}": lambda pair, mode=mode: 0.33 + sign * (EASE.get(pair, 0) - 0.2 * (mode == "qlora"))
        for mode in THESIS_MODES
    }


@pytest.fixture(scope="module")
def agreeing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agreeing")
    by_direction = findings(folder, directions(1), pairs=(), segments=60)
    return findings(folder, grid(RISING), segments=120) | {number: by_direction[number] for number in (7, 8)}


@pytest.fixture(scope="module")
def disagreeing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disagreeing")
    by_direction = findings(folder, directions(-1), pairs=())
    return findings(folder, grid(FALLING, "llama2", "mistral")) | {
        number: by_direction[number] for number in (7, 8)
    }


@pytest.mark.parametrize("number", range(1, 9))
def test_a_conclusion_holds_where_the_run_agrees(agreeing, number):
    assert agreeing[number].finding == "held", agreeing[number].evidence
    assert "95% interval" in agreeing[number].evidence


@pytest.mark.parametrize("number", range(1, 9))
def test_a_conclusion_fails_where_the_run_disagrees(disagreeing, number):
    assert disagreeing[number].finding == "not held", disagreeing[number].evidence
    assert " is behind " in disagreeing[number].evidence


def test_equal_systems_leave_conclusions_undecided(tmp_path):
    found = findings(tmp_path, dict.fromkeys(grid(RISING), 0.3), "thesis")
    assert {found[number].finding for number in (1, 2, 3, 4, 5, 6)} == {"undecided"}


def test_time_and_memory_count(tmp_path):
    def costly(jobs):
        jobs[0].seconds, jobs[3].peak_memory_bytes = 100, 20 * 2**30

    found = findings(tmp_path, grid(RISING), change=costly)
    assert (found[3].finding, found[6].finding) == ("not held", "not held")
    assert "20.0 GiB" in found[3].evidence
    assert "zero-shot takes 1.7 min" in found[6].evidence


def test_a_part_of_the_grid_cannot_confirm_the_whole(tmp_path):
    found = findings(tmp_path, {"mistral three-shot": 0.1, "llama2 three-shot": 0.7})
    assert found[1].finding == "undecided"
    assert "1 for, 4 not run" in found[1].evidence
    assert {found[number].finding for number in range(3, 9)} == {"not tested"}


def test_other_models_test_only_what_is_said_of_modes(tmp_path):
    found = findings(tmp_path, {"smol zero-shot": 0.1, "smol one-shot": 0.7})
    assert [found[number].finding for number in (1, 2, 5)] == ["not tested", "not tested", "not held"]
    assert found[5].evidence.startswith("With smol, not the thesis's models.")
