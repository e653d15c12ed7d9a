import pytest
from rapidfuzz import fuzz

from secmt.common.languages import Pair
from secmt.common.paths import store_folder
from secmt.corpus.memory import Memory
from secmt.corpus.segment import Segment

PAIR = Pair("en", "ru")


def memory(*units, among=()):
    return Memory([*among, *(Segment("", {"en": source, "ru": target}) for source, target in units)], PAIR)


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


def test_a_stored_index_gives_the_same_matches_and_a_damaged_one_is_rebuilt(unrelated, monkeypatch):
    segments = unrelated(300)
    texts = [segment.texts["en"][:20] for segment in segments[:5]]
    expected = Memory(segments, PAIR).search(texts, 3)
    monkeypatch.setattr("secmt.corpus.index_cache.LEAST_SEGMENTS", 100)
    assert Memory(segments, PAIR).search(texts, 3) == expected
    (stored,) = store_folder().glob("indexes/*")
    with monkeypatch.context() as patch:
        patch.delattr("secmt.corpus.search._build")
        assert Memory(segments, PAIR).search(texts, 3) == expected
    whole = stored.read_bytes()
    for damaged in (b"", whole[:-50], whole[:5000] + b"damage" + whole[5006:]):
        stored.write_bytes(damaged)
        assert Memory(segments, PAIR).search(texts, 3) == expected
    assert Memory(segments[1:], PAIR).search(texts[:1], 3) != expected[:1]
