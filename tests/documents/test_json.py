import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats.document import UnsupportedFileError
from secmt.formats.json.document import JsonDocument
from secmt.units import Draft
from tests.documents.helpers import EN_DE, EN_RU, EN_ZH, awkward_words, changed, sources, translated


@pytest.fixture
def saved(tmp_path):
    def save(content, name="en.json"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
        return JsonDocument(tmp_path / name)

    return save


def with_form_names(document, pair):
    units = list(document.units(pair))
    drafts = [Draft(f"{unit.source} [{unit.plural.name}]") if unit.plural else None for unit in units]
    output = document.render_text(pair, drafts)
    assert {unit.key for unit in units} <= JsonDocument.from_text(output).written().keys()
    return output


def test_i18next_keys_arrays_and_tags(saved):
    document = saved({"menu": {"save": "Save {{name}}", "tips": ["Click <1>here</1> now", "Use <file>"]}})
    assert [(unit.key, unit.line, unit.source) for unit in document.units()] == [
        ("menu.save", 3, "Save {{name}}"),
        ("menu.tips.0", 5, "Click <g1>here</g1> now"),
        ("menu.tips.1", 6, "Use <file>"),
    ]


@pytest.mark.parametrize(
    ("pair", "forms"),
    [
        (EN_DE, {"one": "One key", "other": "{{count}} keys"}),
        (EN_ZH, {"other": "{{count}} keys"}),
        (EN_RU, dict.fromkeys(("one", "few", "many", "other"), "{{count}} keys")),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_target_gets_its_own_plural_forms(saved, pair, forms, order):
    entries = [("a", "Text"), ("key_zero", "None"), ("key_one", "One key"), ("key_other", "{{count}} keys")]
    output = with_form_names(saved(dict(entries[::order])), pair)
    expected = {f"key_{name}": f"{text} [{name}]" for name, text in {"zero": "None", **forms}.items()}
    assert json.loads(output) == {"a": "Text", **expected}
    assert output == json.dumps(json.loads(output), indent=2)


def test_the_older_plurals_and_ordinals(saved):
    old = {"key": "{{count}} key", "key_plural": "{{count}} keys"}
    assert list(json.loads(with_form_names(saved(old), EN_DE))) == ["key", "key_plural"]
    assert list(json.loads(with_form_names(saved(old), EN_ZH))) == ["key_0"]
    assert json.loads(with_form_names(saved(old), EN_RU)) == {
        "key_0": "{{count}} key [one]",
        "key_1": "{{count}} keys [few]",
        "key_2": "{{count}} keys [many]",
    }
    places = {f"a_ordinal_{name}": "Place {{count}}" for name in ("one", "two", "few", "other")}
    output = with_form_names(saved(places), Pair("en", "fr"))
    assert list(json.loads(output)) == ["a_ordinal_one", "a_ordinal_other"]


def test_keys_that_only_look_like_plurals_stay(saved):
    content = {"step_one": "First", "step_two": "Second", "step_other": "Later", "reason_other": "Other"}
    assert list(json.loads(translated(saved(content), pair=EN_ZH))) == list(content)


def test_a_web_extension_has_only_its_messages_translated(saved):
    entry = {
        "message": "Pay $WHO$",
        "description": "A button",
        "placeholders": {"who": {"content": "$1", "example": "Ann"}},
    }
    document = saved({"pay": entry}, "any.json")
    [unit] = document.units()
    assert (unit.key, unit.notes) == ("pay", ("A button", "$who$: for example Ann"))
    output = document.render_text(EN_DE, [Draft("$WHO$ in $ zahlen")])
    assert json.loads(output) == {"pay": entry | {"message": "$WHO$ in $$ zahlen"}}


def test_arb_keeps_its_metadata_and_names_its_new_language(saved):
    content = {"@@locale": "en", "save": "Save", "@save": {"description": "A verb", "context": "Menu"}}
    document = saved(content, "app.arb")
    [unit] = document.units()
    assert (unit.context, unit.notes, unit.syntax) == ("Menu", ("A verb",), ("arb",))
    assert json.loads(translated(document)) == content | {"@@locale": "de", "save": "Saveж"}


@pytest.mark.parametrize(
    "content",
    [
        {"name": "app", "version": "1.0.0", "description": "An app of mine", "license": "MIT"},
        {"host": "localhost", "mode": "strict", "title": "My site"},
        {"title": "My site", "retries": 3},
        {"users": [{"name": "Ann Lee"}]},
        {"build": "tsc --watch", "test": "jest && lint"},
        ["Some words"],
        '{"a": 1 // a comment\n}',
        "[" * 5000 + "]" * 5000,
    ],
    ids=range(8),
)
def test_other_json_is_refused(saved, content):
    with pytest.raises(UnsupportedFileError):
        sources(saved(content, "data.json"))


def test_a_broken_catalogue_is_an_error_and_not_passed_over(saved):
    with pytest.raises(InputError, match="Line 2") as raised:
        sources(saved('{"a": "b",\n}'))
    assert not isinstance(raised.value, UnsupportedFileError)


_TREES = st.recursive(
    st.just("Some words"),
    lambda inner: st.dictionaries(awkward_words, inner, min_size=1, max_size=3),
    max_leaves=6,
)


@given(_TREES, st.sampled_from([None, 1, "\t"]), awkward_words)
def test_any_draft_reads_back_as_written(tree, indent, words):
    text = json.dumps({"top": tree}, indent=indent)
    assert translated(JsonDocument.from_text(text), str) == text
    output = translated(JsonDocument.from_text(text), lambda _: f"{words}\nEnde")
    assert output == text.replace('"Some words"', json.dumps(f"{words}\nEnde", ensure_ascii=False))


def test_real_catalogues(upstream):
    paths = sorted(upstream.rglob("messages.json"))
    assert paths
    for path in paths:
        document = JsonDocument(path)
        assert document.render(EN_DE, [Draft(source) for source in sources(document)]) == path.read_bytes()
        output = JsonDocument.from_text(translated(document))
        assert sources(output) == list(map(changed, sources(document)))
        assert output.frame() == document.frame()
