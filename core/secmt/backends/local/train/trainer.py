"""Optimizer steps on an adapter's weights."""

from collections.abc import Sequence
from typing import Any

import bitsandbytes as bnb
import torch
from torch import Tensor, nn

from secmt.backends.local.device import device, free_memory, on_gpu
from secmt.backends.local.distributed import least_over_ranks, sum_over_ranks
from secmt.backends.local.model.loading import Loaded
from secmt.backends.local.model.tokens import Example
from secmt.backends.local.train.loss import Objective, scored_tokens
from secmt.common.rank import ALONE, Rank
from secmt.config.protocol import Training

MAX_GRADIENT_NORM = 1.0


class Trainer:
    """The adapter's hundreds of matrices are views of one vector.

    Casting, clipping, the update and the sum over GPUs are then one kernel each. The optimizer works
    on an fp32 copy of that vector, which is what autocast amounts to.
    """

    def __init__(self, loaded: Loaded, settings: Training, longest: int, rank: Rank) -> None:
        self._model, self._rank = loaded.model, rank
        self._matrices = [weight for weight in self._model.parameters() if weight.requires_grad]
        self.master = nn.Parameter(nn.utils.parameters_to_vector(self._matrices).detach().float())
        self.master.grad = self._gradient = torch.zeros_like(self.master)
        self.weights = self.master.detach().to(self._model.dtype, copy=True)
        nn.utils.vector_to_parameters(self.weights, self._matrices)
        self._optimizer = _optimizer(settings, self.master)
        self._scaler = torch.amp.GradScaler(device().type, enabled=self._model.dtype == torch.float16)
        # Still to come: the optimizer's state, the best weights, and a pass's gradients, apart and joined.
        reserved_bytes = 14 * self.master.numel()
        if rank.sharded:  # All must size their passes alike, so each leaves what the fullest card lacks.
            free = free_memory()
            reserved_bytes += free - least_over_ranks(free)
        self._objective = Objective(loaded, longest, self._backward, reserved_bytes)

    def step(self, examples: Sequence[Example], learning_rate: float, seed: int) -> float:
        """Learn from one batch, and return its mean loss per token."""
        self._set_training(True)
        tokens = scored_tokens(examples)
        loss = self._total(examples, 1 / tokens, seed)
        self._gradient.copy_(self._combined(self._gradient))
        self._scaler.unscale_(self._optimizer)
        nn.utils.clip_grad_norm_(self.master, MAX_GRADIENT_NORM)
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self.weights.copy_(self.master.detach())
        return float(loss) / tokens

    def evaluate(self, examples: Sequence[Example]) -> float:
        self._set_training(False)
        return float(self._total(examples, None, 0)) / scored_tokens(examples)

    def state(self) -> dict[str, Any]:
        return {
            "master": self.master.detach(),
            "optimizer": self._optimizer.state_dict(),
            "scaler": self._scaler.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.master.data.copy_(state["master"])
        self.weights.copy_(self.master.detach())
        self._optimizer.load_state_dict(state["optimizer"])
        self._scaler.load_state_dict(state["scaler"])

    def close(self) -> None:
        self._objective.close()

    def _total(self, examples: Sequence[Example], weight: float | None, seed: int) -> Any:
        share = ALONE if self._rank.sharded else self._rank
        mine = examples[share.index :: share.world_size]
        while True:
            self._gradient.zero_()
            # Dropout then depends on the step alone, and not on where the training was resumed.
            generator = torch.cuda.default_generators[device().index] if on_gpu() else torch.default_generator
            generator.manual_seed(seed * share.world_size + share.index)
            try:
                return self._combined(self._objective.total(mine, weight))
            except torch.OutOfMemoryError as error:
                failure = error.with_traceback(None)  # The traceback holds the activations.
            if self._rank.sharded or not self._objective.use_less_memory(mine):
                raise failure

    def _combined(self, tensor: Tensor) -> Any:
        """Sharded processes have the same examples. The mean keeps rounding from parting their adapters."""
        if self._rank.world_size == 1:
            return tensor
        total = sum_over_ranks(tensor)
        return total / self._rank.world_size if self._rank.sharded else total

    def _backward(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(self._scaler.scale(loss), self._matrices, materialize_grads=True)
        self._gradient += nn.utils.parameters_to_vector(gradients)

    def _set_training(self, training: bool) -> None:
        if self._model.training != training:  # Walking the modules takes milliseconds.
            self._model.train(training)


def _optimizer(settings: Training, master: nn.Parameter) -> Any:
    if settings.optimizer == "adamw":
        return torch.optim.AdamW([master], weight_decay=0.0, fused=True)
    # Paged memory that outgrows the card can hang it. Unpaged, the arithmetic is the same.
    paged = on_gpu() and torch.cuda.mem_get_info()[0] > 16 * master.numel()
    return bnb.optim.AdamW8bit([master], weight_decay=0.0, is_paged=paged)
