"""Systems: whatever gives drafts for units, and knows what that cost."""

import time
import typing
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from secmt.backends.base import Backend, Output
from secmt.config.modes import Mode
from secmt.config.plan import SystemId
from secmt.config.presets import with_makers_template
from secmt.config.protocol import Protocol
from secmt.events import Emit, Progress, Translated
from secmt.pipeline.cache import recall_or_generate
from secmt.pipeline.direction import Task
from secmt.prompts.answer import read_answer, sentence_count
from secmt.prompts.prompter import Query
from secmt.records.adapters import Adapter
from secmt.units import Draft, Fault

INEXACT = Fault("inexact memory match")
INCOMPLETE = Fault("a sentence may be missing")
_STOP_FAULTS = {"length": Fault("cut off"), "too-long": Fault("too long for the model")}


class Cost(Struct):
    """Of all that a system has translated. Loading a model and indexing a memory are no part of it."""

    seconds: float = 0.0
    """Searching the memory and generating. A stored output counts with the time that it first took."""
    peak_memory_bytes: int = 0
    prompt_tokens: int = 0
    new_tokens: int = 0
    engines: set[str] = set()
    generated: int = 0
    """Outputs that were not in the store already."""


class System(typing.Protocol):
    cost: Cost

    def translate(self, tasks: Sequence[Task]) -> list[Draft]:
        """A draft for each, not checked yet."""


class MemorySystem:
    """The best match's translation, which a translator has with no model at all."""

    def __init__(self) -> None:
        self.cost = Cost(engines={"translation memory"})

    def translate(self, tasks: Sequence[Task]) -> list[Draft]:
        started = time.perf_counter()
        drafts = []
        for direction, unit in tasks:
            ((match,),) = direction.prompter.memory.search([unit.source], 1)
            drafts.append(Draft(match.target, faults=(INEXACT,), raw=match.target, stop="memory"))
        self.cost.seconds += time.perf_counter() - started
        return drafts


class ModelSystem:
    """A model in a mode. `backend` is called only if there is something to ask of it."""

    def __init__(
        self,
        name: SystemId,
        backend: Callable[[], Backend],
        protocol: Protocol,
        mode: Mode,
        adapter: Adapter | None,
        cache_folder: Path | None,
        emit: Emit,
    ) -> None:
        self.cost = Cost()
        self._name, self._backend, self._protocol, self._mode = name, backend, protocol, mode
        self._adapter, self._cache_folder, self._emit = adapter, cache_folder, emit

    def translate(self, tasks: Sequence[Task]) -> list[Draft]:
        backend = self._backend()
        protocol = with_makers_template(self._protocol, backend.record.preset)
        queries = self._queries(tasks, protocol)
        drafts: dict[int, Draft] = {}
        counted: set[str] = set()
        new_tokens, new_seconds = 0, 0.0
        for index, entry, is_new in recall_or_generate(
            backend, queries, protocol, self._adapter, self._cache_folder
        ):
            (direction, unit), output = tasks[index], entry.output
            drafts[index] = self._draft(unit.source, output)
            if entry.key not in counted:  # Equal prompts share one output.
                counted.add(entry.key)
                self._count(output, entry.seconds)
            if is_new:
                self.cost.generated += 1
                new_tokens, new_seconds = new_tokens + output.new_tokens, new_seconds + entry.seconds
                self._emit(Translated(self._name, str(direction.pair), unit.source, drafts[index].text))
                self._report(len(drafts), len(tasks), new_tokens / new_seconds)
        return [drafts[index] for index in range(len(tasks))]

    def _queries(self, tasks: Sequence[Task], protocol: Protocol) -> list[Query]:
        started = time.perf_counter()
        queries = []
        for direction, group in groupby(tasks, lambda task: task.direction):
            sources = [task.unit.source for task in group]
            queries += direction.prompter.queries(sources, protocol.prompt.template, self._mode)
        self.cost.seconds += time.perf_counter() - started
        return queries

    def _draft(self, source: str, output: Output) -> Draft:
        answer = read_answer(output.raw, source, self._protocol.decoding)
        faults = [_STOP_FAULTS[output.stop]] if output.stop in _STOP_FAULTS else []
        if answer.ended and sentence_count(answer.translation) < sentence_count(source):
            faults.append(INCOMPLETE)
        return Draft(answer.translation, faults=tuple(faults), raw=output.raw, stop=output.stop)

    def _count(self, output: Output, seconds: float) -> None:
        cost = self.cost
        cost.seconds += seconds
        cost.peak_memory_bytes = max(cost.peak_memory_bytes, output.peak_memory_bytes)
        cost.prompt_tokens += output.prompt_tokens
        cost.new_tokens += output.new_tokens
        cost.engines.add(output.engine)

    def _report(self, done: int, total: int, tokens_per_second: float) -> None:
        task, memory = f"Translating {self._name}", self.cost.peak_memory_bytes
        self._emit(Progress(task, done, total, "sentences", self._name, tokens_per_second, memory))
