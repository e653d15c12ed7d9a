"""A system that is ready to translate in one direction."""

from collections.abc import Callable, Iterator

from secmt.backends.base import Backend, Output
from secmt.common.languages import Pair
from secmt.config.presets import with_makers_template
from secmt.corpus.directions import in_corpus_codes
from secmt.corpus.memory import Memory
from secmt.corpus.segment import covering
from secmt.errors import InputError, SecmtError
from secmt.events import Draft, Emit, Progress
from secmt.pipeline.cache import recall_or_generate
from secmt.prompts.answer import read_answer, sentence_count
from secmt.prompts.prompter import Prompter
from secmt.services.translate.recipe import Recipe

_REVIEW = {"length": "cut off", "too-long": "too long for the model"}
INCOMPLETE = "a sentence may be missing"
AMBIGUOUS = "the memory has several translations"
INEXACT = "inexact memory match"


class ReadySystem:
    def __init__(
        self, recipe: Recipe, pair: Pair, translator: Callable[[Recipe], Backend], emit: Emit
    ) -> None:
        corpus = recipe.corpus
        pair = in_corpus_codes(pair, corpus.languages if corpus else ())
        if corpus and not covering(corpus.segments, pair):
            raise InputError(
                f"The corpus has no {pair} segments.", f"Its languages are {', '.join(corpus.languages)}."
            )
        self.name = str(recipe.system)
        self._recipe, self._translator, self._emit = recipe, translator, emit
        # Examples come from where they did when it was scored; an exact match may be anywhere.
        self._prompter = Prompter(corpus.train if corpus else [], pair, recipe.glossary, recipe.plan.seed)
        self._memory = Memory(corpus.segments if corpus else [], pair)

    def translate(self, texts: list[str], scratch: str | None = None) -> list[Draft]:
        """`scratch` names a place in the store, so that a long file that is interrupted loses nothing."""
        drafts = {
            text: Draft(known, True, AMBIGUOUS if self._memory.translation_count(text) > 1 else "")
            for text in texts
            if (known := self._memory.exact(text))
        }
        if missing := [text for text in texts if text not in drafts]:
            drafts |= self._generate(missing, scratch) if self._recipe.mode.model else self._nearest(missing)
        return [drafts[text] for text in texts]

    def _nearest(self, texts: list[str]) -> Iterator[tuple[str, Draft]]:
        for text, (match,) in zip(texts, self._prompter.memory.search(texts, 1), strict=True):
            yield text, Draft(match.target, review=INEXACT)

    def _generate(self, texts: list[str], scratch: str | None) -> Iterator[tuple[str, Draft]]:
        recipe, translator = self._recipe, self._translator(self._recipe)
        if recipe.scored_model and recipe.scored_model.revision != translator.record.revision:
            raise SecmtError(
                f"{recipe.model} has changed since it was scored.", "Repeat the run to score it again."
            )
        protocol = with_makers_template(recipe.protocol, translator.record.preset)
        queries = self._prompter.queries(texts, protocol.prompt.template, recipe.mode)
        outputs: Iterator[tuple[int, Output]]
        if scratch:
            entries = recall_or_generate(translator, queries, protocol, recipe.adapter, scratch)
            outputs = ((index, entry.output) for index, entry, _ in entries)
        else:
            outputs = translator.generate(
                queries, protocol, recipe.adapter.folder if recipe.adapter else None
            )
        for done, (index, output) in enumerate(outputs, 1):
            self._emit(Progress(f"Translating with {self.name}", done, len(texts), "segments"))
            answer = read_answer(output.raw, texts[index], protocol.decoding)
            review = _REVIEW.get(output.stop, "")
            if answer.ended and sentence_count(answer.translation) < sentence_count(texts[index]):
                review = INCOMPLETE
            yield texts[index], Draft(answer.translation, review=review)
