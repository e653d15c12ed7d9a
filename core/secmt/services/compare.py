"""Joining runs that share a test set, so that each one's systems meet the others'."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from msgspec import structs

from secmt.common.files import digest
from secmt.config.plan import NO_MODEL, SystemId
from secmt.errors import InputError
from secmt.events import Emit
from secmt.records.manifest import JobRecord, Manifest
from secmt.records.runs import Run, Translation
from secmt.scoring.choice import check_metrics
from secmt.services.report import write_report
from secmt.services.study.folder import RunWriter, locked, new_manifest

T = TypeVar("T")


def compare_runs(
    names: Sequence[str],
    emit: Emit,
    *,
    name: str | None = None,
    metrics: Sequence[str] = (),
    rank_by: str | None = None,
) -> Run:
    runs = list({run.folder.resolve(): run for run in map(Run.open, names)}.values())
    if len(runs) < 2:
        raise InputError("A comparison needs two different runs.", "`secmt report RUN` shows one.")
    check_metrics(metrics, rank_by, emit)
    together = Run.named(name or re.sub(r"[^\w.+ -]", "-", "+".join(run.folder.name for run in runs))[:100])
    if any(run.folder.resolve() == together.folder.resolve() for run in runs):
        raise InputError(f"{together.folder.name} is one of the runs to compare.", "Give another --name.")

    first = runs[0].manifest()
    plan = structs.replace(first.plan, metrics=tuple(metrics), rank_by=rank_by, endpoint=None, name=name)
    manifest = new_manifest(
        together,
        made_by="compare",
        plan=plan,
        corpus=first.corpus,
        pairs=first.pairs,
        protocols={},
        modes={},
        models={},
        jobs=[],
    )
    manifest.hardware = first.hardware
    comparison = _Comparison(manifest)
    for run in runs:
        comparison.add(run)
    manifest.jobs = [JobRecord(system=job.system, seed=job.seed) for job in comparison.jobs]
    with locked(together):
        writer = RunWriter(together, manifest, emit)
        writer.add(comparison.jobs, comparison.rows())
        writer.start()
        write_report(together, metrics, emit, rank_by)
    return together


class _Comparison:
    """A label that two runs use for different things gets the later run's name, as in `smol@second`."""

    def __init__(self, manifest: Manifest) -> None:
        self.jobs: list[JobRecord] = []
        self._manifest = manifest
        self._outputs: dict[tuple[SystemId, int | None], list[Translation]] = {}
        self._sentences: list[Translation] = []

    def add(self, run: Run) -> None:
        theirs, ours, name = run.manifest(), self._manifest, run.folder.name
        by_job: dict[tuple[SystemId, int | None], list[Translation]] = defaultdict(list)
        for row in sorted(run.translations(), key=lambda row: (*_sentence(row), row.id)):
            by_job[row.system, row.seed].append(row)
        if not (done := [job for job in theirs.jobs if job.status == "done"]):
            raise InputError(f"Run {name} has no finished system.", "Repeat the command that made it.")
        self._check_test_set(name, by_job[done[0].system, done[0].seed])
        if theirs.corpus.train > ours.corpus.train == 0:
            ours.corpus = theirs.corpus
        ours.notes += [note for note in theirs.notes if note not in ours.notes]

        for system in dict.fromkeys(job.system for job in done):
            protocol = _label(ours.protocols, system.protocol, theirs.protocols[system.protocol], name)
            mode = _label(ours.modes, system.mode, theirs.modes[system.mode], name)
            model = theirs.models.get(system.model)
            label = SystemId(
                protocol, _label(ours.models, system.model, model, name) if model else system.model, mode
            )
            jobs = [job for job in done if job.system == system]
            if all(
                _texts(self._outputs.get((label, job.seed), [])) == _texts(by_job[system, job.seed])
                for job in jobs
            ):
                continue  # Both runs have this very system.
            if any(job.system == label for job in self.jobs):
                label = structs.replace(
                    label, model=name if label.model == NO_MODEL else f"{label.model}@{name}"
                )
                ours.models |= {label.model: model} if model else {}
            for job in jobs:
                hardware = job.hardware or theirs.hardware
                origin = job.origin or (
                    name if run.folder == Run.named(name).folder else str(run.folder),
                    system,
                )
                self.jobs.append(
                    structs.replace(
                        job,
                        system=label,
                        origin=origin,
                        hardware="" if hardware == ours.hardware else hardware,
                    )
                )
                self._outputs[label, job.seed] = by_job[system, job.seed]
            ours.outputs[str(label)] = digest([_texts(by_job[system, job.seed]) for job in jobs])

    def rows(self) -> list[Translation]:
        """Every system's, under the ids and match scores of one run."""
        return [
            structs.replace(
                row, **structs.asdict(system), id=sentence.id, origin=sentence.origin, match=sentence.match
            )
            for (system, _), rows in self._outputs.items()
            for row, sentence in zip(rows, self._sentences, strict=True)
        ]

    def _check_test_set(self, name: str, rows: list[Translation]) -> None:
        if self._sentences and list(map(_sentence, rows)) != list(map(_sentence, self._sentences)):
            shared = len(set(map(_sentence, rows)) & set(map(_sentence, self._sentences)))
            raise InputError(
                f"Run {name} has another test set: {shared:,} of its {len(rows):,} sentences are among "
                f"the {len(self._sentences):,} of the runs before it.",
                "Repeat them with the same --corpus, --pair and --limit; what is stored is not made again.",
            )
        if not self._sentences or self._sentences[0].match is None:
            self._sentences = rows


def _label(known: dict[str, T], label: str, thing: T, run: str) -> str:
    label = label if known.get(label, thing) == thing else f"{label}@{run}"
    known[label] = thing
    return label


def _sentence(row: Translation) -> tuple[str, str, str]:
    """Spacing aside, since a test set's export has each segment on one line."""
    return row.pair, " ".join(row.source.split()), " ".join(row.reference.split())


def _texts(rows: list[Translation]) -> list[str]:
    return [row.translation for row in rows]
