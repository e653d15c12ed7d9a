"""Training examples laid out as tensors, for one pass."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from secmt.backends.local.graphs import round_up
from secmt.backends.local.model.tokens import Example

SHAPE_STEP = 64  # A graph's token count is a multiple of this,
EXAMPLES_STEP = 32  # and its example count of this.
COUNTS = 3  # The last row of `Batch.columns`.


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
    alike, limit = 0, min(len(before.tokens), len(example.tokens) - 1)
    while alike < limit and before.tokens[alike] == example.tokens[alike]:
        alike += 1
    return max(alike - 1, 0)


def _pack(part: Sequence[tuple[Example, int]], graphed: bool) -> Batch:
    """`part` holds each example with the number of tokens that it shares with the one before."""
    columns = np.zeros((4, sum(len(example.tokens) for example, _ in part) + SHAPE_STEP), np.int64)
    starts, contexts, context = [0], [], np.arange(0)
    for example, shared in part:
        whole = _columns(example)
        start, end = starts[-1], starts[-1] + whole.shape[1] - shared
        context = np.concatenate([context[:shared], np.arange(start, end)])
        columns[:COUNTS, context] = whole[:COUNTS]
        columns[COUNTS, context] += whole[COUNTS]
        starts.append(end)
        contexts.append(context)
    if graphed:
        _fill_graph_shape(starts, contexts)
    context_starts = list(accumulate(map(len, contexts), initial=0))
    return Batch(
        columns=torch.from_numpy(columns[:, None, : starts[-1]].copy()),
        starts=torch.tensor([starts, context_starts], dtype=torch.int32),
        seen=torch.from_numpy(np.concatenate(contexts)),
    )


def _fill_graph_shape(starts: list[int], contexts: list[np.ndarray]) -> None:
    """Add a filler example, scored nowhere, and then empty ones, so that each size is one of a few."""
    tokens, seen = starts[-1], sum(map(len, contexts))
    repeated, empty_examples = seen - tokens, -len(contexts) % EXAMPLES_STEP
    # If any token is repeated, the filler needs one of its own to repeat.
    rounded_tokens = round_up(tokens + 1 if repeated else tokens, SHAPE_STEP)
    rounded_seen = rounded_tokens + round_up(repeated, rounded_tokens // 4)
    filler = np.resize(np.arange(tokens, rounded_tokens), rounded_seen - seen)
    starts += [rounded_tokens] * (1 + empty_examples)
    contexts += [filler] + [np.arange(0)] * empty_examples


def _columns(example: Example) -> np.ndarray:
    """The last token is only ever a label."""
    tokens, positions = np.array(example.tokens), np.arange(len(example.tokens) - 1)
    return np.array([tokens[:-1], positions, tokens[1:], positions + 1 >= example.first_scored])
