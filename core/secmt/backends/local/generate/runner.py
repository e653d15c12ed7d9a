"""One forward pass over a batch of sequences."""

from contextlib import nullcontext
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import RepetitionPenaltyLogitsProcessor

from secmt.backends.local.device import device, on_gpu
from secmt.backends.local.generate.kv_cache import KVCache
from secmt.backends.local.generate.sequence import Sequence
from secmt.backends.local.graphs import Graphs, round_up
from secmt.backends.local.model.one_token import FourBitCopy
from secmt.backends.local.model.packing import Group, Keys, Packing

GRAPH_TOKENS, GRAPH_SEQUENCES, GRAPH_LOGITS = 1024, 64, 128
"""The largest pass with prompts or guesses in it that is a graph. A larger one keeps the GPU busy anyway."""

Columns = tuple[list[int], list[int], list[int]]


class Choices:
    """The likeliest token for each row of logits, or -1 where they are not finite. The device may lag."""

    def __init__(self, logits: Tensor) -> None:
        best, tokens = logits.max(-1)
        self.on_device = torch.where(best.isfinite(), tokens, -1)
        self._tokens = self.on_device.to("cpu", non_blocking=True)
        self._arrival = torch.cuda.current_stream().record_event() if logits.is_cuda else None

    def wait(self) -> list[int]:
        if self._arrival:
            self._arrival.synchronize()
        return self._tokens.tolist()


def is_stepping(seq: Sequence) -> bool:
    """Whether a pass has only its latest token to read."""
    return seq.cached >= max(len(seq.tokens) - 1, 1) and not seq.guesses


