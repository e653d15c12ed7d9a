"""Faults, through the real command."""

import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from secmt.records.runs import Run
from secmt.worker.client import Worker
from tests.hub.standin import Handler, Repo
from tests.study.command import read_until, secmt, start

ENDLESS = ["--mode", "qlora", "--set", "training.epochs=100000", "--set", "training.checkpoint_steps=2"]


@pytest.fixture
def command(tiny_model, small_corpus):
    return ["run", "--model", tiny_model, "--corpus", small_corpus, "--pair", "en-es", "--name", "run"]


def worker_of(process):
    return psutil.Process(process.pid).children()[0]


def has_left(worker):
    with suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 20
        while worker.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    return True


def test_twenty_kills_change_no_result(hub, tiny_model, small_corpus, artifacts, tmp_path, monkeypatch):
    hub.models["maker/tiny"] = Repo({path.name: path.read_bytes() for path in tiny_model.iterdir()})
    command = ["run", "--model", "maker/tiny", "--corpus", small_corpus, "--name", "run", "--steps", 60]
    command += [
        "--mode",
        "two-shot",
        "--mode",
        "qlora",
        "--protocol",
        "thesis",
        "--set",
        "training.checkpoint_steps=4",
    ]
    chance, real_download, downloads = random.Random(0), Handler.download, []

    def slow_download(handler, *arguments):
        if handler.command == "GET":
            downloads.append(arguments[-1])
            time.sleep(0.2)
        return real_download(handler, *arguments)

    monkeypatch.setattr(Handler, "download", slow_download)

    def stamps(pattern):
        with suppress(FileNotFoundError):
            return {(path, path.stat().st_mtime_ns) for path in artifacts.glob(pattern)}
        return set()

    def all_jobs_done():
        return Run.named("run").manifest().status == "done"

    # Each sign changes when its phase is under way. The kill comes a random moment later.
    phases = {
        "download": (lambda: {*enumerate(downloads)}, 0.2, 4),
        "generation": (lambda: stamps("store/outputs-v1/*.log"), 0.01, 4),
        "a checkpoint's save": (lambda: stamps("store/adapters/*/training/.*.checkpoint.pt"), 0, 4),
        "training": (lambda: stamps("store/adapters/*/training/checkpoint.pt"), 0.05, 4),
        "scoring": (lambda: stamps("runs/run/manifest.json") if all_jobs_done() else set(), 0.5, 2),
        "report": (lambda: stamps("runs/run/tables/*"), 0.005, 2),
    }
    kills = Counter()
    for phase, (sign, longest_delay, count) in phases.items():
        for _ in range(3 * count):
            if kills[phase] == count:
                break
            before = sign()
            with start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                # A killed worker's last request may be noted late, before there is a new worker to kill.
                children = psutil.Process(process.pid).children
                while process.poll() is None and not (sign() - before and children()):
                    time.sleep(0.001)
                time.sleep(chance.uniform(0, longest_delay))
                with suppress(psutil.NoSuchProcess, IndexError):  # It finished first.
                    worker = worker_of(process)
                    for victim in chance.choice([[worker, process], [worker], [process]]):
                        victim.kill()
                    assert has_left(worker)
                    kills[phase] += 1
    assert kills.total() == 20, kills

    assert secmt(*command)[0] == 0
    assert secmt(*command, environment={"SECMT_ARTIFACTS": tmp_path / "unbroken"})[0] == 0
    for name in ("runs/run/translations.jsonl", "runs/run/scores.csv", "store/adapters/*/*.safetensors"):
        (resumed,), (unbroken,) = artifacts.glob(name), (tmp_path / "unbroken").glob(name)
        assert resumed.read_bytes() == unbroken.read_bytes()
    assert not list(artifacts.glob("store/adapters/*/training"))
    assert not list(artifacts.glob("runs/run/**/.*"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_and_a_second_run_on_the_same_folder(command, stop):
    # Tests that were started in the background would pass on an ignored SIGINT.
    with start(*command, *ENDLESS, prefix=["env", "--default-signal=INT"]) as process:
        try:
            read_until(process, "validation loss")
            status, _, errors = secmt(*command, *ENDLESS)
            assert (status, "already running" in errors) == (2, True)
            worker = worker_of(process)
        finally:
            process.send_signal(stop)
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, "Stopped" in errors, "Traceback" in errors) == (130, True, False)
    assert has_left(worker)
    assert Run.named("run").manifest().status == "unfinished"


def test_a_worker_that_dies(command):
    with start(*command, *ENDLESS) as process:
        read_until(process, "Run run")
        worker_of(process).kill()
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert "The worker process was killed" in errors


def test_a_loss_that_becomes_nan_fails_one_job(command):
    status, out, errors = secmt(
        *command,
        "--mode",
        "qlora",
        "--mode",
        "zero-shot",
        "--limit",
        2,
        "--set",
        "training.learning_rate=1e37",
    )
    assert status == 1
    assert "The loss became nan" in errors
    assert "tiny zero-shot" in out


@pytest.fixture
def small_disk(artifacts):
    artifacts.mkdir()
    mount = ["mount", "-t", "tmpfs", "tmpfs", artifacts]
    if os.geteuid() or not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield lambda options: subprocess.run(["mount", "-o", f"remount,{options}", artifacts], check=True)
    subprocess.run(["umount", "--lazy", artifacts], check=True)


def test_a_full_disk_then_a_read_only_one(command, small_disk, artifacts, tmp_path):
    command += [
        "--mode",
        "one-shot",
        "--mode",
        "qlora",
        "--limit",
        4,
        "--steps",
        4,
        "--set",
        "training.checkpoint_steps=2",
    ]

    def fails_for_want_of_space(size):
        small_disk(f"size={size}")
        status, _, errors = secmt(*command)
        assert (status, "No space left on device" in errors, "free space" in errors) == (1, True, True), (
            errors
        )

    fails_for_want_of_space("8k")
    fails_for_want_of_space("400k")  # At a checkpoint.
    small_disk("size=64m")
    status, _, errors = secmt(*command)
    assert (status, errors.count("nothing to generate")) == (0, 1)
    translations, report = Run.named("run").translations(), Run.named("run").folder / "report.html"
    page = report.read_bytes()
    fails_for_want_of_space(shutil.disk_usage(artifacts).used + len(page) // 2)  # At the report.
    assert report.read_bytes() == page

    small_disk("ro")
    status, _, errors = secmt(*command)
    assert (status, "Read-only file system" in errors) == (1, True)
    assert Run.named("run").translations() == translations
    secmt(*command, environment={"SECMT_ARTIFACTS": tmp_path / "roomy"})
    assert Run(tmp_path / "roomy/runs/run").translations() == translations


def test_a_worker_stops_without_the_process_groups_that_windows_lacks(monkeypatch):
    monkeypatch.delattr(os, "killpg")
    with Worker() as worker:
        assert worker.alive
    assert not worker.alive
