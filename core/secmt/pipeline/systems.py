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
from secmt.prompts.answer import read_answer
from secmt.prompts.hints import describe_unit
from secmt.prompts.prompter import Query
from secmt.records.adapters import Adapter
from secmt.units import Draft, Fault

_STOP_FAULTS = {"length": "cut off", "too-long": "too long for the model", "refused": "refused by the server"}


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
    repairs: bool
    """Whether a draft that fails a check is tried again."""

    def translate(self, tasks: Sequence[Task]) -> list[Draft]:
        """A draft for each, not checked yet."""


class MemorySystem:
    """The best match's translation, which a translator has with no model at all."""

    def __init__(self) -> None:
        self.cost, self.repairs = Cost(engines={"translation memory"}), False

    def translate(self, tasks: Sequence[Task]) -> list[Draft]:
        started = time.perf_counter()
        drafts = [direction.prompter.memory.nearest(unit) for direction, unit in tasks]
        self.cost.seconds += time.perf_counter() - started
        return drafts


class Method(Struct, frozen=True):
    """How a model is asked."""

    name: SystemId
    protocol: Protocol
    mode: Mode
    adapter: Adapter | None
    seed: int
    style: str


class ModelSystem:
    """A model in a mode. `backend` is called only if there is something to ask of it."""

    def __init__(
        self, method: Method, backend: Callable[[], Backend], cache_folder: Path | None, emit: Emit
    ) -> None:
        self.cost, self.repairs = Cost(), method.protocol.repair.enabled
        self._method, self._backend, self._cache_folder, self._emit = method, backend, cache_folder, emit

    def translate(self, tasks: Sequence[Task]) -> list[Draft]:
        backend = self._backend()
        protocol = with_makers_template(self._method.protocol, backend.record.preset)
        queries = self._queries(tasks, protocol)
        drafts: dict[int, Draft] = {}
        counted: set[str] = set()
        new_tokens, new_seconds = 0, 0.0
        for index, entry, is_new in recall_or_generate(
            backend, queries, protocol, self._method.adapter, self._cache_folder
        ):
            (direction, unit), output = tasks[index], entry.output
            drafts[index] = self._draft(tasks[index], output)
            if entry.key not in counted:  # Equal prompts share one output.
                counted.add(entry.key)
                self._count(output, entry.seconds)
            if is_new:
                self.cost.generated += 1
                new_tokens, new_seconds = new_tokens + output.new_tokens, new_seconds + entry.seconds
                self._emit(
                    Translated(self._method.name, str(direction.pair), unit.source, drafts[index].text)
                )
                self._report(len(drafts), len(tasks), new_tokens / new_seconds)
        return [drafts[index] for index in range(len(tasks))]

    def _queries(self, tasks: Sequence[Task], protocol: Protocol) -> list[Query]:
        started = time.perf_counter()
        method, queries = self._method, []
        for direction, group in groupby(tasks, lambda task: task.direction):
            units = [task.unit for task in group]
            pool = direction.tests if protocol.examples.split == "test" else None
            queries += direction.prompter.with_draw(method.seed, pool).queries(
                [unit.source for unit in units],
                protocol.prompt.template,
                method.mode,
                hints=[describe_unit(unit, method.style, protocol.hints) for unit in units],
            )
        self.cost.seconds += time.perf_counter() - started
        return queries

    def _draft(self, task: Task, output: Output) -> Draft:
        answer = read_answer(
            output.raw, task.unit.source, self._method.protocol.decoding, task.direction.pair
        )
        faults = answer.faults
        # A budget that ran out in the remarks after a translation did not cut that.
        if output.stop in _STOP_FAULTS and not (output.stop == "length" and answer.ended):
            faults = (Fault(_STOP_FAULTS[output.stop], output.reason), *faults)
        return Draft(answer.translation, faults=faults, raw=output.raw, stop=output.stop)

    def _count(self, output: Output, seconds: float) -> None:
        cost = self.cost
        cost.seconds += seconds
        cost.peak_memory_bytes = max(cost.peak_memory_bytes, output.peak_memory_bytes)
        cost.prompt_tokens += output.prompt_tokens
        cost.new_tokens += output.new_tokens
        cost.engines.add(output.engine)

    def _report(self, done: int, total: int, tokens_per_second: float) -> None:
        task, memory = f"Translating {self._method.name}", self.cost.peak_memory_bytes
        self._emit(Progress(task, done, total, "sentences", self._method.name, tokens_per_second, memory))
