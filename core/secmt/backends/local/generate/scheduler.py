"""Greedy generation with continuous batching: a finished sequence makes room for a waiting one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from math import prod
from operator import attrgetter
from typing import Any

import numpy as np

from secmt.backends.local.device import GIB, free_memory, most_pass_tokens, on_gpu
from secmt.backends.local.generate.runner import ModelRunner, Sequence, slot_shape

MAX_SEQUENCES = {True: 512, False: 128}
"""In one pass, by whether it runs on a GPU. Larger passes are no faster."""

_START = attrgetter("start")


def generate(
    model: Any,
    batch: list[Sequence],
    penalty: float,
    is_done: Callable[[Sequence], bool],
    share: float,
    graphed: bool,
) -> Iterator[Sequence]:
    """Yield sequences as they finish. `share` scales every use of memory."""
    max_batch = max(int(MAX_SEQUENCES[on_gpu()] * share), 1)
    most_tokens = int(most_pass_tokens() * share)
    sizes = sorted((seq.size for seq in batch), reverse=True)
    working_memory = GIB + min(max_batch, len(batch)) * model.config.get_text_config().vocab_size * 16
    room = (free_memory() - working_memory) * share * (1 if on_gpu() else 0.5)
    slots = min(int(room / (prod(slot_shape(model)) * model.dtype.itemsize)), sum(sizes[:max_batch]))
    runner = ModelRunner(model, max(slots, sizes[0]), sizes[0], penalty, graphed)

    # A pass with prompts in it cannot be a graph, so it waits until it has more to read than Python to run.
    worthwhile = min(most_tokens * 7 // 8, runner.slots // 6) if graphed else 0

    # Long outputs start first, so that the last steps are not spent on one straggler.
    waiting = deque(sorted(batch, key=lambda seq: -seq.budget))
    running: list[Sequence] = []
    finished: list[Sequence] = []
    while waiting or running:
        running.sort(key=_START)
        placed = _place(islice(waiting, max_batch - len(running)), running, runner.slots, most_tokens)
        tokens = sum(seq.prompt_length for seq in placed)
        if placed and (tokens >= worthwhile or len(placed) == len(waiting) or len(placed) >= len(running)):
            _share_prefixes(runner, placed, running)
            running += sorted((waiting.popleft() for _ in placed), key=_START)
        choices = runner.logits(running).argmax(-1)
        yield from finished  # The caller stores these while the GPU works.
        stepped, running, finished = running, [], []
        for seq, token in zip(stepped, choices.tolist(), strict=True):
            seq.tokens.append(token)
            (finished if is_done(seq) else running).append(seq)
    yield from finished


def _place(
    candidates: Iterable[Sequence], running: list[Sequence], slots: int, most_tokens: int
) -> list[Sequence]:
    """Give each sequence the smallest gap of the KV cache that holds it, until one does not fit."""
    starts = np.array([0] + [seq.start + seq.size for seq in running])
    gaps = np.array([seq.start for seq in running] + [slots]) - starts
    placed, tokens = [], 0
    for seq in candidates:
        gap = np.where(gaps >= seq.size, gaps, slots + 1).argmin()
        if gaps[gap] < seq.size or tokens >= most_tokens:
            break
        seq.start = int(starts[gap])
        starts[gap] += seq.size
        gaps[gap] -= seq.size
        tokens += seq.prompt_length
        placed.append(seq)
    return placed


def _share_prefixes(runner: ModelRunner, placed: list[Sequence], running: list[Sequence]) -> None:
    """Prompts open alike, and what a running sequence has read need not be read again."""
    prefixes = np.array([seq.prefix for seq in running])
    for seq in placed if running else ():
        common = (prefixes == seq.prefix).argmin(1)
        length = min(int(common.max()), seq.prompt_length - 1)
        runner.share_prefix(running[common.argmax()], seq, length)
