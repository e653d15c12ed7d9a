import pytest
from scipy.stats import binom

from secmt.scoring import score
from secmt.services.report import write_report
from tests.report.made_up import made_up_run, system
from tests.report.simulation import Simulation

TUNED, PLAIN = system("smol qlora"), system("smol retrieval")


def test_a_lucky_seed_wins_alone_but_not_beside_its_fellows(tmp_path):
    def results(tuned):
        return score(made_up_run(tmp_path, {"smol qlora": tuned, "smol retrieval": 0.35}, segments=200))

    assert "is the best system on the one seed tried" in results(0.3).verdict.headline
    found = results([0.2, 0.3, 0.42])
    assert found.verdict.headline == "Too few seeds to tell."
    assert found.lead(TUNED, PLAIN, "chrF++").test == "paired-across-seeds"
    mean = found.score(TUNED, "chrF++")
    assert (mean.score, mean.n) == (pytest.approx(sum(mean.by_seed) / 3), 200)
    assert mean.low < min(mean.by_seed)


def test_seeds_that_agree_leave_a_real_lead_real_and_the_report_gives_their_spread(tmp_path):
    run = made_up_run(tmp_path, {"smol qlora": [0.2, 0.21, 0.19], "smol retrieval": 0.45})
    found = score(run)
    assert (found.verdict.kind, found.entries[0].training_seconds) == ("winner", 600)
    assert "Across 3 seeds, smol qlora scored from" in str(found.verdict)
    assert "Only one seed" not in str(found.verdict)
    write_report(run)
    assert f"2: {found.score(TUNED, 'chrF++').by_seed[2]:.1f}" in (tmp_path / "report.html").read_text(
        "utf-8"
    )


@pytest.mark.parametrize(("methods", "seeds", "noise"), [(2, 1, 0), (2, 3, 4)])
def test_equal_methods_rarely_give_a_false_winner_overall_or_in_any_direction(methods, seeds, noise):
    """So few runs show only a gross excess over 5%, as when seeds or directions are ignored."""
    overall, by_direction, _ = Simulation(20).false_winners(60, methods, seeds, noise)
    assert max(overall, by_direction) <= binom.ppf(0.99, 60, 0.05) / 60
