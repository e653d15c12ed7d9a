"""Finding the translation in what a model wrote."""

import re
from typing import NamedTuple

from secmt.config.protocol import Decoding

_THOUGHT = re.compile(r"\s*<think>.*?(</think>|\Z)", re.DOTALL)
_HEADING = re.compile(r"^###[^\n]*:[ \t]*$", re.MULTILINE)
_LEAD_IN = re.compile(r"[^\n]*[:：][* \t]*\n\s*")
_ABOUT_TRANSLATING = re.compile(r"translat|traduc|перевод", re.IGNORECASE)
_INLINE_ANNOUNCEMENT = re.compile(r"(sure|here|the translat)[^:\n]*: +", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n\s*\n")
_SENTENCE_GAP = re.compile(r"[.!?…][\"'”»)]*\s+(?=[^\sa-zа-я])|[。！？]\s*(?=\S)")
_QUOTED = re.compile(r'["“«]([^"“”«»]*)["”»]')


class Answer(NamedTuple):
    translation: str
    ended: bool
    """Whether the model has gone on to something else."""


def read_answer(raw: str, source: str, decoding: Decoding) -> Answer:
    text = raw.lstrip().removeprefix(decoding.drop_prefix)
    if not decoding.stop_when_translation_ends:
        return Answer(text.strip(), ended=False)
    source = source.strip()
    text = text[len(preamble(text, source)) :]
    end = _end_of_translation(text, source)
    translation = text[:end].strip()
    if "\n" not in source:
        translation = re.sub(r"\s*\n\s*", " ", translation)
    if (quoted := _QUOTED.fullmatch(translation)) and source[:1].isalnum():
        translation = quoted[1]
    # A lone "Do this:" may be the translation, or lead in to it. Only what follows can tell.
    undecided = _LEAD_IN.fullmatch(text) and not _ends_with_colon(source)
    return Answer(translation, ended=end is not None and not undecided)


def preamble(output: str, source: str) -> str:
    """What comes before the translation. Nothing counts that the source itself could account for."""
    text = output.lstrip()
    if "<think>" not in source and (thought := _THOUGHT.match(text)):
        text = text[thought.end() :].lstrip()
    while (line := _LEAD_IN.match(text)) and _only_leads_in(line[0], text[line.end() :], source):
        text = text[line.end() :]
    inline = _INLINE_ANNOUNCEMENT.match(text)
    if inline and ":" not in source and _announces(inline[0], source):
        text = text[inline.end() :]
    return output.removesuffix(text)


def sentence_count(text: str) -> int:
    return len(_SENTENCE_GAP.findall(text.strip())) + 1


def _only_leads_in(line: str, rest: str, source: str) -> bool:
    if line.startswith("###"):
        return not source.startswith("###")
    if _ends_with_colon(source):
        return _announces(line, source)
    # A heading next means that this was the translation, and the model is starting another example.
    return _announces(line, source) or (bool(rest) and not rest.startswith("#"))


def _announces(line: str, source: str) -> bool:
    return bool(_ABOUT_TRANSLATING.search(line)) and not _ABOUT_TRANSLATING.search(source)


def _ends_with_colon(source: str) -> bool:
    return source.partition("\n")[0].rstrip().endswith((":", "："))


def _end_of_translation(text: str, source: str) -> int | None:
    """Text may be wrapped anew, so it is counted in paragraphs, and a single line in sentences too."""
    ends = [
        found.start()
        for pattern in (_BLANK_LINE, _HEADING)
        for found in list(pattern.finditer(text))[len(pattern.findall(source)) :]
        if found.start()
    ]
    if "\n" not in source:
        breaks = (found.start() for found in re.finditer("\n", text))
        ends += [end for end in breaks if sentence_count(text[:end]) >= sentence_count(source)][:1]
    return min(ends, default=None)
