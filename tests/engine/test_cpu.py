import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy, scaled_dot_product_attention

from secmt.backends import open_backend
from secmt.backends.local import device
from secmt.backends.local.model import cpu_attention, cpu_host, loading, precision_int8
from secmt.backends.local.model.cpu_linear import to_cpu_linear
from secmt.backends.local.model.cpu_norm import CpuRMSNorm
from secmt.backends.local.model.fast_path import packed_logits
from secmt.backends.local.model.packing import Group, Keys
from secmt.backends.local.model.precision import tile_for_cpu
from secmt.backends.local.model.precision_int8 import to_int8
from secmt.backends.local.train import cross_entropy as in_groups
from secmt.config.plan import Plan
from secmt.config.protocol import load_protocol
from secmt.events import ignore
from secmt.settings import read_settings
from tests import tiny
from tests.engine import kit
from tests.engine.kit import gap
from tests.engine.test_training import training_set

pytestmark = pytest.mark.skipif(device.on_gpu(), reason="about CPUs")


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("kind", ["dense", "int8", "int8 on another processor"])
def test_a_converted_layer_gives_the_stock_output_and_gradient(kind, dtype, training, monkeypatch):
    torch.manual_seed(0)
    layer, inputs, gradient = nn.Linear(96, 200), torch.randn(2, 5, 96), torch.randn(2, 5, 200)
    inputs[..., 7] *= 30  # As a few channels of a real model are.
    inputs[0, 0] = 0
    expected = layer.requires_grad_(False)(inputs), gradient @ layer.weight
    if kind == "int8 on another processor":
        monkeypatch.setattr(precision_int8, "is_x86", lambda: False)
    (to_cpu_linear if kind == "dense" else to_int8)(layer.to(dtype))
    inputs = inputs.to(dtype).requires_grad_()
    output = layer.train(training)(inputs)
    output.backward(gradient.to(dtype))
    seven_bits = isinstance(layer, precision_int8.X86Int8Linear) and precision_int8._input_zero() == 64
    tolerance = 1e-6 if (kind, dtype) == ("dense", torch.float32) else 0.025 if seven_bits else 0.015
    assert output.dtype == dtype
    assert gap(output.detach(), expected[0]) < tolerance
    assert gap(inputs.grad, expected[1]) < tolerance


@pytest.mark.skipif(not device.is_x86(), reason="only x86 multiplies in 8 bits")
def test_int8_keeps_the_small_parts_of_a_heads_gradient():
    torch.manual_seed(0)
    head, gradient = nn.Linear(64, 32_000, bias=False), torch.full((1, 32_000), 1 / 32_000)
    head.weight.data += 1
    gradient[0, 0] -= 1
    expected = gradient @ head.weight.detach()
    to_int8(head)
    assert (head.input_gradient(gradient) - expected).abs().max() < 0.1


@pytest.mark.skipif(not device.is_x86(), reason="only x86 multiplies in 8 bits")
def test_int8_frees_its_second_copy_after_training():
    layer = nn.Linear(64, 64, bias=False)
    to_int8(layer)
    layer(torch.ones(2, 64, requires_grad=True)).sum().backward()
    assert layer.transposed
    precision_int8.forget_transposed_weights(layer)
    assert layer.transposed is None


def test_converting_a_layer_spares_a_weight_that_another_shares():
    model = nn.Sequential(nn.Embedding(512, 64), nn.Linear(64, 512, bias=False)).requires_grad_(False)
    model[1].weight = model[0].weight
    ids = torch.arange(512)
    expected = model(ids)
    tile_for_cpu(model)
    assert gap(model(ids), expected) < 1e-6


@pytest.mark.parametrize(
    ("native", "asked", "parameters", "expected"),
    [
        (True, "auto", 3e9, torch.bfloat16),
        (True, "auto", None, torch.bfloat16),
        (True, "auto", 1e6, torch.float32),
        (True, "float32", 3e9, torch.float32),
        (False, "auto", 3e9, torch.float32),
        (False, "bfloat16", 3e9, torch.bfloat16),
    ],
)
def test_the_dtype_follows_the_processor_unless_asked_for(native, asked, parameters, expected, monkeypatch):
    monkeypatch.setattr(device, "cpu_computes_in", lambda dtype: native)
    assert device.compute_dtype(asked, parameters) == expected


