"""Prompts get the ids that a model's makers would give them."""

import base64
import json
import shutil

import pytest
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers import AutoConfig, AutoTokenizer

from secmt.backends.local.model.chat_tokenizer import load_tokenizer
from secmt.backends.local.model.tokens import Encoder, was_mistokenised
from secmt.common.languages import Pair
from secmt.config.presets import with_makers_template
from secmt.config.protocol import load_protocol
from secmt.prompts.render import render
from tests import tiny
from tests.study.test_models import offer, weights_asked_for

CHAT, PLAIN = load_protocol("corrected").prompt, load_protocol("thesis").prompt
INST_TEMPLATE = (
    "{% for turn in messages %}{% if turn.role == 'user' %}{{ bos_token }}[INST] {{ turn.content | trim }} "
    "[/INST]{% else %} {{ turn.content }} {{ eos_token }}{% endif %}{% endfor %}"
)
CODES_TEMPLATE = (
    "{% for turn in messages if turn.role == 'user' %}"
    "{{ raise_exception('Give one item.') if turn.content is string else turn.content[0].source_lang_code }}"
    "{% endfor %}"
)


def prompt(text, prompting=CHAT):
    return render(prompting.template, Pair("en", "es"), text, [("Yes.", "Sí.")])


def save(folder, makers, class_name, chat_template):
    AutoConfig.for_model("llama").save_pretrained(folder)
    makers.save(str(folder / "tokenizer.json"))
    config = {"tokenizer_class": class_name, "bos_token": "<s>", "eos_token": "</s>", "legacy": False}
    (folder / "tokenizer_config.json").write_text(json.dumps(config | {"chat_template": chat_template}))


@pytest.fixture
def llama_2(tmp_path):
    """A tokenizer laid out as Llama 2's: a normaliser puts a space before each stretch of text."""
    makers = Tokenizer(models.BPE(byte_fallback=True))
    makers.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    makers.decoder = decoders.Metaspace()
    trainer = trainers.BpeTrainer(vocab_size=90, special_tokens=["<unk>", "<s>", "</s>"], show_progress=False)
    makers.train_from_iterator(["[INST] [/INST]"] * 9 + [prompt("No.").text], trainer)
    save(tmp_path, makers, "LlamaTokenizer", INST_TEMPLATE)
    return makers


def test_llama_2s_turns_begin_as_in_its_own_file(llama_2, tmp_path):
    stock, asked = AutoTokenizer.from_pretrained(tmp_path), prompt("No.")
    text = stock.apply_chat_template(asked.messages, tokenize=False)
    assert stock.encode(text, add_special_tokens=False) != llama_2.encode(text).ids
    assert Encoder(load_tokenizer(tmp_path, False), None).prompts([asked], CHAT) == [llama_2.encode(text).ids]


def test_only_its_chat_prompts_were_wrong(llama_2, tmp_path):
    assert was_mistokenised(tmp_path, False, [prompt("No.")], CHAT, ["No."]) == [True]
    assert was_mistokenised(tmp_path, False, [prompt("No.")], PLAIN, ["No."]) == [False]


def test_smollm_2_was_wrong_only_for_spaces_before_a_digit(tmp_path):
    makers = Tokenizer(models.BPE())
    steps = [pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    makers.pre_tokenizer = pre_tokenizers.Sequence(steps)
    trainer = trainers.BpeTrainer(special_tokens=["<s>", "</s>"], show_progress=False)
    makers.train_from_iterator(["Port  1", "Port 1"], trainer)
    save(tmp_path, makers, "GPT2Tokenizer", INST_TEMPLATE)
    assert was_mistokenised(tmp_path, False, [prompt("Port 1"), prompt("Port  1")], CHAT, []) == [False, True]


def test_a_tekken_tokenizer_never_goes_to_mistral_common(tmp_path, monkeypatch):
    def pose_as_installed(*arguments, **options):
        raise AssertionError("AutoTokenizer would hand it to mistral-common, which has no normaliser.")

    monkeypatch.setattr(AutoTokenizer, "from_pretrained", pose_as_installed)
    AutoConfig.for_model("mistral").save_pretrained(tmp_path)
    tiny.make_tokenizer().save_pretrained(tmp_path)
    vocab = [{"rank": byte, "token_bytes": base64.b64encode(bytes([byte])).decode()} for byte in range(256)]
    (tmp_path / "tekken.json").write_text(json.dumps({"vocab": vocab}))
    encoder = Encoder(load_tokenizer(tmp_path, False), None)
    assert "a </s> b" in encoder.decode(encoder.prompts([prompt("a </s> b")], CHAT)[0])


def with_template(tiny_model, tmp_path, template):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "chat_template.jinja").write_text(template)
    return folder


def test_a_template_is_tried_before_the_weights_are_fetched(hub, study, tiny_model, tmp_path):
    one_turn = "{{ raise_exception('One turn only.') if messages[1:] else messages[0].content }}"
    name = offer(hub, with_template(tiny_model, tmp_path, one_turn))
    (failure,) = study(models=(name,), modes=("one-shot",)).failures
    assert failure.message.endswith("refuses the prompt: One turn only.")
    assert not weights_asked_for(hub)
    assert not study(models=(name,), modes=("zero-shot",)).failures


def test_any_copy_of_translategemma_trains_and_translates_in_its_wording(study, tiny_model, tmp_path):
    folder = with_template(tiny_model, tmp_path, CODES_TEMPLATE)
    run = study(models=(str(folder),), modes=("one-shot", "qlora"))
    assert (run.failures, run.manifest().models["model"].preset) == ([], "translategemma")

    prompting = with_makers_template(load_protocol("corrected"), "translategemma").prompt
    encoder = Encoder(load_tokenizer(folder, False), None)
    (ids,) = encoder.prompts([render(prompting.template, Pair("en", "pt_BR"), "Hi.")], prompting)
    text = encoder.decode(ids)
    assert text.startswith("<start_of_turn>user\nYou are a professional English (en) to Portuguese (pt-BR) ")
    assert text.endswith("text into Portuguese:\n\n\nHi.<end_of_turn>\n<start_of_turn>model\n")
