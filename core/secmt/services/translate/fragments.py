"""Pieces of HTML, translated as an HTML file is."""

from collections.abc import Callable, Sequence
from itertools import islice

from msgspec import structs

from secmt.common.languages import Pair
from secmt.formats.html.document import HtmlDocument
from secmt.units import Draft, Unit


def translate_fragments(
    fragments: Sequence[str], pair: Pair, translate: Callable[[list[Unit]], list[Draft]]
) -> list[Draft]:
    documents = [HtmlDocument.from_text(fragment) for fragment in fragments]
    units = [list(document.units(pair)) for document in documents]
    drafts = iter(translate([unit for each in units for unit in each]))
    return [
        _rendered(document, pair, list(islice(drafts, len(each))))
        for document, each in zip(documents, units, strict=True)
    ]


def _rendered(document: HtmlDocument, pair: Pair, drafts: list[Draft]) -> Draft:
    """A passage whose draft would break the markup keeps its source, so the whole is never broken."""
    whole = Draft.combined(document.render_text(pair, drafts), drafts)
    faults = (*whole.faults, *document.faults(pair, drafts).values())
    harmless = tuple(structs.replace(fault, breaking=False) for fault in faults)
    return Draft(whole.text, whole.from_memory and bool(drafts), harmless)
