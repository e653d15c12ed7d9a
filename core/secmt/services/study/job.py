"""One system in every direction, with one seed."""

from collections.abc import Mapping

from msgspec import Struct

from secmt.backends.base import Backend
from secmt.config.plan import OUTPUTS, SystemId
from secmt.config.presets import with_makers_template
from secmt.errors import SecmtError
from secmt.events import Emit
from secmt.pipeline.systems import MemorySystem, Method, ModelSystem, System
from secmt.pipeline.translate import translate
from secmt.records.adapters import Adapter
from secmt.records.manifest import JobRecord
from secmt.records.runs import Translation
from secmt.services.study.adapter import trained_adapter
from secmt.services.study.inputs import Study, TestSentence
from secmt.services.study.outside import as_given
from secmt.units import Draft


class FinishedJob(Struct):
    record: JobRecord
    translations: list[Translation]
    generated: int = 0


def run_job(
    study: Study, name: SystemId, seed: int | None, backends: Mapping[str, Backend], emit: Emit
) -> FinishedJob:
    matches = study.match_scores  # This also indexes the memories, which is no job's cost.
    job = FinishedJob(JobRecord(system=name, seed=seed, status="done"), [])
    if name.mode == OUTPUTS:
        given = study.outputs[name.model]
        drafts = [as_given(task, given[task.direction.pair, segment.id]) for task, segment in study.sentences]
        job.record.seconds = None
    else:
        system, adapter = make_system(study, name, seed, backends, emit)
        drafts = translate([sentence.task for sentence in study.sentences], system)
        _note_cost(job, system, adapter)
        # Where a protocol takes outputs as they come, silence is one of its findings.
        if (
            study.plan.mode(name.mode).model
            and study.protocols[name.protocol].decoding.stop_when_translation_ends
        ):
            _require_some_text(name, drafts)
    for sentence, draft, match in zip(study.sentences, drafts, matches, strict=True):
        job.translations.append(translation_row(job.record, sentence, draft, round(match, 1)))
    return job


def make_system(
    study: Study, name: SystemId, seed: int | None, backends: Mapping[str, Backend], emit: Emit
) -> tuple[System, Adapter | None]:
    """If its mode needs an adapter that the store lacks, that is trained first."""
    mode, seed = study.plan.mode(name.mode), study.plan.seed if seed is None else seed
    if not mode.model:
        return MemorySystem(), None
    backend, adapter = backends[name.model], None
    protocol = with_makers_template(study.protocols[name.protocol], backend.record.preset)
    if mode.adapter:
        adapter = study.adapter or trained_adapter(study, name, seed, protocol, backend)
    method = Method(name, protocol, mode, adapter, seed, study.plan.style)
    return ModelSystem(method, lambda: backend, study.cache_folder, emit), adapter


def _note_cost(job: FinishedJob, system: System, adapter: Adapter | None) -> None:
    record, cost = job.record, system.cost
    record.engine = "; ".join(sorted(cost.engines))
    record.seconds, record.peak_memory_bytes = cost.seconds, cost.peak_memory_bytes
    record.prompt_tokens, record.new_tokens = cost.prompt_tokens, cost.new_tokens
    record.adapter = adapter.folder.name if adapter else None
    record.training = adapter.record.training if adapter and adapter.record else None
    job.generated = cost.generated


def _require_some_text(name: SystemId, drafts: list[Draft]) -> None:
    """A score of 0 would blame the translation for what is a fault of the set-up."""
    failed = [draft for draft in drafts if not draft.text]
    if failed and not any(draft.text and draft.raw and not draft.from_memory for draft in drafts):
        raise SecmtError(
            f"{name.model} gave no text for any sentence: {failed[0].review}.",
            "Check that it is a model that follows instructions, and that it does not only think.",
        )


def translation_row(job: JobRecord, sentence: TestSentence, draft: Draft, match: float | None) -> Translation:
    (direction, unit), segment = sentence
    return Translation(
        protocol=job.system.protocol,
        model=job.system.model,
        mode=job.system.mode,
        pair=str(direction.pair),
        id=segment.id,
        origin=segment.origin,
        source=unit.source,
        reference=segment.texts[direction.pair.target],
        raw=draft.raw,
        translation=draft.text,
        stop=draft.stop,
        match=match,
        terms=direction.prompter.terms(unit.source),
        faults=draft.faults,
        repaired=draft.repaired,
        seed=job.seed,
    )
