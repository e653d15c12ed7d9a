"""Keys for the passages of a page, which are equal in two pages only where their structure is."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xxhash import xxh32_hexdigest

from secmt.formats.monolingual.passage import Passage

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


class Block(NamedTuple):
    kind: str
    """Such as `h2`, `p` or `code`."""
    depth: int
    passage: Passage | None = None
    attributes: Sequence[Passage] = ()
    """Those in its tags and links, each with a key that tells it from the others."""


def keyed_passages(blocks: Iterable[Block]) -> Iterator[Passage]:
    """A key is the page's headings, the section's number and blocks, and the block's number."""
    sections: list[list[Block]] = [[]]
    for block in blocks:
        if block.kind in HEADINGS:
            sections.append([])
        sections[-1].append(block)
    headings = _shape(section[0] for section in sections[1:])
    for number, section in enumerate(sections):
        prefix = f"{headings}/{number}/{_shape(section)}"
        for position, block in enumerate(section):
            if passage := block.passage:
                passage.key, passage.section, passage.kind = f"{prefix}/{position}", number, block.kind
                yield passage
            for attribute in block.attributes:
                attribute.key = f"{prefix}/{position}/{xxh32_hexdigest(attribute.key.encode())}"
                attribute.section, attribute.is_attribute = number, True
                yield attribute


def _shape(blocks: Iterable[Block]) -> str:
    return xxh32_hexdigest(" ".join(f"{block.kind}:{block.depth}" for block in blocks).encode())
