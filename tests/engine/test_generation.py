import weakref

import pytest
import torch
from msgspec import structs
from transformers import AutoModelForCausalLM

from secmt.backends.local.device import device, on_gpu
from secmt.backends.local.generate import engine
from secmt.backends.local.generate.kv_cache import Capacity, KVCache
from secmt.backends.local.generate.runner import ModelRunner
from secmt.backends.local.generate.sequence import Sequence
from secmt.backends.local.model import fast_path, rotary
from secmt.backends.local.model.layers import dequantise
from secmt.backends.local.model.loading import nf4
from secmt.config.protocol import load_protocol
from secmt.errors import SecmtError
from secmt.prompts.render import Prompt
from tests import tiny
from tests.engine import kit

ARCHITECTURES = {
    "llama": ({}, "packed"),
    "mistral": ({"sliding_window": 24}, "packed"),
    "qwen3": ({"head_dim": 32}, "packed"),
    "hunyuan_v1_dense": (
        {
            "head_dim": 16,
            "rope_parameters": {"rope_type": "dynamic", "rope_theta": 1e4, "alpha": 1000.0, "factor": 1.0},
        },
        "packed",
    ),
    "gpt2": ({"num_key_value_heads": 4}, "packed"),
    "gemma2": ({"head_dim": 16, "sliding_window": 24, "attn_logit_softcapping": 0.5}, "packed"),
    "qwen3_5_text": (kit.LINEAR_ATTENTION, "packed"),
    "lfm2": ({"layer_types": ["conv", "full_attention"]}, "padded"),
}


@pytest.fixture(scope="module", params=ARCHITECTURES)
def architecture(request, tmp_path_factory):
    settings, path = ARCHITECTURES[request.param]
    scale = {"initializer_range": 0.05} if on_gpu() else {}
    return tiny.make_model(tmp_path_factory.mktemp(request.param), request.param, **settings | scale), path


def assert_equals_stock(folder, asked, protocol):
    model, stock = kit.backend(folder), kit.stock_model(folder)
    outputs, encoder = kit.outputs(model, asked, protocol), model._model().encoder
    for prompt, output in zip(
        encoder.prompts([query.prompt for query in asked], protocol.prompt), outputs, strict=True
    ):
        expected = kit.stock_tokens(stock, prompt, output.new_tokens, protocol.decoding.repetition_penalty)
        assert (output.raw, output.new_tokens) == (encoder.decode(expected), len(expected))


@kit.exact
@pytest.mark.parametrize("name", ["corrected", "thesis"])
def test_batched_tokens_equal_generate_one_prompt_at_a_time(architecture, name, monkeypatch):
    monkeypatch.setattr(engine, "MAX_SEQUENCES", 3)  # They then wait, reuse slots and share prefixes.
    monkeypatch.setattr(engine, "RUNS_AHEAD", name == "thesis")  # As on a GPU.
    assert_equals_stock(
        architecture[0],
        kit.queries(3) + kit.queries(4, "two-shot"),
        load_protocol(name, {"decoding.new_tokens": "12", "decoding.new_tokens_per_expected_token": "0.5"}),
    )


def test_every_architecture_runs_and_says_how(architecture):
    folder, path = architecture
    outputs = kit.outputs(kit.backend(folder), kit.queries(5), load_protocol("thesis"))
    assert all(output.engine.startswith(path) and output.new_tokens for output in outputs)


def test_logits_equal_stock_through_prompts_shared_beginnings_and_steps(architecture):
    loaded, stock = kit.backend(architecture[0])._model(), kit.stock_model(architecture[0])
    if not loaded.packed or architecture[0].name.startswith("qwen3_5"):
        pytest.skip("this one shares no prefixes")
    texts = [
        [*range(10, 20), *range(first, first + length)] for first, length in ((50, 40), (200, 9), (400, 25))
    ]
    runner = ModelRunner(loaded.model, KVCache(loaded.model, Capacity(300, 3)), 1.0, loaded.graphed)
    rows = [Sequence(text[:-4], 8, start=32 + 96 * index) for index, text in enumerate(texts)]
    runner.logits(rows[:1])
    runner.cache.copy(rows[0].start, rows[2].start, 10)
    rows[2].cached = 10
    for back in (3, 2, 1, 0):  # First one row steps while two read, then all step.
        for row, text in zip(rows, texts, strict=True):
            row.tokens = text[: len(text) - back]
        with torch.no_grad():
            expected = [stock(torch.tensor([row.tokens], device=device())).logits[0, -1] for row in rows]
        assert kit.gap(runner.logits(rows), torch.stack(expected)) < kit.TOLERANCE


def test_running_out_of_memory_shrinks_the_batch_and_loses_nothing(tiny_model, monkeypatch):
    model, asked, protocol = kit.backend(tiny_model), kit.queries(12), load_protocol("corrected")
    expected, real = kit.outputs(model, asked, protocol), ModelRunner.logits

    def cramped(runner, rows):
        if len(rows) > 4:
            raise torch.OutOfMemoryError
        return real(runner, rows)

    monkeypatch.setattr(ModelRunner, "logits", cramped)
    outputs = kit.outputs(model, asked, protocol)
    assert len(outputs) == 12
    assert on_gpu() or [output.raw for output in outputs] == [output.raw for output in expected]


