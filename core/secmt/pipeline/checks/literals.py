"""Whether addresses, paths, options, identifiers and numbers came through."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from secmt.formats.placeholders.literals import find_literals
from secmt.pipeline.checks.candidate import Candidate, differences
from secmt.units import Fault

KINDS = {
    "address": "URLs differ",
    "path": "paths differ",
    "option": "options differ",
    "identifier": "identifiers differ",
}
NUMBERS_DIFFER = "numbers differ"

_DIGIT = re.compile(r"\d")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[,.'’ \xa0\u2009\u202f٬]\d\d\d)+(?!\d)")
_NUMBER = re.compile(r"[0-9]+")
_OFTEN_SPELT_OUT = re.compile(r"(?<![\d.,])(?:\d(?=st\b|nd\b|rd\b|th\b)|(?<!\w )1(?= \w))")  # 3rd, 1 file
_DECIMAL = re.compile(r"(?<!\d)(\d+)[.,](\d+)")
_NEGATIVE = re.compile(r"(?<![^\s(=])[-−](\d+)")
_SIZE = re.compile(r"(?<!\d)(\d+)\s?([KMGT])I?[BO]\b")
_MYRIADS = re.compile(r"\d ?[万萬亿億千만억천]")


def check_literals(candidate: Candidate) -> Iterator[Fault]:
    source, text = candidate.source, candidate.text
    wanted = {literal[0]: str(literal.lastgroup) for literal in find_literals(source)}
    # An address is never made up. Other names may be, unless one of the source's has made room for them.
    suspect = {"address"} if "://" in text or "www." in text else set()
    for literal, kind in wanted.items():
        if not _holds(text, literal, kind == "address"):
            yield Fault(KINDS[kind], f"{literal} is missing")
        elif text.count(literal) < source.count(literal):
            suspect.add(kind)
    for found in find_literals(text) if suspect else ():
        if found.lastgroup in suspect and not _holds(source, found[0], is_address=False):
            yield Fault(KINDS[found.lastgroup], f"{found[0]} is not in the source")


def _holds(text: str, literal: str, is_address: bool) -> bool:
    """`--all` is not in `--alle`, nor `1.2.3` in `1.2.30`."""
    start = text.find(literal)
    while start >= 0:
        end = start + len(literal)
        before, after = text[max(start - 1, 0) : start], text[end : end + 1]
        goes_on = _is_ascii_word(after) and (_is_ascii_word(literal[-1]) or is_address)
        if not goes_on and not (_is_ascii_word(before) or before == "-" == literal[0]):
            return True
        start = text.find(literal, start + 1)
    return False


def _is_ascii_word(character: str) -> bool:
    return character.isascii() and character.isalnum()


def check_numbers(candidate: Candidate) -> Iterator[Fault]:
    """Each language groups digits in its own way, and may have digits of its own."""
    if not (_DIGIT.search(candidate.source_prose) or _DIGIT.search(candidate.prose)):
        return
    if _MYRIADS.search(candidate.source) or _MYRIADS.search(candidate.text):
        return
    source, text = _with_ascii_digits(candidate.source_prose), _with_ascii_digits(candidate.prose)
    yield from (Fault(NUMBERS_DIFFER, f"{number} is changed") for number in _changed_quantities(source, text))
    if _numbers(source, grouped=False) == _numbers(text, grouped=False):
        return
    wanted, found = _numbers(source), _numbers(text)
    # A number may be prose on one side, and part of a name on the other.
    all_wanted, all_found = (
        _numbers(_with_ascii_digits(each)) for each in (candidate.source, candidate.text)
    )
    missing = [number for number in wanted - found if all_found[number] < all_wanted[number]]
    added = [number for number in found - wanted if all_found[number] > all_wanted[number]]
    if candidate.has_branches:
        missing, added = [number for number in missing if number not in found], []
    if not (missing and added):
        may_be_words = set(_OFTEN_SPELT_OUT.findall(source))
        missing = [number for number in missing if number not in may_be_words]
        added = [number for number in added if len(number) > 2 and number not in wanted]  # "two" may be "2"
    for number in missing + added:
        for detail in differences([number] * wanted[number], [number] * found[number]):
            yield Fault(NUMBERS_DIFFER, detail)


def _changed_quantities(source: str, text: str) -> Iterator[str]:
    """Those whose digits are all there, but in another order, without their sign or with another unit."""
    decimals = set(_DECIMAL.findall(text))
    for whole, fraction in _DECIMAL.findall(source):
        if (whole, fraction) not in decimals and (fraction, whole) in decimals:
            yield f"{whole}.{fraction}"
    for digits in set(_NEGATIVE.findall(source)):
        if digits in text and not re.search(rf"[-−–‑－] ?{digits}|{digits}-", text):
            yield f"-{digits}"
    sizes = set(_SIZE.findall(text.upper()))
    for digits, prefix in _SIZE.findall(source.upper()):
        if (digits, prefix) not in sizes and digits in dict(sizes):
            yield f"{digits} {prefix}B"


def _with_ascii_digits(text: str) -> str:
    return text if text.isascii() else _DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)


def _numbers(text: str, grouped: bool = True) -> Counter[str]:
    if grouped:
        text = _THOUSANDS.sub(lambda number: "".join(_NUMBER.findall(number[0])), text)
    return Counter(digits.lstrip("0") or "0" for digits in _NUMBER.findall(text))
