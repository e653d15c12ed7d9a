import pytest
from hypothesis import given
from hypothesis import strategies as st

from secmt.units import Draft, Fault, PluralForm, Unit
from tests.pipeline.scripted import Scripted, translated

PLACEHOLDERS = "%s %5.2f %lu %(name)s %{name} ${x} $HOME {} {0} {size:>8} {{user}} %1 %@ &nbsp;"
MARKUP = ["<br/>", '<a href="/x">link</a>', "<g1>bold</g1>", "https://example.org/a?b=1", "help@example.org"]
KEPT = [*PLACEHOLDERS.split(), *MARKUP]
WORDS = st.lists(st.sampled_from(["key", "the", "50%", "ключ,", "a < b", "(see)"]), min_size=1, max_size=4)
SPACE = st.text(" \t\n\xa0", max_size=3)


@given(WORDS, st.lists(st.sampled_from(KEPT), min_size=1, max_size=5), SPACE, SPACE)
def test_what_is_kept_passes_with_the_space_around_it(words, kept, before, after):
    core = " ".join(["Open", *words, *kept])
    [draft] = translated([before + core + after], Scripted())
    assert (draft.text, draft.is_usable) == (f"{before}Я {core}{after}", True)


@given(WORDS, st.lists(st.sampled_from(KEPT), min_size=1, max_size=5), st.data())
def test_anything_lost_or_doubled_is_flagged(words, kept, data):
    source, changed = " ".join(["Open", *words, *kept]), list(kept)
    changed[data.draw(st.integers(0, len(kept) - 1))] *= data.draw(st.sampled_from([0, 2]))
    [draft] = translated([source], Scripted({source: " ".join(["Я", *changed])}))
    assert draft.review


def test_the_system_is_asked_once_and_only_what_the_memory_cannot_answer():
    system = Scripted({"Long": Draft("Дли", faults=(Fault("cut off"),)), "Gone": ""})
    texts = ["Open", "", "  Open ", "---", "%s: %s", "Long", "Gone", "Long\n"]
    drafts = translated(texts, system, [("Open", "Открыть")])
    assert system.calls == [["Long", "Gone"]]
    assert [draft.text for draft in drafts] == [
        "Открыть",
        "",
        "  Открыть ",
        "---",
        "%s: %s",
        "Дли",
        "",
        "Дли\n",
    ]
    assert [draft.review for draft in drafts] == [""] * 5 + ["cut off", "empty", "cut off"]


def test_ten_thousand_words_go_in_parts_and_none_is_lost():
    text, system = " ".join(f"Sentence {n} has five words." for n in range(2000)), Scripted()
    [draft] = translated([text], system)
    assert max(map(len, system.calls[0])) < 600
    assert draft.text.replace("Я ", "") == text


@pytest.mark.parametrize(
    ("with_number", "form", "flagged"), [("2 ключа", "%d ключа", False), ("Два ключа", "%d ключей", True)]
)
def test_a_plural_form_is_asked_for_with_a_number_that_takes_it(with_number, form, flagged):
    system = Scripted({"%d keys": "%d ключей", "2 keys": with_number})
    units = [Unit("%d keys", plural=PluralForm("few", 2)), Unit("%d keys", plural=PluralForm("many"))]
    few, many = translated(units, system)
    assert (few.text, bool(few.faults), many.text, many.faults) == (form, flagged, "%d ключей", ())


def test_only_the_control_characters_of_the_source_come_through():
    system = Scripted({"Key": "Ключ\0\x04", "\x1b[1mKey": "\x1b[1mКлюч"})
    assert [draft.text for draft in translated(["Key", "\x1b[1mKey"], system)] == ["Ключ", "\x1b[1mКлюч"]
