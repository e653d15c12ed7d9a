"""Glossaries: tables, and TBX termbases."""

from pathlib import Path

from secmt.errors import InputError
from secmt.formats.decoding import check_file
from secmt.formats.reading import Reading, Unit
from secmt.formats.tables.grids import GRIDS
from secmt.formats.tables.read import MISALIGNED, read_table
from secmt.formats.xml.parse import XML_LANG, Element, streamed

_BANNED = ("deprecated", "superseded", "forbidden", "notrecommended", "obsolete")


def read_terms(path: Path) -> tuple[tuple[str, ...], list[dict[str, str]]]:
    """The languages, and the entries that are in two or more."""
    check_file(path)
    if path.suffix.lower() not in (*GRIDS, ".txt", ".tbx"):
        raise InputError(
            f"{path} is not a kind of glossary that can be read.", "Give a CSV, TSV, XLSX or TBX file."
        )
    reading = Reading(holds_terms=True)
    try:
        (_read_tbx if path.suffix.lower() == ".tbx" else read_table)(path, reading)
    except InputError as error:
        if "--" not in error.hint:
            raise
        # The options that settle such doubts belong to `corpus import`.
        hint = "Save the glossary as UTF-8, with one column for each language under a code such as en."
        raise InputError(error.message, hint) from error
    if count := reading.dropped[MISALIGNED]:
        raise InputError(
            f"{count} rows of {path} have {MISALIGNED}.", "Put quotation marks around such terms."
        )
    entries = [
        {code: " ".join(term.split()) for code, term in unit.texts.items()}
        for unit in reading.units
        if len(unit.texts) > 1
    ]
    if not entries:
        raise InputError(f"{path} has no term in two languages.", "Check that it is the right file.")
    return tuple({code: None for entry in entries for code in entry}), entries


def _read_tbx(path: Path, reading: Reading) -> None:
    for concept in streamed(path, ("martif", "tbx"), ("termEntry", "conceptEntry"), None):
        terms: dict[str, list[tuple[str, str]]] = {}
        for section in concept.iter("{*}langSet", "{*}langSec"):
            code = reading.tag_language(section.get(XML_LANG) or section.get("lang") or "", path)
            terms.setdefault(code, []).extend(map(_status_and_text, section.iter("{*}term")))
        preferred = {}
        for code, synonyms in terms.items():
            if allowed := [term for term in synonyms if not any(word in term[0] for word in _BANNED)]:
                preferred[code] = min(allowed, key=lambda term: "preferred" not in term[0])[1]
        reading.add(Unit(preferred, path.name))
        # A synonym is found in a source, and its translation is the preferred term.
        for code, term in preferred.items():
            for _, synonym in terms[code]:
                if synonym != term:
                    reading.add(Unit(preferred | {code: synonym}, path.name))


def _status_and_text(term: Element) -> tuple[str, str]:
    notes = term.itersiblings("{*}termNote", "{*}administrativeStatus")
    kinds = (None, "administrativeStatus", "normativeAuthorization", "usageStatus")
    status = " ".join(note.text or "" for note in notes if note.get("type") in kinds)
    return status.lower(), "".join(map(str, term.itertext()))
