"""Generation by transformers' `generate`, for models and cards that packed attention cannot serve."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig, StoppingCriteria, StoppingCriteriaList

from secmt.backends.local.device import device
from secmt.backends.local.generate.runner import Sequence

MOST_TOKENS = 16_384


class _Follower(StoppingCriteria):
    """Copies each new token into its sequence, and lets the sequence's own rule stop it."""

    def __init__(self, sequences: list[Sequence], is_done: Callable[[Sequence], bool]) -> None:
        self._sequences, self._is_done = sequences, is_done
        self._done = [False] * len(sequences)

    def __call__(self, input_ids: Tensor, scores: Any, **options: Any) -> Any:
        for position, (seq, token) in enumerate(zip(self._sequences, input_ids[:, -1].tolist(), strict=True)):
            if not self._done[position]:
                seq.tokens.append(token)
                self._done[position] = self._is_done(seq)
        return torch.tensor(self._done, device=input_ids.device)


def generate(
    model: Any, sequences: list[Sequence], penalty: float, is_done: Callable[[Sequence], bool], share: float
) -> Iterator[Sequence]:
    model.generation_config = GenerationConfig()  # The makers' sampling and penalties are not the protocol's.
    waiting = sorted(sequences, key=lambda seq: -seq.size)
    while waiting:
        count = max(int(MOST_TOKENS * share) // waiting[0].size, 1)
        batch, waiting = waiting[:count], waiting[count:]
        ids = pad_sequence([torch.tensor(seq.tokens) for seq in batch], True, -1, "left").to(device())
        # Padded with a token that the sequence has anyway, so that the repetition penalty is the same.
        model.generate(
            input_ids=torch.where(ids < 0, ids[:, -1:], ids),
            attention_mask=(ids >= 0).long(),
            max_new_tokens=max(seq.budget for seq in batch),
            repetition_penalty=float(penalty),
            stopping_criteria=StoppingCriteriaList([_Follower(batch, is_done)]),
        )
        yield from batch
