"""The loss of some examples and its gradient, in as few passes as memory allows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor

from secmt.backends.local.device import GIB, device, free_memory, most_pass_tokens, on_gpu, release_memory
from secmt.backends.local.graphs import Graphs
from secmt.backends.local.model.loading import Loaded
from secmt.backends.local.model.packing import Group, Keys, Packing
from secmt.backends.local.model.precision_int8 import forget_transposed_weights
from secmt.backends.local.model.tokens import Example
from secmt.backends.local.train.batch import SHAPE_STEP, packed_batches, padded_batches
from secmt.backends.local.train.cross_entropy import cross_entropy
from secmt.common.machine import machine


def scored_tokens(examples: Sequence[Example]) -> int:
    return sum(len(example.tokens) - example.first_scored for example in examples)


class Objective:
    """Cross-entropy summed over the scored tokens."""

    _graphs: Graphs

    def __init__(
        self, loaded: Loaded, longest: int, backward: Callable[[Tensor], None], reserved_bytes: int
    ) -> None:
        self._model, self._packed, self._backward = loaded.model, loaded.packed, backward
        self._longest = max(longest, SHAPE_STEP)
        to_learn, to_evaluate = _bytes_per_token(self._model)
        # Not from free RAM, so that on a CPU a resumed training repeats the same sums.
        room = free_memory() - reserved_bytes - GIB // 2 if on_gpu() else machine().memory_bytes // 6
        self._capacity = _pass_size(room // to_learn)
        self._evaluation_capacity = _pass_size(room // to_evaluate)
        self._recomputing = False
        self._shrink_to = 7 / 8  # The estimate is seldom far out, so the first step down is small.
        self._drops_out = any(isinstance(each, torch.nn.Dropout) and each.p for each in self._model.modules())
        self._start_graphs(loaded.graphed)

    def total(self, examples: Sequence[Example], weight: float | None = None) -> Tensor:
        """With a `weight`, the loss times it also goes to `backward`."""
        total = torch.zeros((), device=device())
        share = weight is None or not self._drops_out  # Each example is due a dropout mask of its own.
        capacity = max(self._capacity, self._evaluation_capacity if weight is None else 0)
        packed = partial(packed_batches, share=share, graphed=self._graphs.enabled)
        batches = packed(examples, capacity) if self._packed else padded_batches(examples, capacity)
        for batch in batches:
            if weight is None:
                total += self._graphs.run(self._evaluate, *batch)
            else:
                total += self._graphs.run(self._learn, *batch, torch.tensor(weight))
        return total

    def use_less_memory(self, examples: Sequence[Example]) -> bool:
        """Smaller passes first, and recomputed activations last. False if nothing is left to try."""
        graphed, lengths = self._graphs.enabled, [len(example.tokens) for example in examples]
        self._graphs, self._evaluation_capacity = Graphs(False), 0
        release_memory()
        if self._capacity > max(lengths):
            self._capacity = int(min(self._capacity, sum(lengths)) * self._shrink_to)
            self._shrink_to = max(self._shrink_to - 1 / 8, 1 / 2)
            self._start_graphs(graphed)
        elif self._recomputing:
            return False
        else:
            self._recomputing = True
            self._model.gradient_checkpointing_enable({"use_reentrant": False})
        return True

    def close(self) -> None:
        forget_transposed_weights(self._model)
        if self._recomputing:
            self._model.gradient_checkpointing_disable()

    def _start_graphs(self, enabled: bool) -> None:
        self._graphs = Graphs(enabled)
        if enabled:  # A first call runs outside the graphs' memory, and later they leave no other.
            self.total([Example([0, 0], 1)])

    def _loss(self, columns: Tensor, starts: Tensor, seen: Tensor) -> Tensor:
        ids, positions, labels, counts = columns
        forward = partial(self._model, input_ids=ids, use_cache=False)
        if self._packed:
            packing = self._packing(ids.shape[1], starts, seen)
            forward = partial(forward, position_ids=positions, packing=packing)
            if not self._graphs.enabled:  # A graph's shapes cannot follow the data.
                kept = counts[0].nonzero()[:, 0]
                forward = partial(forward, logits_to_keep=kept)
                labels, counts = labels[:, kept], counts[:, kept]
        losses = cross_entropy(forward().logits.flatten(0, 1), labels.flatten())
        return torch.sum(losses * counts.flatten())

    def _packing(self, tokens: int, starts: Tensor, seen: Tensor) -> Packing:
        if len(seen) == tokens:
            return Packing([Group(tokens, starts[0], self._longest)])
        # The example that fills a graph's shape may be the longest.
        keys = Keys(starts[1], starts[1].diff(), max(self._longest, len(seen) - tokens + SHAPE_STEP))
        return Packing([Group(tokens, starts[0], self._longest, keys)], seen=seen)

    @torch.no_grad()
    def _evaluate(self, columns: Tensor, starts: Tensor, seen: Tensor) -> Tensor:
        return self._loss(columns, starts, seen)

    def _learn(self, columns: Tensor, starts: Tensor, seen: Tensor, weight: Tensor) -> Tensor:
        loss = self._loss(columns, starts, seen)
        self._backward(loss * weight)
        return loss.detach()


def _bytes_per_token(model: Any) -> tuple[int, int]:
    """To learn, and to evaluate, which holds about two blocks' activations at a time.

    A layer keeps about its input and output for the backward pass, and dropout a copy and a mask.
    """
    size, config, kept = model.dtype.itemsize, model.config.get_text_config(), 0
    layer: Any
    for layer in (module for module in model.modules() if isinstance(module, LoraLayer)):
        kept += (layer.in_features + layer.out_features) * size
        if isinstance(layer.lora_dropout["default"], torch.nn.Dropout):
            kept += layer.in_features * (size + 1)
    copies = 3 if getattr(config, "final_logit_softcapping", None) else 2
    logits = copies * size * config.vocab_size
    return logits + kept, logits + 2 * kept // config.num_hidden_layers


def _pass_size(tokens: int) -> int:
    return min(tokens // SHAPE_STEP * SHAPE_STEP, most_pass_tokens(training=True))
