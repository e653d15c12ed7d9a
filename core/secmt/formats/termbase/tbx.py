"""TBX termbases."""

from pathlib import Path

from secmt.formats.reading import Reading
from secmt.formats.termbase.terms import Terms, is_banned, is_preferred
from secmt.formats.xml.parse import XML_LANG, Element, streamed


def read_tbx(path: Path) -> Terms:
    terms, reading = Terms(), Reading()
    for concept in streamed(path, ("martif", "tbx"), ("termEntry", "conceptEntry"), None):
        synonyms: dict[str, list[tuple[str, str]]] = {}
        for section in concept.iter("{*}langSet", "{*}langSec"):
            code = reading.tag_language(section.get(XML_LANG) or section.get("lang") or "", path)
            synonyms.setdefault(code, []).extend(map(_status_and_text, section.iter("{*}term")))
        _add_concept(terms, synonyms)
    return terms


def _add_concept(terms: Terms, synonyms: dict[str, list[tuple[str, str]]]) -> None:
    preferred = {}
    for code, listed in synonyms.items():
        if allowed := [(status, text) for status, text in listed if not is_banned(status)]:
            preferred[code] = min(allowed, key=lambda term: not is_preferred(term[0]))[1]
    # A synonym is found in a source, and its translation is the preferred term.
    entries = [preferred] + [
        preferred | {code: text}
        for code in preferred
        for _, text in synonyms[code]
        if text != preferred[code]
    ]
    for entry in entries:
        terms.add(entry)
    for code, listed in synonyms.items():
        for banned in (text for status, text in listed if is_banned(status)):
            terms.forbid(code, banned, preferred)


def _status_and_text(term: Element) -> tuple[str, str]:
    notes = term.itersiblings("{*}termNote", "{*}administrativeStatus")
    kinds = (None, "administrativeStatus", "normativeAuthorization", "usageStatus")
    status = " ".join(note.text or "" for note in notes if note.get("type") in kinds)
    return status, "".join(map(str, term.itertext()))
