"""`secmt --all` on both 7B shapes, from the command line to the report."""

import io
import sys
import time
from contextlib import nullcontext, redirect_stdout
from unittest.mock import patch

from secmt.config.protocol import load_protocol
from secmt.records.runs import Run
from secmt.worker import client
from secmt_app import cli

NO_REPAIR = ["--set", "repair.enabled=false"]
"""What random weights write fails every check, so all of it would be generated again."""


def grid(options):
    models = [word for name in options.shape for word in ("--model", str(options.folder / name))]
    held = patch.object(client, "COMMAND", [sys.executable, "-m", f"{__package__}.held"])
    for protocol in options.protocol:
        # Where nothing but the budget ends an output, real weights run to it too.
        stops = load_protocol(protocol).decoding.stop_when_translation_ends
        started = time.perf_counter()
        with held if stops else nullcontext(), redirect_stdout(io.StringIO()):
            assert cli.main(["--all", *models, "--protocol", protocol, "--name", protocol, *NO_REPAIR]) == 0
        seconds, jobs = time.perf_counter() - started, Run.named(protocol).manifest().jobs
        print(
            f"secmt --all, {protocol}, {options.memory} GiB: {seconds:.0f} s, of which generation "
            f"{sum(job.seconds for job in jobs):.0f} and training with validation "
            f"{sum(job.training.seconds for job in jobs if job.training):.0f}"
        )
        for job in jobs:
            print(f"  {job.system}: {job.prompt_tokens} in, {job.new_tokens} out, {_cost(job)}", end="")
            print(f"; {job.training.steps} steps, {_cost(job.training)}" if job.training else "")


def _cost(record):
    return f"{record.seconds:.1f} s, {record.peak_memory_bytes / 2**30:.1f} GiB"
