"""Pictures of the main screens. After a deliberate change: pytest tests/tui --snapshot-update."""

from types import SimpleNamespace

import pytest

from secmt import events
from secmt.config.plan import Plan
from secmt_app.tui.app import SecmtApp
from secmt_app.tui.screens.page import Start
from tests.tui.driving import User
from tests.tui.fixed import AWKWARD, QLORA, SYSTEMS, TEXTS, THREE, ZERO, stored_run
from tests.tui.test_try_and_publish import preview

SMALL, LARGE = (80, 24), (160, 50)


async def corpus(user, script):
    pass


async def models(user, script):
    await user.press("enter", then=("no access", "on disk", "download", "needs about"))


async def review(user, script):
    # The thesis's protocol is the one whose settings never change.
    modes = ("one-shot", "qlora")
    user.state.plan = Plan(
        corpus="sample", models=("mistral",), modes=modes, protocols=("thesis",), limit=8, name="study"
    )
    await user.app.run_action("go('review')")
    await user.sees("done already", "The key has expired.")


async def run(user, script):
    user.app.post_message(Start(Plan(models=("mistral",), name="study")))
    script.say(
        events.Planned("study", "unused", SYSTEMS),
        events.JobFinished(ZERO, "chrF++", {"all": 40.0, "en-ru": 31.0, "es-en": 49.0}, 0),
        events.JobFailed(THREE, "Out of memory.", "Try a smaller model."),
        *(events.Translated(ZERO, "en-ru", texts["en"], texts["ru"]) for texts in TEXTS),
        events.JobStarted(QLORA),
        *(events.Loss(QLORA, step, 1 + 8 / (step + 4)) for step in range(1, 41)),
        *(events.Loss(QLORA, step, 1.3 + 8 / (step + 6), validation=True) for step in (10, 20, 30, 40)),
        events.Progress("Training", 40, 100, "steps", QLORA, 1234.0, 9_500_000_000),
    )
    await user.sees("40/100 steps")


async def results(user, script):
    stored_run()
    await user.press("3", then="unclear")


async def sentences(user, script):
    await results(user, script)
    await user.press("enter", then="Reference")
    await user.press("down", then="s3;")


async def history(user, script):
    stored_run(status="pending")
    await user.press("4", then="$ secmt run")


async def try_it(user, script):
    stored_run()
    await user.press("5", then="the best in this direction")
    script.say(events.TextsTranslated("mistral three-shot", [events.Draft("Добавьте ключ.")]))
    await user.fill("#sentence", AWKWARD)
    await user.press("enter", then="stays loaded")


async def publish(user, script):
    stored_run()
    await preview(user, script)


@pytest.mark.parametrize(
    ("scene", "size"),
    [
        *(
            (each, SMALL)
            for each in (corpus, models, review, run, results, sentences, history, try_it, publish)
        ),
        *((each, LARGE) for each in (review, run, results)),
    ],
    ids=lambda value: getattr(value, "__name__", None) or "{}x{}".format(*value),
)
def test_screen(scene, size, script, snap_compare, monkeypatch):
    for module in ("tracker", "screens.try_it"):
        monkeypatch.setattr(f"secmt_app.tui.{module}.time", SimpleNamespace(monotonic=lambda: 0.0))

    async def play(pilot):
        user = User(pilot)
        await user.sees("to train on")
        await scene(user, script)
        await user.screen_settles()

    assert snap_compare(SecmtApp(), terminal_size=size, run_before=play)
