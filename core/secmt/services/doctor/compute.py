"""The GPU, its driver, memory and 4-bit arithmetic."""

import json
import signal
import subprocess
import sys
from collections.abc import Iterator

import msgspec

from secmt.common.machine import Machine
from secmt.services.doctor import cuda
from secmt.services.doctor.finding import Finding, gibibytes
from secmt.settings import child_environment

SELF_TEST = [sys.executable, "-P", "-m", "secmt.backends.local.selftest"]
SECONDS_FOR_SELF_TEST = 300
LARGEST_ROUNDING_ERROR = 0.2
"""NF4 is off by about a tenth; a broken kernel gives zeros, noise or NaN."""
GPU_BYTES_FOR_7B = 10 * 2**30
MEMORY_BYTES_FOR_7B = 12 * 2**30

_REINSTALL = (
    "Reinstall the tested versions: `pip install --force-reinstall -c constraints.txt torch bitsandbytes`."
)


class SelfTest(msgspec.Struct):
    """As much as the engine's self-test printed before it ended."""

    torch: str | None = None
    cuda: str | None = None
    free_bytes: int | None = None
    """None if torch sees no GPU."""
    complaint: str = ""
    error: float | None = None
    crash: str = ""


def findings(host: Machine, in_container: bool) -> Iterator[Finding]:
    test = _self_test()
    yield _gpu(host, test, in_container)
    yield from cuda.findings(host, test.cuda, in_container)
    yield _four_bits(test)
    if host.memory_bytes < MEMORY_BYTES_FOR_7B:
        fix = "Use a smaller model, or give the machine (or Docker Desktop) 16 GB."
        yield Finding("Memory", "warning", f"{gibibytes(host.memory_bytes)}: little for a 7B model.", fix)
    else:
        yield Finding("Memory", "ok", gibibytes(host.memory_bytes))


def _gpu(host: Machine, test: SelfTest, in_container: bool) -> Finding:
    cards = ", ".join(f"{gpu.name} ({gibibytes(gpu.memory_bytes)})" for gpu in host.gpus)
    if test.free_bytes is not None:
        detail = f"{cards or 'CUDA device'}, {gibibytes(test.free_bytes)} free"
        if test.free_bytes >= GPU_BYTES_FOR_7B:
            return Finding("GPU", "ok", detail)
        fix = "Stop the programs that `nvidia-smi` lists, or use a smaller model."
        return Finding("GPU", "warning", f"{detail}: too little to train a 7B model.", fix)
    if not host.gpus:
        fix = "start the `app` service, not `cpu`" if in_container else "install its driver"
        detail = "No NVIDIA GPU is visible, so only small models, such as `smol`, are practical."
        return Finding("GPU", "warning", detail, f"If there is one, {fix}, and check CUDA_VISIBLE_DEVICES.")
    if test.torch and not test.cuda:
        fix = "Install a CUDA build: https://pytorch.org/get-started/locally/"
        return Finding("GPU", "problem", f"torch {test.torch} has no CUDA, so it cannot use {cards}.", fix)
    fix = "Check that CUDA_VISIBLE_DEVICES does not hide it, and the findings that follow."
    return Finding("GPU", "problem", f"torch cannot use {cards}. {test.complaint}".strip(), fix)


def _four_bits(test: SelfTest) -> Finding:
    if test.error is None:
        return Finding("4 bits", "problem", f"The self-test failed: {test.crash}", _REINSTALL)
    device = "CPU" if test.free_bytes is None else "GPU"
    detail = f"An NF4 layer ran forward and backward on the {device}, {test.error:.0%} from exact"
    if test.error < LARGEST_ROUNDING_ERROR:
        return Finding("4 bits", "ok", f"{detail} (torch {test.torch})")
    return Finding("4 bits", "problem", f"{detail}, which is more than rounding.", _REINSTALL)


def _self_test() -> SelfTest:
    offline = child_environment({"HF_HUB_OFFLINE": "1"})  # bitsandbytes may ask the Hub for a kernel
    try:
        ended = subprocess.run(
            SELF_TEST,
            env=offline,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS_FOR_SELF_TEST,
        )
    except subprocess.TimeoutExpired:
        return SelfTest(crash=f"it did not end in {SECONDS_FOR_SELF_TEST} seconds.")
    last_words = ended.stderr.strip().rpartition("\n")[2] or f"exit status {ended.returncode}"
    facts = {"crash": signal.strsignal(-ended.returncode) if ended.returncode < 0 else last_words}
    for line in ended.stdout.splitlines():
        if line.startswith('{"'):
            facts |= json.loads(line)
    return msgspec.convert(facts, SelfTest)
