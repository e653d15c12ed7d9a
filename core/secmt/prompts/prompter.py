"""Choosing each sentence's examples and terms."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import count
from typing import Self

from msgspec import Struct

from secmt.common.files import digest
from secmt.common.languages import Pair
from secmt.config.modes import Mode
from secmt.config.protocol import Protocol, Template
from secmt.corpus.memory import Memory
from secmt.corpus.segment import Segment, covering
from secmt.prompts.glossary import Glossary
from secmt.prompts.hints import describe_unit
from secmt.prompts.render import Prompt, render
from secmt.units import Unit

LONGEST_EXAMPLE = 2000
"""Characters, both languages together. One huge segment must not crowd out the sentences it is drawn for."""
GAUGE_SEGMENTS = 20
DRAFT_SIMILARITY = 75
MOST_DRAFTED = 8
"""A larger batch keeps the hardware busy without drafts, so is not worth a search for them."""

TextPair = tuple[str, str]


class Query(Struct, frozen=True):
    """Everything about one sentence that a model is given."""

    prompt: Prompt
    source: str
    gauge: TextPair | None = None
    """The same text in both languages, from which a tokenizer tells how much a translation grows."""
    draft: str = ""
    """A likely answer, which a backend may verify to save passes. It changes no output."""


class Prompter:
    """Makes the queries of one direction, from its training segments."""

    def __init__(
        self, segments: Sequence[Segment], pair: Pair, glossary: Glossary | None, seed: int = 0
    ) -> None:
        self.pair = pair
        self.terms: Callable[[str], list[TextPair]] = glossary.finder(pair) if glossary else lambda text: []
        self.memory = Memory(segments, pair)
        self._training = self._pool = self._examples(segments)
        self._seed = seed

    def with_draw(self, seed: int, pool: Sequence[Segment] | None = None) -> Self:
        """The same, but drawing random examples with this seed, and from `pool` if there is one."""
        other = copy(self)
        other._seed, other._pool = seed, self._training if pool is None else self._examples(pool)
        return other

    def queries(
        self,
        sources: Sequence[str],
        template: Template,
        mode: Mode,
        for_training: bool = False,
        hints: Sequence[str] | None = None,
    ) -> list[Query]:
        gauge, queries = self._gauge(), []
        for source, its_hints in zip(sources, hints or [""] * len(sources), strict=True):
            if mode.examples == "similar":
                (matches,) = self.memory.search([source], mode.shots, skip_near_duplicates=for_training)
                # The best match goes last, next to the sentence.
                examples = list(filter(_fits, [(match.source, match.target) for match in reversed(matches)]))
            else:
                looks_up = len(sources) <= MOST_DRAFTED and not for_training
                (matches,) = self.memory.search([source], 1 if looks_up else 0)
                examples = self._drawn(self._pool, source, mode.shots)
            draft = matches[0].target if matches and matches[0].similarity >= DRAFT_SIMILARITY else ""
            prompt = render(template, self.pair, source, examples, self.terms(source), its_hints)
            queries.append(Query(prompt, source, gauge, draft))
        return queries

    def segment_queries(
        self,
        segments: Sequence[Segment],
        protocol: Protocol,
        mode: Mode,
        style: str,
        for_training: bool = False,
    ) -> list[Query]:
        sources = [segment.texts[self.pair.source] for segment in segments]
        hints = [describe_unit(Unit("", context=each.context), style, protocol.hints) for each in segments]
        return self.queries(sources, protocol.prompt.template, mode, for_training, hints)

    def _examples(self, segments: Sequence[Segment]) -> list[TextPair]:
        source, target = pair = self.memory.pair
        texts = ((segment.texts[source], segment.texts[target]) for segment in covering(segments, pair))
        return list(filter(_fits, texts))

    def _gauge(self) -> TextPair | None:
        if not self._training:
            return None
        sources, targets = zip(*self._drawn(self._training, "", GAUGE_SEGMENTS), strict=True)
        return " ".join(sources), " ".join(targets)

    def _drawn(self, pool: list[TextPair], source: str, shots: int) -> list[TextPair]:
        """A draw of the sentence's own, so that scores do not rest on the luck of three examples.

        Each longer draw begins with the shorter one, and none holds the sentence itself.
        """
        tried: set[int] = set()
        chosen: list[TextPair] = []
        attempts = count()
        while len(chosen) < shots and len(tried) < len(pool):
            index = int(digest(self._seed, source, next(attempts)), 16) % len(pool)
            if index not in tried and pool[index][0] != source:
                chosen.append(pool[index])
            tried.add(index)
        return chosen


def _fits(example: TextPair) -> bool:
    return len(example[0]) + len(example[1]) <= LONGEST_EXAMPLE
