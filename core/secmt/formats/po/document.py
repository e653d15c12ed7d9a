"""gettext catalogues: PO files and templates, and compiled MO files, which can only be read."""

import re
import struct
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, ClassVar

import polib

from secmt.common.language_tags import named_language
from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats.decoding import ENCODING_HINT, read_text, split_lines
from secmt.formats.document import Document, LanguageTags
from secmt.formats.editing import Edit, check_pair, edited, language_of, line_end
from secmt.formats.po.edit import TRANSLATION, filled, with_header
from secmt.formats.po.plurals import Plurals
from secmt.units import Draft, PluralForm, Status, Unit

# Their translation is the names of this catalogue's own translators.
_CREDITS = ("translator-credits", "translator_credits")


class PoDocument(Document):
    extensions: ClassVar[tuple[str, ...]] = (".po", ".pot")
    is_bilingual = True

    @cached_property
    def _file(self) -> tuple[str, str]:
        return read_text(self.path, self.encoding or polib.detect_encoding(str(self.path)))

    @cached_property
    def _catalogue(self) -> Any:
        try:
            return polib.pofile(str(self.path), encoding=self._file[1])
        except OSError as error:
            raise InputError(f"{error}.", "`msgfmt -c` shows what to repair.") from error

    def language_tags(self) -> LanguageTags:
        header, folder = self._catalogue.metadata, self.path.absolute().parent
        target = header.get("Language") or named_language(self.path.stem)
        # gettext goes by the folder in `ru/LC_MESSAGES`, so a wrong header there is never noticed.
        if folder.name == "LC_MESSAGES" and named_language(folder.parent.name.partition("@")[0]):
            target = folder.parent.name
        return header.get("X-Source-Language") or "en", target

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        if pair:
            yield from (unit for _, _, units in self._messages(pair) for unit in units)
            return
        plurals = self._declared_plurals()
        for entry in self._catalogue:
            units = _singular_and_plural(entry, plurals) if entry.msgid_plural else [_unit(entry)]
            if entry.obsolete:
                self.left_out["obsolete"] += len(units)
            else:
                yield from units

    def render(self, pair: Pair, drafts: Sequence[Draft | None]) -> bytes:
        (text, encoding), header = self._file, self._catalogue.metadata
        edits, remaining, end = [], iter(drafts), line_end(text)
        for entry, span, units in self._messages(pair):
            if forms := [draft for _, draft in zip(units, remaining, strict=False) if draft]:
                block = filled(text[span], forms, bool(entry.msgid_plural), end)
                edits.append(Edit(span.start, span.stop, block))
        text = edited(text, edits)

        fields, plurals = {}, self._plurals(pair)
        if not language_of(header.get("Language")):
            fields["Language"] = pair.target
        needs_rule = "Plural-Forms" in header or any(entry.msgid_plural for entry in self._catalogue)
        if plurals and plurals != self._declared_plurals() and needs_rule:
            fields["Plural-Forms"] = plurals.rule
        # gettext reads no byte-order mark, and a template's charset is a stand-in.
        if (
            encoding.startswith(("utf-16", "utf-32", "utf-8-sig"))
            or not re.search(r"charset=(?!CHARSET)", header.get("Content-Type", ""))
            or text.encode(encoding, "replace").decode(encoding) != text
        ):
            encoding, fields["Content-Type"] = "utf-8", "text/plain; charset=UTF-8"
        return with_header(text, fields).encode(encoding)

    def _messages(self, pair: Pair) -> Iterator[tuple[Any, slice, list[Unit]]]:
        """Each entry, the text from its first comment to the next entry's, and its units."""
        text, header, plurals = self._file[0], self._catalogue.metadata, self._plurals(pair)
        check_pair(self.path, header.get("X-Source-Language"), header.get("Language"), pair)
        offsets = [0, 0, *accumulate(map(len, split_lines(text)))]
        starts = [offsets[entry.linenum] for entry in self._catalogue]
        for entry, span in zip(self._catalogue, map(slice, starts, [*starts[1:], len(text)]), strict=True):
            if entry.obsolete or not entry.msgid:
                continue
            if not _has_text(entry) and not TRANSLATION.search(text[span]):
                message = f"The message at line {entry.linenum} of {self.path} has no msgstr."
                raise InputError(message, "Is the file whole?")
            if not entry.msgid_plural:
                yield entry, span, [_unit(entry)]
            elif plurals:
                forms = plurals.forms(entry.msgid, entry.msgid_plural)
                yield entry, span, [_unit(entry, *form) for form in forms]
            else:
                raise InputError(
                    f"{self.path} has plural messages, and the target language's plural forms are not known.",
                    "Add a Plural-Forms line to its header.",
                )

    def _declared_plurals(self) -> Plurals | None:
        return Plurals.parse(self._catalogue.metadata.get("Plural-Forms", ""))

    def _plurals(self, pair: Pair) -> Plurals | None:
        declared, language = self._declared_plurals(), language_of(self._catalogue.metadata.get("Language"))
        # A template may carry the rule of its source language.
        is_template = not language and not any(map(_has_text, self._catalogue))
        return (None if is_template else declared) or Plurals.of(pair.target) or declared


class MoDocument(PoDocument):
    extensions = (".mo", ".gmo")

    @cached_property
    def _catalogue(self) -> Any:
        try:
            catalogue = polib.mofile(str(self.path), encoding=self.encoding)
        except (UnicodeDecodeError, LookupError) as error:
            raise InputError(f"{self.path} cannot be decoded: {error}.", ENCODING_HINT) from error
        except (OSError, struct.error) as error:
            raise InputError(f"{self.path} is not a whole MO file: {error}", "Compile it again.") from error
        if catalogue.version & 0xFFFF:
            # This revision keeps messages with macros such as PRIu64 in a table that polib does not read.
            order = "<" if catalogue.magic_number == catalogue.MAGIC else ">"
            if count := struct.unpack_from(f"{order}I", self.path.read_bytes(), 36)[0]:
                self.left_out["system-dependent (import the PO file to keep these)"] += count
        return catalogue

    @cached_property
    def _file(self) -> tuple[str, str]:
        raise InputError(f"{self.path} is a compiled catalogue.", "Translate the PO file that it came from.")


def _has_text(entry: Any) -> bool:
    return bool(entry.msgstr or any(entry.msgstr_plural.values()))


def _singular_and_plural(entry: Any, plurals: Plurals | None) -> list[Unit]:
    """The forms that translate a source as it stands: the singular, and the one that most numbers take."""
    forms = (plurals.singular, plurals.general) if plurals else (0, len(entry.msgstr_plural) - 1)
    sources = (entry.msgid, entry.msgid_plural)
    return [_unit(entry, source, PluralForm(str(form))) for source, form in zip(sources, forms, strict=True)]


def _unit(entry: Any, source: str = "", plural: PluralForm | None = None) -> Unit:
    flags = getattr(entry, "flags", ())
    status: Status = "missing" if not _has_text(entry) else "draft" if "fuzzy" in flags else "approved"
    formats = [flag for flag in flags if flag.endswith("-format") and not flag.startswith("no-")]
    return Unit(
        source or entry.msgid,
        entry.msgstr_plural.get(int(plural.name), "") if plural else entry.msgstr,
        status,
        key=f"{entry.msgctxt}\x04{entry.msgid}" if entry.msgctxt else entry.msgid,
        line=getattr(entry, "linenum", 0),
        context=entry.msgctxt or (entry.msgid if entry.msgid in _CREDITS else ""),
        syntax=tuple(flag.removesuffix("-format").removeprefix("possible-") for flag in formats),
        plural=plural,
    )
