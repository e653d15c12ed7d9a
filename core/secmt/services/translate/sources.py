"""The memory and the glossary that new text is translated with, kept up to date."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from secmt.common.directions import in_corpus_codes
from secmt.common.languages import Pair
from secmt.corpus.corrections import Corrections
from secmt.corpus.segment import Corpus, covering
from secmt.errors import InputError
from secmt.pipeline.direction import Direction
from secmt.prompts.glossary import Glossary, joined, read_glossary


class Sources:
    """Corrections and terms that are added while it is in use count from the next request on.

    `glossaries` come in order of precedence. A file among them is read again whenever it changes.
    """

    def __init__(
        self,
        name: str,
        read_corpus: Callable[[], Corpus | None],
        corrected_as: str,
        glossaries: Sequence[Path | Glossary],
    ) -> None:
        self.name, self._read_corpus, self._glossaries = name, read_corpus, glossaries
        self._corrections = Corrections(corrected_as)
        self._glossary: Glossary | None = None
        self._glossary_times: list[int] | None = None
        self._first_pair: Pair | None = None
        self._directions: dict[Pair, Direction] = {}

    def direction(self, pair: Pair) -> Direction:
        self._first_pair = self._first_pair or pair
        self._follow_glossary(self._first_pair)
        if pair not in self._directions:
            self._directions[pair] = self._new_direction(pair)
        self._directions[pair].set_corrections(self._corrections.current())
        return self._directions[pair]

    @cached_property
    def _corpus(self) -> Corpus | None:
        return self._read_corpus()

    def _new_direction(self, pair: Pair) -> Direction:
        if (corpus := self._corpus) is None:
            return Direction(pair, [], self._glossary)
        if not covering(corpus.segments, in_corpus_codes(pair, corpus.languages)):
            raise InputError(
                f"The corpus has no {pair} segments.", f"Its languages are {', '.join(corpus.languages)}."
            )
        # Examples come from where they did when it was scored; an exact match may be anywhere.
        return Direction(pair, corpus.train, self._glossary, tests=corpus.test, memory=corpus.segments)

    def _follow_glossary(self, pair: Pair) -> None:
        """A file that names no languages is taken to be for `pair`, and for no other direction."""
        files = [each for each in self._glossaries if isinstance(each, Path)]
        times = [file.stat().st_mtime_ns if file.exists() else 0 for file in files]
        if times != self._glossary_times:
            read = [
                read_glossary(each).for_pairs([pair]) if isinstance(each, Path) else each
                for each in self._glossaries
            ]
            self._glossary, self._glossary_times, self._directions = joined(read) if read else None, times, {}
