import pytest

from secmt.units import Draft, Fault, Unit
from tests.pipeline.scripted import Scripted, translated

UNIT = Unit("Cannot open '%s' for %d users", syntax=("c",))
MASKED = "Cannot open '{1}' for {2} users"
BROKEN = {UNIT.source: "Не удалось открыть файл для %d человек", MASKED: "Не удалось открыть файл для всех"}


def repaired(answers, unit=UNIT):
    (draft,) = translated([unit], system := Scripted(answers, repairs=True))
    return draft, system


def test_a_sound_draft_is_asked_for_once():
    draft, system = repaired({UNIT.source: "Не удалось открыть «%s» для %d человек"})
    assert (draft.faults, draft.repaired, len(system.calls)) == ((), False, 1)


def test_masks_come_back_as_the_placeholders():
    draft, _ = repaired(BROKEN | {MASKED: "Не удалось открыть «{1}» для {2} человек"})
    assert (draft.text, draft.faults, draft.repaired) == ("Не удалось открыть «%s» для %d человек", (), True)


def test_a_second_prompt_names_the_fault():
    class Listening(Scripted):
        def translate(self, tasks):
            return [
                Draft("Ключ 3072 бит" if "3072" in "".join(task.unit.notes) else "Ключ 3027 бит")
                for task in tasks
            ]

    (draft,) = translated(["A 3072 bit key"], Listening(repairs=True))
    assert (draft.text, draft.faults, draft.repaired) == ("Ключ 3072 бит", (), True)


def test_the_last_resort_is_whole_and_still_for_review():
    draft, _ = repaired(BROKEN | {"Cannot open": "Нельзя открыть", "for": "для", "users": "людей %s"})
    assert (draft.text, draft.is_usable) == ("Нельзя открыть '%s' для %d людей", True)
    assert draft.faults[0].kind == "translated in pieces"


@pytest.mark.parametrize("second", ["Open {1}", "Откройте"])
def test_neither_a_copy_nor_another_broken_draft_replaces_the_first(second):
    draft, _ = repaired(
        {"Open %s": "Открыть", "Open {1}": second, "Open": ""}, Unit("Open %s", syntax=("c",))
    )
    assert (draft.text, draft.is_usable, draft.repaired) == ("Открыть", False, False)


def test_a_refusal_is_not_asked_for_again():
    refusal = Draft("Не", faults=(Fault("refused by the server"),), stop="refused")
    assert len(repaired({UNIT.source: refusal})[1].calls) == 1
