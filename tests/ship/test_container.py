"""The entrypoint, run for real against a stand-in `secmt`; and the whole image, where there is an engine."""

import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import docker
import pytest
import yaml

from secmt.backends.local.process import prepare_process

ROOT = Path(__file__).resolve().parents[2]
REPORTER = """#!/bin/sh
touch artifacts/result "$HOME/model"
echo "$(id -u):$(id -G)"; grep CapEff /proc/self/status | cut -f2; printf '%s\\n' "$@"
"""


@pytest.fixture
def work():
    """Laid out as the image is. pytest's own folders are closed to other users."""
    if os.geteuid() != 0 or not shutil.which("setpriv"):
        pytest.skip("changing user needs root and setpriv")
    with tempfile.TemporaryDirectory() as name:
        (root := Path(name)).chmod(0o755)
        (root / "secmt").write_text(REPORTER)
        (root / "secmt").chmod(0o755)
        (root / "cache").mkdir()
        (root / "cache" / "model").touch()
        (root / "work").mkdir()
        os.chown(root / "work", 4321, 8765)
        yield root / "work"


def enter(work, *arguments):
    environment = {"PATH": f"{work.parent}:{os.environ['PATH']}", "HOME": str(work.parent / "cache")}
    command = [ROOT / "entrypoint.sh", *arguments]
    return subprocess.check_output(command, cwd=work, env=environment, text=True).splitlines()


@pytest.mark.parametrize(("uid", "gid"), [(1000, 1000), (54321, 20), (0, 0)])
def test_results_and_the_cache_belong_to_the_owner_of_artifacts(work, uid, gid):
    (work / "artifacts").mkdir()
    (work / "artifacts" / ".gitkeep").touch()
    os.chown(work / "artifacts", uid, gid)
    user, capabilities, *arguments = enter(work, "--all", "--name", "two words")
    assert (user, int(capabilities, 16)) == (f"{uid}:{gid}", 0)
    assert arguments == ["--all", "--name", "two words"]
    assert (work / "artifacts" / "result").stat().st_uid == uid
    assert (work.parent / "cache" / "model").stat().st_uid == uid


@pytest.mark.parametrize("made_by_the_engine", [False, True])
def test_a_missing_folder_goes_to_the_owner_of_the_checkout(work, made_by_the_engine):
    if made_by_the_engine:
        (work / "artifacts").mkdir()
    assert enter(work)[0] == "4321:8765"
    assert (work / "artifacts").stat().st_uid == 4321


def test_a_checkout_on_windows_keeps_the_entrypoints_line_ends(tmp_path):
    for name in (".gitattributes", "entrypoint.sh"):
        shutil.copy(ROOT / name, tmp_path)
    for command in ("init -q", "add .", "checkout-index --all --prefix=windows/"):
        subprocess.run(["git", "-c", "core.autocrlf=true", *command.split()], cwd=tmp_path, check=True)
    assert b"\r" not in (tmp_path / "windows" / "entrypoint.sh").read_bytes()


def test_compose_serves_on_the_hosts_loopback_only_and_provides_for_several_gpus():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    for name, service in services.items():
        assert service["shm_size"] == "8gb"
        assert service["extra_hosts"] == ["host.docker.internal:host-gateway"]
        assert {"PYTORCH_ALLOC_CONF", "SECMT_SERVE_KEY"} <= service["environment"].keys()
        assert ("deploy" in service) != name.endswith("cpu")
        assert [port.partition(":")[0] for port in service.get("ports", [])] == ["127.0.0.1"] * (
            "serve" in name
        )


@pytest.mark.parametrize(
    ("release", "setting"),
    [("6.8.0-generic", "expandable_segments:True"), ("6.6.87-microsoft-standard-WSL2", None)],
)
def test_expandable_segments_are_left_off_on_wsl(release, setting, monkeypatch):
    monkeypatch.setattr("platform.release", lambda: release)
    monkeypatch.setattr(os, "environ", {})
    prepare_process()
    assert os.environ.get("PYTORCH_ALLOC_CONF") == setting


@pytest.fixture
def engine():
    if not (os.environ.get("DOCKER_HOST") or Path("/var/run/docker.sock").exists()):
        pytest.skip("no Docker engine: DOCKER_HOST is not set and /var/run/docker.sock does not exist")
    try:
        client = docker.from_env(timeout=1800)
    except docker.errors.DockerException as error:
        pytest.skip(f"the Docker engine does not answer: {error}")
    with closing(client):
        yield client


def test_the_image_runs_a_study_as_the_hosts_user(engine, tiny_model, tmp_path):
    shutil.copytree(tiny_model, tmp_path / "files" / "tiny")
    image, _ = engine.images.build(path=str(ROOT), tag="secmt-smoke", rm=True)
    study = "run --corpus sample --model files/tiny --mode qlora --limit 2 --steps 2 --name smoke"
    mounts = {str(tmp_path): {"bind": "/work", "mode": "rw"}}
    engine.containers.run(image, study.split(), volumes=mounts, network_disabled=True, init=True, remove=True)
    assert (tmp_path / "artifacts" / "runs" / "smoke" / "scores.csv").stat().st_uid == os.getuid()
