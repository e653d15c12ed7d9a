"""What was run, on what, and what a reader must know before trusting it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
import pandas as pd

from secmt.common.languages import language_name
from secmt.config.plan import OUTPUTS
from secmt.records.manifest import Manifest
from secmt.report.document import Cell, Row, Section, Table
from secmt.report.privacy import without_paths
from secmt.scoring.resampling import BOOTSTRAPS, SEED
from secmt.scoring.scored_run import ScoredRun
from secmt.scoring.wording import listed


def run_notes(manifest: Manifest, with_errors: bool) -> Iterator[str]:
    yield from map(without_paths, manifest.notes)
    if manifest.corpus.model_written:
        yield "The corpus is model-written, so these scores show agreement with a model's wording."
    unscored: dict[str, list[str]] = defaultdict(list)
    for job in manifest.jobs:
        if job.status != "done":
            failed = f"Failed: {job.error}" if with_errors else "Failed."
            reason = failed if job.status == "failed" else "Not finished."
            unscored[reason].append(without_paths(str(job.system)))
    for error, systems in unscored.items():
        yield f"Left out: {listed(list(dict.fromkeys(systems)), 6)}. {without_paths(error)}"


def summary(scored: ScoredRun) -> dict[str, str]:
    """The line of facts at the top of the report."""
    manifest, corpus = scored.manifest, scored.manifest.corpus
    rows = [row for outputs in list(scored.outputs.values())[:1] for row in outputs.rows]
    sources = [manifest.models[label].source for label in scored.models if label in manifest.models]
    segments = len({row.id for row in rows})
    precisions = {"nf4": "NF4", "int8": "int8"}
    weights = {precisions.get(model.quantization, model.dtype) for model in manifest.models.values()}
    sources += [system.model for system in scored.jobs if system.mode == OUTPUTS]
    return {
        "Corpus": without_paths(corpus.name) + (" (model-written)" if corpus.model_written else ""),
        "Test": f"{segments:,} segments" + (f", {len(rows):,} sentences" if len(rows) > segments else ""),
        "Directions": listed(scored.pairs or manifest.pairs, 6),
        "Models": listed([source.rpartition("/")[2] for source in sources] or ["none"]),
        "Run": ", ".join([manifest.started[:10], *sorted(weights - {"unknown"})]),
    }


def method_section(scored: ScoredRun) -> Section:
    introduction = (
        f"Intervals of corpus metrics and of differences come from {BOOTSTRAPS:,} bootstrap draws of "
        f"whole segments (seed {SEED}); those of sentence means are Student's. A paired test swaps two "
        "systems' segments at random, and Holm's method corrects its p over every pair of systems "
        "and, for the tests in single directions, over every direction."
    )
    tables = [_models(scored), _signatures(scored), _settings(scored), _run(scored)]
    return Section("Method", introduction, [Section(each.title, "", [each]) for each in tables if each.rows])


def _facts(title: str, header: list[str], rows: list[Row]) -> Table:
    return Table(title, title, header, rows, text_columns=len(header))


def _models(scored: ScoredRun) -> Table:
    rows: list[Row] = []
    for label, model in scored.manifest.models.items():
        source = "a local folder" if model.kind == "folder" else without_paths(model.source)
        revision = "an endpoint" if model.kind == "endpoint" else model.revision[:12]
        engines = ", ".join(sorted({job.engine for job in scored.jobs.values() if job.system.model == label}))
        rows.append([label, source, revision, model.quantization, model.dtype, without_paths(engines)])
    return _facts("Models", ["Model", "Source", "Revision", "Quantisation", "Precision", "Engine"], rows)


def _signatures(scored: ScoredRun) -> Table:
    pairs = defaultdict(list)
    for metric, signatures in scored.results.signatures.items():
        for pair, signature in signatures.items():
            pairs[metric, signature].append(pair)
    rows: list[Row] = [
        [metric, "all" if each == scored.pairs else ", ".join(each), Cell(signature, style="code")]
        for (metric, signature), each in pairs.items()
    ]
    return _facts("Signatures", ["Metric", "Directions", "Signature"], rows)


def _settings(scored: ScoredRun) -> Table:
    tables = [msgspec.to_builtins(scored.manifest.protocols[name]) for name in scored.protocols]
    rows: list[Row] = []
    for key, values in pd.json_normalize(tables).items():
        texts = [msgspec.json.encode(value).decode() for value in values]
        style = "code best" if len(set(texts)) > 1 else "code"
        rows.append([str(key), *(Cell(text, style=style) for text in texts)])
    return _facts("Protocol settings", ["Setting", *scored.protocols], rows)


def _run(scored: ScoredRun) -> Table:
    manifest, plan = scored.manifest, scored.manifest.plan
    facts = {
        "Started": manifest.started,
        "Hardware": manifest.hardware,
        "Languages": ", ".join(map(language_name, manifest.corpus.languages)),
        "Corpus hash": manifest.corpus.hash,
        "Seed": ", ".join(map(str, plan.seeds)),
        "Limit on test segments": plan.limit,
        "Limit on training steps": plan.steps,
        "Glossary": plan.glossary and Path(plan.glossary).name,
        "Given adapter": plan.adapter and Path(plan.adapter).name,
        **manifest.versions,
    }
    rows: list[Row] = [[name, str(value)] for name, value in facts.items() if value is not None]
    return _facts("Run", ["Fact", "Value"], rows)
