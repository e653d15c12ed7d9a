import pytest
from rapidfuzz import fuzz

from secmt.common.languages import Pair
from secmt.corpus.memory import Memory
from secmt.corpus.segment import Segment

PAIR = Pair("en", "ru")


def memory(*units, among=()):
    return Memory([*among, *(Segment("", {"en": source, "ru": target}) for source, target in units)], PAIR)


def test_an_exact_match_is_the_commonest_translation_of_the_very_text():
    found = memory(("Open", "Открыт"), ("Open", "Открыть"), ("Open", "Открыть"), ("Café", "Кафе"))
    assert [found.exact(text) for text in ("Open", "open", "Cafe\u0301")] == ["Открыть", None, "Кафе"]


def test_the_exact_match_comes_first_then_near_duplicates():
    text = "Revoke the key before it expires."
    found = memory(("Revoke key, revoke key: it expires before.", "c"), (text.lower(), "b"), (text, "a"))
    matches = found.search([text], 3)[0]
    assert [match.target for match in matches] == ["a", "b", "c"]
    assert matches[2].similarity == pytest.approx(fuzz.ratio(text.lower(), matches[2].source.lower()))


@pytest.mark.parametrize(
    ("source", "query"),
    [
        ("Обновите сертификаты пользователей", "сертификат пользователя"),
        ("请在密钥过期之前更新证书", "证书和密钥都丢失了"),
        ("กรุณาเปลี่ยนรหัสผ่านของคุณ", "ลืมรหัสผ่าน"),
        ("パスワードを変更してください", "新しいパスワード"),
        ("कृपया अपना पासवर्ड बदलें", "नया पासवर्ड"),
    ],
)
def test_inflected_and_unspaced_text_is_found_in_a_memory_too_large_to_scan(unrelated, source, query):
    found = memory((source, "wanted"), among=unrelated(1500))
    assert found.search([query], 1)[0][0].target == "wanted"


@pytest.mark.parametrize("size", [0, 2, 1000])
@pytest.mark.parametrize("count", [0, 3, 700])
def test_there_are_as_many_matches_as_asked_for_or_held(unrelated, size, count):
    found = memory(among=unrelated(size) + unrelated(5, ("en", "es"), 1))
    for matches in found.search(["", "?!", "unknown words", "word " * 10_000], count):
        assert len(set(matches)) == len(matches) == min(size, count)


def test_a_memory_with_no_words_still_answers():
    assert memory(("...", "…"), ("?", "?")).search(["...."], 1)[0][0].target == "…"


def test_training_examples_never_give_the_answer_away():
    copies = [(f"The certificate of this server has expired, code {n}", f"Истёк {n}") for n in range(2000)]
    others = [
        ("Server certificate expired", "Истёк 7"),
        ("A certificate", "a"),
        ("Unrelated", "b"),
        ("X", "c"),
    ]
    matches = memory(*copies, *others).search([copies[7][0]], 3, skip_near_duplicates=True)[0]
    assert [match.target for match in matches] == ["a", "b", "c"]


def test_matches_do_not_depend_on_the_batch_and_fewer_are_a_prefix(unrelated):
    segments = unrelated(500)
    texts = [segment.texts["en"][:20] for segment in segments[:10]]
    together = Memory(segments, PAIR).search(texts, 5)
    assert [Memory(segments, PAIR).search([text], 2)[0] for text in texts] == [
        found[:2] for found in together
    ]