@pytest.mark.skipif(not device.is_x86(), reason="about x86")
def test_with_avx2_alone_the_default_is_fp32_and_int8_does_not_overflow():
    program = """
import torch
from secmt.backends.local.device import compute_dtype
from secmt.backends.local.model.precision_int8 import to_int8
torch.manual_seed(0)
layer, inputs = torch.nn.Linear(256, 64).requires_grad_(False), torch.randn(9, 256)
expected = layer(inputs)
to_int8(layer)
print(compute_dtype("auto", 3e9), float((layer(inputs) - expected).norm() / expected.norm()))
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    dtype, error = subprocess.check_output(
        [sys.executable, "-c", program], env=environment, text=True
    ).split()
    assert dtype == "torch.float32"
    assert float(error) < 0.025


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, None),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu.max": "250000 100000\n"}, 2),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
    ],
)
def test_a_containers_quota_is_read(files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(cpu_host, "CGROUP", tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cpu_host.cpu_quota() == cores


def test_a_containers_memory_limit_bounds_what_is_free(monkeypatch):
    monkeypatch.setattr(cpu_host, "machine", lambda: SimpleNamespace(memory_bytes=2**30))
    assert device.free_memory() < 2**30


@pytest.mark.parametrize("window", [None, 5, 70])
@pytest.mark.parametrize("cached", [False, True])
def test_attention_and_its_gradients_equal_torchs(window, cached, monkeypatch):
    monkeypatch.setattr(cpu_attention, "MANY_ROWS", 0)
    torch.manual_seed(0)
    lengths = [150, 1, 33, 64, 200, 97]
    new = [70, 1, 1, 3, 1, 97] if cached else lengths
    starts = torch.tensor([0, *new]).cumsum(0)
    slots = torch.arange(7) * 210 if cached else starts
    query, (key, value) = torch.randn(sum(new), 6, 8), torch.full((2, 1260, 2, 8), torch.nan)
    spans = [slice(slot, slot + length) for slot, length in zip(slots.tolist(), lengths, strict=False)]
    for span, length in zip(spans, lengths, strict=True):
        key[span], value[span] = torch.randn(2, length, 2, 8)
    states = [each.clone().requires_grad_(not cached) for each in (query, key, value)]

    parts = []
    for queries, span, length in zip(states[0].split(new), spans, lengths, strict=True):
        back = torch.arange(length - len(queries), length)[:, None] - torch.arange(length)
        by_head = (each.transpose(0, 1) for each in (queries, states[1][span], states[2][span]))
        mask = (back >= 0) & (back < (window or length))
        parts.append(scaled_dot_product_attention(*by_head, mask, scale=0.3, enable_gqa=True).transpose(0, 1))
    expected = torch.cat(parts)
    group = Group(sum(new), starts, max(new), Keys(slots, torch.tensor(lengths), 200) if cached else None)
    output = cpu_attention.attend_on_cpu(*states, group, 0.3, window)

    torch.testing.assert_close(output, expected)
    if not cached:
        gradients = (torch.autograd.grad(each, states, query) for each in (output, expected))
        torch.testing.assert_close(*gradients)


def test_the_norm_and_its_gradient_equal_torchs():
    torch.manual_seed(0)
    stock, ours = nn.RMSNorm(48, 1e-5), CpuRMSNorm(48, 1e-5)
    stock.weight = ours.weight = nn.Parameter(torch.randn(48), requires_grad=False)
    states = (torch.randn(3, 48) * torch.tensor([[1e-3], [1], [1e3]])).requires_grad_()
    torch.testing.assert_close(ours(states), stock(states))
    gradient = torch.randn(3, 48)
    assert gap(*(torch.autograd.grad(norm(states), states, gradient)[0] for norm in (ours, stock))) < 1e-5


def test_the_loss_and_its_gradient_equal_torchs():
    torch.manual_seed(0)
    logits, labels = (5 * torch.randn(70, 9000)).requires_grad_(), torch.randint(9000, (70,))
    ours, stock = in_groups.cross_entropy(logits, labels), cross_entropy(logits, labels, reduction="none")
    torch.testing.assert_close(ours, stock)
    counts = torch.arange(70.0) % 3
    torch.testing.assert_close(*(torch.autograd.grad(losses, logits, counts) for losses in (ours, stock)))


@pytest.fixture(scope="module")
def mild_model(tmp_path_factory):
    """The usual tiny model's large weights would magnify rounding."""
    folder = tmp_path_factory.mktemp("models") / "mild"
    return tiny.make_model(folder, hidden_size=128, initializer_range=0.05, tie_word_embeddings=True)


def open_with(folder, **precision):
    return open_backend(str(folder), Plan(**precision), read_settings(), ignore)


@pytest.mark.parametrize(
    ("dtype", "quantization"),
    [("bfloat16", "none"), ("bfloat16", "int8"), ("float32", "int8"), ("float16", "none")],
)
def test_each_precision_is_recorded_and_learns_as_fp32_does(mild_model, tmp_path, dtype, quantization):
    protocol = load_protocol("corrected", {"training.batch_size": "4", "training.learning_rate": "3e-3"})
    examples = training_set(8, steps=4)
    backend = open_with(mild_model, dtype=dtype, quantization=quantization)
    record = backend.train(examples, protocol, tmp_path / "ours", kit.JOB)
    exact = open_with(mild_model, dtype="float32").train(examples, protocol, tmp_path / "exact", kit.JOB)
    assert (backend.record.dtype, backend.record.quantization) == (dtype, quantization)
    assert record.validation_losses[-1][1] == pytest.approx(exact.validation_losses[-1][1], abs=0.02)

    together = kit.outputs(backend, kit.queries(4), protocol, tmp_path / "ours")
    assert all(output.engine == "packed batches" for output in together)


@pytest.mark.skipif(not device.cpu_computes_in(torch.bfloat16), reason="needs bf16 instructions")
@pytest.mark.parametrize("quantization", ["none", "int8"])
def test_in_bf16_logits_do_not_depend_on_the_batch(mild_model, quantization):
    model = loading.load(mild_model, quantization, False, torch.bfloat16).model
    texts = [list(range(5, 5 + length)) for length in (90, 200, 7)]
    alone = packed_logits(model, texts[:1])[0]
    assert torch.equal(alone, packed_logits(model, texts)[0])
    assert torch.equal(alone[0], packed_logits(model, [texts[0][:-2]])[0, -1])  # Stepped to, and not read.


def test_a_model_that_reads_a_layers_weight_itself_still_works(tmp_path):
    folder = tiny.make_model(tmp_path, "mamba", state_size=4)
    ids = torch.tensor([[5, 6, 7]])
    expected = kit.stock_model(folder)(ids).logits.detach()
    assert gap(loading.load(folder, "none", False, torch.float32).model(ids).logits, expected) < 1e-5
