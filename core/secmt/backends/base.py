"""What the rest of secmt needs from a model, whether it runs here or behind an endpoint."""

import typing
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from secmt.config.plan import SystemId
from secmt.config.protocol import Decoding, Prompting, Protocol
from secmt.prompts.prompter import Query
from secmt.prompts.render import Prompt
from secmt.prompts.training_set import TrainingSet
from secmt.records.manifest import ModelRecord, TrainingRecord
from secmt.units import Stop

ENGINE_VERSION = 1
"""Part of every stored key. Raise it when the same inputs would give other outputs."""

ASSUMED_GROWTH = 3.0
"""Translation tokens per source token, where there is no corpus to measure it on."""


class Output(Struct, frozen=True):
    raw: str
    stop: Stop
    prompt_tokens: int
    new_tokens: int
    engine: str
    """How it was generated."""
    peak_memory_bytes: int = 0
    lasting: bool = True
    """False if a larger card or context would answer otherwise; it is then not stored."""
    reason: str = ""
    """Why a server refused."""


class Backend(typing.Protocol):
    record: ModelRecord

    def load(self) -> None:
        """Get ready, so that the time of loading is no job's."""

    def generate(
        self, queries: Sequence[Query], protocol: Protocol, adapter: Path | None
    ) -> Iterator[tuple[int, Output]]:
        """Yield each query's index and output, in the order that they finish."""

    def was_mistokenised(
        self, prompts: Sequence[Prompt], prompting: Prompting, targets: Sequence[str] = ()
    ) -> list[bool]:
        """For each, whether the first release gave the model other ids than its makers' tokenizer does."""

    def close(self) -> None:
        """Free the model's memory until it is next needed."""


@typing.runtime_checkable
class TrainableBackend(Backend, typing.Protocol):
    def train(
        self, training_set: TrainingSet, protocol: Protocol, work_folder: Path, job: SystemId
    ) -> TrainingRecord:
        """Leave a new adapter in `work_folder`, going on from the checkpoint there if there is one."""

    def wait_for_everyone(self) -> None:
        """Return once every process of the run has called this."""


def token_budget(decoding: Decoding, expected_tokens: float) -> int:
    return decoding.new_tokens + round(decoding.new_tokens_per_expected_token * expected_tokens)


def identity(model: ModelRecord) -> tuple[object, ...]:
    """What decides a model's outputs. A folder is known by its content alone."""
    name = "" if model.kind == "folder" else model.source
    known_by = ENGINE_VERSION, model.kind, name, model.revision, model.quantization, model.dtype
    return (*known_by, model.server_options) if model.server_options else known_by
