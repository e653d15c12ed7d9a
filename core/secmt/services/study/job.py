"""One system in every direction."""

from msgspec import Struct

from secmt.backends.base import Backend
from secmt.config.plan import SystemId
from secmt.config.presets import with_makers_template
from secmt.events import Emit
from secmt.pipeline.systems import MemorySystem, ModelSystem, System
from secmt.pipeline.translate import translate
from secmt.records.adapters import Adapter
from secmt.records.runs import JobRecord, Translation
from secmt.services.study.adapter import trained_adapter
from secmt.services.study.inputs import Study, TestSentence
from secmt.units import Draft


class FinishedJob(Struct):
    record: JobRecord
    translations: list[Translation]
    generated: int


def run_job(study: Study, name: SystemId, backends: dict[str, Backend], emit: Emit) -> FinishedJob:
    matches = study.match_scores  # This also indexes the memories, which is no job's cost.
    system, adapter = make_system(study, name, backends, emit)
    drafts = translate([sentence.task for sentence in study.sentences], system)
    cost = system.cost
    record = JobRecord(
        system=name,
        status="done",
        engine="; ".join(sorted(cost.engines)),
        seconds=cost.seconds,
        peak_memory_bytes=cost.peak_memory_bytes,
        prompt_tokens=cost.prompt_tokens,
        new_tokens=cost.new_tokens,
        adapter=adapter.folder.name if adapter else None,
        training=adapter.record.training if adapter and adapter.record else None,
    )
    rows = [_row(name, *each) for each in zip(study.sentences, drafts, matches, strict=True)]
    return FinishedJob(record, rows, cost.generated)


def make_system(
    study: Study, name: SystemId, backends: dict[str, Backend], emit: Emit
) -> tuple[System, Adapter | None]:
    """If its mode needs an adapter that the store lacks, that is trained first."""
    mode = study.plan.mode(name.mode)
    if not mode.model:
        return MemorySystem(), None
    backend, adapter = backends[name.model], None
    protocol = with_makers_template(study.protocols[name.protocol], backend.record.preset)
    if mode.adapter:
        adapter = study.adapter or trained_adapter(study, name, protocol, backend)
    return ModelSystem(name, lambda: backend, protocol, mode, adapter, study.cache_folder, emit), adapter


def _row(name: SystemId, sentence: TestSentence, draft: Draft, match: float) -> Translation:
    (direction, unit), segment = sentence
    return Translation(
        protocol=name.protocol,
        model=name.model,
        mode=name.mode,
        pair=str(direction.pair),
        id=segment.id,
        origin=segment.origin,
        source=unit.source,
        reference=segment.texts[direction.pair.target],
        raw=draft.raw,
        translation=draft.text,
        stop=draft.stop,
        match=round(match, 1),
        terms=direction.prompter.terms(unit.source),
        faults=draft.faults,
    )
