"""A plan with everything that it names loaded and checked."""

from functools import cached_property
from typing import NamedTuple

from secmt.backends import open_backend
from secmt.backends.base import Backend
from secmt.common.files import digest
from secmt.common.languages import Pair
from secmt.common.rank import ALONE, Rank
from secmt.config.plan import Plan
from secmt.corpus.catalog import load_corpus
from secmt.corpus.segment import Segment, covering
from secmt.errors import InputError
from secmt.events import Emit
from secmt.models.adapters import fetch_adapter, keep_adapter
from secmt.pipeline.cache import lasting_folder, scratch_folder
from secmt.pipeline.direction import Direction, Task
from secmt.prompts.glossary import read_glossary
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
        self.glossary = read_glossary(plan.glossary) if plan.glossary else None
        self.corpus = load_corpus(plan.corpus, emit)
        self.adapter = keep_adapter(fetch_adapter(plan.adapter, emit)) if plan.adapter else None
        # A server's weights may change unseen, so its outputs serve only to resume this run.
        self.cache_folder = scratch_folder(f"run {plan.run_name}") if plan.endpoint else lasting_folder()
        unseen = unseen_tests(self.corpus, self.adapter, emit) if self.adapter else self.corpus.test
        # Shuffled, so that a limit takes from every publisher, and a larger limit only adds sentences.
        shuffled, training = sorted(unseen, key=lambda segment: digest(segment.id)), self.corpus.train
        self.tests: dict[Pair, list[Segment]] = {}
        for pair in plan.directions(self.corpus.languages):
            if covering(training, pair) and (tests := covering(shuffled, pair)):
                self.tests[pair] = tests[: plan.limit]
            elif plan.pairs:
                raise InputError(
                    f"Corpus {self.corpus.name} has no {pair} segments to train and test on.",
                    f"Its languages are {', '.join(self.corpus.languages)}.",
                )
        if not self.tests:
            raise InputError(f"Corpus {self.corpus.name} has no usual direction.", "Choose one with --pair.")
        self.sentences: list[TestSentence] = []
        for pair, tests in self.tests.items():
            direction = Direction(pair, training, self.glossary, plan.seed)
            self.sentences += [
                TestSentence(Task(direction, Unit(test.texts[pair.source])), test) for test in tests
            ]

    @cached_property
    def match_scores(self) -> list[float]:
        """Each test sentence's similarity to the nearest training segment."""
        tasks = (sentence.task for sentence in self.sentences)
        return [direction.memory.search([unit.source], 1)[0][0].similarity for direction, unit in tasks]

    def open_backend(self, label: str, emit: Emit) -> Backend:
        model = self.plan.labelled_models()[label]
        return open_backend(model, self.plan, self.settings, emit, rank=self.rank, adapter=self.adapter)
