import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
import torch
from safetensors.torch import load_file

from secmt.events import Log
from secmt.records.adapters import WEIGHTS
from secmt.records.runs import Run

# An odd batch and uneven lengths, so that the processes' shares weigh differently.
OPTIONS = {"modes": ("one-shot", "qlora"), "steps": 6, "limit": 5, "overrides": {"training.batch_size": "5"}}


def results(run):
    job = run.manifest().jobs[-1]
    return run.translations(), job.training, load_file(job.adapter_folder / WEIGHTS)


@pytest.fixture
def alone_and_together(study, tmp_path, monkeypatch):
    def run_both(**options):
        runs, generated = [], set()
        for processes in ("1", "2"):
            monkeypatch.setenv("SECMT_PROCESSES", processes)
            monkeypatch.setenv("SECMT_ARTIFACTS", str(tmp_path / processes))
            run = study(**OPTIONS | options)
            assert not [
                event.text for event in run.events if isinstance(event, Log) and "failed" in event.text
            ]
            generated.add(run.generated)
            runs.append(results(run))
        assert len(generated) == 1, "the first process had to generate some again"
        return *runs, run

    return run_both


def assert_alike(one, other, tolerance=1e-5):
    (rows, training, weights), (their_rows, their_training, their_weights) = one, other
    assert their_rows == rows
    assert their_training.total_parameters == training.total_parameters
    for curve in ("losses", "validation_losses"):
        expected = pytest.approx(dict(getattr(training, curve)), rel=tolerance)
        assert dict(getattr(their_training, curve)) == expected
    assert all(torch.allclose(their_weights[name], weights[name], atol=tolerance) for name in weights)


def test_two_processes_train_and_translate_as_one_does(alone_and_together):
    alone, together, _ = alone_and_together()
    assert_alike(alone, together)
    assert not all(torch.equal(together[2][name], weights) for name, weights in alone[2].items())


def test_two_sharded_processes_give_one_processs_losses(alone_and_together, monkeypatch):
    monkeypatch.setenv("SECMT_SHARD", "1")
    overrides = OPTIONS["overrides"] | {"training.lora.adapt_lm_head": "true"}
    alone, together, run = alone_and_together(quantization="nf4", overrides=overrides)
    assert_alike(alone, together)
    assert {job.engine for job in run.manifest().jobs} == {"padded batches, sharded by FSDP"}


def test_two_launchers_give_one_machines_results(study, tiny_model, small_corpus, tmp_path, monkeypatch):
    as_the_command = OPTIONS["overrides"] | {"repair.enabled": "true"}
    alone = results(study(**OPTIONS | {"overrides": as_the_command}))
    monkeypatch.setenv("SECMT_ARTIFACTS", str(tmp_path / "shared"))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = f"-m torch.distributed.run --nnodes 2 --master-addr 127.0.0.1 --master-port {port}"
    run = "-m secmt_app run --name run --pair en-es --mode one-shot --mode qlora --steps 6 --limit 5"
    given = ["--set", "training.batch_size=5", "--corpus", small_corpus, "--model", tiny_model]
    with ExitStack() as stack:
        machines = []
        for node in "01":
            command = [sys.executable, *launcher.split(), "--node-rank", node, *run.split(), *given]
            machines.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(machines[-1].terminate)
        first, second = (machine.communicate(timeout=300)[0] for machine in machines)
    assert [machine.returncode for machine in machines] == [0, 0]
    assert "report.html" in first and not second
    together = results(Run.named("run"))
    assert_alike(alone, together)
    assert not all(torch.equal(together[2][name], weights) for name, weights in alone[2].items())
