"""Several GPUs: one process each, training together and sharing out each job's sentences."""

import os
import socket
from collections import Counter
from contextlib import ExitStack
from queue import SimpleQueue
from threading import Thread

from secmt.common.rank import Rank
from secmt.config.plan import SystemId
from secmt.config.requests import Share
from secmt.events import Emit, Event, Failed, Log, ShareDone, Translated
from secmt.services.study.inputs import Study
from secmt.worker.client import Worker


def spread(study: Study, labels: list[str], emit: Emit) -> Counter[SystemId]:
    """Fill the store, and count what was generated. What a failure leaves undone, the caller does alone."""
    generated: Counter[SystemId] = Counter()
    if study.plan.endpoint or not labels:
        return generated
    from secmt.backends.local.device import matching_gpus

    gpus, asked = matching_gpus(), study.settings.processes or 0
    devices = gpus[: asked or None] if gpus else list(range(asked))
    if (size := len(devices)) < 2:
        return generated
    events: SimpleQueue[tuple[int, Event]] = SimpleQueue()

    def listen(rank: int, worker: Worker) -> None:
        for event in worker.send(Share(study.plan, labels, Rank(rank, len(devices), devices[rank]))):
            events.put((rank, event))

    with ExitStack() as workers:
        for rank, environment in enumerate(_environments(devices)):
            Thread(
                target=listen, args=(rank, workers.enter_context(Worker(environment))), daemon=True
            ).start()
        while size:
            rank, event = events.get()
            if isinstance(event, Failed):
                emit(Log(f"Process {rank} failed: {event.message} Going on with one process."))
                break
            if isinstance(event, ShareDone):
                size -= 1
            elif isinstance(event, Translated):
                generated[event.job] += 1
                emit(event)
            elif rank == 0:
                emit(event)
    return generated


def _environments(devices: list[int]) -> list[dict[str, str]]:
    """What accelerate's launcher would set."""
    size = len(devices)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    shared = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(port),
        "OMP_NUM_THREADS": str(max((os.cpu_count() or 1) // size, 1)),
    } | dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(size))
    return [shared | {"RANK": str(rank), "LOCAL_RANK": str(device)} for rank, device in enumerate(devices)]
