"""A run on several GPUs, a process to each. They fill the store, from which the first writes the run.

On one machine secmt starts the processes itself. On several, `torchrun` or `accelerate launch` does.
"""

import os
import socket
from collections import Counter
from contextlib import ExitStack
from queue import SimpleQueue
from threading import Thread

from msgspec.structs import replace

from secmt.backends import needs_sharding, run_devices
from secmt.common.rank import Rank
from secmt.config.plan import Plan, SystemId
from secmt.config.requests import Share
from secmt.errors import explain
from secmt.events import Emit, Event, Failed, Log, RunFinished, ShareDone, Translated, ignore
from secmt.services.study import do_share, run_study
from secmt.services.study.inputs import Study
from secmt.settings import Settings
from secmt.worker.client import Worker


def run(plan: Plan, settings: Settings, emit: Emit) -> RunFinished:
    rank = _launched_rank(settings)
    if rank is None or rank.is_main:
        return run_study(plan, settings, emit, spread)
    try:
        take_part(Share(plan, [], rank), settings, ignore)
    except Exception as error:  # No failure: the launcher would end the first process, which can go on alone.
        emit(Log(f"Process {rank.index} has stopped: {explain(error)}"))
    return RunFinished(plan.run_name, "", [])


def take_part(share: Share, settings: Settings, emit: Emit) -> ShareDone:
    """Every process does this, on the first one's plan: another machine may have other defaults."""
    from secmt.backends.local import distributed

    plan, labels = distributed.from_main((share.plan, share.models))
    for label in labels:
        wanted = needs_sharding(plan.labelled_models()[label], plan, settings, share.rank)
        rank = replace(share.rank, sharded=distributed.in_any_rank(wanted))
        repeats_main = rank.sharded and not rank.is_main
        do_share(Share(plan, [label], rank), settings, ignore if repeats_main else emit)
    distributed.wait_for_everyone()
    return ShareDone()


def spread(study: Study, labels: list[str], emit: Emit) -> Counter[SystemId]:
    """Fill the store, and count what was generated. What a failure leaves undone, the caller does alone."""
    labels = [] if study.plan.endpoint else labels
    if launched := _launched_rank(study.settings):
        processes: dict[Rank, dict[str, str]] = {launched: {}}  # Even with no work, for the others wait.
    else:
        processes = _own_processes(run_devices(study.settings) if labels else [])
    events: SimpleQueue[tuple[Rank, Event]] = SimpleQueue()

    def listen(rank: Rank, worker: Worker) -> None:
        for event in worker.send(Share(study.plan, labels, rank)):
            events.put((rank, event))

    generated: Counter[SystemId] = Counter()
    with ExitStack() as workers:
        for rank, environment in processes.items():
            worker = workers.enter_context(Worker(environment))
            Thread(target=listen, args=(rank, worker), daemon=True).start()
        while processes:
            rank, event = events.get()
            if isinstance(event, Failed):
                emit(Log(f"Going on with one process, since process {rank.index} failed: {event.message}"))
                break
            if isinstance(event, ShareDone):
                del processes[rank]
            elif isinstance(event, Translated):
                generated[event.job] += 1
                emit(event)
            elif rank.is_main:
                emit(event)
    return generated


def _launched_rank(settings: Settings) -> Rank | None:
    if settings.world_size > 1 and settings.master_address:
        return Rank(settings.rank, settings.world_size, settings.local_rank)
    return None


def _own_processes(devices: list[int]) -> dict[Rank, dict[str, str]]:
    """Each with the environment that a launcher would give it. One device needs no further process."""
    if (size := len(devices)) < 2:
        return {}
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    shared = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(port),
        "WORLD_SIZE": str(size),
        "LOCAL_WORLD_SIZE": str(size),
        "OMP_NUM_THREADS": str(max((os.cpu_count() or 1) // size, 1)),
    }
    return {
        Rank(index, size, device): shared | {"RANK": str(index), "LOCAL_RANK": str(device)}
        for index, device in enumerate(devices)
    }
