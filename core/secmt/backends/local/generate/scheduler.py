"""Greedy generation with continuous batching: a finished sequence makes room for a waiting one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from math import prod
from operator import attrgetter
from typing import Any

import numpy as np

from secmt.backends.local.device import GIB, free_memory, most_pass_tokens, on_gpu
from secmt.backends.local.generate.decoder import Decoder, Row, slot_shape

MOST_ROWS = {True: 512, False: 128}
"""In one pass, by whether it runs on a GPU. Larger passes are no faster."""

_START = attrgetter("start")


def generate(
    model: Any,
    rows: Sequence[Row],
    penalty: float,
    is_done: Callable[[Row], bool],
    share: float,
    graphed: bool,
) -> Iterator[Row]:
    """Yield rows as they finish. `share` scales every use of memory."""
    most_rows = max(int(MOST_ROWS[on_gpu()] * share), 1)
    most_tokens = int(most_pass_tokens() * share)
    sizes = sorted((row.size for row in rows), reverse=True)
    working_memory = GIB + min(most_rows, len(rows)) * model.config.get_text_config().vocab_size * 16
    room = (free_memory() - working_memory) * share * (1 if on_gpu() else 0.5)
    slots = min(int(room / (prod(slot_shape(model)) * model.dtype.itemsize)), sum(sizes[:most_rows]))
    decoder = Decoder(model, max(slots, sizes[0]), sizes[0], penalty, graphed)

    # A pass with prompts in it cannot be a graph, so it waits until it has more to read than Python to run.
    worthwhile = min(most_tokens * 7 // 8, decoder.slots // 6) if graphed else 0

    # Long outputs start first, so that the last steps are not spent on one straggler.
    waiting = deque(sorted(rows, key=lambda row: -row.budget))
    running: list[Row] = []
    finished: list[Row] = []
    while waiting or running:
        running.sort(key=_START)
        placed = _place(islice(waiting, most_rows - len(running)), running, decoder.slots, most_tokens)
        tokens = sum(row.prompt_length for row in placed)
        if placed and (tokens >= worthwhile or len(placed) == len(waiting) or len(placed) >= len(running)):
            _share_beginnings(decoder, placed, running)
            running += sorted((waiting.popleft() for _ in placed), key=_START)
        choices = decoder.logits(running).argmax(-1)
        yield from finished  # The caller stores these while the GPU works.
        stepped, running, finished = running, [], []
        for row, token in zip(stepped, choices.tolist(), strict=True):
            row.tokens.append(token)
            (finished if is_done(row) else running).append(row)
    yield from finished


def _place(candidates: Iterable[Row], running: Sequence[Row], slots: int, most_tokens: int) -> list[Row]:
    """Give rows a start in the pool, each in the smallest gap that holds it, until one does not fit."""
    starts = np.array([0] + [row.start + row.size for row in running])
    gaps = np.array([row.start for row in running] + [slots]) - starts
    placed, tokens = [], 0
    for row in candidates:
        gap = np.where(gaps >= row.size, gaps, slots + 1).argmin()
        if gaps[gap] < row.size or tokens >= most_tokens:
            break
        row.start = int(starts[gap])
        starts[gap] += row.size
        gaps[gap] -= row.size
        tokens += row.prompt_length
        placed.append(row)
    return placed


def _share_beginnings(decoder: Decoder, placed: Sequence[Row], running: Sequence[Row]) -> None:
    """Prompts open alike, and what a running row has read need not be read again."""
    heads = np.array([row.head for row in running])
    for row in placed if running else ():
        common = (heads == row.head).argmin(1)
        decoder.share_beginning(running[common.argmax()], row, min(int(common.max()), row.prompt_length - 1))
