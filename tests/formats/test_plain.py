import pytest
from hypothesis import given
from hypothesis import strategies as st

from secmt.errors import InputError
from secmt.formats.plain import PlainDocument
from secmt.units import Draft
from tests.formats.samples import EN_RU, write
from tests.formats.stand_in import BROKEN, CUT_OFF, StandIn, never, translate, translate_file


def test_lines_keep_their_ends_and_those_for_review_are_named(tmp_path):
    path = write(
        tmp_path, "a.txt", "Open\r\n\r\n  Open \r\n---\r\nHi %s\r\nLong\r\nOne\u2028line", "utf-8-sig"
    )
    answers = {
        "Hi %s": Draft("Привет", faults=(BROKEN,)),
        "Long": Draft("Дли", faults=(CUT_OFF,)),
        "One\u2028line": "Раз\nДва",
    }
    out, tally = translate_file(path, None, EN_RU, StandIn(answers))
    assert out.name == "a.ru.txt"
    assert out.read_bytes() == "Я Open\r\n\r\n  Я Open \r\n---\r\nHi %s\r\nДли\r\nРаз Два".encode("utf-8-sig")
    assert tally.review_lines == {5: "placeholders differ", 6: "cut off"}


@given(st.text("ab Я\t\r\n\x0c\u2028.", max_size=30))
def test_only_the_words_change(text):
    document = PlainDocument.from_text(text)
    drafts = [Draft(unit.source.upper()) for unit in document.units(EN_RU)]
    assert document.render(EN_RU, drafts) == text.upper().encode()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", "PK", "tikal"),
        ("a.rst", "Keys\n====", "sphinx-build"),
        ("a.ftl", "save = Save", "XLIFF or PO"),
        ("a.vtt", "WEBVTT", "sub2po"),
        ("a.xcstrings", "{}", "xcodebuild"),
        ("a.unknown", "Words", r"name it \.txt"),
        ("Makefile", "all: clean", r"name it \.txt"),
        ("a.txt", '{"save": "Save"}', "JSON"),
        ("robots.txt", "Disallow: /a", "settings"),
        ("a.mo", "", "compiled"),
    ],
)
def test_a_file_in_another_format_is_refused_with_its_route(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        translate(write(tmp_path, name, content), never)


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "save": "Save the file"\n}',
        "---\ntitle: Keys\n---\nText",
        "# Keys\n\nKeep them safe.",
        "See the [guide](keys.md).",
        "save = Save the file\n",
        '"save" = "Save the file";',
        "en:\n  save: Save the file",
        "WEBVTT\n\n00:01.000 --> 00:03.000\nGood morning.",
        "1\n00:00:01,000 --> 00:00:03,000\nGood morning.",
        "<value>Save the file</value>",
        'msgid "Open"\nmsgstr ""',
        "Keys\n====\n\n.. note:: Keep them.",
        "id,text\nsave,Save the file",
        "int main() {\n  return run();\n}",
    ],
)
def test_standard_input_in_a_syntax_is_refused(text):
    with pytest.raises(InputError, match="looks like"):
        translate([], never, text=text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "Note: keep the key.\nerror: no such file",
        "Keys\n====\n\n- first, lock it\n- then, leave\n1. Go on; stop.",
        "<b>Open</b> the {name} file",
        "<file> is missing",
        "{n, plural, one {# key} other {# keys}}",
        "It costs 1,000 dollars.\nIt weighs 2,000 kg.",
        "Set x = 5 and go.",
    ],
)
def test_standard_input_in_prose_is_translated_and_leaves_nothing_behind(text, artifacts):
    assert translate([], StandIn(), text=text.encode()).text.startswith("Я ".encode())
    assert not artifacts.exists()
