"""Getting a job its adapter: from the store if it is there, else by training."""

import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from secmt.backends.base import identity
from secmt.common.files import digest, remove_leftovers, write_json
from secmt.config.plan import SystemId
from secmt.config.protocol import Protocol
from secmt.errors import SecmtError
from secmt.prompts.training_set import make_training_set
from secmt.records.adapters import (
    CONFIG,
    RECORD,
    WEIGHTS,
    Adapter,
    AdapterRecord,
    adapter_digest,
    stored_adapter,
)
from secmt.records.runs import adapter_folder
from secmt.services.study.inputs import Study

if TYPE_CHECKING:
    from secmt.backends.local.backend import LocalBackend


def trained_adapter(study: Study, job: SystemId, protocol: Protocol, translator: "LocalBackend") -> Adapter:
    plan, mode, model = study.plan, study.plan.mode(job.mode), translator.record
    course = make_training_set(
        study.corpus, list(study.tests), protocol, mode, study.glossary, plan.steps, plan.seed
    )
    key = digest(identity(model), protocol.prompt, protocol.training, course)
    folder = adapter_folder(key)
    if adapter := stored_adapter(key):
        return adapter

    work = folder / "training"
    folder.mkdir(parents=True, exist_ok=True)
    # Another run may be training the same adapter; this one then waits and takes the result.
    with FileLock(folder.parent / f".{key}.lock") if study.rank.index == 0 else nullcontext():
        translator.wait_for_everyone()
        if adapter := stored_adapter(key):
            return adapter
        if study.rank.index == 0:
            remove_leftovers(folder)
        training = translator.train(course, protocol, work, job)
        if study.rank.index == 0:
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
                pairs=[str(pair) for pair in study.tests],
                corpus_name=study.corpus.name,
                corpus_hash=study.corpus.hash(),
                training=training,
                digest=adapter_digest(folder),
            )
            write_json(folder / RECORD, record)
            shutil.rmtree(work)
        translator.wait_for_everyone()
    if not (adapter := stored_adapter(key)):
        raise SecmtError(f"The adapter in {folder} does not read back.", "Check the disk, and run again.")
    return adapter
