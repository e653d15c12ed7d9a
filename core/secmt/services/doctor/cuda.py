"""Whether the driver and the cards suit the CUDA that torch was built for."""

import re
import subprocess
from collections.abc import Iterator

from secmt.common.machine import Machine
from secmt.services.doctor.finding import Finding

OLDEST_DRIVER = {"12": 525, "13": 580}
"""By CUDA's major version."""
TURING, BLACKWELL = 7.5, 10.0
"""Compute capabilities. CUDA 13 begins at the first, and torch's CUDA 12.6 build ends before the second."""


def findings(host: Machine, cuda: str | None, in_container: bool) -> Iterator[Finding]:
    drivers = _ask_nvidia_smi("driver_version")
    if not drivers:
        if host.gpus:
            fix = "Reinstall the driver, then reboot."
            yield Finding("Driver", "problem", "nvidia-smi gives no version.", fix)
        return
    major, driver = (cuda or "").partition(".")[0], drivers[0]
    oldest = OLDEST_DRIVER.get(major, 0)
    capabilities = [float(number) for number in _ask_nvidia_smi("compute_cap")]
    # The newest card decides: an old one beside it can be hidden with CUDA_VISIBLE_DEVICES.
    newest = max(capabilities, default=TURING)
    if major == "13" and newest < TURING:
        detail = f"CUDA {cuda} has dropped cards as old as this one (compute capability {newest})."
        yield Finding("CUDA", "problem", detail, _switch_to("12", in_container))
        oldest = OLDEST_DRIVER["12"]
    elif cuda == "12.6" and newest >= BLACKWELL:
        detail = f"CUDA {cuda} is older than this card (compute capability {newest})."
        yield Finding("CUDA", "problem", detail, _switch_to("13", in_container))

    if int(driver.partition(".")[0]) >= oldest:
        yield Finding("Driver", "ok", driver)
    else:
        fix = f"Install NVIDIA driver {oldest} or later."
        if major == "13" and TURING <= newest < BLACKWELL:
            fix += f" Or stay with this one: {_switch_to('12', in_container)}"
        yield Finding("Driver", "problem", f"{driver} is too old for torch's CUDA {cuda}.", fix)


def _switch_to(major: str, in_container: bool) -> str:
    if in_container:
        return f"Put SECMT_CUDA={major} in .env, and run `docker compose build`."
    return (
        f"Install torch's CUDA {'12.6' if major == '12' else major} build: https://pytorch.org/get-started/"
    )


def _ask_nvidia_smi(field: str) -> list[str]:
    """A version number for each card."""
    command = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=20, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    return re.findall(r"(?m)^\d+(?:\.\d+)+$", answer)
