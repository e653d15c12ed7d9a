import pytest
from hypothesis import given

from secmt.common.languages import Pair
from secmt.formats.icu import IcuError, arguments, parse
from secmt.pipeline.icu import split_message
from secmt.units import Unit
from tests.documents.helpers import EN_DE, EN_RU, EN_ZH, awkward_words

EN_FR = Pair("en", "fr")


def asked(source, pair=EN_DE, syntax=()):
    return [part.source for part in split_message(Unit(source, syntax=syntax), pair).parts]


def joined(source, translate, pair=EN_DE, syntax=()):
    split = split_message(Unit(source, syntax=syntax), pair)
    return split.join([translate(part.source) for part in split.parts])


def test_each_branch_is_a_whole_sentence():
    source = "You have {n, plural, =0 {no keys} one {# key} other {# keys}} since {day, date, short}."
    assert asked(source) == [
        f"You have {keys} since {{day}}." for keys in ("no keys", "{count} key", "{count} keys")
    ]
    assert joined(source, lambda text: text.replace("You have", "Du hast")) == (
        "{n, plural, =0 {Du hast no keys since {day, date, short}.} "
        "one {Du hast # key since {day, date, short}.} "
        "other {Du hast # keys since {day, date, short}.}}"
    )


def test_the_target_gets_its_own_categories():
    source = "{n, plural, one{One key} other{{n} keys}}"
    parts = split_message(Unit(source), EN_RU).parts
    assert [(part.source, part.plural.name, part.plural.example) for part in parts] == [
        ("{count} keys", "one", 21),
        ("{count} keys", "few", 2),
        ("{count} keys", "many", None),
        ("{count} keys", "other", None),
    ]
    assert joined(source, str, EN_ZH) == "{n, plural, other{{n} keys}}"
    assert joined(source, str) == source


def test_a_singular_that_names_its_item_is_not_used_for_twenty_one():
    source = "{n, plural, one {Remove {name}?} other {Remove # files?}}"
    assert asked(source, EN_RU)[0] == "Remove {count} files?"
    assert asked(source, EN_DE)[0] == "Remove {name}?"


def test_angular_counts_with_a_code():
    source = "{VAR_PLURAL, plural, =1 {one file} other {<x1/> files}}"
    assert asked(source) == ["one file", "{count} files"]
    forms = " ".join(f"{name} {{<x1/> files}}" for name in ("one", "few", "many", "other"))
    assert joined(source, str, EN_RU) == f"{{VAR_PLURAL, plural, =1 {{one file}} {forms}}}"


def test_a_number_sign_keeps_its_meaning_inside_another_branch():
    source = "{n, plural, other {# keys}} for {g, select, f {her} other {them}}"
    assert joined(source, str, EN_ZH) == (
        "{n, plural, other {{g, select, f {{n, number} keys for her} other {{n, number} keys for them}}}}"
    )


def test_two_plurals_are_both_inflected():
    source = "{a, plural, one {# key} other {# keys}} in {b, plural, one {# box} other {# boxes}}"
    assert "2 keys in {count} boxes" in asked(source, EN_RU)
    [outer] = parse(joined(source, lambda text: text.replace("2 keys", "2 ключа"), EN_RU))
    assert outer.branches["few"][0].branches["few"][1] == " ключа in "


@pytest.mark.parametrize(
    ("source", "syntax", "answer", "written"),
    [
        ("Open the {item}", "icu", "Ouvrir l'{item} d'ici", "Ouvrir l''{item} d'ici"),
        ("Open the {item}", "arb", "Ouvrir l'{item} d'ici", "Ouvrir l’{item} d'ici"),
        ("Wizard for {0}", "java", "Assistant d'installation de {0}", "Assistant d''installation de {0}"),
        ("Wizard for {0}", "java", "Assistant d''installation de {0}", "Assistant d''installation de {0}"),
        ("Type '{' in {field}", "icu", "{field} : {", "{field} : '{'"),
        ("{n, plural, other {# of {who}}}", "icu", "#{count} d'{who}", "{n, plural, other {'#'# d''{who}}}"),
    ],
)
def test_apostrophes_and_braces_are_quoted(source, syntax, answer, written):
    assert joined(source, lambda _: answer, EN_ZH, (syntax,)) == written


def test_what_moves_into_a_choice_is_quoted_or_the_message_stays_whole():
    choice = "{1,choice,1#a key|1<keys}"
    assert joined(f"#{{0}}: {choice}", str, syntax=("java",)) == "{1,choice,1#'#'{0}: a key|1<'#'{0}: keys}"
    assert split_message(Unit(f"{{0,number,#.#}} {choice}", syntax=("java",)), EN_DE) is None


def test_javas_choices():
    source = "It''s {0,choice,0#no key|1#one key|1<{0,number} keys}."
    assert asked(source, syntax=("java",)) == ["It's no key.", "It's one key.", "It's {0} keys."]
    assert (
        joined(source, str, syntax=("java",))
        == "{0,choice,0#It’s no key.|1#It’s one key.|1<It’s {0,number} keys.}"
    )


@pytest.mark.parametrize(
    "text",
    [
        "{n, pluriel, un {# jour} autre {# jours}}",
        "{n, plural, other {# clés}",
        "{n, plural, one {a}}",
        "{n, plural, un {a} other {b}}",
        "a } b",
        "{a, select, other {" * 50,
    ],
    ids=range(6),
)
def test_a_broken_message_is_not_parsed_or_split(text):
    with pytest.raises(IcuError):
        parse(text)
    assert split_message(Unit(text, syntax=("icu",)), EN_DE) is None


@given(awkward_words, awkward_words)
def test_any_draft_reads_back_as_written(before, after):
    output = joined("{n, plural, other {To {who}}}", lambda _: f"a{before}{{who}}{after}b", EN_ZH)
    plural, who = arguments(parse(output))
    assert plural.branches["other"] == [f"a{before}".replace("''", "'"), who, f"{after}b".replace("''", "'")]
