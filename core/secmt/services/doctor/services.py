"""The Hugging Face Hub and the Docker engine."""

from contextlib import closing

import docker
from huggingface_hub import get_token

from secmt.config.presets import presets
from secmt.errors import SecmtError
from secmt.models.hub import TOKENS_PAGE, account
from secmt.models.locate import locate
from secmt.services.doctor.finding import Finding

SECONDS_FOR_DOCKER = 10


def token() -> Finding:
    if not (found := get_token()):
        fix = f"Set HF_TOKEN to one from {TOKENS_PAGE}"
        return Finding("Token", "warning", "There is none; gated models and publishing need one.", fix)
    try:
        owner = account(found)
    except SecmtError as error:
        return Finding("Token", "warning", error.message, error.hint)
    limit = "; it is read-only, so it cannot publish" if owner.read_only else ""
    return Finding("Token", "ok", f"Belongs to {owner.name}{limit}")


def access(preset: str) -> Finding:
    try:
        locate(preset)
    except SecmtError as error:
        return Finding(f"Model {preset}", "warning", error.message, error.hint)
    return Finding(f"Model {preset}", "ok", f"{presets()[preset].repo} is available")


def docker_engine() -> Finding:
    try:
        with closing(docker.from_env(timeout=SECONDS_FOR_DOCKER)) as client:
            engine = client.info()
    except (docker.errors.DockerException, OSError) as error:
        if "Permission denied" in str(error):
            fix = "Join the `docker` group (`sudo usermod -aG docker $USER`), then log in again."
            return Finding("Docker", "warning", "You may not use the engine's socket.", fix)
        fix = "Install or start Docker, or correct DOCKER_HOST."
        return Finding("Docker", "warning", "No engine answers; only `docker compose run` needs one.", fix)
    name = f"Engine {engine.get('ServerVersion')}"
    if "nvidia" in (engine.get("Runtimes") or {}):
        return Finding("Docker", "ok", f"{name} is up and has the NVIDIA runtime")
    fix = (
        "Install the NVIDIA Container Toolkit, run `sudo nvidia-ctk runtime configure --runtime=docker` and "
        "restart Docker; with no GPU, use `docker compose run cpu`."
    )
    return Finding("Docker", "warning", f"{name} is up but has no NVIDIA runtime.", fix)
