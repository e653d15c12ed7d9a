import pytest
from textual.events import Key

from secmt.common.machine import Gpu, Machine
from secmt.config.plan import Plan
from secmt.events import ignore
from secmt.models.default import Choice
from secmt.services.options import make_plan
from secmt.thesis import grid
from secmt_app.cli import main
from secmt_app.commands.run import command_line
from secmt_app.tui.screens import corpus
from tests.tui import fixed
from tests.tui.driving import drive


async def started(user, script):
    await user.until(lambda: script.requests)
    return script.requests[0]


def test_without_a_terminal_it_points_to_the_commands(capsys):
    assert main([]) == 2
    assert "`secmt run`" in capsys.readouterr().err


def test_enter_alone_starts_a_plan_that_suits_a_cpu(script):
    async def story(user):
        await user.to_review()
        await user.press("enter")
        assert await started(user, script) == Plan(
            corpus="sample", models=("smol",), pairs=("es-en",), limit=20, steps=10
        )

    drive(story)


def test_with_a_gpu_the_default_is_the_command_lines_and_downloads_only_when_asked(script, monkeypatch):
    monkeypatch.setattr(corpus, "machine", lambda: Machine([Gpu("card", 24 * 2**30)], 2**36))
    monkeypatch.setattr("secmt.models.default.default_model", lambda: Choice("mistral", "It fits."))

    async def story(user):
        await user.sees("Not on disk yet")
        assert (user.state.plan, user.state.corpora) == (make_plan(Plan(), ignore), {})
        await user.press("enter")
        await user.to_review()

    drive(story)


def test_every_choice_reaches_the_plan_and_survives_back(script):
    wanted = Plan(
        corpus="sample",
        models=("smol", "owner/known"),
        modes=("one-shot",),
        pairs=("en-es",),
        overrides={"training.learning_rate": "3e-4"},
        limit=4,
        name="mine",
    )

    async def story(user):
        await user.sees("to train on")
        await user.press("enter", then="Which models")
        await user.press("tab", *"owner/known", "enter", then="■  known")
        await user.press("enter", then="Prompt: ")
        await user.press("a", "a", "down", "space", "enter", then="Test sentences, ")
        await user.press("space", "up", "up", "up", "space", "enter", then="2 jobs in 1 direction")
        for field, text in {"#limit": "4", "#steps": "", "#learning_rate": "3e-4", "#name": "mine"}.items():
            await user.fill(field, text)
        await user.press("escape", "escape", then=("■  en→es", "□  en→ru"))
        await user.press("enter", then=("3e-4", "done already"))
        await user.press("c")
        assert user.app.clipboard == command_line(wanted)
        await user.press("enter")
        assert await started(user, script) == wanted

    drive(story)


def test_one_key_picks_the_whole_thesis(script):
    async def story(user):
        await user.to_review()
        await user.press("t", then="20 jobs in 6 directions")
        await user.press("enter")
        assert await started(user, script) == grid()

    drive(story)


def test_the_mouse_ticks_and_goes_forward(script):
    async def story(user):
        await user.sees("to train on")
        await user.pilot.click("#next")
        await user.sees("□  mistral")
        await user.pilot.click("#models", offset=(8, 2))
        await user.sees("■  mistral")
        await user.pilot.click(user.app.screen.query("#trail Link").last())
        await user.sees("done already")
        assert user.state.plan.models == ("mistral", "smol")
        await user.pilot.click(user.app.screen.query("#places Link")[3])
        await user.sees("There are no runs yet")

    drive(story)


def test_wrong_names_and_empty_choices_are_explained(script):
    async def story(user):
        await user.sees("to train on")
        await user.press("tab", *"[/x]", "enter", then="There is no file [/x].")
        await user.press("escape", "enter", then="Which models")
        await user.press("tab", *"[/y]", "enter", then="The Hub will not give [/y]. Check the name.")
        assert user.state.plan.models == ("smol",)
        await user.press("up", "space", "enter", then="Tick at least one model")

    drive(story)


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        ("#limit", "0", "'0' is not a number of 1 or more"),
        ("#learning_rate", "fast", "'fast' is not a value"),
        ("#name", "../up", "cannot be used as a name"),
    ],
)
def test_a_bad_setting_starts_nothing(script, field, text, message):
    async def story(user):
        await user.sees("to train on")
        await user.press("t", then="done already")
        await user.fill(field, text)
        await user.press("enter", "enter", then=message)
        assert script.workers == []

    drive(story)


def test_review_counts_what_is_done_and_shows_prompts_and_protocol(script):
    manifest = fixed.stored_run(status="pending").manifest()

    async def story(user):
        await user.sees("to train on")
        user.state.plan = manifest.plan.to_plan()
        await user.app.run_action("go('review')")
        await user.sees("3 jobs in 2 directions; 2 done already", "The key has expired.")
        await user.press("n", then=("Prompt: mistral three-shot", "[assistant]"))
        await user.press("p", then="use_chat_template true")

    drive(story)


def test_keys_typed_ahead_of_the_screen_are_safe(script):
    async def story(user):
        await user.sees("to train on")
        while not script.requests:
            for _ in range(5):
                user.app.post_message(Key("enter", None))
            await user.pilot.pause(0.1)
            assert user.app.return_code is None
        await user.sees("Overall")
        assert len(script.requests) == 1

    drive(story)
