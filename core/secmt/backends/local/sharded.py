"""A model too large for one card, with its weights spread over the processes by accelerate's FSDP.

A layer's weights are gathered for each pass, so every process must make the same passes in the same order.
They all work on the same sentences: sharding adds memory, not speed. The adapter is small, and whole in each.
"""

from pathlib import Path
from typing import Any

import bitsandbytes as bnb
import torch
from accelerate import Accelerator, FullyShardedDataParallelPlugin
from accelerate.utils import fsdp2_prepare_model
from torch import Tensor, nn
from transformers import AutoModelForCausalLM

from secmt.backends.local.backend import LocalBackend
from secmt.backends.local.device import device, on_gpu, reset_peak_memory
from secmt.backends.local.distributed import wait_for_everyone
from secmt.backends.local.generate.engine import Engine
from secmt.backends.local.generate.sequence import Sequence
from secmt.backends.local.model.chat_tokenizer import load_tokenizer
from secmt.backends.local.model.loading import Loaded
from secmt.backends.local.model.tokens import Encoder
from secmt.backends.local.preflight import check_model
from secmt.errors import SecmtError
from secmt.events import Log
from secmt.models.folder import read_config
from secmt.models.locate import fetch_settings, fetch_weights


class ShardedBackend(LocalBackend):
    def _fetch_and_load(self) -> Loaded:
        record, processes = self.record, self._rank.world_size
        settings = fetch_settings(self._located, self._emit)
        if record.quantization == "int8" or "quantization_config" in read_config(settings):
            message = (
                f"{record.source} cannot be sharded in int8, or from weights that are already quantised."
            )
            raise SecmtError(message, "Give the unquantised model, with --quantization nf4 or none.")
        check_model(settings, record, self._plan, cards=processes)
        folder = fetch_weights(self._located, self._emit)
        self._emit(Log(f"Loading {record.source}, sharded over {processes} processes"))
        with self._memory_errors():
            loaded = _load(folder, record.quantization == "nf4", self._plan.trust_remote_code, self._dtype)
        wait_for_everyone()
        return loaded

    def _new_engine(self, adapter: Path | None, penalty: float) -> Engine:
        self._use_adapter(adapter)
        reset_peak_memory()
        return _LockstepEngine(self._load(), penalty)


class _LockstepEngine(Engine):
    def _use_less_memory(self, failure: Exception) -> list[Sequence]:
        raise failure  # The others would not try again with it.


class _Nf4Linear(nn.Linear):
    """bitsandbytes keeps the scales on its kind of parameter, which FSDP would replace with its own."""

    def __init__(self, dense: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__(dense.in_features, dense.out_features, bias=False, device="meta")
        codes, self._scales = bnb.functional.quantize_4bit(
            dense.weight.to(device()), quant_type="nf4", compress_statistics=True, quant_storage=dtype
        )
        self.weight, self.bias = nn.Parameter(codes.cpu(), requires_grad=False), dense.bias

    def forward(self, input: Tensor) -> Any:
        # A copy, since an adapter adds to it in place.
        return bnb.matmul_4bit(input, self.weight, self._scales, bias=self.bias).clone()


def _load(folder: Path, in_nf4: bool, trust_remote_code: bool, dtype: torch.dtype) -> Loaded:
    """Onto the CPU, from where FSDP moves only this process's part of each layer to its card."""
    result: Any = AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, trust_remote_code=trust_remote_code, output_loading_info=True
    )
    model, outcome = result
    if missing := sorted(outcome["missing_keys"]):
        raise SecmtError(f"{folder} has no weights for {missing[0]}.", "Fetch or save the model again.")
    model.eval().requires_grad_(False)
    parameters = model.num_parameters()
    for name, layer in list(model.named_modules()):
        if in_nf4 and type(layer) is nn.Linear and layer is not model.get_output_embeddings():
            model.set_submodule(name, _Nf4Linear(layer, dtype))
            parameters -= layer.weight.numel() // 2  # As `count_parameters` counts them.
            del layer.weight
    _shard(model)
    # Running out of memory cannot be recovered from, so training always takes the thriftiest way.
    model.gradient_checkpointing_enable({"use_reentrant": False})
    encoder = Encoder(load_tokenizer(folder, trust_remote_code), model.generation_config.eos_token_id)
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None) or 2048
    return Loaded(model, encoder, parameters, context, False, False, "padded batches, sharded by FSDP")


def _shard(model: Any) -> None:
    plugin = FullyShardedDataParallelPlugin(
        fsdp_version=2,
        auto_wrap_policy="transformer_based_wrap",
        reshard_after_forward=True,
        cpu_ram_efficient_loading=False,
    )
    accelerator = Accelerator(cpu=not on_gpu(), fsdp_plugin=plugin)
    accelerator.state.fsdp_plugin = plugin  # accelerate keeps it only where there are GPUs.
    fsdp2_prepare_model(accelerator, model)
