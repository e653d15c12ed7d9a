"""Checks of everything that a run needs from the machine. Each failure comes with its fix."""

from concurrent.futures import ThreadPoolExecutor

from secmt.common.machine import machine
from secmt.config.presets import presets
from secmt.services.doctor import compute, services, storage
from secmt.services.doctor.finding import Finding
from secmt.settings import read_settings


def examine() -> list[Finding]:
    in_container = bool(read_settings().container)
    host = machine()
    # Side by side, so that a silent network costs one timeout and not one for each check.
    with ThreadPoolExecutor(len(presets()) + 2) as pool:
        asked = [pool.submit(services.token), *(pool.submit(services.access, name) for name in presets())]
        if not in_container:
            asked.append(pool.submit(services.docker_engine))
        local = [*compute.findings(host, in_container), *storage.findings()]
        return [*local, *(question.result() for question in asked)]
