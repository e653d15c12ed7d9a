import os

from secmt.records.runs import Run
from secmt.scoring.results import read_results
from tests.report.made_up import made_up_run
from tests.tui.driving import drive
from tests.tui.fixed import AWKWARD, stored_run


def order(user):
    board = user.app.screen.query_one("#board")
    return [row[0].plain.split()[-1] for row in map(board.get_row_at, range(board.row_count))]


def test_sorting_metrics_significance_and_sentences(script):
    stored_run()

    async def story(user):
        await user.press("3", then=("Three-shot ties", "50.0 48.0–52.0", "artifacts/runs/study/report.html"))
        assert order(user) == ["three-shot", "qlora", "zero-shot"]
        await user.sees("+10.0  <0.001  yes", "+2.0   0.310   unclear", "published 0.21")
        await user.press("down", then="-2.0")
        await user.press("right", "s", then="en→ru▼")
        assert order(user) == ["qlora", "three-shot", "zero-shot"]
        await user.press("s", then="en→ru▲")
        assert order(user) == ["zero-shot", "three-shot", "qlora"]
        await user.press("s", "m", then="TER, lower is better")
        assert order(user) == ["zero-shot", "three-shot", "qlora"]
        await user.press("m", then="0.250")
        assert order(user) == ["qlora", "three-shot", "published", "zero-shot"]
        await user.press("enter", then=("mistral three-shot, en→ru", "2 sentences"))
        await user.press("down", then=(AWKWARD, "Добавьте ключ. (three-shot)"))
        await user.press("escape", then="published")

    drive(story)


def test_the_verdict_and_what_is_called_real_are_the_reports(script):
    run = made_up_run(Run.named("few").folder, {"smol qlora": 0, "paid outputs": 0.9}, segments=12)

    async def story(user):
        await user.press("3", then=("Too few sentences to tell.", "unclear"))
        results = read_results(run)
        assert results.comparisons[0].corrected_p < 0.05
        shown = user.app.screen.query_one("#verdict").query_one("Static").content.plain
        assert shown.splitlines() == [results.verdict.headline, *results.verdict.lines, *results.notes]

    drive(story)


def test_history_scores_a_stopped_run_and_resumes_a_renamed_one_in_place(script):
    Run.named("broken").folder.mkdir(parents=True)
    Run.named("broken").manifest_path.write_text("{")
    os.utime(Run.named("broken").manifest_path, (0, 0))
    stored_run("first", status="pending").folder.rename(Run.named("renamed").folder)

    async def story(user):
        await user.press("4", then=("unreadable", "unfinished  2/3"))
        await user.press("enter", then=("Verdict on renamed", "mistral three-shot"))
        await user.press("4", then="$ secmt run")
        await user.press("r")
        await user.until(lambda: script.requests)
        assert script.requests[0].run_name == "renamed"
        assert script.requests[0].pairs == ("en-ru", "es-en")

    drive(story)


def test_every_screen_says_what_to_do_before_the_first_run(script):
    async def story(user):
        await user.press("2", then="No run has been started")
        await user.press("enter", "c", "r", "l", "3", then="There are no results yet")
        await user.press("enter", "m", "s", "4", then="There are no runs yet")
        await user.press("enter", "r", "5", then=("a model as it comes", "smol"))
        await user.press("escape", "1", then="to train on")
        assert script.workers == []

    drive(story)
