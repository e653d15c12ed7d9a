"""Whether a translation says what its source does, as far as can be judged from its shape."""

import re
from collections.abc import Iterator

from secmt.common.language_tags import base_language
from secmt.pipeline.checks.candidate import Candidate
from secmt.prompts.answer.shape import ending, sentence_count
from secmt.units import Fault

LOOP = "repeats itself"
TEXT_LOST = "text is missing"
REPLY = "not a question"
WITHOUT_FULL_STOPS = ("th", "lo", "bo", "dz")

_REPEATED = re.compile(r"([^\W\d_].{1,80}?)\1\1")
_NOT_WORDS = re.compile(r"[\W_]+")
_ASKS = re.compile(r"[?？؟;\u037e՞]|[か吗嗎呢까]\W*$")
_JOINS = re.compile(r"[;:；：,，、(（]|\s[-–—]\s")


def check_loops(candidate: Candidate) -> Iterator[Fault]:
    if candidate.growth > 1.3 and not candidate.has_branches:
        repeated = _repeated(candidate.prose)
        if repeated and not _repeated(candidate.source_prose):
            yield Fault(LOOP, f"“{repeated}” comes again and again")


def _repeated(text: str) -> str:
    words = _NOT_WORDS.sub(" ", text.lower()) + " "
    found = _REPEATED.search(words)
    return found[1].strip() if found and len(set(found[1].strip())) > 1 else ""


def check_lost_text(candidate: Candidate) -> Iterator[Fault]:
    if candidate.has_branches or candidate.growth > 1.25:
        return
    wanted, found = sentence_count(candidate.source), sentence_count(candidate.text)
    if found < wanted and base_language(candidate.pair.target) not in WITHOUT_FULL_STOPS:
        joined = len(_JOINS.findall(candidate.prose)) > len(_JOINS.findall(candidate.source_prose))
        if not joined or candidate.growth < 0.95:
            yield Fault(TEXT_LOST, f"the source has {wanted} sentences, and the translation {found}")
            return
    if (
        not candidate.words
        and len(candidate.source_prose.split()) > 1
        and not any(map(str.isalnum, candidate.text))
    ):
        yield Fault(TEXT_LOST, "it has no words")
    elif candidate.growth < 0.5:
        yield Fault(TEXT_LOST, "it is far shorter than the source")


def check_question(candidate: Candidate) -> Iterator[Fault]:
    """A chat model may answer a question instead of translating it."""
    text = candidate.text
    if (
        candidate.source.rstrip().endswith(("?", "？", "؟"))
        and ending(text) in (".", "!")
        and not _ASKS.search(text)
    ):
        yield Fault(REPLY, "the source asks a question, which must be translated and not answered")
