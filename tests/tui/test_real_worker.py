"""The whole path by key presses, with the real worker, engine and report."""

import psutil
import pytest

from secmt.records.runs import Run
from tests.hub.fixtures import stand_in_hub
from tests.hub.standin import USER, WRITE_TOKEN
from tests.tui.driving import drive


@pytest.fixture
def hub(tmp_path):
    with stand_in_hub(tmp_path / "huggingface") as server, pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.delenv("HF_TOKEN")  # so that only the typed one can work
        yield server


def test_choose_survive_a_kill_resume_read_try_and_publish(tiny_model, small_corpus, hub, tmp_path):
    async def story(user):
        await user.sees("to train on")
        await user.fill("#file", str(small_corpus))
        await user.press("enter", then="a file")
        await user.press("enter", then="Which models")
        await user.press("space")
        await user.fill("#other", str(tiny_model))
        await user.press("enter", then=f"■  {tiny_model.name}")
        await user.press("enter", then="Prompt: ")
        await user.press("a", "a", "space", *["down"] * 4, "space", "enter", then="Test sentences, ")
        await user.press("a", "space", "enter", then="2 jobs in 1 direction")
        for field, text in {"#limit": "2", "#steps": "2", "#name": "whole"}.items():
            await user.fill(field, text)
        await user.press("enter", "enter", then="Overall")

        await user.until(lambda: "run" in user.state.workers)
        psutil.Process(user.state.workers["run"]._process.pid).kill()
        await user.sees("The worker process was killed")
        await user.press("r", then="Finished. Press Enter")
        await user.sees("2/2 jobs", "train ")
        assert Run.named("whole").manifest().status == "done"

        await user.press("enter", then=("Verdict on whole", "qlora"))
        await user.press("enter", then=("2 sentences", "Reference"))
        await user.press("1", then="2 done already")
        await user.press("5", then="the best in this direction")
        await user.press(*"Hi", "enter", then="stays loaded")
        await user.press("escape", "6", then="from whole")
        await user.press("down", *f"{USER}/it", "enter", then="adapter_model.safetensors")
        await user.fill("#token", WRITE_TOKEN)
        await user.press("escape", "enter", then="Publish?")
        await user.press("y", then="Published, private")

    before = set(psutil.Process().children())
    drive(story)
    assert hub.models[f"{USER}/it"].private
    assert "adapter_model.safetensors" in hub.models[f"{USER}/it"].files
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and WRITE_TOKEN.encode() in path.read_bytes()
    ]
    assert set(psutil.Process().children()) <= before
