"""A plan with everything that it names loaded and checked."""

from functools import cached_property

from secmt.backends import open_backend
from secmt.backends.base import Backend
from secmt.common.files import digest
from secmt.common.languages import Pair
from secmt.common.rank import ALONE, Rank
from secmt.config.plan import Plan
from secmt.corpus.catalog import load_corpus
from secmt.corpus.memory import Match
from secmt.corpus.segment import Segment, covering
from secmt.errors import InputError
from secmt.events import Emit
from secmt.models.adapters import fetch_adapter, keep_adapter
from secmt.prompts.glossary import read_glossary
from secmt.prompts.prompter import Prompter
from secmt.services.study.overlap import unseen_tests
from secmt.settings import read_settings


class Study:
    def __init__(self, plan: Plan, emit: Emit, rank: Rank = ALONE) -> None:
        self.plan, self.rank = plan, rank
        self.protocols = plan.labelled_protocols()
        self.systems = plan.systems()
        if not self.systems:
            raise InputError("There is nothing to run.", "Choose a model and a mode.")
        self.glossary = read_glossary(plan.glossary) if plan.glossary else None
        self.corpus = load_corpus(plan.corpus, emit)
        self.adapter = keep_adapter(fetch_adapter(plan.adapter, emit)) if plan.adapter else None
        # A server's weights may change unseen, so its outputs serve only to resume this run.
        self.scratch = f"run {plan.run_name}" if plan.endpoint else None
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
        self.prompters = {pair: Prompter(training, pair, self.glossary, plan.seed) for pair in self.tests}

    def sources(self, pair: Pair) -> list[str]:
        return [segment.texts[pair.source] for segment in self.tests[pair]]

    @cached_property
    def best_matches(self) -> list[Match]:
        """For each test sentence, direction by direction."""
        return [
            matches[0]
            for pair in self.tests
            for matches in self.prompters[pair].memory.search(self.sources(pair), 1)
        ]

    def translator(self, label: str, emit: Emit) -> Backend:
        return open_backend(
            self.plan.labelled_models()[label],
            self.plan,
            read_settings(),
            emit,
            rank=self.rank,
            adapter=self.adapter,
        )
