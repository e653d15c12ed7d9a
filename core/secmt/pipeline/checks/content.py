"""Whether a translation says as much as its source, and no more, judged by shape and not by meaning."""

import re
from collections.abc import Iterator

from secmt.common.language_tags import base_language
from secmt.formats.placeholders import protected_spans
from secmt.pipeline.checks.candidate import Candidate
from secmt.prompts.answer.shape import ending, length_in_letters, sentence_count
from secmt.units import Fault

LOOP = "repeats itself"
TEXT_LOST = "text is missing"
TEXT_ADDED = "text is added"
WITHOUT_FULL_STOPS = ("th", "lo", "bo", "dz")

_REPEATED = re.compile(r"([^\W\d_].{1,80}?)\1\1")
_NOT_WORDS = re.compile(r"[\W_]+")
_JOINS = re.compile(r"[;:；：,，、(（]|\s[-–—]\s")
_LABEL = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,4} ?[:：] ?(?=\S)")
_LAST_BRACKET = re.compile(r"[(（\[][^()（）\[\]]{12,}[)）\]](?=\W?\Z)")
_OPENING = re.compile(r"[(（\[]")
# Many languages put a colon after "Sorry," and "Note that".
_OPENING_PHRASE = re.compile(r"\s*(?:\w+(?: \w+){0,3} ?(?:[,;.!(–—]|- |--)\s*\w|(?:Please n|N)ote\b)")
_COLON = re.compile(r"[:：]")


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
    if candidate.growth < 0.5:
        yield Fault(TEXT_LOST, "it is far shorter than the source")


def check_added_text(candidate: Candidate) -> Iterator[Fault]:
    source, text, growth = candidate.source, candidate.text.strip(), candidate.growth
    if candidate.has_branches:
        return
    if growth > 1 and (remark := _LAST_BRACKET.search(text)) and _is_added_remark(remark, source):
        yield Fault(TEXT_ADDED, f"{remark[0]} is not in the source")
    elif (label := _LABEL.match(text)) and _is_added_label(label, candidate):
        yield Fault(TEXT_ADDED, f"“{label[0].strip()}” is not in the source")
    elif growth > 1.7 and (found := sentence_count(text)) > (wanted := sentence_count(source)):
        yield Fault(TEXT_ADDED, f"the translation has {found} sentences, and the source {wanted}")
    elif growth > 2.5 and not source.isupper():  # An acronym may be spelt out.
        yield Fault(TEXT_ADDED, "it is far longer than the source")


def _is_added_remark(remark: re.Match[str], source: str) -> bool:
    """A sentence of its own in brackets. A translator's gloss is only a word or two within the sentence."""
    text = remark.string
    stands_alone = ending(text[: remark.start()]) or ending(remark[0]) or _LABEL.match(remark[0], 1)
    if not stands_alone or protected_spans(remark[0]):
        return False
    return len(_OPENING.findall(text)) > len(_OPENING.findall(source))


def _is_added_label(label: re.Match[str], candidate: Candidate) -> bool:
    """As in "Translation: Close it.", where what follows is a whole translation by itself."""
    source, rest = candidate.source, label.string[label.end() :]
    return (
        label[0][0].isupper()
        and len(_COLON.findall(label.string)) > len(_COLON.findall(source))
        and not _OPENING_PHRASE.match(source)
        and label[0].split()[0].rstrip(":：").lower() not in source.lower()
        and length_in_letters(rest)
        >= (0.9 if " " in label[0].strip(" :：") else 0.7) * length_in_letters(source)
    )
