from dataclasses import replace

import peft
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, LlamaConfig, MistralConfig
from transformers.integrations import replace_with_bnb_linear

from secmt.backends.local.device import compute_dtype, on_gpu
from secmt.backends.local.model.loading import count_parameters, nf4
from secmt.backends.local.model.lora import new_adapter
from secmt.backends.local.train import loss as loss_module
from secmt.backends.local.train import trainer as learner_module
from secmt.backends.local.train.checkpoint import Checkpoint
from secmt.backends.local.train.loss import Objective
from secmt.backends.local.train.trainer import Trainer
from secmt.common.rank import ALONE
from secmt.config.protocol import load_protocol
from secmt.errors import SecmtError
from secmt.prompts.training_set import TrainingSet
from tests import tiny
from tests.engine import kit


def protocol_with(name="corrected", **training):
    return load_protocol(
        name, {f"training.{key.replace('__', '.')}": str(value).lower() for key, value in training.items()}
    )


def training_set(count, steps=None):
    return TrainingSet(kit.training_examples(count), kit.training_examples(3), steps, seed=0)


class Uncaptured:
    """Lets a CPU compute on the shapes that a GPU's graphs take."""

    def __init__(self, enabled):
        self.enabled = enabled

    def run(self, function, *inputs):
        return function(*inputs)


def weights(folder):
    return load_file(folder / "adapter_model.safetensors")


@pytest.mark.parametrize(
    ("config", "trainable", "total"),
    [(MistralConfig(), 85_041_152, 3_837_112_320), (LlamaConfig(), 81_108_992, 3_581_521_920)],
)
def test_the_thesis_parameter_counts(config, trainable, total):
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config)
        replace_with_bnb_linear(model, ["lm_head"], nf4())
        new_adapter(model, load_protocol("thesis").training.lora, seed=0)
    assert sum(weight.numel() for weight in model.parameters() if weight.requires_grad) == trainable
    assert count_parameters(model) == total


@pytest.mark.parametrize("model_type", ["llama", "mistral", "gemma2", "qwen3_5_text"])
@pytest.mark.parametrize("room", ["one pass", "graph shapes", "several passes", "recomputing"])
def test_loss_and_gradients_equal_a_plain_steps(tmp_path, model_type, room, monkeypatch):
    peculiar = {
        "mistral": {"sliding_window": 16},
        "gemma2": {"sliding_window": 16, "attn_logit_softcapping": 0.05},
        "qwen3_5_text": kit.LINEAR_ATTENTION,
    }
    settings = {"head_dim": 16, "initializer_range": 0.05} | peculiar.get(model_type, {})
    folder = tiny.make_model(tmp_path, model_type, **settings)
    loaded, protocol = kit.backend(folder)._model(), protocol_with(lora__adapt_lm_head=True)
    adapted = new_adapter(loaded.model, protocol.training.lora, seed=0)
    stock = peft.get_peft_model(kit.stock_model(folder), adapted.peft_config["default"]).train()
    trainable = [
        [weight for weight in model.parameters() if weight.requires_grad] for model in (adapted, stock)
    ]
    for ours, theirs in zip(*trainable, strict=True):
        theirs.data.copy_(ours.data.normal_(std=0.05))
    texts = kit.training_examples(6)
    examples = loaded.encoder.examples(texts, protocol.prompt, False)
    examples += loaded.encoder.examples(texts[:2], protocol.prompt, True)  # Repeats, scored throughout.
    expected = kit.stock_loss(stock, examples)
    expected.backward()

    real = Objective._loss

    def cramped(objective, columns, *places):
        fits = {"several passes": 200, "recomputing": 0}.get(room, 1e9)
        if torch.is_grad_enabled() and not objective._recomputing and columns[0].numel() > fits:
            raise torch.OutOfMemoryError
        return real(objective, columns, *places)

    if room == "graph shapes" and loaded.packed and not on_gpu():
        monkeypatch.setattr(loss_module, "Graphs", Uncaptured)
        loaded = replace(loaded, graphed=True)
    monkeypatch.setattr(Objective, "_loss", cramped)
    monkeypatch.setattr(learner_module, "MAX_GRADIENT_NORM", 1e9)
    trainer = Trainer(loaded, protocol.training, longest=128, rank=ALONE)
    for _ in range(3):  # On a GPU: a warm-up, a capture and a replay.
        assert trainer.step(examples, 0.0, seed=0) == pytest.approx(expected.item(), rel=kit.TOLERANCE / 10)
        assert (
            kit.gap(trainer.master.grad, torch.cat([weight.grad.flatten() for weight in trainable[1]]))
            < kit.TOLERANCE
        )
    assert trainer.evaluate(examples) == pytest.approx(expected.item(), rel=kit.TOLERANCE / 10)


@pytest.mark.parametrize(("name", "shares"), [("corrected", True), ("thesis", False)])
def test_examples_share_their_beginning_unless_each_is_due_its_own_dropout(tiny_model, name, shares):
    loaded, protocol, read = kit.backend(tiny_model)._model(), protocol_with(name), []
    new_adapter(loaded.model, protocol.training.lora, seed=0)
    trainer = Trainer(loaded, protocol.training, longest=128, rank=ALONE)
    loaded.model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: read.append(ids[0].numel()))
    examples = loaded.encoder.examples(kit.training_examples(8), protocol.prompt, False)
    trainer.step(examples, 0.0, seed=0)
    assert (sum(read) < sum(len(example.tokens) - 1 for example in examples)) == shares


