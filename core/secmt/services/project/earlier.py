"""Who wrote each text of an existing monolingual translation, and where it belongs in today's source."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from secmt.formats.stand_ins import is_stand_in
from secmt.records.projects import Entry, text_fingerprint

UNKNOWN_SOURCE = ""


class Earlier(NamedTuple):
    """A text in the existing file."""

    text: str
    entry: Entry


def attributed(
    written: Mapping[str, str],
    entries: Mapping[str, Entry],
    originals: Mapping[str, str],
    sources: Mapping[str, str],
) -> dict[str, Earlier]:
    """All is by key: the file's texts, its record, the source's texts and their fingerprints.

    What the record does not know is taken for a person's translation of today's source.
    """
    unknown = {key: text for key, text in written.items() if key not in entries}
    copies = {key for key, text in unknown.items() if text == originals.get(key)}
    untranslated = {key for key, text in unknown.items() if is_stand_in(originals.get(key, ""), text)}
    if 2 * len(copies) > len(written):  # a copy of the source file, so that even its single words are copies
        untranslated |= copies
    earlier = {}
    for key, text in written.items():
        entry, target = entries.get(key), text_fingerprint(text)
        if entry and entry.target == target:
            earlier[key] = Earlier(text, entry)
        elif text.strip() and key not in untranslated:
            source = entry.source if entry else sources.get(key, UNKNOWN_SOURCE)
            earlier[key] = Earlier(text, Entry(source, target, by_person=True))
    return earlier


def placed(
    earlier: Mapping[str, Earlier], sources: Mapping[str, str], keys_are_names: bool
) -> tuple[dict[str, Earlier], dict[str, Earlier]]:
    """The texts that stay, by their new keys, and the others, by their old ones.

    A text goes to the unit with its key and source, or else to the next with its source.
    """
    kept, moved = {}, defaultdict(list)
    for key, text in earlier.items():
        if keys_are_names and sources.get(key) == text.entry.source:
            kept[key] = text
        else:
            moved[text.entry.source].append(key)
    for key, source in sources.items():
        if key not in kept and moved[source]:
            kept[key] = earlier[moved[source].pop(0)]
    return kept, {key: earlier[key] for keys in moved.values() for key in keys}
