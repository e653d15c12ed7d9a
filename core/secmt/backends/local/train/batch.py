"""Training examples laid out as tensors, for one pass."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from secmt.backends.local.graphs import round_up
from secmt.backends.local.model.tokens import Example

SHAPE_STEP = 64
"""A graph's token count is a multiple of this."""
EXAMPLES_STEP = 32
"""And its example count of this."""


class Batch(NamedTuple):
    columns: Tensor
    """Each token's id, position and label, and how many examples score that label."""
    starts: Tensor
    """Where each example begins in `columns`, and where in `seen`."""
    seen: Tensor
    """Example by example, where all of its tokens are in `columns`."""


def packed_batches(examples: Sequence[Example], capacity: int, share: bool, graphed: bool) -> Iterator[Batch]:
    """End to end. With `share`, the beginning that examples have in common is there only once."""
    part: list[tuple[Example, int]] = []
    tokens = 0
    for example in sorted(examples):
        shared = _shared_tokens(part[-1][0], example) if share and part else 0
        if part and tokens + len(example.tokens) - shared > capacity:
            yield _pack(part, graphed)
            part, tokens, shared = [], 0, 0
        part.append((example, shared))
        tokens += len(example.tokens) - shared
    if part:
        yield _pack(part, graphed)


def padded_batches(examples: Sequence[Example], capacity: int) -> Iterator[Batch]:
    """One example a row. Padding on the right needs no mask in a causal model."""
    waiting = sorted(map(_columns, examples), key=lambda columns: -columns.shape[1])
    while waiting:
        width = waiting[0].shape[1]
        count = max(capacity // (width + 1), 1)
        rows = [np.pad(columns, [(0, 0), (0, width - columns.shape[1])]) for columns in waiting[:count]]
        yield Batch(torch.from_numpy(np.stack(rows, axis=1)), torch.empty(0), torch.empty(0))
        del waiting[:count]


def _shared_tokens(before: Example, example: Example) -> int:
    """A token is shared only if its label is too, and each example keeps one of its own."""
    alike = takewhile(bool, map(eq, before.tokens, example.tokens[:-1]))
    return max(sum(alike) - 1, 0)


def _pack(part: Sequence[tuple[Example, int]], graphed: bool) -> Batch:
    columns = np.zeros((4, sum(len(example.tokens) for example, _ in part) + SHAPE_STEP), np.int64)
    starts, places = [0], [np.arange(0)]
    for example, shared in part:
        whole = _columns(example)
        starts.append(starts[-1] + whole.shape[1] - shared)
        places.append(np.concatenate([places[-1][:shared], np.arange(*starts[-2:])]))
        columns[:3, places[-1]] = whole[:3]
        columns[3, places[-1]] += whole[3]
    if graphed:  # One more example, scored nowhere, rounds both sizes up to one of a few.
        repeated = sum(shared for _, shared in part)
        starts.append(round_up(starts[-1] + bool(repeated), SHAPE_STEP))
        size = starts[-1] + round_up(repeated, starts[-1] // 4)
        places.append(np.resize(np.arange(*starts[-2:]), size - sum(map(len, places))))
        empty = -len(part) % EXAMPLES_STEP
        starts += starts[-1:] * empty
        places += places[:1] * empty
    return Batch(
        torch.from_numpy(columns[:, None, : starts[-1]].copy()),
        torch.tensor([starts, list(accumulate(map(len, places)))], dtype=torch.int32),
        torch.from_numpy(np.concatenate(places)),
    )


def _columns(example: Example) -> np.ndarray:
    """The last token is only ever a label."""
    tokens, positions = np.array(example.tokens), np.arange(len(example.tokens) - 1)
    return np.array([tokens[:-1], positions, tokens[1:], positions + 1 >= example.first_scored])
