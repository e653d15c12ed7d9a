import pytest
from msgspec import structs
from textual.worker import WorkerFailed

from secmt.config.requests import Publish, SystemChoice, TranslateTexts
from secmt.events import Draft, Failed, Progress, Published, TextsTranslated
from secmt.units import Fault
from secmt_app.tui.screens import publish
from tests.tui.driving import drive
from tests.tui.fixed import AWKWARD, stored_run

FILES = {"README.md": 2_000, "adapter_model.safetensors": 84_000_000}
ADAPTER = Publish(
    kind="adapter", name="study", repo="me/it", model="mistral", mode="qlora", protocol="corrected"
)


def test_one_worker_translates_with_the_chosen_system_until_it_is_unloaded(script):
    stored_run()

    async def story(user):
        await user.press("5", then="the best in this direction")
        script.say(TextsTranslated("mistral three-shot", [Draft(AWKWARD, faults=(Fault("cut off"),))]))
        await user.press(*"q1", "enter", then=(AWKWARD, "by mistral three-shot", "Check it: cut off"))
        await user.press("up", "enter", "down", "enter", then="es→en")
        await user.press("up", "enter", "down", "enter", then="mistral zero-shot")
        script.say(Failed("No room.", "Close something."))
        await user.press("down", "down", *"sí", "enter", then="No room. Close something.")
        assert user.app.screen.query_one("#sentence").value == "sí"
        chosen = SystemChoice(run="study", model="mistral", mode="zero-shot", protocol="corrected")
        assert script.requests == [
            TranslateTexts(SystemChoice(run="study"), "en-ru", ["q1"]),
            TranslateTexts(chosen, "es-en", ["sí"]),
        ]
        assert [worker.alive for worker in script.workers] == [True]
        await user.press("ctrl+x", then="unloaded")
        await user.until(lambda: not script.workers[0].alive)

    drive(story)


async def preview(user, script):
    await user.press("6", then="adapter mistral qlora, from study")
    script.say(Published("me/it", True, FILES, None))
    await user.press("down", *"me/it", "enter", then=("2 files, 84.0 MB", "Nothing has been sent"))


def test_publishing_previews_asks_and_keeps_the_token_to_the_request(script):
    stored_run()

    async def story(user):
        await preview(user, script)
        await user.press("up", *"hf_secret", then="•••••••••")
        await user.press("escape", "enter", then=("will go to me/it", "It will be private"))
        await user.press("enter")  # No is the default
        assert script.requests == [structs.replace(ADAPTER, dry_run=True)]
        await user.press("enter", then="Publish?")
        script.say(Progress("Uploading", 42_000_000, 84_000_000, "bytes"))
        await user.press("y", then="42.0 MB/84.0 MB")
        assert "hf_secret" not in user.screen_text
        script.say(Published("me/it", True, FILES, "https://hub.example/me/it"))
        await user.sees("Published, private")
        assert script.requests[1:] == [structs.replace(ADAPTER, token="hf_secret")]
        assert user.app.screen.query_one("#token").value == ""

    drive(story)


def test_a_changed_destination_needs_a_new_preview(script):
    stored_run()

    async def story(user):
        await preview(user, script)
        user.app.screen.query_one("#public").focus()
        await user.press("enter", "down", "enter", then=("anyone can download", "Name a repository"))
        assert user.app.screen.query_one("#publish").disabled
        script.say(Failed("That is no repository name.", "Write owner/name."))
        await user.press("up", "enter", then="That is no repository name.")
        assert script.requests[-1].public and script.requests[-1].dry_run
        assert user.app.screen.query_one("#publish").disabled

    drive(story)


def test_a_crash_prints_no_token(script, monkeypatch, capfd):
    def broken(worker, request):
        raise RuntimeError("a fault of ours")

    async def story(user):
        await preview(user, script)
        monkeypatch.setattr(publish, "batches", broken)
        await user.fill("#token", "hf_" + "secret")
        await user.press("escape", "enter", then="Publish?")
        await user.pilot.press("y")
        await user.app.workers.wait_for_complete()

    stored_run()
    with pytest.raises(WorkerFailed):
        drive(story)
    assert "hf_secret" not in "".join(capfd.readouterr())
