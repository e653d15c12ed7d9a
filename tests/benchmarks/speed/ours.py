"""secmt, through the code that `secmt run` uses."""

import os
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median

import torch

from secmt.backends import open_backend
from secmt.backends.local.model import attention
from secmt.config.plan import Plan, SystemId
from secmt.config.protocol import load_protocol
from secmt.events import Progress, ignore
from secmt.pipeline.cache import lasting_folder, recall_or_generate
from secmt.records.adapters import Adapter
from secmt.settings import read_settings
from tests.benchmarks.speed.held import held_to
from tests.benchmarks.speed.workloads import RAW, clock, peak, report, training_set, workloads

JOB = SystemId("benchmark", "model", "qlora")
TRAININGS = {
    "step of 2, the thesis's settings": ("thesis", {}, 200),
    "step of 16, r 32 without dropout or lm_head": (
        "corrected",
        RAW | {"training.lora.rank": "32", "training.lora.alpha": "64", "training.loss_on": "text"},
        100,
    ),
}


def loaded_backend(options, emit=ignore):
    if options.no_flash:
        attention.has_flash = lambda dtype: False
    started = clock()
    backend = open_backend(options.model, Plan(dtype=options.dtype), read_settings(), emit)
    backend.load()
    print(f"secmt, loading: {clock() - started:.1f} s; {backend._model().path}")
    return backend


def time_generation(label, backend, name, items, overrides=None, adapter=None):
    protocol = load_protocol("corrected", RAW | (overrides or {}))
    os.environ["SECMT_ARTIFACTS"] += "/fresh"
    started = clock()
    with held_to({item.query.prompt.text: item.reference for item in items}):
        entries = list(
            recall_or_generate(backend, [item.query for item in items], protocol, adapter, lasting_folder())
        )
    report(label, name, items, clock() - started)
    assert all(entry.output.new_tokens == items[index].new_tokens for index, entry, _ in entries)


def generate(options):
    backend = loaded_backend(options)
    loads = workloads(backend._model().encoder, options)
    for name, items in loads.items():
        time_generation("secmt", backend, name, items)
    if torch.cuda.is_available():
        penalty = {"decoding.repetition_penalty": "1.15"}
        time_generation("secmt with the penalty", backend, "standard", loads["standard"], penalty)
    if options.profile:
        with _profile():
            time_generation("secmt, profiled", backend, "part", loads["standard"][:400])


def train(options):
    ticks = []
    backend = loaded_backend(options, lambda event: isinstance(event, Progress) and ticks.append(clock()))
    folder = Path(os.environ["SECMT_ARTIFACTS"])
    for label, (name, overrides, steps) in TRAININGS.items():
        protocol = load_protocol(name, overrides | {"training.checkpoint_steps": str(steps)})
        ticks.clear()
        record = backend.train(training_set(protocol, steps), protocol, folder / name, JOB)
        times = [(after - before) * 1000 for before, after in zip(ticks, ticks[1:], strict=False)]  # noqa: RUF007
        tokens = fmean(record.examples_by_tokens, record.examples_by_tokens.values())
        print(
            f"secmt, {label} ({tokens:.0f} tokens an example): median {median(times):.1f} ms, "
            f"mean of the last half {fmean(times[steps // 2 :]):.1f} ms, "
            f"mean of all {steps} with graph capture {fmean(times):.1f} ms{peak()}"
        )
        if options.profile:
            with _profile():
                backend.train(training_set(protocol, 6), protocol, folder / "profiled", JOB)
    items = workloads(backend._model().encoder, options)["standard"]
    adapter = Adapter(folder / "thesis", "thesis")
    time_generation("secmt with the thesis's adapter", backend, "standard", items, adapter=adapter)


@contextmanager
def _profile():
    on_gpu = torch.cuda.is_available()
    activity = torch.profiler.ProfilerActivity.CUDA if on_gpu else torch.profiler.ProfilerActivity.CPU
    with torch.profiler.profile(activities=[activity]) as profile:
        yield
    totals = {}
    for event in profile.profiler.kineto_results.events():
        if not on_gpu or event.device_type() == torch.autograd.DeviceType.CUDA:
            spent, calls = totals.get(event.name(), (0, 0))
            totals[event.name()] = spent + event.duration_ns() / 1e6, calls + 1
    print(f"  all kernels: {sum(spent for spent, _ in totals.values()):.0f} ms")
    for name, (spent, calls) in sorted(totals.items(), key=lambda item: -item[1][0])[:30]:
        short = name.replace("at::native::", "").replace("(anonymous namespace)::", "").removeprefix("void ")
        print(f"  {spent:8.1f} ms {calls:7} {short[:150]}")
