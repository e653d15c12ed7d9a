"""A JSON file that is a message catalogue."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats.document import LanguageTags, UnsupportedFileError
from secmt.formats.editing import Edit
from secmt.formats.json.i18next import I18nextReader
from secmt.formats.json.members import Member, root_member
from secmt.formats.json.recognise import dialect_of, is_catalogue
from secmt.formats.monolingual.document import Layout, MonolingualDocument
from secmt.formats.monolingual.message import message
from secmt.formats.monolingual.passage import Passage
from secmt.formats.monolingual.wording import is_named_as_catalogue
from secmt.units import Unit

_DOLLAR = re.compile(r"\$[\w@]+\$|\$[1-9]|\$\$+|(\$)")
_SURROGATE = re.compile("[\ud800-\udfff]")


class JsonDocument(MonolingualDocument):
    extensions = (".json", ".arb")

    @cached_property
    def _content(self) -> Any:
        try:
            return json.loads(self.text)
        except json.JSONDecodeError as error:
            # A tsconfig.json may have comments, and is still no broken catalogue.
            is_meant = self.path.suffix.lower() == ".arb" or is_named_as_catalogue(self.path)
            kind = InputError if is_meant else UnsupportedFileError
            problem = f"Line {error.lineno} of {self.path} is not valid JSON: {error.msg}."
            raise kind(problem, "Repair it there.") from None

    def language_tags(self) -> LanguageTags:
        tag = self._content.get("@@locale") if isinstance(self._content, dict) else None
        return tag if isinstance(tag, str) else None, None

    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        try:
            dialect = dialect_of(self.path, self._content)
            if dialect is None or (dialect == "i18next" and not is_catalogue(self.path, self._content)):
                raise self._unsupported()
            yield from super().units(pair)
        except RecursionError:
            raise self._unsupported() from None

    def _unsupported(self) -> UnsupportedFileError:
        return UnsupportedFileError(
            f"{self.path} is not plainly a message catalogue of i18next, WebExtensions or ARB.",
            "If it is one, name it or its folder after its language, as in en.json.",
        )

    def _read(self, pair: Pair | None) -> Layout:
        dialect, root = dialect_of(self.path, self._content), root_member(self.text)
        if dialect == "arb":
            return self._arb(root, pair)
        if dialect == "webextension":
            return Layout(list(self._web_extension(root)))
        return I18nextReader(self.text, pair, self._message).read(root)

    def _message(self, member: Member, key: str, encode: Callable[[str], str] | None = None) -> Passage:
        text = member.text or ""
        if _SURROGATE.search(text):
            raise InputError(f"{key} in {self.path} holds half of a character.", "Repair its \\u escapes.")
        return message(member.value_start, member.end, text, encode or self._encoded, key)

    def _encoded(self, value: str) -> str:
        return json.dumps(value, ensure_ascii=not self.is_unicode)

    def _arb(self, root: Member, pair: Pair | None) -> Layout:
        by_name = {member.name: member for member in root.members}
        messages = [each for each in root.members if each.text is not None and not each.name.startswith("@")]
        # Flutter takes an apostrophe for text unless it is told otherwise, which only doubled ones show.
        is_quoted = any("''" in (each.text or "") for each in messages)
        passages, edits = [], []
        for member in messages:
            about = by_name.get(f"@{member.name}", member)
            if about.text_of("type") in ("", "text"):
                passage = self._message(member, member.name)
                passage.context, passage.notes = about.text_of("context"), _notes(about, "{{{}}}")
                passage.syntax = ("icu",) if is_quoted else ("arb",)
                passages.append(passage)
        if pair and (locale := by_name.get("@@locale")):
            edits.append(Edit(locale.value_start, locale.end, json.dumps(pair.target)))
        return Layout(passages, edits)

    def _web_extension(self, root: Member) -> Iterator[Passage]:
        for entry in root.members:
            if member := entry.get("message"):
                has_lone_dollar = any(found[1] for found in _DOLLAR.finditer(member.text or ""))
                passage = self._message(member, entry.name, None if has_lone_dollar else self._doubled)
                passage.notes = _notes(entry, "${}$")
                yield passage

    def _doubled(self, value: str) -> str:
        """A browser drops a lone dollar sign, and what follows it."""
        return self._encoded(_DOLLAR.sub(lambda found: "$$" if found[1] else found[0], value))


def _notes(about: Member, placeholder_form: str) -> tuple[str, ...]:
    notes = [about.text_of("description")]
    placeholders = about.get("placeholders")
    for each in placeholders.members if placeholders else ():
        example = each.text_of("example") and f"for example {each.text_of('example')}"
        if facts := ", ".join(filter(None, (each.text_of("description"), example))):
            notes.append(f"{placeholder_form.format(each.name)}: {facts}")
    return tuple(filter(None, notes))
