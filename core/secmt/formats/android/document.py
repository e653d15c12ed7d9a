"""A `strings.xml`: its strings, string arrays and plurals."""

import re
from functools import cached_property, partial

from secmt.common.languages import Pair
from secmt.formats.android.strings import passage_of
from secmt.formats.document import UnsupportedFileError
from secmt.formats.editing import Edit
from secmt.formats.monolingual.document import Layout, MonolingualDocument
from secmt.formats.monolingual.passage import Insertion, Passage
from secmt.formats.monolingual.plurals import Entry, plural_layout, target_forms
from secmt.formats.monolingual.xml_root import read_xml
from secmt.formats.xml.parse import Element, elements, name_of
from secmt.formats.xml.spans import Markup

_RESOURCES = ("string", "string-array", "plurals")
_REFERENCE = re.compile(r"\s*[@?]")


class AndroidDocument(MonolingualDocument):
    extensions = (".xml",)

    def _decode(self) -> tuple[str, str]:
        markup = read_xml(self.path, self.encoding, "resources", "Android's strings.xml")
        if markup.root.findall("*") and not list(markup.root.iterchildren(*_RESOURCES)):
            raise UnsupportedFileError(f"{self.path} holds Android resources, but no strings.")
        return markup.text, markup.encoding

    @cached_property
    def _markup(self) -> Markup:
        text, names = self.text, ("resources",)
        *_, root = elements(self.path, names, names, "utf-8", text.encode())
        return Markup(self.path, root, text, "utf-8")

    def _read(self, pair: Pair | None) -> Layout:
        root = self._markup.root
        passages: list[Passage] = []
        edits: list[Edit] = []
        for resource in root.iterchildren(*_RESOURCES):
            if "false" in (resource.get("translatable"), root.get("translatable")):
                continue
            name = resource.get("name", "")
            if resource.tag == "plurals":
                layout = self._plural(resource, f"plurals/{name}", pair)
                passages += layout.passages
                edits += layout.edits
            elif resource.tag == "string":
                product = resource.get("product")
                passages += self._passages(resource, resource, f"{name}@{product}" if product else name)
            else:
                items = resource.findall("item")
                for at, item in enumerate(items):
                    # Items have only their place, which means nothing in an array of another length.
                    passages += self._passages(resource, item, f"array/{name}[{at + 1} of {len(items)}]")
        return Layout(passages, edits)

    def _passages(self, resource: Element, element: Element, key: str) -> list[Passage]:
        """None for a reference to another resource."""
        if _REFERENCE.match(element.text or "") and not len(element):
            return []
        passage = passage_of(element, self.text, self._markup.spans, resource.tag == "plurals")
        notes = (_comment(resource), _comment(element), resource.get("description", ""))
        passage.key, passage.notes = key, tuple(filter(None, dict.fromkeys(notes)))
        passage.syntax = ("android",)
        limit = resource.get("maxLength", "")
        passage.max_length = int(limit) if limit.isdecimal() else None
        return [passage]

    def _plural(self, resource: Element, key: str, pair: Pair | None) -> Layout:
        items = {item.get("quantity", ""): item for item in resource.findall("item")}
        entries = {
            name: Entry(passage, self._markup.removed(item))
            for name, item in items.items()
            for passage in self._passages(resource, item, f"{key}[{name}]")
        }
        if not pair or "other" not in entries or len(entries) < len(items):
            return Layout([entry.passage for entry in entries.values()])
        forms = target_forms({name: entry.passage.inline.text for name, entry in entries.items()}, pair)
        return plural_layout(entries, forms, partial(self._place, items["other"], key))

    def _place(self, other: Element, key: str, form: str) -> tuple[str, Insertion]:
        indent = self._markup.indent(other)
        start = self._markup.spans[other].start - len(indent)
        return f"{key}[{form}]", Insertion(start, f'{indent}<item quantity="{form}">', "</item>")


def _comment(element: Element) -> str:
    """The one right above it, and not one that ends the line before or heads a group."""
    comment = element.getprevious()
    if comment is None or name_of(comment) or (comment.tail or "").count("\n") > 1:
        return ""
    before = comment.getprevious()
    is_trailing = before is not None and "\n" not in (before.tail or "") and "\n" in (comment.tail or "")
    return "" if is_trailing else " ".join((comment.text or "").split())
