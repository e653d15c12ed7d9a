"""Targets that a tool wrote where there is no translation yet."""

import re

# Symfony's `__`, other runs of marks, and labels such as `[de]` or `TODO:`.
_MARK = re.compile(r"[_*#!?@~]{2,}|\[[A-Za-z][\w :-]*\]|(?:TODO|FIXME|XXX):?")
_NOTICE = re.compile(
    r"\[NAB: [A-Z ]+\].*|\W*_*(?:NOT[ _]TRANSLATED|UNTRANSLATED|(?:STRING_NOT|NEEDS)[ _]TRANSLAT\w+)_*\W*"
    r"|__MISSING__|__TODO__",
    re.DOTALL,
)
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}(?=[.,:;!?…]*(?!\S))")
_UNSPACED_PHRASE = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{8}")


def is_stand_in(source: str, target: str) -> bool:
    """A marked copy of the source, a notice, or a copy of a sentence. A name may be its own translation."""
    source, target = source.strip(), target.strip()
    if target == source:
        words = [word for word in _LOWER_CASE_WORD.findall(source) if word.islower()]
        return (len(words) >= 2 and len(source.split()) >= 3) or bool(_UNSPACED_PHRASE.search(source))
    if source and source in target:
        before, _, after = map(str.strip, target.partition(source))
        if _MARK.fullmatch(before) and (not after or _MARK.fullmatch(after)):
            return True
    return bool(_NOTICE.fullmatch(target)) and not _NOTICE.fullmatch(source.upper())