def test_validation_goes_on_in_smaller_passes_when_memory_runs_out(tiny_model, monkeypatch):
    loaded, protocol = kit.backend(tiny_model)._model(), protocol_with()
    new_adapter(loaded.model, protocol.training.lora, seed=0)
    examples = loaded.encoder.examples(kit.training_examples(20), protocol.prompt, False)
    expected = Trainer(loaded, protocol.training, longest=128, rank=ALONE).evaluate(examples)
    real = Objective._loss

    def cramped(objective, columns, *places):
        if columns[0].numel() > 200:
            raise torch.OutOfMemoryError
        return real(objective, columns, *places)

    monkeypatch.setattr(Objective, "_loss", cramped)
    loss = Trainer(loaded, protocol.training, longest=128, rank=ALONE).evaluate(examples)
    assert loss == pytest.approx(expected, rel=kit.TOLERANCE / 10)


def test_a_tiny_model_learns_a_few_pairs_by_qlora_and_stops_by_itself(tiny_model, tmp_path):
    protocol = protocol_with(epochs=120, learning_rate=5e-3, lora__adapt_lm_head=True)
    model = kit.backend(tiny_model, "nf4")
    before = kit.outputs(model, kit.queries(3), protocol)
    record = model.train(training_set(3), protocol, tmp_path, kit.JOB)
    outputs = kit.outputs(model, kit.queries(3), protocol, tmp_path)
    assert [(output.raw, output.stop) for output in outputs] == [
        (text.target, "eos") for text in kit.training_examples(3)
    ]
    assert record.chosen_step == min(record.validation_losses, key=lambda entry: entry[1])[0]
    assert all("lora_" in name for name in weights(tmp_path))
    assert [output.raw for output in kit.outputs(model, kit.queries(3), protocol)] == [
        output.raw for output in before
    ]


@kit.exact
def test_plain_peft_gives_the_same_tokens(tiny_model, tmp_path):
    protocol, model = protocol_with("thesis", learning_rate=5e-3), kit.backend(tiny_model)
    model.train(training_set(8, steps=6), protocol, tmp_path, kit.JOB)
    stock, encoder = (
        peft.PeftModel.from_pretrained(kit.stock_model(tiny_model), tmp_path),
        model._model().encoder,
    )
    asked = kit.queries(3)
    expected = [
        encoder.decode(kit.stock_tokens(stock, prompt, 60, 1.15))
        for prompt in encoder.prompts([query.prompt for query in asked], protocol.prompt)
    ]
    assert [output.raw for output in kit.outputs(model, asked, protocol, tmp_path)] == expected
    assert [output.raw for output in kit.outputs(model, asked, protocol)] != expected


@pytest.mark.parametrize("name", ["corrected", "thesis"])
@pytest.mark.parametrize("damage", [False, True])
def test_a_resumed_training_equals_an_unbroken_one(tiny_model, tmp_path, monkeypatch, name, damage):
    protocol = protocol_with(name, batch_size=2, checkpoint_steps=3, learning_rate=1e-3)
    unbroken = kit.backend(tiny_model).train(
        training_set(10, steps=8), protocol, tmp_path / "unbroken", kit.JOB
    )
    real, steps = Trainer.step, []

    def step(trainer, *arguments):
        steps.append(None)
        if len(steps) == 5:
            raise KeyboardInterrupt
        return real(trainer, *arguments)

    monkeypatch.setattr(Trainer, "step", step)
    monkeypatch.setattr(
        Checkpoint, "save", lambda self, state, save=Checkpoint.save: (save(self, state), self.wait())
    )
    with pytest.raises(KeyboardInterrupt):
        kit.backend(tiny_model).train(training_set(10, steps=8), protocol, tmp_path, kit.JOB)
    if damage:
        content = bytearray((tmp_path / "checkpoint.pt").read_bytes())
        content[len(content) // 3] ^= 0xFF
        (tmp_path / "checkpoint.pt").write_bytes(content)
    resumed = kit.backend(tiny_model).train(training_set(10, steps=8), protocol, tmp_path, kit.JOB)

    assert len(steps) == 5 + (8 if damage else 5)
    assert dict(resumed.losses) == pytest.approx(dict(unbroken.losses), rel=0.01 if on_gpu() else 0, abs=0)
    ours, expected = weights(tmp_path), weights(tmp_path / "unbroken")
    assert on_gpu() or all(torch.equal(ours[key], expected[key]) for key in expected)


def test_the_chosen_checkpoint_is_the_one_saved(tiny_model, tmp_path, monkeypatch):
    losses, seen = iter([3.0, 1.0, 2.0]), []
    monkeypatch.setattr(
        Trainer, "evaluate", lambda trainer, _: (seen.append(trainer.weights.clone()), next(losses))[1]
    )
    record = kit.backend(tiny_model).train(
        training_set(6), protocol_with(batch_size=2, checkpoint_steps=2), tmp_path, kit.JOB
    )
    saved = torch.cat([weight.flatten() for weight in weights(tmp_path).values()])
    assert record.chosen_step == 4
    assert saved.dtype == compute_dtype()
    assert torch.equal(saved.sort().values, seen[1].cpu().sort().values)


def test_a_loss_that_is_not_a_number_stops_the_training_and_spares_the_model(tiny_model, tmp_path):
    model, protocol = kit.backend(tiny_model), protocol_with(learning_rate=1e37, batch_size=2)
    before = kit.outputs(model, kit.queries(2), protocol)
    with pytest.raises(SecmtError, match="The loss became nan"):
        model.train(training_set(8), protocol, tmp_path, kit.JOB)
    assert not (tmp_path / "adapter_model.safetensors").exists()
    assert [output.raw for output in kit.outputs(model, kit.queries(2), protocol)] == [
        output.raw for output in before
    ]
