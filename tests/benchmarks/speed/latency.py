"""One sentence a call, as a translator's tool asks: from a lone caller, and from 32 at once."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from secmt.config.protocol import load_protocol
from tests.benchmarks.speed.held import held_to
from tests.benchmarks.speed.ours import loaded_backend
from tests.benchmarks.speed.workloads import RAW, workloads


def latency(options):
    backend, protocol = loaded_backend(options), load_protocol("corrected", RAW)
    items = workloads(backend._model().encoder, options)["standard"]

    def call(item):
        started = time.perf_counter()
        ((_, output),) = backend.generate([item.query], protocol, None)
        assert output.new_tokens == item.new_tokens
        return (time.perf_counter() - started) * 1000

    def time_calls(label, callers, asked):
        with ThreadPoolExecutor(callers) as threads:
            times = list(threads.map(call, asked))
        tokens = median(item.new_tokens for item in asked)
        print(
            f"secmt, {label} ({len(asked)} sentences, median {tokens:.0f} tokens): "
            f"median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms"
        )

    with held_to({item.query.prompt.text: item.reference for item in items}):
        time_calls("warming up", 1, items[-30:])  # Until the usual sizes of prompt have their graphs.
        typical = [item for item in items[:-30] if 34 <= item.new_tokens <= 36][:15]
        time_calls("one sentence of 35 tokens", 1, typical)
        time_calls("a lone caller", 1, items[:40])
        time_calls("32 callers, warming up", 32, items[-200:])
        time_calls("32 callers", 32, items[:40] * 8)
