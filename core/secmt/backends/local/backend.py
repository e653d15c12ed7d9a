"""A model in this process. transformers takes seconds to import, so that waits until there is work."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from secmt.backends.base import Output
from secmt.backends.local.device import (
    compute_dtype,
    on_gpu,
    release_memory,
    reset_peak_memory,
    use_device,
)
from secmt.backends.local.generate.dispatcher import Dispatcher
from secmt.common.rank import Rank
from secmt.config.plan import Plan, SystemId
from secmt.config.protocol import Prompting, Protocol
from secmt.errors import ModelError, SecmtError, explain
from secmt.events import Emit, Log
from secmt.models.locate import Located, fetch_settings, fetch_weights, model_record
from secmt.prompts.prompter import Query
from secmt.prompts.render import Prompt
from secmt.prompts.training_set import TrainingSet
from secmt.records.manifest import TrainingRecord
from secmt.settings import Settings

if TYPE_CHECKING:
    from secmt.backends.local.generate.engine import Engine
    from secmt.backends.local.model.loading import Loaded


class LocalBackend:
    def __init__(self, located: Located, plan: Plan, settings: Settings, rank: Rank, emit: Emit) -> None:
        use_device(rank, settings.gpu_memory_gib)
        quantization = plan.quantization
        if quantization == "auto":
            quantization = "nf4" if on_gpu() else "none"
        self._dtype = compute_dtype(plan.dtype, located.parameters)
        self.record = model_record(located, quantization, str(self._dtype).removeprefix("torch."))
        self._located, self._plan = located, plan
        self._rank, self._emit, self._memory_gib = rank, emit, settings.gpu_memory_gib
        self._dispatcher = Dispatcher()
        self._loaded: Loaded | None = None
        self._adapter: tuple[Path, Any] | None = None

    def load(self) -> None:
        self._model()

    def generate(
        self, queries: Sequence[Query], protocol: Protocol, adapter: Path | None
    ) -> Iterator[tuple[int, Output]]:
        """Calls from several threads share batches. Closing one early frees its sequences."""
        loaded, penalty = self._model(), protocol.decoding.repetition_penalty
        from secmt.backends.local.generate.request import Request

        request = Request(loaded, queries, protocol)
        yield from request.refused.items()
        new_engine = partial(self._new_engine, adapter, penalty)
        finished = self._dispatcher.generate(list(request.indices), (adapter, penalty), new_engine)
        with self._memory_errors(), closing(finished):
            for seq in finished:
                yield request.indices[seq], request.output(seq)

    def train(
        self, training_set: TrainingSet, protocol: Protocol, work_folder: Path, job: SystemId
    ) -> TrainingRecord:
        """Leave a new adapter in `work_folder`, going on from the checkpoint there if there is one."""
        return self._dispatcher.run_alone(partial(self._train, training_set, protocol, work_folder, job))

    def was_mistokenised(
        self, prompts: Sequence[Prompt], prompting: Prompting, targets: Sequence[str] = ()
    ) -> list[bool]:
        from secmt.backends.local.model.tokens import was_mistokenised

        folder = fetch_settings(self._located, self._emit)
        return was_mistokenised(folder, self._plan.trust_remote_code, prompts, prompting, targets)

    def wait_for_everyone(self) -> None:
        if self._rank.world_size > 1:
            from secmt.backends.local.distributed import wait_for_everyone

            self._dispatcher.run_alone(wait_for_everyone)

    def close(self) -> None:
        if self._loaded:
            self._dispatcher.run_alone(self._unload)

    def _model(self) -> "Loaded":
        return self._loaded or self._dispatcher.run_alone(self._load)

    # What follows runs on the dispatcher's thread.

    def _new_engine(self, adapter: Path | None, penalty: float) -> "Engine":
        from secmt.backends.local.generate.engine import Engine

        self._use_adapter(adapter)
        reset_peak_memory()
        return Engine(self._load(), penalty)

    def _train(
        self, training_set: TrainingSet, protocol: Protocol, work_folder: Path, job: SystemId
    ) -> TrainingRecord:
        from secmt.backends.local.model.lora import new_adapter, save_adapter
        from secmt.backends.local.train.checkpoint import Checkpoint
        from secmt.backends.local.train.loop import train

        loaded = self._load()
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

    def _unload(self) -> None:
        self._loaded = self._adapter = None
        release_memory()

    def _load(self) -> "Loaded":
        if self._loaded is None:
            use_device(self._rank, self._memory_gib)  # The choice of a GPU holds for one thread.
            try:
                self._loaded = self._fetch_and_load()
            except Exception as error:
                failure = explain(error)
                raise ModelError(failure.message, failure.hint) from error
        return self._loaded

    def _fetch_and_load(self) -> "Loaded":
        from secmt.backends.local.model.loading import load
        from secmt.backends.local.preflight import check_model

        check_model(fetch_settings(self._located, self._emit), self.record, self._plan)
        record, folder = self.record, fetch_weights(self._located, self._emit)
        self._emit(Log(f"Loading {record.source} ({record.dtype}, quantisation: {record.quantization})"))
        with self._memory_errors():
            return load(folder, record.quantization, self._plan.trust_remote_code, self._dtype)

    def _use_adapter(self, folder: Path | None) -> None:
        from secmt.backends.local.model.lora import load_adapter
        from secmt.backends.local.model.merging import merge_adapter, unmerge_adapter

        if self._adapter and self._adapter[0] != folder:
            unmerge_adapter(self._load().model)
            self._adapter[1].unload()
            self._adapter = None
        if folder and not self._adapter:
            self._adapter = folder, load_adapter(self._load().model, folder)
            merge_adapter(self._load().model)

    @contextmanager
    def _memory_errors(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError as error:
            hint = "Close other programs that use the GPU, or choose a smaller model."
            raise SecmtError(
                f"{self.record.source} ran out of GPU memory, even with the smallest batch.", hint
            ) from error
