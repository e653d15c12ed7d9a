import pytest
from msgspec import structs

from secmt.common.languages import Pair
from secmt.config.modes import modes
from secmt.config.plan import Plan
from secmt.config.presets import presets, with_makers_template
from secmt.config.protocol import differences, load_protocol
from secmt.corpus.catalog import load_corpus
from secmt.corpus.similar import similarities
from secmt.errors import InputError
from secmt.prompts.hints import describe_unit
from secmt.prompts.preview import preview_prompt
from secmt.prompts.prompter import Prompter
from secmt.prompts.render import render
from secmt.prompts.training_set import make_training_set
from secmt.units import Unit
from secmt_data import DATA

CORRECTED, THESIS = load_protocol("corrected"), load_protocol("thesis")
EN_RU = Pair("en", "ru")


@pytest.fixture(scope="module")
def sample():
    return load_corpus("sample")


def test_the_thesis_prompts_byte_for_byte():
    template = THESIS.prompt.template
    assert render(template, EN_RU, "Hello.").text == (
        "Translate the following text from English to Russian\n\n### English:\nHello.\n\n### Russian:\n"
    )
    assert render(template, Pair("ru", "es"), "Три", [("Раз", "Uno"), ("Два", "Dos")]).text == (
        "Translate the following text from Russian to Spanish\n\n"
        "### Russian:\nРаз\n\n### Spanish:\nUno\n\n"
        "### Russian:\nДва\n\n### Spanish:\nDos\n\n"
        "### Russian:\nТри\n\n### Spanish:\n"
    )


def test_examples_become_turns_and_braces_stay_text():
    prompt = render(CORRECTED.prompt.template, EN_RU, "{text} {0}", [("a", "б")], [("key", "{ключ}")])
    assert [turn["role"] for turn in prompt.messages] == ["user", "assistant", "user"]
    for text in (prompt.text, prompt.messages[-1]["content"]):
        assert "{text} {0}" in text
        assert "key = {ключ}" in text


def test_a_makers_template_is_used_only_where_the_protocol_allows():
    ours = render(with_makers_template(CORRECTED, "hy-mt2-7b").prompt.template, EN_RU, "Hi").text
    assert ours.startswith("Translate the following text into Russian.")
    assert all(with_makers_template(THESIS, name) == THESIS for name in presets())


def test_each_draw_of_examples_extends_the_shorter_one(sample):
    prompter, sources = Prompter(sample.train, EN_RU, None, 0), [s.texts["en"] for s in sample.test]
    one, two, three = (
        [
            query.prompt.messages[:-1]
            for query in prompter.queries(sources, THESIS.prompt.template, modes()[mode])
        ]
        for mode in ("one-shot", "two-shot", "three-shot")
    )
    assert [turns[:2] for turns in two] == one
    assert [turns[:4] for turns in three] == two
    assert len({str(turns) for turns in three}) == len(sources)


@pytest.mark.parametrize("protocol", [CORRECTED, THESIS])
def test_training_sees_no_test_segment_and_no_answer_in_its_prompt(sample, protocol):
    training_set = make_training_set(
        sample, [EN_RU, Pair("es", "en")], protocol, modes()["qlora-retrieval"], None, None, 0
    )
    held_out = {text for segment in sample.test for text in segment.texts.values()}
    held_out |= {example.target for example in training_set.validation}
    seen = "\n".join(example.prompt.text + example.target for example in training_set.training)
    assert not [text for text in held_out if text in seen]
    for example in training_set.training:
        assert similarities(example.target, [example.prompt.messages[1]["content"]]).max() < 90


@pytest.mark.parametrize(("shots", "in_training", "in_use"), [(None, 1, 3), (1, 1, 1), (2, 2, 2)])
def test_an_adapter_learns_with_one_example_unless_shots_are_given(sample, shots, in_training, in_use):
    mode = Plan(shots=shots).mode("qlora-retrieval")
    training_set = make_training_set(sample, [EN_RU], CORRECTED, mode, None, None, 0)
    examples = training_set.training + training_set.validation
    assert max(len(example.prompt.messages) // 2 for example in examples) == in_training
    assert mode.shots == in_use


def test_the_thesis_cuts_training_sentences_to_sixty_words_and_corrected_does_not(sample):
    long = structs.replace(sample.train[0], texts={"en": "word " * 70 + "end", "ru": "слово " * 70 + "конец"})
    corpus = structs.replace(sample, segments=[long, *(s for s in sample.segments if s.id != long.id)])
    for protocol, words in ((THESIS, 60), (CORRECTED, 71)):
        training_set = make_training_set(corpus, [EN_RU], protocol, modes()["qlora"], None, None, 0)
        assert (
            max(len(example.target.split()) for example in training_set.training + training_set.validation)
            == words
        )


def test_overrides_can_turn_one_protocol_into_the_other():
    assert load_protocol("corrected", differences(THESIS, CORRECTED)) == THESIS


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("epochs = 2", "epochs = 2\nepocs = 3", "unknown field `epocs`"),
        ("batch_size = 16\n", "", "missing required field `batch_size`"),
        ("batch_size = 16", "batch_size = 0", "batch_size"),
        ("{text}", "{text.__class__}", "`segment` takes the fields"),
        ("[decoding]", "[decoding", "line"),
    ],
)
def test_a_bad_protocol_file_names_its_fault(tmp_path, old, new, cause):
    path = tmp_path / "mine.toml"
    path.write_text((DATA / "protocols/corrected.toml").read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=cause):
        load_protocol(str(path))


def test_the_thesis_draws_examples_from_the_test_split_but_never_the_sentence(sample):
    tests = sample.test[:4]
    prompter = Prompter(sample.train, EN_RU, None, 0).with_draw(0, tests)
    queries = prompter.queries(
        [each.texts["en"] for each in tests], THESIS.prompt.template, modes()["three-shot"]
    )
    for segment, query in zip(tests, queries, strict=True):
        answers = {turn["content"] for turn in query.prompt.messages if turn["role"] == "assistant"}
        assert answers == {other.texts["ru"] for other in tests if other != segment}
    assert (THESIS.examples.split, CORRECTED.examples.split) == ("test", "training")


def test_a_model_is_told_what_is_known_of_a_unit():
    unit = Unit("Open", context="ticket {state}", notes=("Not closed,\nyet",), max_length=8)
    assert describe_unit(unit, "formal", CORRECTED.hints) == (
        "Style: formal\nContext: ticket {state}\nNote: Not closed, yet\nUse at most 8 characters.\n\n"
    )
    assert describe_unit(unit, "", THESIS.hints) == describe_unit(Unit("Open"), "", CORRECTED.hints) == ""


def test_the_preview_holds_the_style(sample):
    plan = Plan(corpus="sample", models=("smol",), modes=("retrieval",), style="Be formal.")
    assert "Style: Be formal." in preview_prompt(plan, plan.systems()[0], sample, EN_RU)
