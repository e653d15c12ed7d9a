"""Replaying a function as a CUDA graph, since a small batch otherwise waits for Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial

import torch
from torch import Tensor

from secmt.backends.local.device import device


class Graphs:
    """One graph per function and input shapes. They share their memory, so a result lasts one call."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self._pool = torch.cuda.graph_pool_handle() if enabled else None
        self._warm: set[str] = set()
        self._graphs: dict[object, tuple[torch.cuda.CUDAGraph, list[Tensor], Tensor]] = {}

    def run(self, function: Callable[..., Tensor], *inputs: Tensor, **settings: int) -> Tensor:
        """`inputs` are on the CPU; `function` gets them on the device. Other `settings` are another graph."""
        name, function = function.__name__, partial(function, **settings)
        if not self.enabled:
            return function(*(tensor.to(device()) for tensor in inputs))
        key = (name, *(tensor.shape for tensor in inputs), *settings.values())
        if key not in self._graphs:
            placed = [tensor.to(device(), non_blocking=True) for tensor in inputs]
            if name not in self._warm:  # Libraries set themselves up on a first call.
                with _capturing_stream():
                    result = function(*placed)
                self._warm.add(name)
                return result
            self._graphs[key] = self._capture(function, placed)
        graph, placed, result = self._graphs[key]
        for target, tensor in zip(placed, inputs, strict=True):
            target.copy_(tensor, non_blocking=True)
        graph.replay()
        return result

    def _capture(
        self, function: Callable[..., Tensor], placed: list[Tensor]
    ) -> tuple[torch.cuda.CUDAGraph, list[Tensor], Tensor]:
        graph = torch.cuda.CUDAGraph()
        if torch.cuda.memory_reserved() - torch.cuda.memory_allocated() > 2**30:
            torch.cuda.empty_cache()  # A capture cannot take back what earlier calls left cached.
        with _capturing_stream():
            graph.capture_begin(self._pool, capture_error_mode="thread_local")
            try:
                result = function(*placed)
            finally:
                graph.capture_end()
        return graph, placed, result


@cache
def _stream() -> torch.cuda.Stream:
    return torch.cuda.Stream()


@contextmanager
def _capturing_stream() -> Iterator[None]:
    _stream().wait_stream(torch.cuda.current_stream())
    try:
        with torch.cuda.stream(_stream()):
            yield
    finally:
        torch.cuda.current_stream().wait_stream(_stream())


def round_up(size: int, step: int) -> int:
    return -(-size // step) * step
