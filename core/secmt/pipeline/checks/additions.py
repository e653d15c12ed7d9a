"""What a model may add to a translation within its line: labels, remarks and stray signs."""

import re
from collections.abc import Iterator

from secmt.formats.placeholders import protected_spans
from secmt.pipeline.checks.candidate import Candidate
from secmt.prompts.answer.shape import ending, length_in_letters, sentence_count
from secmt.units import Fault

TEXT_ADDED = "text is added"

# Each is an addition unless the source has its like.
_STRAY_SIGNS = [
    re.compile(pattern)
    for pattern in (
        r"[\U0001f300-\U0001faff]",
        "\ufffd",
        "###",
        r"\*\*",
        r"\\n",
        r"\A<\w{4,}>",
        r"\A\[(?=.*\]\Z)",
        r"\A1\. ",
    )
]
_ANY_SIGN = re.compile(r"[\U0001f300-\U0001faff\ufffd#*\\]|\A[<\[1]")
_EXCLAMATION = re.compile(r"[^.!！\n]{2,25}[!！]\s*(?=\w)")
_QUOTES = '"“”„«»「」'
_QUOTATION = re.compile(f"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]")
_LABEL = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,4} ?[:：] ?(?=\S)")
_LAST_BRACKET = re.compile(r"[(（\[][^()（）\[\]]{12,}[)）\]](?=\W?\Z)")
_OPENING = re.compile(r"[(（\[]")
# Many languages put a colon after "Sorry," and "Note that".
_OPENING_PHRASE = re.compile(r"\s*(?:\w+(?: \w+){0,3} ?(?:[,;.!(–—]|- |--)\s*\w|(?:Please n|N)ote\b)")
_COLON = re.compile(r"[:：]")


def check_stray_signs(candidate: Candidate) -> Iterator[Fault]:
    source, text = candidate.source.strip(), candidate.text.strip()
    for pattern in _STRAY_SIGNS if _ANY_SIGN.search(text) else ():
        if (found := pattern.search(text)) and not pattern.search(source) and found[0][0] not in source:
            yield Fault(TEXT_ADDED, f"{found[0]} is not in the source")


def check_added_text(candidate: Candidate) -> Iterator[Fault]:
    source, text, growth = candidate.source, candidate.text.strip(), candidate.growth
    if candidate.has_branches:
        return
    if growth > 1 and (remark := _LAST_BRACKET.search(text)) and _is_added_remark(remark, source):
        yield Fault(TEXT_ADDED, f"{remark[0]} is not in the source")
    elif (label := _LABEL.match(text)) and _is_added_label(label, candidate):
        yield Fault(TEXT_ADDED, f"“{label[0].strip()}” is not in the source")
    elif (
        (opening := _EXCLAMATION.match(text))
        and "!" not in source
        and sentence_count(source) < sentence_count(text)
    ):
        yield Fault(TEXT_ADDED, f"“{opening[0].strip()}” is not in the source")
    elif growth > 1.5 and _quotes_translation(candidate):
        yield Fault(TEXT_ADDED, "it must be the translation alone, with no words around it")
    elif growth > 1.7 and (found := sentence_count(text)) > (wanted := sentence_count(source)):
        yield Fault(TEXT_ADDED, f"the translation has {found} sentences, and the source {wanted}")
    elif growth > 2.5 and not source.isupper():  # An acronym may be spelt out.
        yield Fault(TEXT_ADDED, "it is far longer than the source")


def _quotes_translation(candidate: Candidate) -> bool:
    """As in `The translation is "Cierre la tapa."`."""
    source = candidate.source
    if " " not in source or any(mark in source for mark in _QUOTES + "'`‘"):
        return False
    return any(
        length_in_letters(quoted) > 0.8 * length_in_letters(source)
        for quoted in _QUOTATION.findall(candidate.text)
    )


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
        not label[0][0].islower()
        and len(_COLON.findall(label.string)) > len(_COLON.findall(source))
        and not _OPENING_PHRASE.match(source)
        and label[0].split()[0].rstrip(":：").lower() not in source.lower()
        and length_in_letters(rest)
        >= (0.9 if " " in label[0].strip(" :：") else 0.7) * length_in_letters(source)
    )
