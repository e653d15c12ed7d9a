"""Finding the translation in what a model wrote.

What is certainly wrapping is removed in silence. Whatever else is removed is named in a fault.
"""

import re
from typing import NamedTuple

from secmt.common.languages import Pair, language_name
from secmt.config.protocol import Decoding
from secmt.prompts.answer.remarks import is_lead_in, split_off_remarks
from secmt.prompts.answer.shape import ending, paragraph_count
from secmt.prompts.answer.shape import sentence_count as sentence_count
from secmt.prompts.answer.wrapping import CONTROL_TOKEN, unwrapped, without_fences, without_thought
from secmt.units import Fault

TEXT_REMOVED = "text around the translation removed"
LONGEST_QUOTATION = 200

_HEADING = re.compile(r"^#{2,6} .*", re.MULTILINE)
_MARKED_LABEL = re.compile(
    r"(?:#{2,6} [^\n:：]{1,40}[:：]|\*\*[^\n:：*]{1,40}(?:[:：]\*\*|\*\*[:：]))(?:\s+|\Z)"
)
_LEAD_IN = re.compile(r"[^\n]*[:：][* \t]*\n\s*")
_BREAK_BETWEEN_IDEOGRAPHS = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff])")


class Answer(NamedTuple):
    translation: str
    ended: bool = False
    """Whether other text followed the translation, which therefore was not cut off."""
    faults: tuple[Fault, ...] = ()


def read_answer(raw: str, source: str, decoding: Decoding, pair: Pair | None = None) -> Answer:
    """With the `pair`, the prompt's own headings are known for what they are."""
    text = raw.lstrip().removeprefix(decoding.drop_prefix)
    if not decoding.stop_when_translation_ends:
        return Answer(text.strip())
    source = source.strip()
    text, after_turn = _first_turn(without_thought(text, source), source)
    text, next_example = _first_example(text, source, pair)
    text = unwrapped(without_fences(_without_label(text, source, pair), source), source)
    parts = split_off_remarks(text, source)
    translation = unwrapped(_without_label(parts.translation.strip(), source, pair), source)
    before = "" if is_lead_in(parts, source) else parts.before
    after = "" if _only_echoes_prompt(parts.after, source, pair) else parts.after
    faults = tuple(_removal(part) for part in (before, after, after_turn) if any(map(str.isalnum, part)))
    return Answer(
        _with_lines_of(source, translation), bool(parts.after or next_example or after_turn), faults
    )


def has_run_on(raw: str, source: str, decoding: Decoding) -> bool:
    """Whether a model that never ends its turn has written a whole line past its translation.

    Not for chat models, whose translation may be still to come.
    """
    if not decoding.stop_when_translation_ends:
        return False
    source = source.strip()
    lines = without_thought(raw.lstrip(), source).rpartition("\n")[0]
    lines = _without_label(lines, source, None).strip()
    if "\n" not in lines:
        return False
    if len(_HEADING.findall(lines)) > len(_HEADING.findall(source)):
        return True
    lines = without_fences(lines.removeprefix(preamble(lines, source)), source).strip()
    return paragraph_count(lines) > paragraph_count(source) or bool(split_off_remarks(lines, source).after)


def preamble(output: str, source: str) -> str:
    """The thought and the lines that may only lead in, which are not charged to the translation's budget."""
    text = without_thought(output.lstrip(), source)
    own_lead_ins = ending(source.partition("\n")[0]) == ":"
    while (line := _LEAD_IN.match(text)) and not (own_lead_ins and line[0].count("\n") < 2):
        text = text[line.end() :]
        if own_lead_ins:
            break
    return output.removesuffix(text)


def _first_turn(text: str, source: str) -> tuple[str, str]:
    """A server may leave in the token that ends a turn, and go on past it."""
    if CONTROL_TOKEN.search(source) or "</s>" in source:
        return text, ""
    first, *others = [turn for turn in CONTROL_TOKEN.split(text) if turn.strip()] or [""]
    return first.strip(), " ".join(others)


def _first_example(text: str, source: str, pair: Pair | None) -> tuple[str, str]:
    """A heading in the source's language begins another example, unless it only repeats the question."""
    if pair is None or (name := language_name(pair.source)) in source or name not in text:
        return text, ""
    heading = rf"(?:#+ )?{re.escape(name)}:\s*"
    text = re.sub(rf"\A{heading}{re.escape(source)}\s*\n", "", text)
    found = re.search(rf"\n{heading}", text)
    return (text[: found.start()], text[found.start() :]) if found else (text, "")


def _only_echoes_prompt(text: str, source: str, pair: Pair | None) -> bool:
    """Headings with nothing under them, or one that asks for another translation."""
    heading = _HEADING.match(text.lstrip())
    if heading is None or _HEADING.search(source):
        return False
    return not _HEADING.sub("", text).strip() or bool(pair and language_name(pair.source) in heading[0])


def _without_label(text: str, source: str, pair: Pair | None) -> str:
    """`### German:` and `**Translation:**` are labels. A plain `Note:` may be part of the translation."""
    if pair and not re.search(r"[:：(–—]| - ", source):
        text = text.removeprefix(f"{language_name(pair.target)}:").lstrip()
    label = _MARKED_LABEL.match(text)
    if label is None:
        return text
    if text.startswith("#"):
        is_own = source.startswith("#") and len(_HEADING.findall(text)) <= len(_HEADING.findall(source))
    else:
        is_own = source.startswith(("*", "_", "<")) or bool(re.match(r"[^\n:：]{1,40}[:：]", source))
    return text if is_own else text[label.end() :]


def _with_lines_of(source: str, translation: str) -> str:
    """One line is translated by one line. A blank line stays, for the checks to see."""
    if "\n" in source or "\n" not in translation or paragraph_count(translation) > 1:
        return translation
    lines = "\n".join(line.strip() for line in translation.split("\n"))
    return _BREAK_BETWEEN_IDEOGRAPHS.sub("", lines).replace("\n", " ")


def _removal(text: str) -> Fault:
    words = " ".join(text.split())
    ellipsis = "…" if len(words) > LONGEST_QUOTATION else ""
    return Fault(
        TEXT_REMOVED, f"“{words[:LONGEST_QUOTATION]}{ellipsis}” does not seem to translate the source"
    )
