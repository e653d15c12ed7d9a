import os
import subprocess
import sys

import pytest
import torch
from torch import nn

from secmt.backends.local import device
from secmt.backends.local.model import precision_int8
from secmt.backends.local.model.cpu_linear import to_cpu_linear
from secmt.backends.local.model.precision import tile_for_cpu
from secmt.backends.local.model.precision_int8 import to_int8
from secmt.backends.local.process import cpu_quota
from tests.engine.kit import gap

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
    tolerance = 1e-6 if (kind, dtype) == ("dense", torch.float32) else 0.015
    assert output.dtype == dtype
    assert gap(output.detach(), expected[0]) < tolerance
    assert gap(inputs.grad, expected[1]) < tolerance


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
def test_a_containers_quota_is_read(files, cores, tmp_path):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cpu_quota(tmp_path) == cores
