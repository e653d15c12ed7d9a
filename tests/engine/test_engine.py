"""The long-lived engine: many callers, callers who leave, and drafts."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from msgspec import structs

from secmt.backends.local.device import on_gpu
from secmt.backends.local.generate.kv_cache import Capacity, KVCache
from secmt.backends.local.generate.runner import ModelRunner
from secmt.backends.local.generate.sequence import Sequence
from secmt.backends.local.model.fast_path import packed_logits
from secmt.backends.local.model.lora import new_adapter
from secmt.backends.local.model.merging import merge_adapter, round_stochastically, unmerge_adapter
from secmt.backends.local.model.one_token import FourBitCopy
from secmt.config.protocol import load_protocol
from secmt.prompts.training_set import TrainingSet
from tests.engine import kit

SHORT = {"decoding.new_tokens": "24", "decoding.new_tokens_per_expected_token": "0"}


@pytest.fixture
def passes(monkeypatch):
    """Each pass's runner and batch."""
    seen, real = [], ModelRunner.logits

    def noted(runner, batch):
        seen.append((runner, list(batch)))
        return real(runner, batch)

    monkeypatch.setattr(ModelRunner, "logits", noted)
    return seen


def texts(model, asked, protocol, adapter=None):
    return [output.raw for output in kit.outputs(model, asked, protocol, adapter)]


@kit.exact
def test_callers_share_batches_and_each_gets_its_own_outputs(tiny_model, passes):
    model, asked, protocol = kit.backend(tiny_model), kit.queries(16), load_protocol("corrected", SHORT)
    expected, together = texts(model, asked, protocol), threading.Barrier(8)
    passes.clear()

    def call(number):
        together.wait()
        return texts(model, asked[2 * number : 2 * number + 2], protocol)

    with ThreadPoolExecutor(8) as callers:
        assert sum(callers.map(call, range(8)), []) == expected  # noqa: RUF017
    assert max(len(batch) for _, batch in passes) > 2
    assert len({runner for runner, _ in passes}) == 1


@kit.exact
def test_other_adapters_penalties_and_training_take_turns(tiny_model, tmp_path):
    model, asked = kit.backend(tiny_model), kit.queries(3)
    plain, penalised = (
        load_protocol("corrected", SHORT | {"training.learning_rate": "1e-2"}),
        load_protocol("thesis"),
    )
    examples = TrainingSet(kit.training_examples(4), kit.training_examples(2), 2, seed=0)
    model.train(examples, plain, tmp_path / "first", kit.JOB)
    setups = [(plain, None), (plain, tmp_path / "first"), (penalised, None)]
    expected = [texts(model, asked, *setup) for setup in setups]
    assert len({tuple(each) for each in expected}) == 3
    with ThreadPoolExecutor(7) as callers:
        before = [callers.submit(texts, model, asked, *setup) for setup in setups]
        training = callers.submit(model.train, examples, plain, tmp_path / "second", kit.JOB)
        after = [callers.submit(texts, model, asked, *setup) for setup in setups]
    assert [call.result() for call in before + after] == expected * 2
    assert training.result().steps == 2


def test_a_caller_who_leaves_frees_their_sequences(tiny_model, passes, monkeypatch):
    monkeypatch.setattr("secmt.backends.local.generate.engine.MAX_SEQUENCES", 1)
    model, protocol = kit.backend(tiny_model), load_protocol("corrected", SHORT)
    outputs = model.generate(kit.queries(30), protocol, None)
    next(outputs)
    outputs.close()
    model.close()  # This waits for whatever is still being generated.
    assert len({seq for _, batch in passes for seq in batch}) < 15


def test_a_long_list_holds_up_no_single_sentence(tiny_model, passes, monkeypatch):
    monkeypatch.setattr("secmt.backends.local.generate.engine.MAX_SEQUENCES", 1)
    model, protocol = kit.backend(tiny_model), load_protocol("corrected", SHORT)
    many = model.generate(kit.queries(30), protocol, None)
    next(many)
    texts(model, kit.queries(1), protocol)
    many.close()
    assert len({seq for _, batch in passes for seq in batch}) < 15


