"""Scoring outputs that were made elsewhere, with no model and no training split."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from secmt.common.files import digest
from secmt.common.languages import Pair
from secmt.config.plan import OUTPUTS, Plan
from secmt.corpus.segment import Corpus, Segment
from secmt.corpus.test_set import read_outputs
from secmt.errors import InputError
from secmt.events import Emit
from secmt.formats.decoding import check_file, read_text, split_lines
from secmt.pipeline.direction import Direction, Task
from secmt.prompts.glossary import read_glossary
from secmt.records.manifest import JobRecord, PlanRecord
from secmt.records.runs import Run
from secmt.scoring.choice import check_metrics
from secmt.services.report import write_report
from secmt.services.study.folder import RunWriter, locked, new_manifest
from secmt.services.study.inputs import TestSentence, corpus_record
from secmt.services.study.job import translation_row
from secmt.services.study.outside import as_given
from secmt.units import Unit


def score_outputs(
    source: Path,
    reference: Path,
    outputs: Mapping[str, str],
    pair: Pair,
    emit: Emit,
    *,
    name: str | None = None,
    glossary: str | None = None,
    metrics: Sequence[str] = (),
    rank_by: str | None = None,
) -> Run:
    """Each file has a segment a line. Every line counts, whether it repeats another or is empty."""
    corpus = _test_set(source, reference, pair)
    lines = {system: read_outputs(Path(file), len(corpus.segments)) for system, file in outputs.items()}
    terms = read_glossary(glossary).for_pairs([pair]) if glossary else None
    plan = Plan(
        corpus=reference.name,
        models=(),
        modes=(),
        pairs=(str(pair),),
        glossary=glossary,
        outputs=dict(outputs),
        metrics=tuple(metrics),
        rank_by=rank_by,
        name=name,
    )
    if not plan.systems():
        raise InputError("There are no outputs to score.", "Give --outputs NAME=FILE.")
    check_metrics(metrics, rank_by, emit)

    direction = Direction(pair, [], terms)
    sentences = [
        TestSentence(Task(direction, Unit(each.texts[pair.source])), each) for each in corpus.segments
    ]
    jobs = [JobRecord(system=system, status="done", seconds=None) for system in plan.systems()]
    rows = [
        translation_row(job, sentence, as_given(sentence.task, line), match=None)
        for job in jobs
        for sentence, line in zip(sentences, lines[job.system.model], strict=True)
    ]
    with locked(run := Run.named(plan.run_name)):
        manifest = new_manifest(
            run,
            made_by="score",
            plan=PlanRecord.of(plan),
            corpus=corpus_record(corpus),
            glossary=digest(terms) if terms else None,
            outputs={system: digest(texts) for system, texts in lines.items()},
            pairs=[str(pair)],
            protocols=plan.labelled_protocols(),
            modes={OUTPUTS: plan.mode(OUTPUTS)},
            models={},
            jobs=[JobRecord(system=job.system) for job in jobs],
        )
        writer = RunWriter(run, manifest, emit)
        writer.add(jobs, rows)
        writer.start()
        write_report(run, metrics, emit, rank_by)
    return run


def _test_set(source: Path, reference: Path, pair: Pair) -> Corpus:
    check_file(source)
    sources = read_outputs(source, len(split_lines(read_text(source, hint="Save it as UTF-8.")[0])))
    references = read_outputs(reference, len(sources))
    if not any(map(str.strip, references)):
        raise InputError(f"{reference} holds no text.", "Give a translation a line.")
    digits = len(str(len(sources)))  # Rows are sorted by their ids, as text.
    segments = [
        Segment(f"{number:0{digits}}", dict(zip(pair, texts, strict=True)), split="test")
        for number, texts in enumerate(zip(sources, references, strict=True), 1)
    ]
    return Corpus(reference.name, tuple(pair), segments)
