import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from secmt.corpus.clean import clean, normalise
from secmt.corpus.segment import Segment

LANGUAGES = ("en", "ru", "es")
awkward = st.text("aeи\u0301\u0306 \t\r\n\u00a0\ufeff\u2028", max_size=8)
segments = st.lists(
    st.builds(
        Segment,
        st.sampled_from(["1", "2", "1#2"]),
        st.dictionaries(st.sampled_from(LANGUAGES), st.sampled_from(["", " ", "é", "e\u0301 "]) | awkward),
        split=st.sampled_from(["train", "test"]),
    ),
    max_size=25,
)


@given(awkward | st.text())
def test_normalising_gives_nfc_and_changes_nothing_the_second_time(text):
    once = normalise(text)
    assert unicodedata.is_normalized("NFC", once)
    assert normalise(once) == once


@pytest.mark.parametrize(
    "text",
    [
        "one\n\n  two",
        "10\u00a0MB\u00a0",
        "%1$s of {count}  <b>…</b>",
        "x² ﬁ №１",
        "a\u2028b",
        "می\u200cخواهم",
    ],
)
def test_layout_placeholders_and_compatibility_characters_stay(text):
    assert normalise(text) == text


def test_what_editors_add_goes():
    assert normalise("\ufeff и\u0306\r\ne\u0301 \r\n") == "й\né"


@given(segments)
def test_every_segment_is_kept_or_counted_and_cleaning_again_does_nothing(raw):
    kept, dropped = clean(raw, LANGUAGES)
    assert len(kept) + dropped.total() == len(raw)
    assert len({segment.id for segment in kept}) == len(kept)
    training = [tuple(segment.texts.items()) for segment in kept if segment.split == "train"]
    assert len(set(training)) == len(training)
    assert all(len(segment.texts) >= 2 and all(map(str.strip, segment.texts.values())) for segment in kept)
    assert clean(kept, LANGUAGES) == (kept, {})


def test_each_drop_has_its_reason_and_a_second_translation_is_no_duplicate():
    rows = [("Café", "Кафе"), ("Cafe\u0301 ", "Кафе"), ("Café", "Кофейня"), ("Tea", " "), ("", "")]
    kept, dropped = clean([Segment("x", {"en": en, "ru": ru}) for en, ru in rows], LANGUAGES)
    assert [(segment.id, segment.texts["ru"]) for segment in kept] == [("x", "Кафе"), ("x#2", "Кофейня")]
    assert dropped == {"duplicate": 1, "no translation": 1, "empty": 1}
