"""Time secmt on a CPU, beside llama.cpp. docs/performance.md gives the method.

    python -m tests.benchmarks.speed.cpu --model smol3 --prompts 16 --llama-server PATH --gguf Q8.gguf Q4.gguf
    python -m tests.benchmarks.speed.cpu --model smol --train 4

Each precision runs in a process of its own, so that the peak memory is its own.
"""

import argparse
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context, parent_process
from pathlib import Path
from statistics import median

from secmt.backends.local.process import prepare_process
from secmt.config.plan import Plan
from tests.benchmarks.speed.cpu_llama import time_llama_cpp

PRECISIONS = {
    "default": Plan(),
    "int8": Plan(quantization="int8"),
    "float32": Plan(dtype="float32"),
    "bfloat16": Plan(dtype="bfloat16"),
}


def time_secmt(precision, options):
    """Returns the workloads as token ids, for the peer."""
    prepare_process()
    from secmt.backends import open_backend
    from secmt.events import Progress
    from secmt.settings import read_settings
    from tests.benchmarks.speed import ours, workloads

    ticks = []

    def note_step(event):
        if isinstance(event, Progress):
            ticks.append(time.perf_counter())

    backend = open_backend(options.model, PRECISIONS[precision], read_settings(), note_step)
    label, started = f"secmt {precision} ({backend.record.dtype})", time.perf_counter()
    backend.load()
    print(f"{label}, loading: {time.perf_counter() - started:.1f} s")
    loads = {}
    if options.train:
        protocol = ours.load_protocol("corrected", workloads.RAW)
        examples = workloads.training_set(protocol, options.train + 1)
        ticks.clear()
        backend.train(examples, protocol, Path(os.environ["SECMT_ARTIFACTS"], precision), ours.JOB)
        seconds = median(after - before for before, after in pairwise(ticks))
        print(f"{label}, a LoRA step of {protocol.training.batch_size}: {seconds:.2f} s")
    else:
        loads = workloads.workloads(backend._model().encoder, options)
    for name, items in loads.items():
        ours.time_generation(label, backend, name, items)
    print(f"{label}, peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GiB")
    return {name: [(item.prompt, item.new_tokens) for item in items] for name, items in loads.items()}


def keep_busy():
    while parent_process().is_alive():
        sum(range(10**6))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", required=True)
    parser.add_argument("--precision", nargs="+", choices=PRECISIONS, default=["default", "int8"])
    parser.add_argument("--prompts", type=int, default=48, help="in the standard workload")
    parser.add_argument("--workload", nargs="+", default=["standard"], help="small, longer or standard")
    parser.add_argument("--train", type=int, metavar="STEPS", help="time LoRA steps instead")
    parser.add_argument("--gguf", nargs="+", type=Path, default=[], help="the same model, for llama.cpp")
    parser.add_argument("--llama-server", default="llama-server")
    parser.add_argument("--slots", nargs="+", type=int, default=[16], help="llama.cpp's parallel sequences")
    parser.add_argument("--busy", type=int, default=0, metavar="CORES", help="keep so many busy meanwhile")
    options = parser.parse_args()

    for _ in range(options.busy):
        get_context("spawn").Process(target=keep_busy, daemon=True).start()
    for precision in options.precision:
        with tempfile.TemporaryDirectory() as artifacts:
            os.environ["SECMT_ARTIFACTS"] = artifacts
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                loads = process.submit(time_secmt, precision, options).result()
    for name, requests in loads.items():
        for file in options.gguf:
            for slots in options.slots:
                seconds = time_llama_cpp(options.llama_server, file, slots, requests)
                print(f"llama.cpp {file.stem}, {slots} slots, {name}: {seconds:.2f} s", flush=True)


if __name__ == "__main__":
    main()
