"""What the processes of one run say to each other. They find each other as under `torchrun`."""

from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import reduce
from torch import Tensor, distributed
from torch.distributed.rendezvous import rendezvous

from secmt.backends.local.device import on_gpu

T = TypeVar("T")
TIME_TO_CONNECT = timedelta(seconds=90)
"""A launcher listens from the start, so silence means that the first machine has already given up."""
LONGEST_WAIT = timedelta(hours=2)
"""For a process that is still downloading, or has a slower card. One that dies is noticed at once."""


@cache
def join_group() -> None:
    store, rank, size = next(rendezvous("env://", timeout=TIME_TO_CONNECT))
    store.set_timeout(LONGEST_WAIT)
    # Waiting is done on the CPU, so that it needs no card and fails when a process dies.
    backend = "cpu:gloo,cuda:nccl" if on_gpu() else "gloo"
    distributed.init_process_group(backend, store=store, rank=rank, world_size=size, timeout=LONGEST_WAIT)
    PartialState(cpu=not on_gpu())


def sum_over_ranks(tensor: Tensor) -> Any:
    join_group()
    return reduce(tensor, "sum")


def least_over_ranks(number: int) -> int:
    join_group()
    least = torch.tensor(number)
    distributed.all_reduce(least, distributed.ReduceOp.MIN)
    return int(least)


def in_any_rank(holds: bool) -> bool:
    return least_over_ranks(0 if holds else 1) == 0


def wait_for_everyone() -> None:
    least_over_ranks(0)


def from_main(value: T) -> T:
    """The first process's value, in every process."""
    join_group()
    values = [value]
    distributed.broadcast_object_list(values, device=torch.device("cpu"))
    return values[0]
