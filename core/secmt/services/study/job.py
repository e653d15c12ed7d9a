"""One system in every direction."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from secmt.backends.base import Backend
from secmt.config.plan import SystemId
from secmt.config.presets import with_makers_template
from secmt.events import Emit, Progress, Translated
from secmt.pipeline.cache import Stored, recall_or_generate
from secmt.prompts.answer import read_answer
from secmt.records.adapters import Adapter
from secmt.records.runs import JobRecord, Translation
from secmt.services.study.adapter import trained_adapter
from secmt.services.study.inputs import Study
from secmt.units import Stop

if TYPE_CHECKING:
    from secmt.backends.local.backend import LocalBackend


class Job:
    def __init__(self, study: Study, system: SystemId, emit: Emit) -> None:
        self.record = JobRecord(system=system, status="done")
        self.generated = 0
        self._study, self._emit = study, emit
        self._mode = study.plan.mode(system.mode)
        self._sentences = [(pair, segment) for pair, segments in study.tests.items() for segment in segments]

    def run(self, translator: Backend | None) -> list[Translation]:
        if translator is None:
            return self._from_memory()
        entries = dict(self.fill_store(translator))
        outputs = [entries[index].output for index in range(len(self._sentences))]
        self.record.engine = "; ".join(sorted({output.engine for output in outputs}))
        self.record.seconds = sum(entry.seconds for entry in set(entries.values()))
        self.record.peak_memory_bytes = max(output.peak_memory_bytes for output in outputs)
        self.record.prompt_tokens = sum(output.prompt_tokens for output in outputs)
        self.record.new_tokens = sum(output.new_tokens for output in outputs)
        return [
            self._row(index, output.raw, self._answer(index, output.raw), output.stop)
            for index, output in enumerate(outputs)
        ]

    def fill_store(self, translator: Backend) -> Iterator[tuple[int, Stored]]:
        """This process's share of the sentences: all of them, unless the run has several processes."""
        study, system = self._study, self.record.system
        protocol = with_makers_template(study.protocols[system.protocol], translator.record.preset)
        adapter: Adapter | None = None
        if self._mode.adapter:
            # A plan with an endpoint has no such mode.
            adapter = study.adapter or trained_adapter(
                study, system, protocol, cast("LocalBackend", translator)
            )
            self.record.adapter = adapter.folder.name
            self.record.training = adapter.record.training if adapter.record else None
        queries = [
            query
            for pair, prompter in study.prompters.items()
            for query in prompter.queries(study.sources(pair), protocol.prompt.template, self._mode)
        ]
        mine = range(study.rank.index, len(queries), study.rank.world_size)
        entries = recall_or_generate(
            translator, [queries[index] for index in mine], protocol, adapter, study.scratch
        )
        tokens, seconds = 0, 0.0
        for done, (position, entry, is_new) in enumerate(entries, 1):
            index, output = mine[position], entry.output
            if is_new:
                self.generated += 1
                tokens, seconds = tokens + output.new_tokens, seconds + entry.seconds
                pair = str(self._sentences[index][0])
                self._emit(Translated(system, pair, queries[index].source, self._answer(index, output.raw)))
                rate, memory = tokens / seconds * study.rank.world_size, output.peak_memory_bytes
                self._emit(
                    Progress(f"Translating {system}", done, len(mine), "sentences", system, rate, memory)
                )
            yield index, entry

    def _from_memory(self) -> list[Translation]:
        started = time.perf_counter()
        matches = self._study.best_matches
        self.record.engine, self.record.seconds = "translation memory", time.perf_counter() - started
        return [self._row(index, match.target, match.target, "memory") for index, match in enumerate(matches)]

    def _answer(self, index: int, raw: str) -> str:
        pair, segment = self._sentences[index]
        decoding = self._study.protocols[self.record.system.protocol].decoding
        return read_answer(raw, segment.texts[pair.source], decoding).translation

    def _row(self, index: int, raw: str, translation: str, stop: Stop) -> Translation:
        (pair, segment), system = self._sentences[index], self.record.system
        return Translation(
            protocol=system.protocol,
            model=system.model,
            mode=system.mode,
            pair=str(pair),
            id=segment.id,
            origin=segment.origin,
            source=segment.texts[pair.source],
            reference=segment.texts[pair.target],
            raw=raw,
            translation=translation,
            stop=stop,
            match=round(self._study.best_matches[index].similarity, 1),
            terms=self._study.prompters[pair].terms(segment.texts[pair.source]),
        )
