"""Generation by transformers' `generate`, for models that packed attention cannot serve."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig, LogitsProcessor, LogitsProcessorList, StoppingCriteriaList

from secmt.backends.local.device import device
from secmt.backends.local.generate.runner import Choices
from secmt.backends.local.generate.sequence import Sequence

MOST_TOKENS = 16_384


class _Follower(LogitsProcessor):
    """Copies each new token into its sequence, and lets the sequence's own rule stop it."""

    def __init__(self, batch: list[Sequence]) -> None:
        self._batch = batch
        self._done = [False] * len(batch)

    def __call__(self, input_ids: Tensor, scores: Any) -> Any:
        for position, (seq, token) in enumerate(zip(self._batch, Choices(scores).wait(), strict=True)):
            self._done[position] = self._done[position] or seq.accept([token])
        return scores

    def done(self, input_ids: Tensor, scores: Any, **options: Any) -> Tensor:
        return torch.tensor(self._done, device=input_ids.device)


def generate(model: Any, waiting: list[Sequence], penalty: float, share: float) -> list[Sequence]:
    """Finish as many of the largest sequences as make one batch."""
    by_size = sorted(waiting, key=lambda seq: -seq.size)
    batch = by_size[: max(int(MOST_TOKENS * share) // by_size[0].size, 1)]
    ids = pad_sequence([torch.tensor(seq.tokens) for seq in batch], True, -1, "left").to(device())
    follower = _Follower(batch)
    model.generation_config = GenerationConfig()  # The makers' sampling and penalties are not the protocol's.
    # Padded with a token that the sequence has anyway, so that the repetition penalty is the same.
    model.generate(
        input_ids=torch.where(ids < 0, ids[:, -1:], ids),
        attention_mask=(ids >= 0).long(),
        max_new_tokens=2 * max(seq.budget for seq in batch),  # A budget may grow by what was spent of it.
        repetition_penalty=float(penalty),
        logits_processor=LogitsProcessorList([follower]),
        stopping_criteria=StoppingCriteriaList([follower.done]),
    )
    return batch
