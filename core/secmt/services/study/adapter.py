"""Getting a job its adapter: from the store if it is there, else by training."""

import shutil
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from secmt.backends.base import Backend, TrainableBackend, identity
from secmt.common.files import digest, remove_leftovers, write_file, write_json
from secmt.common.paths import store_folder
from secmt.config.plan import SystemId
from secmt.config.protocol import Protocol
from secmt.errors import SecmtError
from secmt.prompts.training_set import TrainingSet, make_training_set
from secmt.records.adapters import (
    CONFIG,
    RECORD,
    WEIGHTS,
    Adapter,
    AdapterRecord,
    adapter_digest,
    link_adapter,
    stored_adapter,
)
from secmt.records.manifest import adapter_folder
from secmt.records.runs import Run
from secmt.records.versions import without_defaults
from secmt.services.study.inputs import Study


def trained_adapter(study: Study, job: SystemId, seed: int, protocol: Protocol, backend: Backend) -> Adapter:
    if not isinstance(backend, TrainableBackend):
        raise SecmtError(f"{job.model} cannot be trained here.", "Use a mode without an adapter.")
    plan, mode, model = study.plan, study.plan.mode(job.mode), backend.record
    # On a large memory, making the training set only to find its key takes far longer than the rest of a run.
    contexts = [segment.context for segment in study.corpus.train if segment.context]
    inputs = (identity(model), protocol, mode, study.corpus.hash(), contexts, study.pairs, study.glossary)
    shortcut = (
        store_folder() / "indexes" / f"{digest(version('secmt'), *inputs, plan.steps, seed, plan.style)}.key"
    )
    if shortcut.is_file() and (adapter := stored_adapter(shortcut.read_text("ascii", "replace"))):
        return adapter
    training_set = make_training_set(
        study.corpus, study.pairs, protocol, mode, study.glossary, plan.steps, seed, plan.style
    )
    key = digest(
        identity(model), without_defaults(protocol.prompt), without_defaults(protocol.training), training_set
    )
    if _learnt_wrong_tokens(stored_adapter(key), training_set, protocol, backend):
        key = digest(key, "makers' tokens")  # The earlier one stays, for the run that scored it.
    write_file(shortcut, key)
    folder = adapter_folder(key)
    if not stored_adapter(key) and (moved := stored_adapter(key, Run.named(plan.run_name))):
        link_adapter(moved.folder, folder)
    if adapter := stored_adapter(key):
        return adapter

    work = folder / "training"
    folder.mkdir(parents=True, exist_ok=True)
    # Another run may be training the same adapter; this one then waits and takes the result.
    with FileLock(folder.parent / f".{key}.lock") if study.rank.is_main else nullcontext():
        backend.wait_for_everyone()
        if adapter := stored_adapter(key):
            return adapter
        if study.rank.is_main:
            remove_leftovers(folder)
        training = backend.train(training_set, protocol, work, job)
        if study.rank.is_main:
            for name in (CONFIG, WEIGHTS):
                (work / name).replace(folder / name)
            record = AdapterRecord(
                base_model=Path(model.source).name if model.kind == "folder" else model.source,
                base_kind=model.kind,
                base_revision=model.revision,
                quantization=model.quantization,
                protocol_name=job.protocol,
                protocol=protocol,
                mode_name=job.mode,
                mode=mode,
                pairs=[str(pair) for pair in study.pairs],
                corpus_name=study.corpus.name,
                corpus_hash=study.corpus.hash(),
                training=training,
                style=plan.style,
                digest=adapter_digest(folder),
            )
            write_json(folder / RECORD, record)
            shutil.rmtree(work)
        backend.wait_for_everyone()
    if not (adapter := stored_adapter(key)):
        raise SecmtError(f"The adapter in {folder} does not read back.", "Check the disk, and run again.")
    return adapter


def _learnt_wrong_tokens(
    adapter: Adapter | None, training_set: TrainingSet, protocol: Protocol, backend: Backend
) -> bool:
    if not (adapter and adapter.record) or adapter.record.training.tokenizer:
        return False
    prompts = [example.prompt for example in training_set.training]
    targets = [example.target for example in training_set.training]
    return any(backend.was_mistokenised(prompts, protocol.prompt, targets))
