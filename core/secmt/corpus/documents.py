"""The translations that a person approved in a bilingual document, or in a monolingual one's twin."""

from pathlib import Path

from secmt.common.language_tags import base_language
from secmt.corpus.twins import Twin
from secmt.formats import open_document
from secmt.formats.monolingual.document import MonolingualDocument
from secmt.formats.po.document import PoDocument
from secmt.formats.qt.document import QtDocument
from secmt.formats.reading import NO_TRANSLATION, Entry, Reading
from secmt.formats.reading_trust import REASONS, unreviewed_texts, utc_date
from secmt.records.projects import text_fingerprint

UNPAIRED = "its section differs in the translation, so it cannot be paired"


def read_bilingual(path: Path, reading: Reading) -> None:
    document = open_document(path, reading.encoding)
    # A catalogue has one date for all its messages, which an edit by hand leaves as it was.
    is_dated = not (reading.holds_corrections and isinstance(document, PoDocument))
    usual_source = "en" if isinstance(document, QtDocument) and len(reading.languages) != 2 else None
    for tags, unit in document.tagged_units():
        if unit.status != "locked" and not unit.target.strip():
            reading.dropped[NO_TRANSLATION] += 1
        elif unit.status != "approved":
            reading.dropped[REASONS[unit.status]] += 1
        else:
            source, target = reading.sides(path, tags[0] or usual_source, tags[1])
            changed = {target: date} if is_dated and (date := utc_date(unit.changed)) else {}
            reading.add(
                Entry({source: unit.source, target: unit.target}, path.name, unit.context, changed=changed)
            )
    reading.dropped += document.left_out


def read_twin(source: MonolingualDocument, twin: Twin, reading: Reading) -> None:
    translated = type(source)(twin.translation, reading.encoding)
    drafts = unreviewed_texts(twin.translation)
    written = translated.written() if drafts else {}
    pairs = list(zip(source.units(), source.translations(translated), strict=True))
    # A twin starts as a copy of its source. While it mostly is one, even a copied word is untranslated.
    is_a_copy = 2 * sum(unit.source == target for unit, target in pairs) > len(pairs)
    is_a_copy &= base_language(twin.pair.source) != base_language(twin.pair.target)
    for unit, target in pairs:
        if target is None:
            reading.dropped[NO_TRANSLATION if source.keys_are_names else UNPAIRED] += 1
        elif is_a_copy and target == unit.source:
            reading.dropped[REASONS["missing"]] += 1
        elif unit.key in written and text_fingerprint(written[unit.key]) in drafts:
            reading.dropped[REASONS["machine"]] += 1
        else:
            texts = {twin.pair.source: unit.source, twin.pair.target: target}
            reading.add(Entry(texts, twin.source.name, unit.context))
