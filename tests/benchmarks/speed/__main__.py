"""Time secmt beside its peers. docs/performance.md gives the method.

    python -m tests.benchmarks.speed --tokenizer FOLDER     a GPU: real models' shapes, with random weights
    python -m tests.benchmarks.speed --model smol           a CPU: real weights

Each step runs in a process of its own, and prints one line per measurement.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

STEPS = {
    "shapes": "shapes",
    "generate": "ours",
    "train": "ours",
    "latency": "latency",
    "drafting": "drafting",
    "generate_peer": "peers",
    "continuous_peer": "peers",
    "flash_continuous_peer": "peers",
    "trainer_peer": "peers",
    "unsloth_peer": "peers",
    "plain_agreement": "agreement",
    "small_model": "agreement",
    "grid": "grid",
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("steps", nargs="*", help=f"default: {' '.join(STEPS)}")
parser.add_argument("--tokenizer", help="a folder with Mistral's tokenizer, for the 7B shapes")
parser.add_argument("--model", help="time this model instead of Mistral's shape")
parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "secmt-speed"))
parser.add_argument("--memory", default="24", help="the cap in GiB")
parser.add_argument("--dtype", default="auto")
parser.add_argument("--no-flash", action="store_true", help="attend as a card before Ampere must")
parser.add_argument("--prompts", type=int, default=1188, help="in the standard workload")
parser.add_argument("--workload", nargs="+", default=["small", "longer", "standard"])
parser.add_argument("--no-sweep", action="store_true", help="time each peer at one setting")
parser.add_argument("--sizes", nargs="+", type=int, help="generate's batch sizes")
parser.add_argument("--sample", type=int, default=1, metavar="N", help="time an Nth of a peer's work")
parser.add_argument("--shots", type=int, default=3, help="retrieved examples, for drafting")
parser.add_argument("--gguf", nargs="+", type=Path, default=[], help="for llama.cpp, in drafting")
parser.add_argument("--llama-server", default="llama-server")
parser.add_argument("--protocol", nargs="+", default=["corrected", "thesis"], help="for the grid")
parser.add_argument("--shape", nargs="+", default=["mistral", "llama2"], help="or gemma2, qwen3.5")
parser.add_argument("--profile", action="store_true", help="also list secmt's costliest kernels")
parser.add_argument("--timeout", type=int, default=900, help="seconds a step")
parser.add_argument("--only", help=argparse.SUPPRESS)
options = parser.parse_args()

os.environ["SECMT_GPU_MEMORY_GIB"] = options.memory
if options.only:
    if options.only == "unsloth_peer":
        import unsloth  # noqa: F401  It patches transformers, so it has to come first.
    from secmt.backends.local.process import prepare_process

    prepare_process()
    options.model = options.model or str(options.folder / options.shape[0])
    with tempfile.TemporaryDirectory() as artifacts:
        os.environ["SECMT_ARTIFACTS"] = artifacts
        getattr(importlib.import_module(f"{__package__}.{STEPS[options.only]}"), options.only)(options)
else:
    cpu_steps = ["generate", "generate_peer", "drafting"]
    gpu_steps = [step for step in STEPS if step != "drafting"]
    failed = False
    for step in options.steps or (cpu_steps if options.model else gpu_steps):
        command = ["timeout", str(options.timeout), sys.executable, "-u", "-m", __package__, *sys.argv[1:]]
        if status := subprocess.run([*command, "--only", step]).returncode:
            print(f"{step} ended with status {status}", flush=True)
            failed = True
    sys.exit(failed)
