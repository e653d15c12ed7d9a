"""The doctor, against a stand-in Hub, Docker engine and nvidia-smi."""

import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from secmt.common.machine import machine
from secmt.config.presets import presets
from secmt.services.doctor import compute, examine, services
from tests.hub.fixtures import hub  # noqa: F401
from tests.hub.standin import READ_TOKEN, WRITE_TOKEN, Repo

HEALTHY = {"torch": "2.13.0", "cuda": "13.0", "free_bytes": 23 * 2**30, "error": 0.09}


class Engine(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = {"ApiVersion": "1.47", "ServerVersion": "28.0.0", "Runtimes": self.server.runtimes}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def engine(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Engine) as server:
        server.runtimes = {"runc": {}, "nvidia": {}}
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
        for name in ("DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH", "SECMT_CONTAINER", "CUDA_VISIBLE_DEVICES"):
            monkeypatch.delenv(name, raising=False)
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def models(hub):  # noqa: F811
    for preset in presets().values():
        hub.models[preset.repo] = Repo({"config.json": b"{}", "model.safetensors": b"0"}, gated=preset.gated)
    return hub


@pytest.fixture(autouse=True)
def computer(tmp_path, monkeypatch):
    """Sets what nvidia-smi and the self-test say; by default, that a 24 GiB card works."""

    def describe(driver="580.65.06", capability=8.6, then="", **facts):
        card = "0, GPU-1, RTX 3090, 24576"
        cases = f"*driver*) echo {driver};; *compute_cap*) echo {capability};; *) echo {card};;"
        answer = f'case "$1" in {cases} esac' if driver else "exit 9"
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{answer}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
        script = f"print({json.dumps(HEALTHY | facts)!r}, flush=True); {then}"
        monkeypatch.setattr(compute, "SELF_TEST", [sys.executable, "-c", script])
        machine.cache_clear()

    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    describe()
    yield describe
    machine.cache_clear()


def findings():
    found = examine()
    assert all(finding.fix for finding in found if finding.status != "ok")
    return {finding.subject: f"{finding.status}: {finding.detail} {finding.fix}" for finding in found}


def test_a_healthy_machine():
    found = findings()
    for subject in ("GPU", "Driver", "4 bits", "Token", "Docker", *(f"Model {name}" for name in presets())):
        assert found[subject].startswith("ok")
    assert "RTX 3090 (24.0 GiB), 23.0 GiB free" in found["GPU"]
    assert "is writable" in found["Artifacts"]


def test_a_v100_in_the_container_needs_one_argument_and_no_new_driver(computer, monkeypatch):
    monkeypatch.setenv("SECMT_CONTAINER", "1")
    computer(driver="535.183.01", capability=7.0)
    found = findings()
    assert "SECMT_CUDA=12" in found["CUDA"] and found["Driver"].startswith("ok")
    computer(driver="535.183.01", capability=7.0, cuda="12.6")
    assert "CUDA" not in findings()


def test_the_command_runs_a_real_4_bit_layer_and_imports_no_torch(computer, models):
    computer(driver=None)
    script = (
        "import sys, secmt_app.cli as cli; s = cli.main(['doctor']); sys.exit(s or 'torch' in sys.modules)"
    )
    out = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert any(line.startswith("ok") and "NF4 layer ran" in line for line in out.splitlines())
    assert "Belongs to tester" in out
    assert WRITE_TOKEN not in out


@pytest.mark.parametrize(
    ("state", "subject", "start", "advice"),
    [
        ({"driver": None, "free_bytes": None}, "GPU", "warning: No NVIDIA GPU", "install its driver"),
        ({"cuda": None, "free_bytes": None}, "GPU", "problem: torch 2.13.0 has no CUDA", "CUDA build"),
        ({"free_bytes": None, "complaint": "Error 804"}, "GPU", "problem: torch cannot use", "Error 804"),
        ({"free_bytes": 2**30}, "GPU", "warning", "Stop the programs"),
        ({"driver": "550.54.14"}, "Driver", "problem: 550.54.14 is too old", "driver 580 or later"),
        ({"driver": "550.54.14"}, "Driver", "problem", "CUDA 12.6 build"),
        ({"capability": 7.0}, "CUDA", "problem: CUDA 13.0 has dropped", "CUDA 12.6 build"),
        ({"capability": 12.0, "cuda": "12.6"}, "CUDA", "problem", "CUDA 13 build"),
        ({"error": 1.0}, "4 bits", "problem", "more than rounding"),
        ({"error": float("nan")}, "4 bits", "problem", "more than rounding"),
        ({"error": None, "then": "import nothing"}, "4 bits", "problem", "No module named 'nothing'"),
        ({"error": None, "then": "import os; os.kill(os.getpid(), 9)"}, "4 bits", "problem", "Killed"),
    ],
)
def test_each_fault_of_the_computer_comes_with_its_fix(computer, state, subject, start, advice):
    computer(**state)
    assert (finding := findings()[subject]).startswith(start)
    assert advice in finding


def test_a_self_test_that_hangs(computer, monkeypatch):
    computer(then="import time; time.sleep(60)")
    monkeypatch.setattr(compute, "SECONDS_FOR_SELF_TEST", 0.2)
    assert "did not end" in findings()["4 bits"]


def test_a_problem_sets_the_exit_status(artifacts, capsys):
    from secmt_app.cli import main

    artifacts.write_text("a file in the folder's place")
    assert main(["doctor"]) == 1
    assert "cannot be written" in (out := capsys.readouterr().out)
    assert "set SECMT_ARTIFACTS" in out


def test_tokens(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", READ_TOKEN)
    assert "read-only" in findings()["Token"]
    monkeypatch.setenv("HF_TOKEN", "hf_revoked")
    assert "does not accept" in findings()["Token"]
    monkeypatch.delenv("HF_TOKEN")
    found = findings()
    assert found["Token"].startswith("warning: There is none")
    assert "is gated" in found["Model llama2"]
    assert found["Model mistral"].startswith("ok")


def test_a_dead_hub(models):
    models.stop()
    found = findings()
    assert "cannot be reached" in found["Token"]
    assert "cannot be reached" in found["Model smol"]


def test_an_engine_without_the_nvidia_runtime(engine):
    del engine.runtimes["nvidia"]
    assert "nvidia-ctk runtime configure" in findings()["Docker"]


def test_an_engine_that_hangs_and_then_is_gone(engine, monkeypatch):
    monkeypatch.setattr(services, "SECONDS_FOR_DOCKER", 0.2)
    engine.shutdown()
    assert "No engine answers" in findings()["Docker"]
    engine.server_close()
    assert "No engine answers" in findings()["Docker"]


def test_a_container_does_not_look_for_an_engine(monkeypatch):
    monkeypatch.setenv("SECMT_CONTAINER", "1")
    assert "Docker" not in findings()
