"""A model in this process. transformers takes seconds to import, so that waits until there is work."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from secmt.backends.base import Output
from secmt.backends.local.device import (
    GIB,
    compute_dtype,
    free_memory,
    on_gpu,
    release_memory,
    reset_peak_memory,
    use_device,
)
from secmt.common.rank import Rank
from secmt.config.plan import Plan, SystemId
from secmt.config.protocol import Protocol
from secmt.errors import ModelError, SecmtError, explain
from secmt.events import Emit, Log
from secmt.models.locate import Located, fetch_settings, fetch_weights, model_record
from secmt.prompts.prompter import Query
from secmt.prompts.training_set import TrainingSet
from secmt.records.runs import TrainingRecord
from secmt.settings import Settings

if TYPE_CHECKING:
    from secmt.backends.local.model.loading import Loaded


class LocalBackend:
    def __init__(self, located: Located, plan: Plan, settings: Settings, rank: Rank, emit: Emit) -> None:
        use_device(rank, settings.gpu_memory_gib)
        quantization = plan.quantization
        if quantization == "auto":
            quantization = "nf4" if on_gpu() else "none"
        self.record = model_record(located, quantization, str(compute_dtype()).removeprefix("torch."))
        self._located, self._trust_remote_code = located, plan.trust_remote_code
        self._rank, self._emit = rank, emit
        self._loaded: Loaded | None = None
        self._adapter: tuple[Path, Any] | None = None
        if located.folder is None:
            self._check()

    def load(self) -> None:
        self._model()

    def generate(
        self, queries: Sequence[Query], protocol: Protocol, adapter: Path | None
    ) -> Iterator[tuple[int, Output]]:
        from secmt.backends.local.generate.generation import generate

        with self._memory_errors():
            self._use_adapter(adapter)
            yield from generate(self._model(), queries, protocol)

    def train(
        self, training_set: TrainingSet, protocol: Protocol, work_folder: Path, job: SystemId
    ) -> TrainingRecord:
        """Leave a new adapter in `work_folder`, going on from the checkpoint there if there is one."""
        from secmt.backends.local.model.lora import new_adapter, save_adapter
        from secmt.backends.local.train.checkpoint import Checkpoint
        from secmt.backends.local.train.loop import train

        loaded = self._model()
        self._use_adapter(None)
        release_memory()
        reset_peak_memory()
        with self._memory_errors():
            adapted = new_adapter(loaded.model, protocol.training.lora, training_set.seed)
            try:
                record = train(
                    loaded,
                    training_set,
                    protocol,
                    Checkpoint(work_folder / "checkpoint.pt", self._rank),
                    self._rank,
                    job,
                    self._emit,
                )
                if self._rank.is_main:
                    save_adapter(adapted, work_folder, self.record.source, self._located.revision or None)
            finally:
                adapted.unload().eval()
        del adapted
        release_memory()
        return record

    def wait_for_everyone(self) -> None:
        if self._rank.world_size > 1:
            from secmt.backends.local.train.trainer import wait_for_everyone

            wait_for_everyone()

    def close(self) -> None:
        if self._loaded:
            self._loaded = self._adapter = None
            release_memory()

    def _check(self) -> None:
        from secmt.backends.local.model.loading import check_architecture

        name, parameters = self.record.source, self._located.parameters or 0
        check_architecture(fetch_settings(self._located, self._emit), name, self._trust_remote_code)
        needed = parameters * (
            0.55 if on_gpu() and self.record.quantization == "nf4" else compute_dtype().itemsize
        )
        if needed > free_memory():
            place = "on the GPU" if on_gpu() else "and PyTorch sees no GPU"
            raise SecmtError(
                f"{name} needs {needed / GIB:.0f} GiB, but {free_memory() / GIB:.0f} GiB are free {place}.",
                "Run `secmt doctor`, or choose a smaller model such as --model smol.",
            )

    def _model(self) -> "Loaded":
        if self._loaded is None:
            try:
                self._loaded = self._fetch_and_load()
            except Exception as error:
                failure = explain(error)
                raise ModelError(failure.message, failure.hint) from error
        return self._loaded

    def _fetch_and_load(self) -> "Loaded":
        from secmt.backends.local.model.loading import load

        self._check()
        record, folder = self.record, fetch_weights(self._located, self._emit)
        self._emit(Log(f"Loading {record.source} ({record.dtype}, quantisation: {record.quantization})"))
        with self._memory_errors():
            return load(folder, record.quantization == "nf4", self._trust_remote_code)

    def _use_adapter(self, folder: Path | None) -> None:
        from secmt.backends.local.model.lora import load_adapter

        if self._adapter and self._adapter[0] != folder:
            self._adapter[1].unload()
            self._adapter = None
        if folder and not self._adapter:
            self._adapter = folder, load_adapter(self._model().model, folder)

    @contextmanager
    def _memory_errors(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError as error:
            hint = "Close other programs that use the GPU, or choose a smaller model."
            raise SecmtError(
                f"{self.record.source} ran out of GPU memory, even with the smallest batch.", hint
            ) from error
