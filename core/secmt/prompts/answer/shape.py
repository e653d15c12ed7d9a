"""Measures of a text that hold across languages: its length, sentences, paragraphs and last mark."""

import re

_WIDE = re.compile(r"[\u1200-\u137f\u3040-\u30ff\uac00-\ud7af]")
_HAN = re.compile(r"[\u3400-\u9fff]")
_CLOSERS = "\"'”“’»«)）」』*_` \t\r\n"
_ENDINGS = {
    **dict.fromkeys(".。．।۔։።။។…", "."),
    **dict.fromkeys("!！", "!"),
    **dict.fromkeys("?？؟", "?"),
    **dict.fromkeys(":：", ":"),
}
_SENTENCE_GAP = re.compile(
    r"[.!?؟।۔։።](?<![\s.]\w\.)(?<!\.\.)[\"'”“»)]*\s+(?=(\S))"  # not after an initial, e.g. or three dots
    r"|[。！？]\s*(?=([^\s。！？」』）”]))"
    r"|\.(?<=[a-z]{3}\.)(?=([A-Z])[a-z]+ )"  # with its space forgotten
)
_BLANK_LINES = re.compile(r"\n\s*\n")


def length_in_letters(text: str) -> float:
    """About as many as an alphabet would need: a syllable counts for two, and an ideograph for three."""
    length = len(" ".join(text.split()))
    return length if text.isascii() else length + 0.8 * len(_WIDE.findall(text)) + 2 * len(_HAN.findall(text))


def sentence_count(text: str) -> int:
    first_letters = map("".join, _SENTENCE_GAP.findall(text.strip()))
    return 1 + sum(not continues_sentence(letter) for letter in first_letters)


def continues_sentence(letter: str) -> bool:
    """Whether it is a small letter of a script that begins its sentences with capitals. Georgian does not."""
    return letter.islower() and letter.title() != letter


def paragraph_count(text: str) -> int:
    return 1 + len(_BLANK_LINES.findall(text.strip()))


def line_count(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))


def ending(text: str) -> str:
    """`.`, `!`, `?` or `:`, in whichever script it is written; empty if the text ends in none."""
    return _ENDINGS.get(text.rstrip(_CLOSERS)[-1:], "")
