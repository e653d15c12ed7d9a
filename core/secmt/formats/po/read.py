"""gettext catalogues: PO and MO."""

import struct
from pathlib import Path
from typing import Any

import polib

from secmt.common.language_tags import named_language
from secmt.errors import InputError
from secmt.formats.decoding import ENCODING_HINT, read_text
from secmt.formats.po.plurals import Plurals
from secmt.formats.reading import NEEDS_REVIEW, NO_TRANSLATION, Reading, Unit


def open_po(path: Path, encoding: str | None = None, hint: str = ENCODING_HINT) -> tuple[Any, str, str]:
    """The catalogue as polib has it, the file's text, and its encoding."""
    text, encoding = read_text(path, encoding or polib.detect_encoding(str(path)), hint)
    try:
        return polib.pofile(str(path), encoding=encoding), text, encoding
    except OSError as error:
        raise InputError(f"{error}.", "`msgfmt -c` shows what to repair.") from error


def read_po(path: Path, reading: Reading) -> None:
    _read(open_po(path, reading.encoding)[0], path, reading)


def read_mo(path: Path, reading: Reading) -> None:
    try:
        catalogue = polib.mofile(str(path), encoding=reading.encoding)
    except (UnicodeDecodeError, LookupError) as error:
        raise InputError(f"{path} cannot be decoded: {error}.", ENCODING_HINT) from error
    except (OSError, struct.error) as error:
        raise InputError(f"{path} is not a whole MO file: {error}", "Compile it again.") from error
    if catalogue.version & 0xFFFF:
        # This revision keeps messages with macros such as PRIu64 in a table that polib does not read.
        order = "<" if catalogue.magic_number == catalogue.MAGIC else ">"
        if count := struct.unpack_from(f"{order}I", path.read_bytes(), 36)[0]:
            reading.dropped["system-dependent (import the PO file to keep these)"] += count
    _read(catalogue, path, reading)


def _read(catalogue: Any, path: Path, reading: Reading) -> None:
    header = catalogue.metadata
    plurals = Plurals.parse(header.get("Plural-Forms", ""))
    languages = None
    for entry in catalogue:
        for source, target in _pairs(entry, plurals):
            if entry.obsolete:
                reading.dropped["obsolete"] += 1
            elif not target.strip():
                reading.dropped[NO_TRANSLATION] += 1
            elif "fuzzy" in getattr(entry, "flags", ()):
                reading.dropped[NEEDS_REVIEW] += 1
            else:
                languages = languages or reading.sides(
                    path, header.get("X-Source-Language") or "en", _language(path, header)
                )
                texts = dict(zip(languages, (source, target), strict=True))
                reading.add(Unit(texts, path.name, entry.msgctxt or ""))


def _pairs(entry: Any, plurals: Plurals | None) -> list[tuple[str, str]]:
    """A message with plural forms gives two segments: the singular, and the plural that most numbers take."""
    if not entry.msgid_plural:
        return [(entry.msgid, entry.msgstr)]
    forms = entry.msgstr_plural
    singular, general = (plurals.singular, plurals.general) if plurals else (0, len(forms) - 1)
    return [(entry.msgid, forms.get(singular, "")), (entry.msgid_plural, forms.get(general, ""))]


def _language(path: Path, header: dict[str, str]) -> str | None:
    """gettext goes by the folder in `ru/LC_MESSAGES`, so a wrong header there is never noticed."""
    folder = path.absolute().parent
    if folder.name == "LC_MESSAGES" and named_language(folder.parent.name.partition("@")[0]):
        return folder.parent.name
    return header.get("Language") or named_language(path.stem)
