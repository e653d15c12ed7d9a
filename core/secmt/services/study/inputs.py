"""A plan with everything that it names loaded and checked."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from secmt.backends import open_backend
from secmt.backends.base import Backend
from secmt.common.files import digest
from secmt.common.languages import Pair
from secmt.common.machine import machine
from secmt.common.rank import ALONE, Rank
from secmt.config.plan import Plan
from secmt.corpus.catalog import BUILT_IN, load_corpus
from secmt.corpus.segment import Corpus, Segment, covering
from secmt.errors import InputError, SecmtError
from secmt.events import Emit
from secmt.models.adapters import fetch_adapter, keep_adapter
from secmt.pipeline.cache import lasting_folder, scratch_folder
from secmt.pipeline.direction import Direction, Task
from secmt.prompts.glossary import read_glossary
from secmt.records.manifest import CorpusRecord, JobRecord, Manifest, ModelRecord, PlanRecord
from secmt.records.runs import Run
from secmt.services.study.folder import new_manifest
from secmt.services.study.outside import read_given_outputs
from secmt.services.study.overlap import unseen_tests
from secmt.settings import Settings
from secmt.units import Unit


class TestSentence(NamedTuple):
    task: Task
    segment: Segment


class Study:
    def __init__(self, plan: Plan, settings: Settings, emit: Emit, rank: Rank = ALONE) -> None:
        self.plan, self.settings, self.rank = plan, settings, rank
        self.protocols = plan.labelled_protocols()
        self.systems = plan.systems()
        if not self.systems:
            raise InputError("There is nothing to run.", "Choose a model and a mode.")
        glossary = read_glossary(plan.glossary) if plan.glossary else None
        self.corpus = corpus = load_corpus(plan.corpus, emit)
        directions = plan.directions(corpus.languages)
        self.glossary = glossary.for_pairs(directions) if glossary else None
        self.adapter = keep_adapter(fetch_adapter(plan.adapter, emit)) if plan.adapter else None
        # A server's weights may change unseen, so its outputs serve only to resume this run.
        self.cache_folder = scratch_folder(f"run {plan.run_name}") if plan.endpoint else lasting_folder()
        self.notes = [] if plan.corpus in BUILT_IN else _notes_on(corpus)

        unseen = unseen_tests(corpus, self.adapter, self.notes, emit) if self.adapter else corpus.test
        # Shuffled, so that a limit takes from every publisher, and a larger limit only adds sentences.
        shuffled, training = sorted(unseen, key=lambda segment: digest(segment.id)), corpus.train
        self.pairs: list[Pair] = []
        self.sentences: list[TestSentence] = []
        for pair in directions:
            if covering(training, pair) and (tests := covering(shuffled, pair)):
                self.pairs.append(pair)
                direction = Direction(pair, training, self.glossary, tests=corpus.test)
                for segment in tests[: plan.limit]:
                    unit = Unit(segment.texts[pair.source], context=segment.context)
                    self.sentences.append(TestSentence(Task(direction, unit), segment))
            elif plan.pairs:
                raise InputError(
                    f"Corpus {corpus.name} has no {pair} segments to train and test on.",
                    f"Its languages are {', '.join(corpus.languages)}.",
                )
        if not self.pairs:
            raise InputError(f"Corpus {corpus.name} has no usual direction.", "Choose one with --pair.")
        self.outputs = {
            name: read_given_outputs(file, corpus, self.pairs) for name, file in plan.outputs.items()
        }

    @cached_property
    def match_scores(self) -> list[float]:
        """Each test sentence's similarity to the nearest training segment."""
        tasks = (sentence.task for sentence in self.sentences)
        return [direction.memory.search([unit.source], 1)[0][0].similarity for direction, unit in tasks]

    def open_backend(self, label: str, emit: Emit) -> Backend:
        model, plan = self.plan.labelled_models()[label], self.plan
        if (earlier := self._earlier_models.get(label)) and plan.dtype == plan.quantization == "auto":
            plan = earlier.with_its_precision(plan)
        return open_backend(model, plan, self.settings, emit, rank=self.rank, adapter=self.adapter)

    @cached_property
    def _earlier_models(self) -> dict[str, ModelRecord]:
        """A repeated run keeps its precision, whatever `auto` has come to mean, and so its outputs."""
        with suppress(FileNotFoundError, SecmtError):
            earlier = Run.named(self.plan.run_name).manifest()
            was_auto = earlier.plan.dtype == earlier.plan.quantization == "auto"
            if was_auto and (earlier.status == "done" or earlier.hardware == str(machine())):
                return earlier.models
        return {}

    def manifest(self, run: Run, models: dict[str, ModelRecord]) -> Manifest:
        plan = self.plan
        return new_manifest(
            run,
            plan=PlanRecord.of(plan),
            corpus=corpus_record(self.corpus),
            glossary=digest(self.glossary) if self.glossary else None,
            glossary_file=str(Path(plan.glossary).absolute()) if plan.glossary else None,
            adapter=self.adapter.digest if self.adapter else None,
            outputs={name: digest(list(texts.values())) for name, texts in self.outputs.items()},
            pairs=[str(pair) for pair in self.pairs],
            protocols=self.protocols,
            modes={name.mode: plan.mode(name.mode) for name in self.systems},
            models=models,
            jobs=[JobRecord(system=name, seed=seed) for name in self.systems for seed in plan.seeds_of(name)],
            notes=self.notes,
        )


def corpus_record(corpus: Corpus) -> CorpusRecord:
    sizes = len(corpus.train), len(corpus.test)
    return CorpusRecord(corpus.name, corpus.hash(), corpus.languages, *sizes, corpus.model_written)


def _notes_on(corpus: Corpus) -> list[str]:
    notes = []
    if corpus.dropped:
        counts = ", ".join(f"{count:,} ({reason})" for reason, count in corpus.dropped.items())
        notes.append(f"Segments left out of the corpus: {counts}.")
    if corpus.near_duplicates_kept:
        notes.append(
            "Near-duplicates were kept across the split, so the scores include the memory's leverage."
        )
    return notes
