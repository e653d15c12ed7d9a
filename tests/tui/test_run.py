import math
from types import SimpleNamespace

from secmt import events
from secmt.config.plan import Plan
from secmt_app.tui import tracker
from secmt_app.tui.screens.page import Start
from secmt_app.tui.screens.run import RunScreen
from tests.tui.driving import drive
from tests.tui.fixed import AWKWARD, QLORA, SYSTEMS, THREE, ZERO, stored_run

PLAN = Plan(models=("mistral",), name="study")
PLANNED = events.Planned("study", "unused", SYSTEMS)


async def start(user, script):
    await user.sees("to train on")
    user.app.post_message(Start(PLAN))
    script.say(PLANNED)
    await user.sees("0/3 jobs")


def test_a_failed_job_shows_its_cause_while_the_rest_go_on(script):
    failure = events.JobFailed(ZERO, "Out of [/memory].", "Try a smaller model.")

    async def story(user):
        await start(user, script)
        script.say(
            failure,
            events.Progress("Downloading", 2 * 10**9, 14 * 10**9, "bytes"),
            events.Log(AWKWARD + "\x1b[2J"),
        )
        await user.sees("Out of [/memory]. Try a smaller model.", "2.0 GB/14.0 GB")
        script.say(
            *(events.Loss(QLORA, step, loss) for step, loss in enumerate([2.5, math.inf, math.nan])),
            events.Translated(THREE, "en-ru", "Add a key", AWKWARD),
            events.JobFinished(THREE, "chrF++", {"all": 51.25}, 1),
        )
        await user.sees("train 2.50", AWKWARD, "51.2")
        await user.press("l", then=AWKWARD + "\N{REPLACEMENT CHARACTER}[2J")
        stored_run()
        script.say(events.RunFinished("study", "unused", [failure]))
        await user.sees("1 job failed")
        await user.press("enter", then="Verdict on study")
        assert not script.workers[0].alive

    drive(story)


def test_cancel_ends_the_worker_and_resume_sends_the_same_plan(script):
    async def story(user):
        await start(user, script)
        await user.press("c", then="Stopped.")
        assert not script.workers[0].alive
        await user.press("r")
        await user.until(lambda: script.requests == [PLAN, PLAN])

    drive(story)


def test_a_run_goes_on_behind_other_screens_and_a_second_is_refused(script):
    async def story(user):
        await start(user, script)
        await user.press("5", then="Your sentence")
        await user.press("x", "enter", then="A run is using the machine")
        script.say(events.JobFinished(ZERO, "chrF++", {"all": 40.0}, 1))
        user.app.post_message(Start(Plan(name="other")))
        await user.sees("1/3 jobs", "still going")
        assert script.requests == [PLAN]

    drive(story)


def test_quitting_asks_first_and_leaves_no_worker(script):
    async def story(user):
        await start(user, script)
        await user.press("q", then="Quit?")
        await user.press("n")
        assert script.workers[0].alive
        await user.press("q", then="Quit?")
        await user.pilot.press("y")

    assert drive(story).return_code == 0
    assert not script.workers[0].alive


def test_a_flood_of_events_is_drawn_in_batches(script, monkeypatch):
    draws, draw = [], RunScreen._draw
    monkeypatch.setattr(RunScreen, "_draw", lambda screen: draws.append(draw(screen)))

    async def story(user):
        await start(user, script)
        script.say(*(events.Translated(ZERO, "en-ru", "source", f"number {n}") for n in range(50_000)))
        await user.sees("number 49999")

    drive(story)
    assert len(draws) < 1000


def test_time_left_ignores_stored_jobs_and_admits_that_training_is_untimed(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(tracker, "time", clock)
    run = tracker.Tracker()

    def at(second, *batch):
        clock.now = second
        run.take(list(batch))

    at(0, PLANNED, events.JobStarted(ZERO), events.JobFinished(ZERO, "chrF++", {}, generated=0))
    assert run.seconds_left() is None
    at(0, events.JobStarted(THREE), events.Progress("translating", 50, 100, "sentences"))
    at(10, events.Progress("translating", 60, 100, "sentences"))
    assert (run.task_seconds_left, run.seconds_left()) == (40, (90, True))
    at(50, events.JobFinished(THREE, "chrF++", {}, generated=50))
    assert run.seconds_left() == (50, True)
