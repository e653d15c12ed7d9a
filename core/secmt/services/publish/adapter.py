"""A run's adapter as a model repository's files."""

import json
from pathlib import Path

import msgspec
from msgspec import structs

from secmt.config.plan import SystemId
from secmt.config.requests import Publish
from secmt.corpus.jsonl import read_corpus
from secmt.corpus.upstream import credits
from secmt.errors import InputError, SecmtError
from secmt.events import Emit, Log
from secmt.records.adapters import CONFIG, RECORD, WEIGHTS, AdapterRecord, stored_adapter
from secmt.records.manifest import JobRecord, Manifest
from secmt.records.runs import Run
from secmt.scoring.results import read_results
from secmt.services.publish.licences import base_model_files, publishers_files
from secmt.services.publish.model_card import model_card


def files(request: Publish, emit: Emit) -> dict[str, bytes]:
    run = Run.open(request.name)
    manifest = run.manifest()
    jobs = _candidates(manifest, request)
    results = read_results(run)
    job = jobs[results.best(among=jobs)]
    emit(Log(f"Adapter: {job.system}" + (f", the best of {len(jobs)}" if len(jobs) > 1 else "")))

    adapter = stored_adapter(job.adapter or "", run)
    if adapter is None or adapter.record is None:
        message = f"The adapter of {job.system} is missing from the store, or damaged."
        raise SecmtError(message, "Repeat the run to train it again.")
    base = manifest.models[job.system.model]
    record = _as_scored(adapter.record, manifest, job.system)
    config = json.loads((adapter.folder / CONFIG).read_bytes())
    config["base_model_name_or_path"] = record.base_model
    config["revision"] = base.revision if base.kind == "hub" else None
    agreement = base_model_files(base, request.token)
    publishers = credits({segment.origin for segment in read_corpus(run.corpus_path).segments}, emit)
    card = model_card(request.repo, manifest, job.system, record, results, publishers, bool(agreement))
    return {
        "README.md": card,
        CONFIG: json.dumps(config, indent=2).encode(),
        WEIGHTS: (adapter.folder / WEIGHTS).read_bytes(),
        RECORD: msgspec.json.encode(record),
        **agreement,
        **publishers_files(publishers),
    }


def _as_scored(record: AdapterRecord, manifest: Manifest, system: SystemId) -> AdapterRecord:
    """Runs that train alike share an adapter, so its record may hold another run's names and decoding."""
    base = manifest.models[system.model]
    return structs.replace(
        record,
        base_model=Path(base.source).name if base.kind == "folder" else base.source,
        protocol_name=system.protocol,
        protocol=structs.replace(manifest.protocols[system.protocol], prompt=record.protocol.prompt),
        mode_name=system.mode,
        mode=manifest.modes[system.mode],
    )


def _candidates(manifest: Manifest, request: Publish) -> dict[SystemId, JobRecord]:
    if manifest.plan.adapter:
        # Its card would name this run's corpus as the adapter's training data.
        message = f"Run {manifest.name} only scored an adapter that was made elsewhere."
        raise InputError(message, "Publish it from the run that trained it.")
    first_seeds = reversed(manifest.jobs_matching(None, None, None).items())
    trained = {system: job for system, job in first_seeds if job.status == "done" and job.adapter}
    if not trained:
        raise InputError(f"Run {manifest.name} has no adapter.", "Train one with `secmt run --mode qlora`.")
    matching = manifest.jobs_matching(request.model, request.mode, request.protocol)
    chosen = {system: job for system, job in trained.items() if system in matching}
    if not chosen:
        known = "; ".join(map(str, trained))
        hint = f"By protocol, model and mode: {known}."
        raise InputError(f"No adapter of run {manifest.name} matches.", hint)
    if origins := sorted({job.origin[0] for job in chosen.values() if job.origin}):
        message = f"Run {manifest.name} only compares other runs."
        raise InputError(message, f"Publish from the run that trained the adapter: {', '.join(origins)}.")
    return chosen
