import pytest
from hypothesis import given
from hypothesis import strategies as st

from secmt.errors import InputError
from secmt.events import Draft
from secmt.formats import translate_file, translate_texts
from secmt.formats.placeholders import damage
from tests.formats.samples import EN_RU, SystemId, never, write

PLACEHOLDERS = "%s %5.2f %lu %(name)s %{name} ${x} $HOME {} {0} {size:>8} {{user}} %1 %@ &nbsp;"
MARKUP = ["<br/>", '<a href="/x">link</a>', "<g1>bold</g1>", "https://example.org/a?b=1", "help@example.org"]
KEPT = [*PLACEHOLDERS.split(), *MARKUP]
WORDS = st.lists(st.sampled_from(["key", "the", "50%", "ключ,", "a < b", "(see)"]), min_size=1, max_size=4)
SPACE = st.text(" \t\n\xa0", max_size=3)
PLURAL = "{n, plural, =0 {No keys} one {# key of {owner}} other {# keys of {owner}}}"


@given(WORDS, st.lists(st.sampled_from(KEPT), min_size=1, max_size=5), SPACE, SPACE)
def test_what_is_kept_passes_with_the_space_around_it(words, kept, before, after):
    core = " ".join(["Open", *words, *kept])
    [draft] = translate_texts([before + core + after], lambda asked: [Draft(f" Я {asked[0].strip()}\n")])
    assert draft == Draft(f"{before}Я {core}{after}")


@given(WORDS, st.lists(st.sampled_from(KEPT), min_size=1, max_size=5), st.data())
def test_anything_lost_or_doubled_is_flagged(words, kept, data):
    changed = list(kept)
    changed[data.draw(st.integers(0, len(kept) - 1))] *= data.draw(st.sampled_from([0, 2]))
    [draft] = translate_texts(
        [" ".join(["Open", *words, *kept])], lambda _: [Draft(" ".join(["Я", *changed]))]
    )
    assert draft.review


@pytest.mark.parametrize(
    ("source", "translation", "fault"),
    [
        ("%s has %d", "%2$d у %1$s", ""),
        ("%s has %d", "%d у %s", "placeholders differ"),
        ("%s has %d", "%2$d у %s", "placeholders differ"),
        ("Hi {name}", "Привет {имя}", "placeholders differ"),
        ("100% sure, 5%-ish", "на 100 % да", ""),
        ("<b>a</b> <i>b</i>", "<i>б</i> <b>а</b>", ""),
        ("<b>a</b> <i>b</i>", "<b><i>а</b></i>", "tags differ"),
        ('<img src="a" alt="Key"/>', '<img src="a" alt="Ключ"/>', ""),
        ("sign <file>", "подписать <файл>", ""),
        ("Open", "<g1>Открыть", "tags differ"),
        ("See https://example.org/en.", "См. «https://example.org/en»", ""),
        ("See https://example.org/en", "请看https://example.org/en。", ""),
        ("See https://example.org/en", "См. https://example.org/ru", "URLs differ"),
        ("Use --dry-run first", "Use --prueba primero", "options differ"),
        (PLURAL, "{n, plural, =0 {Нет} one {# ключ {owner}} few {# ключа {owner}} other {# {owner}}}", ""),
        (PLURAL, PLURAL.replace("other", "другие"), "placeholders differ"),
        (PLURAL, PLURAL.replace("owner", "who"), "placeholders differ"),
        (PLURAL, PLURAL[:-1], "placeholders differ"),
        ("{g, select, male {He} other {They}}", "{g, select, male {Él} other {Ellos}}", ""),
    ],
)
def test_damage(source, translation, fault):
    assert damage(source, translation) == fault


def test_plain_text_keeps_its_lines_and_names_those_to_review(tmp_path):
    path = write(
        tmp_path, "a.txt", "Open\r\n\r\n  Open \r\n---\r\nHi %s\r\nLong\r\nOne\u2028line\r\nGone", "utf-8-sig"
    )
    answers = {
        "Hi %s": "Привет",
        "Long": Draft("Дли", review="cut off"),
        "One\u2028line": "Раз\nДва",
        "Gone": "",
    }
    system = SystemId(answers, memory={"Open": "Открыть"})
    out, tally = translate_file(path, None, EN_RU, system)
    assert out.name == "a.ru.txt"
    expected = "Открыть\r\n\r\n  Открыть \r\n---\r\nПривет\r\nДли\r\nРаз Два\r\nGone"
    assert out.read_bytes() == expected.encode("utf-8-sig")
    assert system.calls == [["Open", *answers]]
    assert (tally.translated, tally.from_memory, sum(tally.for_review.values())) == (5, 2, 4)
    assert tally.review_lines == {5: "placeholders differ", 6: "cut off", 7: "line breaks differ", 8: "empty"}


def test_ten_thousand_words_go_in_pieces_and_none_is_lost():
    text = " ".join(f"Sentence {n} has five words." for n in range(2000))
    system = SystemId()
    [draft] = translate_texts([text], system)
    assert max(map(len, system.calls[0])) < 600
    assert (draft.text.replace("Я ", ""), draft.review) == (text, "")


def test_nothing_is_overwritten_or_translated_in_vain(tmp_path):
    path, taken = write(tmp_path, "a.txt", "Open"), write(tmp_path, "a.ru.txt", "mine")
    (tmp_path / "link.txt").symlink_to(path)
    for out in (None, path, tmp_path / "link.txt", tmp_path, path / "b.txt"):
        with pytest.raises(InputError, match="--out"):
            translate_file(path, out, EN_RU, never)
    assert (path.read_text(), taken.read_text()) == ("Open", "mine")


@pytest.mark.parametrize(("name", "encoding"), [("a.json", "utf-8"), ("a.txt", "cp1251")])
def test_what_is_not_plain_unicode_text_is_refused(tmp_path, name, encoding):
    with pytest.raises(InputError, match=name):
        translate_file(write(tmp_path, name, "Ключ", encoding), None, EN_RU, never)


def test_only_the_control_characters_of_the_source_come_through():
    system = SystemId({"Key": "Ключ\0\x04", "\x1b[1mKey": "\x1b[1mКлюч"})
    assert [draft.text for draft in translate_texts(["Key", "\x1b[1mKey"], system)] == ["Ключ", "\x1b[1mКлюч"]