class ModelRunner:
    def __init__(
        self,
        model: Any,
        cache: KVCache,
        penalty: float,
        graphed: bool,
        four_bit_copy: FourBitCopy | None = None,
    ) -> None:
        self._model, self.cache, self._four_bit_copy = model, cache, four_bit_copy
        self._chosen = torch.zeros(cache.capacity.sequences + GRAPH_LOGITS, dtype=torch.long, device=device())
        self._shapes_seen: set[tuple[int, int, int]] = set()
        self._penalise: Any = RepetitionPenaltyLogitsProcessor(float(penalty)) if penalty != 1 else None
        self._graphs = Graphs(graphed)
        # Recurrent layers and plain attention lay out prompts by their lengths, which a graph cannot.
        self._graphs_prompts = graphed and not cache.states and cache.block == 1
        # A recurrent state cannot take a wrong guess back, and beside graphs a pass without one is slow.
        self.verifies_guesses = self._graphs_prompts if graphed else not cache.states

    def run(self, batch: list[Sequence]) -> Choices:
        """Start a pass. The next may start before its choices have come, and reads them on the device."""
        choices = Choices(self.logits(batch))
        self._chosen[: len(choices.on_device)] = choices.on_device
        return choices

    def logits(self, batch: list[Sequence]) -> Tensor:
        """For each sequence, a row for its next token and one after each guess. Stepping ones come first."""
        tokens: Columns = [], [], []
        (ids, positions, slots), scored, counts = tokens, list[int](), list[int]()
        stepping = sum(map(is_stepping, batch))
        for seq in batch:
            unread = seq.tokens[seq.cached :] or [-1 - seq.row]  # A negative id is a row of the last pass.
            end = seq.cached + len(unread) + len(seq.guesses)
            ids += unread + seq.guesses
            positions += range(seq.cached, end)
            slots += range(seq.start + seq.cached, seq.start + end)
            counts.append(end - seq.cached)
            seq.cached, seq.row = seq.cached + len(unread), len(scored)
            scored += range(len(ids) - len(seq.guesses) - 1, len(ids))
        sequences = [(seq.start, seq.cached + len(seq.guesses), seq.state) for seq in batch]
        rows, longest = len(scored), max(length for _, length, _ in sequences)

        shape = self._graph_shape(len(ids), len(batch), rows, stepping == len(batch))
        if shape is None:
            per_token, per_sequence, rows_at = (
                each.to(device(), non_blocking=True)
                for each in _as_tensors(tokens, sequences, counts, scored)
            )
            return self._forward(per_token, per_sequence, rows_at, stepping, max(counts), longest)

        # What fills the graph's shape are sequences of one token, or else tokens of no sequence.
        token_count, sequence_count, row_count = shape
        all_step = stepping == len(batch)
        counts += [int(all_step)] * (sequence_count - len(batch))
        sequences += [(0, 1, 0)] * (sequence_count - len(batch))
        for column in tokens:
            column += [0] * (token_count - len(column))
        scored += [0] * (row_count - rows)
        return self._graphs.run(
            self._forward,
            *_as_tensors(tokens, sequences, counts, scored),
            stepping=sequence_count if all_step else 0,
            most_unread=token_count,
            longest=max(1 << (longest - 1).bit_length(), 1024),
        )[:rows]

    def _graph_shape(
        self, tokens: int, sequences: int, rows: int, all_step: bool
    ) -> tuple[int, int, int] | None:
        """The same three numbers, rounded up to one of a few."""
        if self._graphs.enabled and all_step:
            size = _graph_size(sequences)
            return size, size, size
        if (
            self._graphs_prompts
            and tokens <= GRAPH_TOKENS
            and sequences <= GRAPH_SEQUENCES
            and rows <= GRAPH_LOGITS
        ):
            size = _graph_size(max(tokens, 32))
            shape = size, GRAPH_SEQUENCES, min(size, GRAPH_LOGITS)
            if shape in self._shapes_seen:  # A run's last prompts would not repay a capture.
                return shape
            self._shapes_seen.add(shape)
        return None

    @torch.no_grad()
    def _forward(
        self,
        per_token: Tensor,
        per_sequence: Tensor,
        scored: Tensor,
        stepping: int,
        most_unread: int,
        longest: int,
    ) -> Tensor:
        (ids, positions, slots), (starts, first_slots, lengths, states) = per_token, per_sequence
        ids = torch.where(ids < 0, self._chosen[(-1 - ids).clamp(min=0)].clamp(min=0), ids)
        # Sequences with one new token have kernels of their own.
        decode = (0, stepping, stepping, 1)
        prefill = (stepping, len(starts) - 1, len(ids) - stepping, max(most_unread, 2))
        groups = []
        for first, end, tokens, most_tokens in (decode, prefill):
            if tokens:
                keys = Keys(first_slots[first : end + 1], lengths[first:end], longest)
                groups.append(
                    Group(tokens, starts[first : end + 1] - first, most_tokens, keys, states[first:end])
                )
        with self._four_bit_copy.in_use() if self._four_bit_copy and len(ids) == 1 else nullcontext():
            logits: Tensor = self._model(
                input_ids=ids[None],
                position_ids=positions[None],
                use_cache=False,
                logits_to_keep=scored,
                packing=Packing(groups, self.cache.layers, slots, states=self.cache.states),
            ).logits[0]
        if self._penalise:
            self.cache.tokens[slots] = ids
            # Before a sequence's start its first token repeats, which changes nothing.
            tokens_back = torch.arange(longest, device=ids.device).minimum(positions[scored, None])
            logits = self._penalise(self.cache.tokens[slots[scored, None] - tokens_back], logits.float())
        return logits


def _graph_size(size: int) -> int:
    if size == 1:
        return 1
    step = 4 if size <= 4 else 32 if size <= 128 else 64 if size <= 512 else 128
    return round_up(size, step)


def _as_tensors(
    tokens: Columns,
    sequences: list[tuple[int, int, int]],
    counts: list[int],
    scored: list[int],
) -> list[Tensor]:
    """Each token's id, position and slot; each sequence's first token, first slot, length and state."""
    # Kernels want one start more than there are sequences.
    per_sequence = [tuple(accumulate(counts, initial=0)), *zip(*sequences, (0, 0, 0), strict=True)]
    arrays = np.array(tokens), np.array(per_sequence, np.int32), np.array(scored)
    tensors = [torch.from_numpy(array) for array in arrays]
    return (
        [tensor.pin_memory() for tensor in tensors] if on_gpu() else tensors
    )  # Else a copy waits for the GPU.
