"""gettext catalogues: PO files and templates, and compiled MO files, which can only be read."""

import re
import struct
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import ClassVar, Self

import polib

from secmt.common.language_tags import named_language
from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats.decoding import ENCODING_HINT, read_text
from secmt.formats.document import Document, LanguageTags
from secmt.formats.editing import check_pair, language_of, line_end
from secmt.formats.plurals import plural_sources
from secmt.formats.po import merge
from secmt.formats.po.edit import filled, with_fields
from secmt.formats.po.messages import Message, parse
from secmt.formats.po.plurals import Plurals
from secmt.formats.po.units import unit_of
from secmt.units import Draft, PluralForm, Unit


class PoDocument(Document):
    extensions: ClassVar[tuple[str, ...]] = (".po", ".pot")
    is_bilingual = True

    @cached_property
    def _file(self) -> tuple[str, str]:
        text, encoding = read_text(self.path, self.encoding or polib.detect_encoding(str(self.path)))
        # To gettext, a file whose lines end in CR alone is one long comment.
        if text.count("\r") > 2 * text.count("\n"):
            text = re.sub(r"\r\n?", "\n", text)
        return text, encoding

    @cached_property
    def _parsed(self) -> tuple[list[Message], str]:
        return parse(self._file[0], self.path)

    @cached_property
    def _header(self) -> Message | None:
        return next((each for each in self._parsed[0] if not each.key and not each.is_obsolete), None)

    @cached_property
    def _fields(self) -> dict[str, str]:
        return self._header.header_fields() if self._header else {}

    @cached_property
    def _messages(self) -> list[Message]:
        return [message for message in self._parsed[0] if message is not self._header]

    def language_tags(self) -> LanguageTags:
        folder, target = self.path.absolute().parent, self._fields.get("Language")
        # gettext goes by the folder in `ru/LC_MESSAGES`, so a wrong header there is never noticed.
        if folder.name == "LC_MESSAGES" and named_language(folder.parent.name.partition("@")[0]):
            target = folder.parent.name
        return self._fields.get("X-Source-Language") or "en", target or named_language(self.path.stem)

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        if pair:
            check_pair(self.path, self._fields.get("X-Source-Language"), self._fields.get("Language"), pair)
        plurals, changed = self._plurals(pair), self._revision_date()
        for message in self._messages:
            if message.is_obsolete or not message.source:
                self.left_out["obsolete"] += message.is_obsolete * (1 if message.plural is None else 2)
            elif message.plural is None:
                yield unit_of(message, changed)
            else:
                forms = self._all_forms(message, plurals) if pair else _plain_forms(message, plurals)
                yield from (unit_of(message, changed, source, form) for source, form in forms)
        self.left_out = +self.left_out

    def render(self, pair: Pair, drafts: Sequence[Draft | None]) -> bytes:
        (text, encoding), plurals = self._file, self._plurals(pair)
        texts, remaining, end = [], iter(drafts), line_end(text)
        for message in self._messages:
            forms = len(plurals.numbers) if plurals and message.plural is not None else 1
            is_live = message.source and not message.is_obsolete
            offered = {form: draft for form in range(forms) if is_live and (draft := next(remaining))}
            texts.append(filled(message, offered, forms, end) if offered else message.text)
        text = "".join(texts) + self._parsed[1]

        fields = {}
        if not language_of(self._fields.get("Language")):
            fields["Language"] = pair.target
        needs_rule = "Plural-Forms" in self._fields or any(each.plural for each in self._messages)
        if plurals and plurals != self._plurals(None) and needs_rule:
            fields["Plural-Forms"] = plurals.rule
        # gettext reads no byte-order mark, and a template's charset is a stand-in.
        if (
            encoding.startswith(("utf-16", "utf-32", "utf-8-sig"))
            or not re.search(r"charset=(?!CHARSET)", self._fields.get("Content-Type", ""))
            or text.encode(encoding, "replace").decode(encoding) != text
        ):
            encoding, fields["Content-Type"] = "utf-8", "text/plain; charset=UTF-8"
        header = self._header.text if self._header and not fields else with_fields(self._header, fields, end)
        return (header + end * (bool(text) and not header.endswith("\n")) + text).encode(encoding)

    def merged(self, existing: Self, pair: Pair, own: Container[str]) -> Self:
        text, encoding = existing._file
        header, end = existing._header or self._header, line_end(text or self._file[0])
        messages = merge.merged(self._messages, existing._messages, own, end)
        start = header.text if header else ""
        start += end * bool(start and messages and not start.endswith("\n"))
        document = type(self)(existing.path)
        document._file = start + messages + (existing._parsed[1] if text else self._parsed[1]), encoding
        return document

    def _all_forms(self, message: Message, plurals: Plurals | None) -> list[tuple[str, PluralForm]]:
        if plurals is None:
            raise InputError(
                f"{self.path} has plural messages, and the target language's plural forms are not known.",
                "Add a Plural-Forms line to its header.",
            )
        return plural_sources(plurals.forms, message.source, message.plural or "")

    def _plurals(self, pair: Pair | None) -> Plurals | None:
        declared = Plurals.parse(self._fields.get("Plural-Forms", ""))
        if pair is None:
            return declared
        # A template may carry the rule of its source language.
        is_template = not language_of(self._fields.get("Language")) and not any(
            message.has_target for message in self._messages
        )
        return (None if is_template else declared) or Plurals.of(pair.target) or declared

    def _revision_date(self) -> str:
        with suppress(ValueError):
            return datetime.fromisoformat(self._fields.get("PO-Revision-Date", "")).isoformat()
        return ""


class MoDocument(PoDocument):
    extensions = (".mo", ".gmo")
    is_compiled = True

    @cached_property
    def _parsed(self) -> tuple[list[Message], str]:
        try:
            catalogue = polib.mofile(str(self.path), encoding=self.encoding)
        except (UnicodeDecodeError, LookupError) as error:
            raise InputError(f"{self.path} cannot be decoded: {error}.", ENCODING_HINT) from error
        except (OSError, struct.error) as error:
            raise InputError(f"{self.path} is not a whole MO file: {error}", "Compile it again.") from error
        if catalogue.version & 0xFFFF:
            # This revision keeps messages with macros such as PRIu64 in a table that polib does not read.
            order = "<" if catalogue.magic_number == catalogue.MAGIC else ">"
            count = struct.unpack_from(f"{order}I", self.path.read_bytes(), 36)[0]
            self.left_out["system-dependent (import the PO file to keep these)"] += count
        return [
            Message(
                each.msgid, each.msgstr_plural or {0: each.msgstr}, each.msgid_plural or None, each.msgctxt
            )
            for each in (catalogue.metadata_as_entry(), *catalogue)
        ], ""


def _plain_forms(message: Message, plurals: Plurals | None) -> list[tuple[str, PluralForm]]:
    """The forms that translate a source as it stands: the singular, and the one that most numbers take."""
    singular, general = (plurals.singular, plurals.general) if plurals else (0, max(message.targets))
    is_exact = bool(plurals and len(plurals.numbers[singular]) == 1)
    return [
        (message.source, PluralForm(str(singular), is_exact=is_exact)),
        (message.plural or "", PluralForm(str(general))),
    ]
