"""Choosing each sentence's examples and terms."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count

from msgspec import Struct

from secmt.common.files import digest
from secmt.common.languages import Pair
from secmt.config.modes import Mode
from secmt.config.protocol import Template
from secmt.corpus.memory import Memory
from secmt.corpus.segment import Segment, covering
from secmt.prompts.glossary import Glossary
from secmt.prompts.render import Prompt, render

LONGEST_EXAMPLE = 2000
"""Characters, both languages together. One huge segment must not crowd out the sentences it is drawn for."""
GAUGE_SEGMENTS = 20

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
    """Makes the queries of one direction. It is given training segments only."""

    def __init__(self, segments: Sequence[Segment], pair: Pair, glossary: Glossary | None, seed: int) -> None:
        self.pair = pair
        self.terms: Callable[[str], list[TextPair]] = glossary.finder(pair) if glossary else lambda text: []
        self._seed = seed
        self._segments = covering(segments, pair)
        texts = ((segment.texts[pair.source], segment.texts[pair.target]) for segment in self._segments)
        self._examples = [example for example in texts if _fits(example)]
        sources, targets = zip(*self._drawn("", GAUGE_SEGMENTS) or [("", "")], strict=True)
        self._gauge = (" ".join(sources), " ".join(targets)) if self._examples else None

    @cached_property
    def memory(self) -> Memory:
        return Memory(self._segments, self.pair)

    def queries(
        self, sources: Sequence[str], template: Template, mode: Mode, for_training: bool = False
    ) -> list[Query]:
        return [
            Query(render(template, self.pair, source, examples, self.terms(source)), source, self._gauge)
            for source, examples in zip(sources, self._choose(sources, mode, for_training), strict=True)
        ]

    def _choose(self, sources: Sequence[str], mode: Mode, for_training: bool) -> list[list[TextPair]]:
        if mode.examples != "similar":
            return [self._drawn(source, mode.shots) for source in sources]
        found = self.memory.search(list(sources), mode.shots, skip_near_duplicates=for_training)
        # The best match goes last, next to the sentence.
        return [
            [example for match in reversed(matches) if _fits(example := (match.source, match.target))]
            for matches in found
        ]

    def _drawn(self, source: str, shots: int) -> list[TextPair]:
        """A draw of the sentence's own, so that scores do not rest on the luck of three examples.

        Each longer draw begins with the shorter one.
        """
        chosen: dict[int, None] = {}
        attempts = count()
        while len(chosen) < min(shots, len(self._examples)):
            chosen[int(digest(self._seed, source, next(attempts)), 16) % len(self._examples)] = None
        return [self._examples[index] for index in chosen]


def _fits(example: TextPair) -> bool:
    return len(example[0]) + len(example[1]) <= LONGEST_EXAMPLE