def test_no_memory_at_all_is_a_clear_error(tiny_model, monkeypatch):
    model = kit.backend(tiny_model)
    model.load()
    monkeypatch.setattr(ModelRunner, "logits", lambda *_: (_ for _ in ()).throw(torch.OutOfMemoryError()))
    with pytest.raises(SecmtError, match="smallest batch"):
        kit.outputs(model, kit.queries(2), load_protocol("corrected"))


def test_a_prompt_past_the_context_is_reported_and_not_cut(tiny_model):
    short = kit.queries(1)[0]
    text = "word " * 10_000
    long = structs.replace(short, source=text, prompt=Prompt(text, [{"role": "user", "content": text}]))
    fitting, overlong = kit.outputs(kit.backend(tiny_model), [short, long], load_protocol("corrected"))
    assert (overlong.stop, overlong.raw) == ("too-long", "")
    assert overlong.prompt_tokens > 10_000
    assert fitting.new_tokens > 0


def test_nf4_gives_the_values_that_bitsandbytes_does(tiny_model):
    model = kit.backend(tiny_model, "nf4")
    stock = AutoModelForCausalLM.from_pretrained(
        tiny_model, quantization_config=nf4(), device_map={"": device()}, dtype=model._model().model.dtype
    )
    tokens = list(range(20, 50))
    ours = fast_path.packed_logits(model._model().model, [tokens])[0, -1]
    with torch.no_grad():
        expected = stock.train()(torch.tensor([tokens], device=device())).logits[0, -1]
    assert kit.gap(ours, expected) < kit.TOLERANCE * 2
    assert model.record.quantization == "nf4"


def test_unpacking_nf4_weights_frees_the_packed_ones_at_once(tiny_model):
    model = AutoModelForCausalLM.from_pretrained(
        tiny_model, quantization_config=nf4(), device_map={"": device()}
    )
    packed = [weakref.ref(weight) for weight in model.parameters() if weight.dtype == torch.uint8]
    dequantise(model, torch.float32)
    assert packed
    assert all(weight() is None for weight in packed)


@kit.exact
def test_a_preamble_does_not_use_up_the_translations_budget(tiny_model, monkeypatch):
    model, protocol = (
        kit.backend(tiny_model),
        load_protocol(
            "corrected", {"decoding.new_tokens_per_expected_token": "0", "decoding.new_tokens": "24"}
        ),
    )
    encoder = model._model().encoder
    said = "Sure! Here is the translation:\n\nActive la protección del equipo antes de continuar."
    script = [*encoder._plain([said])[0], min(encoder.stop_tokens)]
    assert len(script) > 24

    def recite(runner, rows):
        return torch.nn.functional.one_hot(
            torch.tensor([script[len(row.new_tokens)] for row in rows])
        ).float()

    monkeypatch.setattr(ModelRunner, "logits", recite)
    (output,) = kit.outputs(model, kit.queries(1), protocol)
    assert (output.raw, output.stop) == (said, "eos")


def test_a_segment_too_large_for_the_card_costs_no_other(tiny_model, monkeypatch):
    model, real, asked = (
        kit.backend(tiny_model),
        ModelRunner.logits,
        kit.queries(3) + kit.queries(1, "three-shot"),
    )
    model.load()

    def cramped(runner, rows):
        if any(row.size > 200 for row in rows):
            raise torch.OutOfMemoryError
        return real(runner, rows)

    monkeypatch.setattr(ModelRunner, "logits", cramped)
    monkeypatch.setattr("secmt.backends.local.generate.engine.HUGE_SEQUENCE", 150)
    outputs = kit.outputs(model, asked, load_protocol("corrected"))
    assert [(output.stop == "too-long", output.lasting) for output in outputs] == [(False, True)] * 3 + [
        (True, False)
    ]


def test_a_change_that_shows_only_at_real_lengths_keeps_a_model_off_the_packed_path(tiny_model, monkeypatch):
    def wrong_past_twelve_tokens(query, key, cos, sin):
        early = (torch.arange(query.shape[2], device=query.device) < 12)[:, None]
        return real(query, key, cos, sin * early)

    real = rotary._fused
    monkeypatch.setattr(rotary, "_fused", wrong_past_twelve_tokens)
    asked, protocol = kit.queries(2), load_protocol("thesis")
    assert "packing changes its logits" in kit.outputs(kit.backend(tiny_model), asked, protocol)[0].engine
    if not on_gpu():
        assert_equals_stock(tiny_model, asked, protocol)


def test_logits_that_are_not_finite_fail_the_job_with_their_cause(architecture):
    model = kit.backend(architecture[0])
    head = model._model().model.get_output_embeddings()
    spoil = head.register_forward_hook(lambda _, inputs, logits: logits * torch.nan)
    with pytest.raises(SecmtError, match=r"(?s)logits are not finite.*--dtype"):
        kit.outputs(model, kit.queries(2), load_protocol("thesis"))
    spoil.remove()
    assert kit.outputs(model, kit.queries(2), load_protocol("thesis"))[0].new_tokens
