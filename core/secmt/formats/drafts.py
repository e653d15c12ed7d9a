"""From texts to checked drafts, in one call to the system."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from secmt.corpus.clean import normalise
from secmt.events import Draft, Tally
from secmt.formats.decoding import split_lines
from secmt.formats.placeholders import damage, has_words

Translate = Callable[[list[str]], list[Draft]]
"""A loaded system. It answers exact matches from its memory, and flags output that was cut off."""

EMPTY = "empty"
LINES_DIFFER = "line breaks differ"

LONGEST_TEXT = 1500
"""In characters. A longer text is translated in pieces."""
_PIECE = 500

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
_SENTENCE_END = re.compile(
    r"(?:[.!?…؟।][\"'”»)]*(?=\s+[^\sa-zа-я])|[。！？]+[」』”）]*|\n(?=[ \t]*\r?\n))\s*"
)


def translate_texts(texts: Sequence[str], translate: Translate) -> list[Draft]:
    """A draft for each text, with the same white space around it and a `review` for any fault found."""
    pieces = {text: _pieces(text) for text in dict.fromkeys(texts)}
    # The system sees what an imported memory holds, so that exact matches hit.
    with_letters = (piece for each in pieces.values() for piece in each if any(map(str.isalpha, piece)))
    asked = list(dict.fromkeys(map(normalise, with_letters)))
    answers = dict(zip(asked, translate(asked) if asked else [], strict=True))
    drafts = {}
    for text, each in pieces.items():
        parts = [_fitted(piece, answers.get(normalise(piece))) for piece in each]
        whole = combined(_joined([part.text for part in parts]), parts)
        drafts[text] = Draft(
            whole.text, whole.from_memory, whole.review or damage(normalise(text), whole.text)
        )
    return [drafts[text] for text in texts]


def combined(text: str, parts: Sequence[Draft]) -> Draft:
    """A draft that is only as good as the worst of its parts."""
    review = next((part.review for part in parts if part.review), "")
    return Draft(text, all(part.from_memory for part in parts), review)


def tally(
    drafts: Iterable[Draft], already_translated: int, review_lines: dict[int, str] | None = None
) -> Tally:
    drafts = list(drafts)
    from_memory = sum(draft.from_memory for draft in drafts)
    reasons = Counter(draft.review for draft in drafts if draft.review)
    return Tally(
        len(drafts) - from_memory, from_memory, already_translated, dict(reasons), review_lines or {}
    )


def _pieces(text: str) -> list[str]:
    if len(text) <= LONGEST_TEXT:
        return [text]
    cuts = [0]
    for sentence in _SENTENCE_END.finditer(text):
        if sentence.end() - cuts[-1] >= _PIECE and sentence.end() < len(text):
            cuts.append(sentence.end())
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def _joined(pieces: list[str]) -> str:
    """Chinese and Japanese have no space between sentences for their translation to keep."""
    return "".join(piece + " " * piece.endswith((".", "!", "?")) for piece in pieces[:-1]) + pieces[-1]


def _fitted(source: str, answer: Draft | None) -> Draft:
    # No model can improve on "%s: %s", though the memory may.
    if answer is None or not (answer.from_memory or has_words(source)):
        return Draft(source)
    # A stray control character would spoil the file: gettext ends a string at a null, and so does C.
    text = _CONTROL.sub(lambda found: found[0] * (found[0] in source), answer.text).strip()
    core = source.strip()
    if not text:
        return Draft(source, review=answer.review or EMPTY)
    review, lines = answer.review, split_lines(text)
    if len(split_lines(core)) == 1:
        # More lines than the source has are a model's remarks, or a second attempt.
        review = review or (LINES_DIFFER if len(lines) > 1 and not answer.from_memory else "")
        text = " ".join(filter(None, map(str.strip, lines)))
    elif len(lines) != len(split_lines(core)) and not answer.from_memory:
        review = review or LINES_DIFFER
    if "\r\n" in core:
        text = re.sub(r"\r?\n", "\r\n", text)
    start = source.index(core)
    return Draft(source[:start] + text + source[start + len(core) :], answer.from_memory, review)
