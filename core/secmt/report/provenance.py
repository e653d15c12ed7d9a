"""What was run, on what, and what a reader must know before trusting it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from secmt.common.languages import language_name
from secmt.records.runs import Manifest
from secmt.report.document import Cell, Section, Table
from secmt.report.privacy import without_paths
from secmt.scoring.resampling import BOOTSTRAPS, SEED
from secmt.scoring.scored_run import ScoredRun
from secmt.scoring.verdict import listed


def run_notes(manifest: Manifest) -> Iterator[str]:
    if manifest.corpus.model_written:
        yield "The corpus is model-written, so these scores show agreement with a model's wording."
    unscored: dict[str, list[str]] = defaultdict(list)
    for job in manifest.jobs:
        if job.status != "done":
            unscored[f"Failed: {job.error}" if job.status == "failed" else "Not finished."].append(
                without_paths(str(job.system))
            )
    for error, systems in unscored.items():
        yield f"Left out: {listed(systems, 6)}. {without_paths(error)}"


def summary(scored: ScoredRun) -> dict[str, str]:
    """The line of facts at the top of the report."""
    manifest, corpus = scored.manifest, scored.manifest.corpus
    rows = [row for sheet in list(scored.sheets.values())[:1] for row in sheet.rows]
    models = [
        manifest.models[label].source.rpartition("/")[2]
        for label in scored.models
        if label in manifest.models
    ]
    weights = {"NF4" if model.quantization == "nf4" else model.dtype for model in manifest.models.values()}
    return {
        "Corpus": without_paths(corpus.name) + " (model-written)" * corpus.model_written,
        "Test": f"{len({row.id for row in rows}):,} segments, {len(rows):,} sentences",
        "Directions": listed(scored.pairs or manifest.pairs, 6),
        "Models": listed(models or ["none"]),
        "Run": ", ".join([manifest.started[:10], *sorted(weights - {"unknown"})]),
    }


def method_section(scored: ScoredRun) -> Section:
    introduction = (
        f"Intervals of corpus metrics and of differences come from {BOOTSTRAPS:,} bootstrap draws of "
        f"whole segments (seed {SEED}); those of sentence means are Student's. A paired test swaps two "
        "systems' segments at random, and Holm's method corrects its p over every pair of systems."
    )
    tables = {
        "Models": _models(scored),
        "Signatures": _signatures(scored),
        "Protocol settings": _settings(scored),
        "Run": _run(scored),
    }
    return Section(
        "Method", introduction, [Section(title, "", [table]) for title, table in tables.items() if table.rows]
    )


def _facts(title: str, header: list[str], rows: list[list[Cell | str]]) -> Table:
    return Table(name=title, title=title, header=header, rows=rows, text_columns=len(header), wide=True)


def _models(scored: ScoredRun) -> Table:
    rows: list[list[Cell | str]] = []
    for label, model in scored.manifest.models.items():
        source = "a local folder" if model.kind == "folder" else without_paths(model.source)
        revision = "an endpoint" if model.kind == "endpoint" else model.revision[:12]
        engines = sorted({job.engine for system, job in scored.jobs.items() if system.model == label})
        rows.append(
            [label, source, revision, model.quantization, model.dtype, without_paths(", ".join(engines))]
        )
    return _facts("Models", ["Model", "Source", "Revision", "Quantisation", "Precision", "Engine"], rows)


def _signatures(scored: ScoredRun) -> Table:
    pairs = defaultdict(list)
    for metric, signatures in scored.results.signatures.items():
        for pair, signature in signatures.items():
            pairs[metric, signature].append(pair)
    rows: list[list[Cell | str]] = [
        [metric, "all" if each == scored.pairs else ", ".join(each), Cell(signature, style="code")]
        for (metric, signature), each in pairs.items()
    ]
    return _facts("Signatures", ["Metric", "Directions", "sacrebleu signature"], rows)


def _flattened(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, msgspec.json.encode(value).decode()


def _settings(scored: ScoredRun) -> Table:
    protocols = [
        dict(_flattened(msgspec.to_builtins(scored.manifest.protocols[name]))) for name in scored.protocols
    ]
    rows: list[list[Cell | str]] = []
    for key in protocols[0]:
        values = [protocol[key] for protocol in protocols]
        rows.append(
            [key, *(Cell(value, style="code best" if len(set(values)) > 1 else "code") for value in values)]
        )
    return _facts("Protocol settings", ["Setting", *scored.protocols], rows)


def _run(scored: ScoredRun) -> Table:
    manifest, plan = scored.manifest, scored.manifest.plan
    facts = {
        "Started": manifest.started,
        "Hardware": manifest.hardware,
        "Languages": ", ".join(map(language_name, manifest.corpus.languages)),
        "Corpus hash": manifest.corpus.hash,
        "Seed": plan.seed,
        "Limit on test segments": plan.limit,
        "Limit on training steps": plan.steps,
        "Glossary": plan.glossary and Path(plan.glossary).name,
        "Given adapter": plan.adapter and Path(plan.adapter).name,
        **manifest.versions,
    }
    return _facts(
        "Run", ["Fact", "Value"], [[name, str(value)] for name, value in facts.items() if value is not None]
    )
