import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from rapidfuzz.distance import Indel

from secmt.corpus import similar
from secmt.corpus.prepare import prepare
from secmt.corpus.segment import Segment
from secmt.corpus.similar import TextIndex
from secmt.corpus.split import hold_out
from secmt.errors import InputError

STEMS = ["the key has expired", "Ключ устарел, обновите", "密钥已经过期请立即更新它", "a" * 300, "ok"]


@st.composite
def edited(draw):
    text = draw(st.sampled_from(STEMS))
    for _ in range(draw(st.integers(0, 5))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.text("aXя密 ", max_size=2)) + text[start + draw(st.integers(0, 2)) :]
    return text or "?"


def alike(one, other):
    one, other = one.lower(), other.lower()
    return 10 * Indel.distance(one, other) <= len(one) + len(other)


def leaks(train, test):
    return [
        (one.id, other.id)
        for one in test
        for other in train
        if any(alike(one.texts[code], other.texts[code]) for code in one.texts.keys() & other.texts.keys())
    ]


def family(stem, count):
    return [
        Segment(f"{stem.id}/{n}", {code: f"{text} {n}" for code, text in stem.texts.items()})
        for n in range(count)
    ]


@given(st.lists(edited(), max_size=40), edited())
def test_the_index_finds_what_comparing_every_text_finds(texts, query):
    found = TextIndex(texts).near_duplicates(query)
    assert sorted(found) == [position for position, text in enumerate(texts) if alike(text, query)]


@pytest.mark.parametrize(("short", "long"), [("abcdefghi", "abcdefghijk"), ("abcdefghij", "abcdefghiX")])
def test_exactly_ninety_percent_is_a_near_duplicate(short, long):
    assert len(TextIndex([long]).near_duplicates(short)) == len(TextIndex([short]).near_duplicates(long)) == 1


@given(
    st.lists(st.dictionaries(st.sampled_from(["en", "ru", "es"]), edited(), min_size=2), max_size=30),
    st.integers(0, 20),
    st.integers(0, 3),
)
def test_nothing_left_resembles_what_is_held_out(unrelated, rows, size, seed):
    segments = unrelated(8) + [Segment(str(n), texts) for n, texts in enumerate(rows)]
    rest, held = hold_out(segments, size, seed)
    assert len(held) <= size
    assert not leaks(rest, held)
    lost = [segment for segment in segments if segment not in rest and segment not in held]
    assert all(leaks([segment], held) for segment in lost)
    assert len(lost) <= len(segments) / 5


def test_the_draw_depends_on_the_seed_and_not_on_the_order(unrelated):
    segments = unrelated(100)
    held = hold_out(segments, 20, 1)[1]
    assert hold_out(segments[::-1], 20, 1)[1] == held[::-1]
    assert hold_out(segments, 20, 2)[1] != held


@pytest.mark.parametrize(("count", "expected"), [(10, 2), (988, 198), (2500, 400)])
def test_a_fifth_is_held_out_up_to_a_bound(unrelated, count, expected):
    corpus = prepare("x", ("en", "ru"), unrelated(count), {"fuzzy": 3})
    assert (len(corpus.train), len(corpus.test), corpus.dropped) == (count - expected, expected, {"fuzzy": 3})


def test_small_families_move_whole_and_a_large_one_stays(unrelated):
    small = [member for stem in unrelated(50) for member in family(stem, 4)]
    corpus = prepare("x", ("en", "ru"), small + family(unrelated(1, seed=1)[0], 100), {})
    assert (len(corpus.train), len(corpus.test)) == (240, 60)
    assert not leaks(corpus.train, corpus.test)


def test_a_corpus_of_large_families_gives_up_some_and_counts_them(unrelated):
    corpus = prepare("x", ("en", "ru"), [member for stem in unrelated(20) for member in family(stem, 30)], {})
    assert corpus.test
    assert not leaks(corpus.train, corpus.test)
    assert corpus.dropped == {"near-duplicate of a test segment": 600 - len(corpus.segments)}


def test_segments_with_every_language_are_preferred(unrelated):
    corpus = prepare("x", ("en", "ru", "es"), unrelated(100) + unrelated(100, ("en", "ru", "es"), 1), {})
    assert [len(segment.texts) for segment in corpus.test] == [3] * 40


def test_a_rare_language_is_on_both_sides(unrelated):
    segments = unrelated(300, ("en", "ru", "es")) + unrelated(20, ("en", "de"), 1)
    corpus = prepare("x", ("en", "ru", "es", "de", "fr"), segments, {})
    assert corpus.languages == ("en", "ru", "es", "de")
    assert [sum("de" in segment.texts for segment in side) for side in (corpus.train, corpus.test)] == [
        10,
        10,
    ]


def test_a_given_split_is_kept_without_its_leaks(unrelated):
    *train, first, second = unrelated(8)
    test = [replace(first, split="test"), replace(second, split="test")]
    close = Segment("close", {"en": "another source", "ru": second.texts["ru"].upper() + "!"})
    corpus = prepare("x", ("en", "ru"), [replace(first, id="copy"), close, *train, *test], {})
    assert (corpus.train, corpus.test) == (train, test)
    assert corpus.dropped == {"near-duplicate of a test segment": 2}
    assert len(prepare("x", ("en", "ru"), [*unrelated(20, seed=1), *test], {}, test_size=7).test) == 7


def test_a_corpus_that_cannot_be_split_says_why(unrelated, monkeypatch):
    monkeypatch.setattr("secmt.corpus.prepare.MAX_TEST_SIZE", 20)
    for segments, test_size, message in [
        (unrelated(4) * 3, None, r"too small.* 4 usable segments \(dropped: duplicate: 8\)"),
        (family(unrelated(1)[0], 50), None, "near-duplicates of one another"),
        (unrelated(20), 11, "Ask for 1 to 10"),
        ([replace(segment, split="test") for segment in unrelated(20)], None, "no training segment"),
        ([replace(segment, split="test") for segment in unrelated(21)], None, "the limit is 20"),
    ]:
        with pytest.raises(InputError, match=message):
            prepare("x", ("en", "ru"), segments, {}, test_size)


@pytest.mark.parametrize("vocabulary", [30, 2000])
def test_a_paragraph_is_compared_with_few_others_and_its_near_duplicates_are_found(monkeypatch, vocabulary):
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefghijklmnop", k=draw.randint(3, 9))) for _ in range(vocabulary)]
    paragraphs = [" ".join(draw.choices(words, k=300)) for _ in range(200)]
    edits = [
        lambda text: "".join("#" if n % 11 == 0 else letter for n, letter in enumerate(text)),
        lambda text: " ".join("other" if n % 12 == 0 else word for n, word in enumerate(text.split())),
        lambda text: text[len(text) // 6 :],
        lambda text: text[150:] + text[:150],
    ]
    compared, compare = [], similar.similarities
    monkeypatch.setattr(
        similar, "similarities", lambda a, others: compared.extend(others) or compare(a, others)
    )
    index = TextIndex(paragraphs)
    for position in range(20):
        assert index.near_duplicates(edits[position % 4](paragraphs[position])).tolist() == [position]
    assert len(compared) < 20 * 20
