"""What an adapter is trained and validated on."""

import math
import re
from collections.abc import Sequence
from itertools import islice

from msgspec import Struct, structs

from secmt.common.files import digest
from secmt.common.languages import Pair
from secmt.config.modes import Mode
from secmt.config.protocol import Protocol
from secmt.corpus.segment import Corpus, Segment, covering
from secmt.corpus.split import hold_out
from secmt.errors import SecmtError
from secmt.prompts.glossary import Glossary
from secmt.prompts.prompter import Prompter
from secmt.prompts.render import Prompt

MOST_VALIDATION_SEGMENTS = 200


class TrainingExample(Struct, frozen=True):
    prompt: Prompt
    target: str


class TrainingSet(Struct, frozen=True):
    training: list[TrainingExample]
    validation: list[TrainingExample]
    step_limit: int | None
    seed: int


def make_training_set(
    corpus: Corpus,
    pairs: Sequence[Pair],
    protocol: Protocol,
    mode: Mode,
    glossary: Glossary | None,
    step_limit: int | None,
    seed: int,
    style: str = "",
) -> TrainingSet:
    """One set for all the directions."""
    settings = protocol.training
    mode = structs.replace(mode, shots=mode.training_shots or mode.shots)
    training = [segment for segment in corpus.train if any(covering([segment], pair) for pair in pairs)]
    if settings.validation_share:
        size = min(max(round(len(training) * settings.validation_share), 1), MOST_VALIDATION_SEGMENTS)
        training, validation = hold_out(training, size, seed)
    else:  # The protocol's schema then forbids choosing by this loss: it is only logged.
        validation = corpus.test
    if settings.cut_words:
        training = [_cut(segment, settings.cut_words) for segment in training]
    prompters = [Prompter(training, pair, glossary, seed) for pair in pairs]

    def examples(segments: list[Segment], most: int, for_training: bool) -> list[TrainingExample]:
        """`most` is shared equally among the directions; 0 sets no limit."""
        most_per_direction = math.ceil(most / len(pairs)) if most else None
        if most:
            segments = sorted(segments, key=lambda segment: digest(seed, segment.id))
        made = []
        for prompter in prompters:
            pair = prompter.pair
            chosen = covering(segments, pair)[:most_per_direction]
            queries = prompter.segment_queries(chosen, protocol, mode, style, for_training)
            for query, segment in zip(queries, chosen, strict=True):
                made.append(TrainingExample(query.prompt, segment.texts[pair.target]))
        return made

    # A training cut short should not spend longer on validation than on learning.
    most_validation = max(24, step_limit * settings.batch_size // 4) if step_limit else 0
    training_set = TrainingSet(
        examples(training, settings.max_examples, for_training=True),
        examples(validation, most_validation, for_training=False),
        step_limit,
        seed,
    )
    if not (training_set.training and training_set.validation):
        raise SecmtError("The corpus is too small to train and validate on.", "Use a mode without training.")
    return training_set


def _cut(segment: Segment, words: int) -> Segment:
    def first_words(text: str) -> str:
        return "".join(found[0] for found in islice(re.finditer(r"\s*\S+", text), words))

    return structs.replace(segment, texts={code: first_words(text) for code, text in segment.texts.items()})
