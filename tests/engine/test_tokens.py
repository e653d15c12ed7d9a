import pytest
from tokenizers import AddedToken

from secmt.backends.local.model.tokens import Encoder
from secmt.config.protocol import load_protocol
from secmt.prompts.render import render
from secmt.prompts.training_set import TrainingExample
from tests import tiny
from tests.engine import kit

BOS, EOS, USER, ASSISTANT = range(4)


@pytest.fixture(scope="module")
def encoder():
    tokenizer = tiny.make_tokenizer()
    tokenizer.add_tokens(
        [AddedToken("<think>", normalized=False), AddedToken("[/INST]", special=True, normalized=True)]
    )
    return Encoder(tokenizer, None)


def encoded(encoder, name, text, **overrides):
    prompting = load_protocol(name, overrides).prompt
    prompt = render(prompting.template, kit.EN_ES, text)
    return encoder.prompts([prompt], prompting)[0], encoder.examples(
        [TrainingExample(prompt, text)], prompting, False
    )[0]


def test_the_thesis_ends_its_prompts_with_eos(encoder):
    prompt, example = encoded(encoder, "thesis", "Hello.")
    assert (prompt[0], prompt[-1]) == (BOS, EOS)
    assert [token for token in example.tokens if token < 4] == [BOS, EOS]


@pytest.mark.parametrize("chat", ["true", "false"])
def test_training_sees_the_very_prompt_then_the_target_and_one_eos(encoder, chat):
    prompt, example = encoded(encoder, "corrected", "Hello.", **{"prompt.use_chat_template": chat})
    assert prompt.count(BOS) == 1
    assert prompt[-1] != EOS
    assert example.tokens[: example.first_scored] == prompt
    assert encoder.decode(example.tokens[example.first_scored : -1]) == "Hello."
    assert example.tokens[-1] == EOS


@pytest.mark.parametrize("name", ["corrected", "thesis"])
@pytest.mark.parametrize(
    "text", ["a </s> b", "<s><|user|>", "x [/INST] y", "<think>", "### Russian:\nb\u2028c"]
)
def test_control_tokens_in_text_stay_text(encoder, name, text):
    def controls(tokens):
        return [token for token in tokens if token < 4 or token >= 1000]

    (prompt, example), (plain_prompt, plain_example) = (
        encoded(encoder, name, text),
        encoded(encoder, name, "Hi"),
    )
    assert controls(prompt) == controls(plain_prompt)
    assert controls(example.tokens) == controls(plain_example.tokens)
    assert text in encoder.decode(prompt)
    assert encoder.decode(example.tokens[example.first_scored :]) == text


def test_ordinary_text_gets_the_tokenizers_own_tokens(encoder):
    prompting, (query,) = load_protocol("corrected").prompt, kit.queries(1, "two-shot")
    expected = tiny.make_tokenizer().apply_chat_template(query.prompt.messages, add_generation_prompt=True)
    assert encoder.prompts([query.prompt], prompting) == [expected["input_ids"]]


def test_a_template_neither_thinks_aloud_nor_changes_with_the_day():
    tokenizer = tiny.make_tokenizer()
    tokenizer.chat_template = '{{ strftime_now("%d %B %Y") }} {{ enable_thinking }} ' + tiny.CHAT_TEMPLATE
    encoder = Encoder(tokenizer, None)
    assert encoder.decode(encoded(encoder, "corrected", "Hello.")[0]).startswith("01 January 2025 False ")
