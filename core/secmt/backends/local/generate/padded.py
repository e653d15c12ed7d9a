"""Generation by transformers' `generate`, for models and cards that packed attention cannot serve."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig, StoppingCriteria, StoppingCriteriaList

from secmt.backends.local.device import device
from secmt.backends.local.generate.decoder import Row

MOST_TOKENS = 16_384


class _Follower(StoppingCriteria):
    """Copies each new token into its row, and lets the row's own rule stop it."""

    def __init__(self, rows: Sequence[Row], is_done: Callable[[Row], bool]) -> None:
        self._rows, self._is_done = rows, is_done
        self._done = [False] * len(rows)

    def __call__(self, input_ids: Tensor, scores: Any, **options: Any) -> Any:
        for position, (row, token) in enumerate(zip(self._rows, input_ids[:, -1].tolist(), strict=True)):
            if not self._done[position]:
                row.tokens.append(token)
                self._done[position] = self._is_done(row)
        return torch.tensor(self._done, device=input_ids.device)


def generate(
    model: Any, rows: Sequence[Row], penalty: float, is_done: Callable[[Row], bool], share: float
) -> Iterator[Row]:
    model.generation_config = GenerationConfig()  # The makers' sampling and penalties are not the protocol's.
    waiting = sorted(rows, key=lambda row: -row.size)
    while waiting:
        count = max(int(MOST_TOKENS * share) // waiting[0].size, 1)
        batch, waiting = waiting[:count], waiting[count:]
        ids = pad_sequence([torch.tensor(row.tokens) for row in batch], True, -1, "left").to(device())
        # Padded with a token that the row has anyway, which the repetition penalty then cannot tell apart.
        model.generate(
            input_ids=torch.where(ids < 0, ids[:, -1:], ids),
            attention_mask=(ids >= 0).long(),
            max_new_tokens=max(row.budget for row in batch),
            repetition_penalty=float(penalty),
            stopping_criteria=StoppingCriteriaList([_Follower(batch, is_done)]),
        )
        yield from batch