@kit.exact
@pytest.mark.parametrize("name", ["corrected", "thesis"])
def test_a_draft_saves_passes_and_changes_no_output(tiny_model, passes, name, monkeypatch):
    monkeypatch.setattr("secmt.backends.local.generate.engine.RUNS_AHEAD", name == "thesis")
    model, protocol = kit.backend(tiny_model), load_protocol(name, SHORT)
    (query,) = kit.queries(1, "one-shot")
    expected = texts(model, [query], protocol)
    answer = passes[-1][1][0].new_tokens
    assert texts(model, [structs.replace(query, draft="Nada que ver con esto.")], protocol) == expected

    # A random model's text does not tokenise back to its tokens, so the draft is given as those.
    edited = [*answer[:6], 7, 8, *answer[7:15], *answer[17:]]
    encoder = model._model().encoder
    tokenise = encoder.tokens
    encoder.tokens = lambda text: edited if text == "D" else tokenise(text)
    passes.clear()
    assert texts(model, [structs.replace(query, draft="D")], protocol) == expected
    assert len(passes) <= len(answer) / 3


@pytest.mark.parametrize(
    ("written", "guessed"),
    [([], [1, 2, 3]), ([1, 2, 9], [4, 1, 2]), ([1, 9, 9, 2, 3], [4, 1, 2]), ([1, 2, 3, 4, 1, 2], [5, 6])],
)
def test_guesses_go_on_where_the_draft_matches_best(written, guessed):
    seq = Sequence([50], 20, draft=[1, 2, 3, 4, 1, 2, 5, 6], reserved=21)
    for token in written:
        seq.accept([token])
    seq.guess(3)
    assert seq.guesses == guessed


def test_stochastic_rounding_keeps_a_change_that_bf16_cannot_hold():
    changed = torch.ones(100_000) + 1e-3
    assert (changed.bfloat16() == 1).all()
    rounded = round_stochastically(changed, seed=0).bfloat16()
    assert rounded.double().mean() - 1 == pytest.approx(1e-3, rel=0.05)


@pytest.mark.skipif(not on_gpu(), reason="only a GPU merges")
def test_a_merged_adapter_gives_the_same_logits_and_comes_off_exactly(tiny_model):
    model, texts = kit.backend(tiny_model, "nf4")._model().model, [list(range(20, 60))]
    before = packed_logits(model, texts)
    adapted = new_adapter(model, load_protocol("thesis").training.lora, seed=0).eval()
    for weight in (weight for weight in model.parameters() if weight.requires_grad):
        weight.data = weight.data.normal_(std=0.05).to(model.dtype)
    apart = packed_logits(model, texts)
    merge_adapter(model)
    assert kit.gap(packed_logits(model, texts), apart) < kit.gap(before, apart) / 5
    unmerge_adapter(model)
    adapted.unload()
    assert torch.equal(packed_logits(model, texts), before)


@pytest.mark.parametrize("penalty", [1.0, 1.3])
def test_guesses_get_the_logits_that_single_steps_do(tiny_model, penalty):
    loaded, text = kit.backend(tiny_model)._model(), [*range(20, 50), *range(20, 30)]
    runner = ModelRunner(loaded.model, KVCache(loaded.model, Capacity(200, 2)), penalty, loaded.graphed)
    stepped = [runner.logits([Sequence(text[:end], 9, start=100)]).clone() for end in range(35, 41)]
    for _ in range(2):
        other, guessing = Sequence(text[5:], 9, start=1), Sequence(text[:35], 9, start=50, guesses=text[35:])
        assert kit.gap(runner.logits([other, guessing])[1:], torch.cat(stepped)) < kit.TOLERANCE


@pytest.mark.skipif(not on_gpu(), reason="only a GPU keeps both forms")
def test_a_lone_sequence_steps_through_nf4_weights_to_the_same_logits(tiny_model):
    model, text = kit.backend(tiny_model, "nf4")._model().model, list(range(20, 300))
    runner = ModelRunner(model, KVCache(model, Capacity(400, 1)), 1.0, True, FourBitCopy(model))
    seq = Sequence(text[:-4], 9, start=50)
    runner.logits([seq])
    for token in text[-4:]:
        seq.tokens.append(token)
        stepped = runner.logits([seq]).clone()
    assert kit.gap(stepped, runner.logits([Sequence(text, 9, start=50)])) < kit.TOLERANCE
